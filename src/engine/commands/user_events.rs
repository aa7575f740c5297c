//! Which commands wait for an unset user event. Only this thread can set one, so a blocking call that depends on
//! one would never return.

use super::enqueue::{Needs, Role, Target};
use super::*;
use crate::driver::event;
use crate::driver::features::Features;
use opencl_sys::*;

pub(super) const NEVER: &str = "waits for a user event that is not set, so a blocking call would never return; \
    call setUserEventStatus first, or use a non-blocking call or a promise";

/// The status of the commands behind a user event that was released unset.
const ABANDONED: i32 = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

impl Engine {
    /// The event's status, which is negative if the driver or a failed user event says so.
    pub fn status(&self, event: Slot) -> Result<i32> {
        match self.table[event].as_event().failure {
            0 => event::status(self.raw(event)),
            failure => Ok(failure),
        }
    }

    /// PoCL never starts, and never fails, a command behind an event that had failed already.
    pub(super) fn check_not_failed(&self, event: Slot) -> Result<()> {
        let (status, entry) = (self.status(event)?, &self.table[event]);
        ensure!(status >= 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{entry} has failed with status {status}");
        Ok(())
    }

    /// The blocked events that a new command would wait for, and whether it names each in its wait list.
    #[cold]
    pub(super) fn blockers(&mut self, target: &Target, needs: &Needs) -> Result<Vec<(Slot, bool)>> {
        let named = target.waits.iter().filter(|&&event| self.table[event].as_event().blockers > 0);
        let mut blockers: Vec<_> = named.map(|&event| (event, true)).collect();
        let queue = self.table[target.queue].as_queue();
        if self.reorders(target.queue) && needs.role != Role::Work && target.waits.is_empty() {
            blockers.extend(queue.blocked.iter().map(|&event| (event, false)));
        } else {
            blockers.extend(queue.stop.map(|event| (event, false)));
        }
        if !blockers.is_empty() {
            ensure!(!needs.blocking, CL_INVALID_OPERATION, "the command {NEVER}");
            // A command that fails ends before those ahead of it, so they need an end of their own to be seen by.
            self.cover_loose(self.table[target.queue].context_slot());
        }
        Ok(blockers)
    }

    fn reorders(&self, queue: Slot) -> bool {
        let entry = &self.table[queue];
        entry.as_queue().out_of_order && entry.features.contains(Features::REORDERS)
    }

    /// The command is tracked, which keeps its slot valid for as long as it is blocked.
    pub(super) fn block(&mut self, command: Slot, blockers: &[(Slot, bool)], role: Role) {
        let Some(queue) = self.table[command].parent.filter(|_| !blockers.is_empty()) else { return };
        for &(blocker, named) in blockers {
            self.table[blocker].as_event_mut().dependants.push((command, named));
        }
        self.table[command].as_event_mut().blockers = blockers.len() as u32;
        let stops_later_ones = role == Role::Barrier || !self.reorders(queue);
        let queue = self.table[queue].as_queue_mut();
        queue.blocked.insert(command);
        if stops_later_ones {
            queue.stop = Some(command);
        }
    }

    pub fn set_user_event(&mut self, slot: Slot, status: i32) -> Result<()> {
        let entry = &self.table[slot];
        ensure!(entry.as_event().user || entry.shared, CL_INVALID_EVENT, "{entry} is not a user event");
        ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "status must be COMPLETE or negative, got {status}");
        let ours = entry.as_event().user;
        ensure!(!ours || entry.is_unset_user_event(), CL_INVALID_OPERATION, "{entry} has been set already");
        self.tell_driver(slot, status)?;
        if ours {
            self.unblock(slot, status);
        }
        Ok(())
    }

    /// Ends a user event that nobody can set any more, and fails whatever waits for it.
    #[inline(always)]
    pub(super) fn abandon_user_event(&mut self, slot: Slot) {
        let entry = &self.table[slot];
        if !entry.as_event().dependants.is_empty() || entry.guards > 0 || entry.shared {
            return self.fail_user_event(slot);
        }
        // After one that was released unset, NVIDIA's release of the context never returns.
        if !entry.features.contains(Features::DROPS_USER_EVENTS) {
            let _ = event::set_user_status(entry.raw, CL_COMPLETE);
        }
        self.table[slot].as_event_mut().blockers = 0;
        self.context_of_mut(slot).unset_user_events -= 1;
    }

    pub(super) fn fail_user_event(&mut self, slot: Slot) {
        let _ = self.tell_driver(slot, ABANDONED);
        self.unblock(slot, ABANDONED);
    }

    fn tell_driver(&mut self, gate: Slot, mut status: i32) -> Result<()> {
        let entry = &self.table[gate];
        if status < 0 && !entry.as_event().dependants.is_empty() {
            let (features, context) = (entry.features, entry.context);
            // PoCL crashes if a command is failed just as another that it waits for ends. Short work is let finish
            // first. Long work is not waited for, and is unlikely to end in the same few microseconds.
            if features.contains(Features::BRITTLE) {
                self.linger(|_, queue| queue.context == context);
                self.pending.let_driver_rest();
            }
            // The commands then run, but everything that they use is still held, and their events report the failure.
            if features.contains(Features::FAILS_ONLY_IN_ORDER) && self.blocks_out_of_order_queue(gate) {
                status = CL_COMPLETE;
            }
        }
        event::set_user_status(self.raw(gate), status)
    }

    fn blocks_out_of_order_queue(&self, gate: Slot) -> bool {
        let (mut waiting, mut behind) = (vec![gate], BTreeSet::new());
        while let Some(event) = waiting.pop() {
            let commands = self.table[event].as_event().dependants.iter().map(|&(command, _)| command);
            waiting.extend(commands.filter(|&command| behind.insert(command)));
        }
        behind
            .iter()
            .filter_map(|&command| self.table[command].parent)
            .any(|queue| self.table[queue].as_queue().out_of_order)
    }

    fn unblock(&mut self, gate: Slot, status: i32) {
        self.context_of_mut(gate).unset_user_events -= 1;
        self.table[gate].as_event_mut().blockers = 0;
        if status < 0 {
            self.spread_failure(gate, status);
        }
        let mut open = vec![gate];
        while let Some(event) = open.pop() {
            for (command, _) in std::mem::take(&mut self.table[event].as_event_mut().dependants) {
                let entry = &mut self.table[command];
                entry.as_event_mut().blockers -= 1;
                if let (0, Some(queue)) = (entry.as_event().blockers, entry.parent) {
                    let queue = self.table[queue].as_queue_mut();
                    queue.blocked.remove(&command);
                    queue.stop = queue.stop.filter(|&stop| stop != command);
                    open.push(command);
                }
            }
        }
        if self.table[gate].features.contains(Features::FLUSH_WAITS) {
            self.flush_tracked();
        }
    }

    fn spread_failure(&mut self, gate: Slot, status: i32) {
        let mut failed = vec![gate];
        while let Some(slot) = failed.pop() {
            let event = self.table[slot].as_event_mut();
            if event.failure == 0 {
                event.failure = if slot == gate { status } else { ABANDONED };
                failed.extend(event.dependants.iter().filter(|(_, named)| *named).map(|&(command, _)| command));
            }
        }
        // PoCL calls no callback of a failed command, so the watchers must be told from here.
        self.failed_lately = true;
        self.mailbox.wake();
    }
}
