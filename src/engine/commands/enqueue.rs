//! The one enqueue path.

use super::create::New;
use super::entry::{Data, EventData};
use super::pending::Holds;
use super::*;
use crate::driver::command::{self, Command};
use crate::driver::event;
use crate::driver::features::Features;
use crate::js::Host;
use opencl_sys::*;

/// Where a command goes, what it waits for, and the handle for its event if one is wanted.
pub struct Target {
    pub queue: Slot,
    pub waits: Vec<Slot>,
    pub handle: Option<Value>,
}

impl Target {
    pub fn on(queue: Slot) -> Self {
        Self { queue, waits: Vec::new(), handle: None }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Work,
    /// Without a wait list, it waits for all earlier commands.
    Marker,
    /// A marker that all later commands wait for.
    Barrier,
}

/// What a command needs of the engine.
#[derive(Default)]
pub struct Needs<'a> {
    pub blocking: bool,
    pub role: Role,
    /// Host memory that the command uses.
    pub hosts: &'a [Host],
    /// Objects that it uses and that the driver does not keep for it.
    pub guards: &'a [Slot],
    /// Track it even if it holds nothing.
    pub tracked: bool,
    /// Leave the copying to the driver's own thread. NVIDIA copies ordinary memory inside the enqueue call, unless
    /// the command has something to wait for.
    pub hand_off: bool,
}

pub struct Enqueued<T> {
    pub output: T,
    /// Set if the command is tracked or has a handle.
    pub event: Option<Slot>,
    /// Set if it has a handle.
    pub id: Option<Id>,
}

impl Engine {
    #[inline(always)]
    pub fn target(&self, queue: Id, waits: &[Id], handle: Option<Value>) -> Result<Target> {
        let queue = self.live(queue, Kind::Queue)?;
        let entry = &self.table[queue];
        ensure!(
            !entry.as_queue().on_device,
            CL_INVALID_COMMAND_QUEUE,
            "{entry} is on the device and takes no host commands"
        );
        let mut slots = Vec::new();
        for &id in waits {
            let event = self.live_beside(id, Kind::Event, queue)?;
            self.check_not_failed(event)?;
            slots.push(event);
        }
        Ok(Target { queue, waits: slots, handle })
    }

    #[inline(always)]
    pub fn enqueue<T>(
        &mut self,
        target: Target,
        needs: Needs,
        call: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<Enqueued<T>> {
        let Target { queue, ref waits, handle } = target;
        let gated = self.context_of(queue).unset_user_events > 0;
        let blockers = if gated { self.blockers(&target, &needs)? } else { Vec::new() };
        if handle.is_some() {
            self.admit(Some(queue), 0)?;
        }
        let mut raw_waits = self.raws(waits);
        for &event in waits {
            self.flush_for(event, Some(queue));
        }

        let mut holds = Holds::default();
        if !needs.blocking {
            holds.guards.extend(needs.guards);
            for host in needs.hosts {
                holds.add_host(self, host)?;
            }
        }
        // PoCL aborts if a user event fails commands whose events nobody holds.
        let tracked = needs.tracked || (!needs.blocking && (gated || !holds.is_empty()));
        // Regions are pinned already.
        let hand_off =
            needs.hand_off && holds.guards.is_empty() && !self.table[queue].features.contains(Features::SHARES_HOST);
        let gate = if hand_off { self.private_gate(queue) } else { None };
        raw_waits.extend(gate.map(|gate| self.raw(gate)));

        // PoCL's blocking calls wait for the whole queue, so one that passes a blocked command waits for its own event.
        let waits_itself = gated && needs.blocking && !self.table[queue].as_queue().blocked.is_empty();
        let wants_event = tracked || waits_itself || handle.is_some();
        let mut command = Command::new(self.raw(queue), &raw_waits, needs.blocking && !waits_itself, wants_event);
        let result = call(&mut command);
        if let Some(gate) = gate {
            self.open_private_gate(gate);
        }
        let output = result.map_err(|error| error.retryable(self.context_id(Some(queue)), 0))?;

        let new = || New::of(Kind::Event, queue, Data::Event(EventData::default()));
        let event = command.event().map(|raw| self.enter_created(raw, new()));
        let waited = event.filter(|_| waits_itself).map_or(Ok(()), |event| event::wait(&[self.raw(event)]));
        self.note_command(&target, &needs, event, tracked);
        if let Some(event) = event {
            if tracked {
                self.block(event, &blockers, needs.role);
                self.track(event, holds);
            }
            if handle.is_none() || waited.is_err() {
                self.disown(event);
            }
        }
        waited?;
        let id = event.zip(handle).map(|(event, handle)| self.attach(event, handle)).transpose()?;
        Ok(Enqueued { output, event, id })
    }

    #[inline(always)]
    fn note_command(&mut self, target: &Target, needs: &Needs, event: Option<Slot>, tracked: bool) {
        let serial = self.serial;
        let queue = self.table[target.queue].as_queue_mut();
        let follows_all = !queue.out_of_order || (needs.role != Role::Work && target.waits.is_empty());
        let accounted_for = tracked || needs.blocking;
        queue.loose = !accounted_for || (queue.loose && !follows_all);
        queue.last_event = if event.is_some() && follows_all { serial } else { 0 };
        if needs.blocking {
            self.settle();
        }
    }

    /// Turns the creation reference of a guarded event into the library's loan.
    fn disown(&mut self, event: Slot) {
        let entry = &mut self.table[event];
        (entry.references, entry.loan) = (0, true);
        self.tidy(event);
    }

    fn private_gate(&mut self, queue: Slot) -> Option<Slot> {
        let context = self.table[queue].context_slot();
        let raw = event::create_user(self.raw(context)).ok()?;
        Some(self.enter_created(raw, New::of(Kind::Event, context, Data::Event(EventData::default()))))
    }

    fn open_private_gate(&mut self, gate: Slot) {
        let _ = event::set_user_status(self.raw(gate), CL_COMPLETE);
        self.disown(gate);
    }

    /// Starts the command behind an event, unless it is on the queue `except`. Releasing a queue flushes it.
    pub fn flush_for(&self, event: Slot, except: Option<Slot>) {
        let Some(parent) = self.table[event].parent.filter(|&parent| Some(parent) != except) else { return };
        let entry = &self.table[parent];
        if entry.kind == Kind::Queue && (entry.references > 0 || entry.loan) {
            let _ = self.flush(parent);
        }
    }

    /// Where a flush would wait for a blocked command, it is left until that is let go.
    pub fn flush(&self, queue: Slot) -> Result<()> {
        let entry = &self.table[queue];
        let would_hang = entry.features.contains(Features::FLUSH_WAITS) && !entry.as_queue().blocked.is_empty();
        if would_hang { Ok(()) } else { command::flush(entry.raw) }
    }

    pub fn finish(&mut self, queue: Slot) -> Result<()> {
        let entry = &self.table[queue];
        ensure!(
            entry.as_queue().blocked.is_empty(),
            CL_INVALID_OPERATION,
            "{entry} has a command that {}",
            gates::NEVER
        );
        command::finish(entry.raw)?;
        self.table[queue].as_queue_mut().loose = false;
        self.settle();
        Ok(())
    }

    pub fn wait(&mut self, events: &[Slot]) -> Result<()> {
        for &event in events {
            self.check_not_failed(event)?;
        }
        for &event in events {
            let entry = &self.table[event];
            ensure!(entry.as_event().blockers == 0, CL_INVALID_OPERATION, "{entry} {}", gates::NEVER);
            self.flush_for(event, None);
        }
        event::wait(&self.raws(events))?;
        events.iter().for_each(|&event| self.note_complete(event));
        self.settle();
        Ok(())
    }

    /// The event's status, for a program that polls: a command that has ended holds nothing afterwards.
    pub fn poll(&mut self, event: Slot) -> Result<i32> {
        let status = self.status(event)?;
        if status == CL_COMPLETE {
            self.note_complete(event);
            self.settle_front(self.table[event].context_slot());
        }
        Ok(status)
    }

    /// A queue whose last command is known to be complete has nothing running.
    pub(super) fn note_complete(&mut self, event: Slot) {
        let Entry { serial, parent, .. } = self.table[event];
        if let Some(Data::Queue(queue)) = parent.map(|parent| &mut self.table[parent].data)
            && queue.last_event == serial
        {
            queue.loose = false;
        }
    }
}
