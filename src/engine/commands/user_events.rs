//! User events. Only this thread can set one, so a blocking call that depends on an unset one would never return, and
//! the commands behind one that nobody can set any more must be failed.

use super::gates::Blocker;
use super::tracking::Rest;
use super::waits::BRIEF;
use super::*;
use crate::driver::{event, wait};
use crate::engine::objects::{EventData, UserEvent};
use crate::error::{Error, Fault, refused};
use opencl_sys::*;

pub(super) const NEVER: &str = "waits for a user event that is not set, so a blocking call would never return; \
    call setUserEventStatus first, or use a non-blocking call or a promise";

/// The status of the commands behind a user event that was released unset.
const ABANDONED: i32 = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// The user events of one context that are to be failed as soon as the driver can take that. Each is held meanwhile.
pub(super) struct Abandoned {
    events: Vec<Slot>,
    since: Instant,
    rest: Rest,
}

impl Engine {
    #[inline(always)]
    pub fn create_user_event(&mut self, handle: Value, context: Slot) -> Result<Id> {
        let (raw, data) = (self.raw(context), EventData { user: UserEvent::Unset, ..Default::default() });
        let event = self.allocate(Some(context), 0, || event::create_user(raw))?;
        let slot = self.enter_created(event, New::child_of(context, Data::Event(data)));
        self.objects[context].as_context_mut().unset_user_events += 1;
        self.attach(slot, handle)
    }

    /// The event's status, which is negative if the driver or a failed user event says so.
    pub fn status(&self, event: Slot) -> Result<i32> {
        let data = self[event].as_event();
        match data.failure {
            0 => match (self.driver_status(event)?, &data.staged) {
                (CL_COMPLETE, Some(outcome)) => Ok(outcome.status()),
                (status, _) => Ok(status),
            },
            failure => Ok(failure),
        }
    }

    /// Whether the event is an unset user event, or waits for one.
    pub(in crate::engine) fn is_blocked(&self, event: Slot) -> bool {
        matches!(self[event].as_event().user, UserEvent::Unset | UserEvent::Abandoned)
            || self.commands.gates.is_blocked(event)
    }

    /// PoCL never starts, and never fails, a command behind an event that had failed already.
    pub(super) fn check_not_failed(&self, event: Slot) -> Result<()> {
        let (status, entry) = (self.status(event)?, &self[event]);
        ensure!(status >= 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{entry} has failed with status {status}");
        Ok(())
    }

    /// The blocked events that a new command would wait for.
    #[cold]
    pub(super) fn blockers(&mut self, target: &Target, needs: &Needs) -> Result<Vec<Blocker<Slot>>> {
        let waits_for_all = self.reorders(target.queue) && needs.role != Role::Work && target.waits.is_empty();
        let mut blockers = self.commands.gates.blockers_in(target.queue, waits_for_all);
        let named = target.waits.iter().filter(|&&event| self.is_blocked(event));
        blockers.extend(named.map(|&event| Blocker { event, is_named: true }));
        if !blockers.is_empty() {
            ensure!(needs.blocking.0.is_none(), CL_INVALID_OPERATION, "the command {NEVER}");
            // A command that fails ends before those ahead of it, so they need an end of their own to be seen by. A
            // blocked marker does not ask for markers in its turn.
            if !needs.is_internal_marker {
                self.follow_own_commands(self[target.queue].context_slot());
            }
        }
        Ok(blockers)
    }

    pub(super) fn reorders(&self, queue: Slot) -> bool {
        self[queue].as_queue().out_of_order && !self[queue].quirks.contains(Quirks::NEVER_REORDERS)
    }

    pub fn set_user_event(&mut self, slot: Slot, status: i32, may_wait: MayWait) -> Result<()> {
        let entry = &self[slot];
        let is_ours = entry.as_event().user != UserEvent::No;
        ensure!(is_ours || entry.shared, CL_INVALID_EVENT, "{entry} is not a user event");
        ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "status must be COMPLETE or negative, got {status}");
        ensure!(!is_ours || entry.is_unset_user_event(), CL_INVALID_OPERATION, "{entry} has been set already");
        if status < 0 && self.failure_could_race(slot) {
            let context = entry.context;
            self.wait_briefly(may_wait, |_, queue| queue.context == context);
            wait::wait_out(may_wait, Rest::default().left(self.commands.last_completion));
        }
        self.tell_driver(slot, status)?;
        if is_ours {
            self.open_gate(slot, status);
        }
        Ok(())
    }

    /// Ends a user event that nobody can set any more, and fails whatever waits for it.
    #[inline(always)]
    pub(in crate::engine) fn abandon_user_event(&mut self, slot: Slot) {
        let entry = &self[slot];
        if self.commands.gates.has_dependants(slot) || entry.in_flight_holds() > 0 || entry.shared {
            return self.fail_user_event(slot);
        }
        if entry.quirks.contains(Quirks::HANGS_AFTER_UNSET_USER_EVENT) {
            let _ = event::set_user_status(entry.raw(), CL_COMPLETE);
        }
        self.objects[slot].as_event_mut().user = UserEvent::Set;
        self.context_of_mut(slot).unset_user_events -= 1;
    }

    /// Fails a user event now, or else as soon as the driver can take that.
    pub(in crate::engine) fn fail_user_event(&mut self, slot: Slot) {
        let context = self[slot].context_slot();
        let is_safe = || !self.has_short_work(context) && Rest::default().left(self.commands.last_completion).is_zero();
        if !self.failure_could_race(slot) || is_safe() {
            return self.fail_now(slot);
        }
        self.hold(slot);
        self.objects[slot].as_event_mut().user = UserEvent::Abandoned;
        let none_yet = || Abandoned { events: Vec::new(), since: Instant::now(), rest: Rest::default() };
        self.work_in(context).abandoned.get_or_insert_with(none_yet).events.push(slot);
    }

    /// Short work is let end before a command is failed. Long work is not waited for, and is unlikely to end in the
    /// same few microseconds.
    fn failure_could_race(&self, gate: Slot) -> bool {
        self[gate].quirks.contains(Quirks::FAILURE_RACES_COMPLETION) && self.commands.gates.has_dependants(gate)
    }

    fn has_short_work(&self, context: Slot) -> bool {
        self.commands
            .contexts
            .get(&context)
            .is_some_and(|work| work.queues.iter().any(|&queue| self.may_end_soon(queue)))
    }

    pub(super) fn fail_abandoned_events_if_safe(&mut self, context: Slot) {
        let Some(work) = self.commands.contexts.get(&context) else { return };
        let Some(abandoned) = &work.abandoned else { return };
        if abandoned.since.elapsed() >= BRIEF {
            work.queues.clone().into_iter().for_each(|queue| self.note_slow(queue));
        } else if self.has_short_work(context) {
            return;
        }
        let last_completion = self.commands.last_completion;
        let rested = self.work_in(context).abandoned.take_if(|it| it.rest.left(last_completion).is_zero());
        for slot in rested.into_iter().flat_map(|abandoned| abandoned.events) {
            self.fail_now(slot);
            self.end_hold(slot);
        }
    }

    /// One brief wait serves them all.
    #[inline(always)]
    pub fn wait_to_fail_abandoned_events(&mut self, may_wait: MayWait) {
        let has_some = |engine: &Self| engine.commands.contexts.values().any(|work| work.abandoned.is_some());
        if !self.commands.is_empty() && has_some(self) {
            self.wait_while(may_wait, None, has_some);
        }
    }

    fn fail_now(&mut self, slot: Slot) {
        // The program has not asked for this failure, so it must not cost the program a queue.
        let spares_queues = self[slot].quirks.contains(Quirks::FAILURE_ENDS_QUEUE);
        let _ = self.tell_driver(slot, if spares_queues { CL_COMPLETE } else { ABANDONED });
        self.open_gate(slot, ABANDONED);
    }

    fn tell_driver(&mut self, gate: Slot, status: i32) -> Result<()> {
        let is_out_of_order = |command: Slot| self[command].parent.is_some_and(|it| self[it].as_queue().out_of_order);
        // The commands then run, but everything that they use is still held, and their events report the failure.
        let has = |fault| self[gate].quirks.contains(fault);
        let behind = if status < 0 { self.commands.gates.behind(gate, false) } else { BTreeSet::new() };
        let must_not_fail = (has(Quirks::CRASHES_ON_OUT_OF_ORDER_FAILURE)
            && behind.iter().copied().any(is_out_of_order))
            || (has(Quirks::FAILED_UNMAP_FREES_MAPPING) && self.would_unmap_too_early(&behind));
        let status = if must_not_fail { CL_COMPLETE } else { status };
        event::set_user_status(self.raw(gate), status)?;
        if status < 0 {
            for command in behind {
                let Some(queue) = self[command].parent else { continue };
                let failures = &mut self.objects[queue].as_queue_mut().commands.failures;
                failures.extend((!failures.contains(&status)).then_some(status));
            }
        }
        Ok(())
    }

    /// Whether the driver may refuse to run anything more on a queue.
    #[inline(always)]
    pub(super) fn may_have_ended(&self, queue: Slot) -> bool {
        let entry = &self[queue];
        entry.quirks.contains(Quirks::FAILURE_ENDS_QUEUE) && !entry.as_queue().commands.failures.is_empty()
    }

    /// On Rusticl 25, a wait returns the status of a failed command as its own. That is any number that the program
    /// chose, and would be taken for whichever error has the same.
    #[cold]
    pub(super) fn explain_failed_wait(&self, error: Error, queue: Slot) -> Error {
        let (entry, failed) = (&self[queue], CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        let (failures, has_ended) = (&entry.as_queue().commands.failures, self.may_have_ended(queue));
        let status = match error.status() {
            Some(status) if failures.contains(&status) => status,
            Some(status) if status == failed && has_ended => failures[0],
            _ => return error,
        };
        let advice = if has_ended { ", after which this driver runs nothing more on it; make a new queue" } else { "" };
        refused(failed, format!("a command of {entry} has failed with status {status}{advice}"))
    }

    /// The same may come from an enqueue that waits, and from a queue that only shares a buffer with the failed command.
    #[cold]
    pub(super) fn explain_failed_enqueue(&self, error: Error, queue: Slot) -> Error {
        let context = self[queue].context;
        // From `CL_INVALID_VALUE` on, a status is more likely to be about the call's own arguments.
        let Fault::Driver(status @ -29..0) = *error.0 else { return error };
        let has_failed =
            |&it: &Slot| self[it].context == context && self[it].as_queue().commands.failures.contains(&status);
        match self.all(Kind::Queue).find(has_failed) {
            Some(failed) => self.explain_failed_wait(error, failed),
            None => error,
        }
    }

    fn open_gate(&mut self, gate: Slot, status: i32) {
        self.context_of_mut(gate).unset_user_events -= 1;
        self.objects[gate].as_event_mut().user = UserEvent::Set;
        if status < 0 {
            let behind = self.commands.gates.behind(gate, true).into_iter().map(|command| (command, ABANDONED));
            for (event, status) in [(gate, status)].into_iter().chain(behind) {
                let failure = &mut self.objects[event].as_event_mut().failure;
                *failure = if *failure == 0 { status } else { *failure };
                self.on_unblocked(event);
            }
            self.notices.note_failure();
        }
        for event in self.commands.gates.open(gate) {
            self.on_unblocked(event);
        }
        if self[gate].quirks.contains(Quirks::FLUSH_WAITS) {
            self.flush_tracked();
        }
    }
}
