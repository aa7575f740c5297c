//! The one enqueue path.

use super::*;
use crate::driver::command::{self, Command, Direction};
use crate::driver::{event, wait};
use crate::js::{Blocking, Host};
use opencl_sys::*;

/// Where a command goes, what it waits for, and the handle for its event if one is wanted.
#[derive(Clone)]
pub struct Target<'a> {
    pub queue: Slot,
    pub waits: Vec<Slot>,
    pub handle: Option<Value<'a>>,
}

impl Target<'_> {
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

/// The memory objects and samplers of one command.
pub type Operands = smallvec::SmallVec<[Slot; 8]>;

/// What a command needs of the engine.
#[derive(Clone, Copy, Default)]
pub struct Needs<'a> {
    pub blocking: Blocking,
    pub role: Role,
    /// Host memory that the command uses.
    pub hosts: &'a [Host<'a>],
    /// It is a write of that memory to a buffer or an image.
    pub is_write: bool,
    /// The objects that it works on. The driver keeps memory objects for it, and the rest are held here.
    pub operands: &'a [Slot],
    /// Track it even if it holds nothing.
    pub tracked: bool,
    /// A promise will stand for it.
    pub is_awaited: bool,
    /// It is a marker that follows other commands, and so needs none for itself.
    pub is_internal_marker: bool,
    /// Leave the copying to the driver's own thread. NVIDIA 580 copies ordinary memory inside the enqueue call, unless
    /// the command has something to wait for.
    pub hand_off: bool,
}

impl<'a> Needs<'a> {
    #[inline(always)]
    pub fn on(operands: &'a [Slot]) -> Self {
        Self { operands, ..Default::default() }
    }

    /// A read or a write between host memory and a memory object.
    #[inline(always)]
    pub fn of_transfer(way: Direction, blocking: Blocking, hosts: &'a [Host<'a>], operands: &'a [Slot]) -> Self {
        Self { blocking, hosts, is_write: way == Direction::Write, operands, ..Default::default() }
    }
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
    pub fn target<'a>(&self, queue: Id, waits: &[Id], handle: Option<Value<'a>>) -> Result<Target<'a>> {
        let queue = self.require_live(queue, Kind::Queue)?;
        let entry = &self[queue];
        ensure!(
            !entry.as_queue().on_device,
            CL_INVALID_COMMAND_QUEUE,
            "{entry} is on the device and takes no host commands"
        );
        let mut slots = Vec::new();
        for &id in waits {
            let event = self.require_live_beside(id, Kind::Event, queue)?;
            self.check_not_failed(event)?;
            slots.push(event);
        }
        Ok(Target { queue, waits: slots, handle })
    }

    #[inline(always)]
    pub fn enqueue<T>(
        &mut self,
        mut target: Target,
        needs: Needs,
        call: impl FnOnce(&mut Command) -> Result<T>,
    ) -> Result<Enqueued<T>> {
        if self.context_of(target.queue).has_streams {
            target.waits.extend(self.events_of_earlier_users(target.queue, needs.operands)?);
        }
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

        let (mut holds, Blocking(blocking)) = (CommandHolds::default(), needs.blocking);
        if blocking.is_none() {
            holds.objects.extend(needs.operands.iter().filter(|&&slot| self[slot].kind() != Kind::Mem));
            for host in needs.hosts {
                holds.add_host(self, host, queue, needs.is_awaited)?;
            }
        }
        let is_profiled = self.is_profiled(queue) && needs.role == Role::Work;
        // PoCL aborts if a user event fails commands whose events nobody holds.
        let settle_soon = is_profiled || (blocking.is_none() && (gated || !holds.is_empty()));
        let tracked = needs.tracked || settle_soon;
        // Regions are pinned already.
        let hand_off =
            needs.hand_off && holds.objects.is_empty() && !self[queue].features.contains(Features::SHARES_HOST);
        let gate = if hand_off { self.private_gate(queue) } else { None };
        raw_waits.extend(gate.map(|gate| self.raw(gate)));

        // PoCL's blocking calls wait for the whole queue, so one that passes a blocked command waits here instead.
        // So does one whose status could not be told from that of a command that has failed.
        let waits_here =
            blocking.filter(|_| (gated && self.commands.gates.blocks_queue(queue)) || self.may_have_ended(queue));
        // A blocking command is taken to have ended when it returns, and with it those before it.
        let returns_early = needs.is_write && self[queue].quirks.contains(Quirks::BLOCKING_WRITE_RETURNS_EARLY);
        let waits_after = waits_here.or(blocking.filter(|_| returns_early));
        let wants_event = tracked || waits_after.is_some() || handle.is_some();
        let mut command = Command::new(self.raw(queue), &raw_waits, blocking.xor(waits_here), wants_event)
            .avoiding(self[queue].quirks);
        let result = call(&mut command);
        if let Some(gate) = gate {
            self.open_private_gate(gate);
        }
        let output = result
            .map_err(|error| self.explain_failed_enqueue(error.retryable(self.context_id(Some(queue)), 0), queue))?;

        let follows_all = !self[queue].as_queue().out_of_order || (needs.role != Role::Work && waits.is_empty());
        let position = self.timeline_mut(queue).issue(follows_all);
        self.commands.backlog.commands.add(1);
        needs.operands.iter().for_each(|&slot| self.note_use(slot, queue));
        let is_own_marker = needs.role == Role::Marker && needs.tracked && !self[queue].as_queue().out_of_order;
        let data = || objects::EventData { position, is_own_marker, ..Default::default() };
        let work = command.work();
        let event =
            command.into_event().map(|event| self.enter_created(event, New::child_of(queue, Data::Event(data()))));
        let waited =
            waits_after.zip(event).map_or(Ok(()), |(may_wait, it)| wait::wait_for_events(may_wait, &[self.raw(it)]));
        if blocking.is_some() {
            self.timeline_mut(queue).note_complete(position);
            self.settle_after_wait(queue);
        }
        if let Some(event) = event {
            if !blockers.is_empty() {
                let stops_later_ones = needs.role == Role::Barrier || !self.reorders(queue);
                self.commands.gates.block(event, queue, &blockers, stops_later_ones);
            }
            if tracked {
                self.track(queue, event, holds, settle_soon);
            }
            if is_profiled {
                self.profile_command(queue, event, work);
            }
            if handle.is_none() || waited.is_err() {
                self.make_internal(event);
            }
        }
        waited.map_err(|error| self.explain_failed_wait(error, queue))?;
        let id = event.zip(handle).map(|(event, handle)| self.attach(event, handle)).transpose()?;
        Ok(Enqueued { output, event, id })
    }

    fn private_gate(&mut self, queue: Slot) -> Option<Slot> {
        let context = self[queue].context_slot();
        let gate = event::create_user(self.raw(context)).ok()?;
        Some(self.enter_created(gate, New::child_of(context, Data::Event(Default::default()))))
    }

    fn open_private_gate(&mut self, gate: Slot) {
        let _ = event::set_user_status(self.raw(gate), CL_COMPLETE);
        self.make_internal(gate);
    }

    /// Starts the command behind an event, unless it is on the queue `except`.
    pub(in crate::engine) fn flush_for(&self, event: Slot, except: Option<Slot>) {
        if let Some(queue) = self[event].parent.filter(|&it| Some(it) != except && self[it].kind() == Kind::Queue) {
            self.flush_if_held(queue);
        }
    }

    /// A queue of which no reference is left was flushed by its release.
    pub(super) fn flush_if_held(&self, queue: Slot) {
        if self[queue].has_any_reference() {
            let _ = self.flush(queue);
        }
    }

    /// Where a flush would wait for a blocked command, it is left until that is let go.
    pub fn flush(&self, queue: Slot) -> Result<()> {
        let would_hang = self[queue].quirks.contains(Quirks::FLUSH_WAITS) && self.commands.gates.blocks_queue(queue);
        if would_hang { Ok(()) } else { command::flush(self.raw(queue)) }
    }
}
