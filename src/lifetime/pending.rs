//! Commands that the engine tracks, and what each holds until it ends.
//!
//! Most commands are not tracked, which spares them an event; their queue is only marked `loose`. Whoever needs to
//! know when the work so far has ended raises a *fence*: a tracked marker on each loose queue.

use super::enqueue::{Needs, Role, Target};
use super::*;
use crate::driver::features::Features;
use crate::driver::{command, event};
use crate::js::{Host, Strong};
use std::time::{Duration, Instant};

const LINGER: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Holds {
    pub hosts: Vec<Strong>,
    pub guards: Vec<Slot>,
}

impl Holds {
    /// Keeps an array alive, and the driver memory behind it if it views a region.
    pub fn add_host(&mut self, engine: &Engine, host: &Host) -> Result<()> {
        self.hosts.push(Strong::new(engine.env(), host.view)?);
        self.guards.extend(engine.region_of(host));
        Ok(())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.guards.is_empty()
    }
}

pub(super) struct Tracked {
    /// Without one, this only waits for everything before it in its context.
    pub event: Option<Slot>,
    pub holds: Holds,
}

#[derive(Default)]
pub(super) struct Pending {
    /// By context, then serial.
    pub commands: BTreeMap<(Slot, u64), Tracked>,
    /// The number left by the last look at all of them.
    survivors: usize,
    /// When a command was last seen to be complete.
    last_end: Option<Instant>,
}

impl Pending {
    fn of(&self, context: Slot) -> impl Iterator<Item = (u64, &Tracked)> {
        self.commands.range((context, 0)..=(context, u64::MAX)).map(|(&(_, serial), tracked)| (serial, tracked))
    }

    /// PoCL shows a command as complete before it has told those that wait for it, and gives no sign of when it has.
    pub fn let_driver_rest(&self) {
        std::thread::sleep(self.last_end.map_or(Duration::ZERO, |end| REST.saturating_sub(end.elapsed())));
    }

    pub fn oldest_in(&self, context: Slot) -> Option<u64> {
        self.of(context).next().map(|(serial, _)| serial)
    }
}

#[derive(PartialEq, Eq)]
pub(super) enum Progress {
    Blocked,
    Running,
    Complete,
    /// Failed, or never a command. It stays until all before it have ended: PoCL still notifies a failed event of
    /// the commands that it waited for.
    Trailing,
}

impl Engine {
    pub(super) fn track(&mut self, event: Slot, holds: Holds) {
        self.guard(event);
        self.push_tracked(self.table[event].context_slot(), Some(event), holds);
    }

    fn push_tracked(&mut self, context: Slot, event: Option<Slot>, holds: Holds) {
        self.take_holds(&holds);
        self.serial += 1;
        self.pending.commands.insert((context, self.serial), Tracked { event, holds });
        self.keep_polling();
    }

    pub(super) fn take_holds(&mut self, holds: &Holds) {
        for &slot in &holds.guards {
            self.guard(slot);
        }
    }

    pub(super) fn end_holds(&mut self, holds: Holds) {
        holds.guards.into_iter().for_each(|slot| self.unguard(slot));
    }

    /// Keeps the tracked commands few in a loop that never waits. Call it before looking any entry up.
    #[inline(always)]
    pub fn settle_some(&mut self, queue: Id) {
        if self.pending.commands.is_empty() {
            return;
        }
        if self.pending.commands.len() > 2 * self.pending.survivors + 64 {
            self.settle();
        } else if let Ok(queue) = self.live(queue, Kind::Queue) {
            self.settle_front(self.table[queue].context_slot());
        }
    }

    pub(super) fn progress(&self, tracked: &Tracked) -> Progress {
        let Some(event) = tracked.event else { return Progress::Trailing };
        if self.table[event].as_event().blockers > 0 {
            return Progress::Blocked;
        }
        match event::status(self.raw(event)) {
            Ok(1..) => Progress::Running,
            Ok(0) => Progress::Complete,
            _ => Progress::Trailing,
        }
    }

    pub(super) fn settle_front(&mut self, context: Slot) {
        loop {
            let Some((serial, progress)) =
                self.pending.of(context).next().map(|(serial, it)| (serial, self.progress(it)))
            else {
                return;
            };
            match progress {
                Progress::Complete => self.pending.last_end = Some(Instant::now()),
                Progress::Trailing => {}
                _ => return,
            }
            self.retire((context, serial), &progress);
        }
    }

    /// Ends the holds of everything that has ended.
    #[inline(always)]
    pub fn settle(&mut self) {
        if !self.pending.commands.is_empty() {
            self.settle_commands();
        }
        if !self.expected.is_empty() {
            self.read_notices();
        }
    }

    fn settle_commands(&mut self) {
        let mut waiting_in = None;
        let mut ended = Vec::new();
        for (&key, tracked) in &self.pending.commands {
            match self.progress(tracked) {
                Progress::Complete => ended.push((key, Progress::Complete)),
                Progress::Trailing if waiting_in != Some(key.0) => ended.push((key, Progress::Trailing)),
                _ => waiting_in = Some(key.0),
            }
        }
        if ended.iter().any(|(_, progress)| *progress == Progress::Complete) {
            self.pending.last_end = Some(Instant::now());
        }
        ended.into_iter().rev().for_each(|(key, progress)| self.retire(key, &progress));
        self.pending.survivors = self.pending.commands.len();
    }

    fn retire(&mut self, key: (Slot, u64), progress: &Progress) {
        if let Some(Tracked { event, holds }) = self.pending.commands.remove(&key) {
            if *progress == Progress::Trailing
                && event.is_some_and(|it| self.table[it].features.contains(Features::BRITTLE))
            {
                self.pending.let_driver_rest();
            }
            event.into_iter().for_each(|event| self.unguard(event));
            self.end_holds(holds);
            self.pending.survivors = self.pending.survivors.min(self.pending.commands.len());
        }
    }

    /// The unfinished commands that guard `slot`, or `None` if something else guards it too.
    pub(super) fn commands_guarding(&self, slot: Slot) -> Option<Vec<Slot>> {
        let (mut events, mut found) = (Vec::new(), 0);
        for (_, tracked) in self.pending.of(self.table[slot].context_slot()) {
            let guards = tracked.holds.guards.iter().filter(|&&guard| guard == slot).count();
            found += guards;
            events
                .extend(tracked.event.filter(|&event| guards > 0 && self.status(event).is_ok_and(|status| status > 0)));
        }
        (found == self.table[slot].guards as usize).then_some(events)
    }

    /// Enqueues a tracked marker, and starts it.
    pub fn mark(&mut self, queue: Slot) -> Result<Slot> {
        let needs = Needs { role: Role::Marker, tracked: true, ..Default::default() };
        self.table[queue].features.require(Features::V1_2)?;
        // Cleared first, so that a blocked marker does not ask for a fence in its turn.
        let was_loose = std::mem::take(&mut self.table[queue].as_queue_mut().loose);
        let marker = self.enqueue(Target::on(queue), needs, |command| command.marker());
        self.table[queue].as_queue_mut().loose = was_loose && marker.is_err();
        let _ = self.flush(queue);
        marker?.event.ok_or_else(|| internal("the driver gave no event for a marker"))
    }

    /// Sees to it that a tracked command follows all of the queue's work, or else that the work has ended.
    pub(super) fn cover(&mut self, queue: Slot) -> Option<Slot> {
        let entry = &self.table[queue];
        if !(entry.as_queue().loose || entry.shared) || entry.as_queue().on_device {
            return None;
        }
        let marker = self.mark(queue).ok();
        if marker.is_none() && self.table[queue].as_queue().blocked.is_empty() {
            let _ = command::finish(self.raw(queue));
            self.table[queue].as_queue_mut().loose = false;
        }
        marker
    }

    pub(super) fn cover_loose(&mut self, context: Slot) {
        for queue in self.table[context].as_context().queues.clone() {
            if self.table[queue].as_queue().loose {
                self.cover(queue);
            }
        }
    }

    /// Makes all that is enqueued on `queue` from now on wait for the running work of `other`.
    pub(super) fn order_after(&mut self, queue: Slot, other: Slot) {
        self.cover(other);
        let of_other = |&event: &Slot| self.table[event].parent == Some(other);
        let running =
            self.pending.of(self.table[other].context_slot()).filter(|(_, it)| self.progress(it) == Progress::Running);
        let waits: Vec<Slot> = running.filter_map(|(_, tracked)| tracked.event).filter(of_other).collect();
        if !waits.is_empty() && !self.table[queue].as_queue().on_device {
            let (raws, needs) = (self.raws(&waits), Needs { role: Role::Barrier, ..Default::default() });
            if self.enqueue(Target { queue, waits, handle: None }, needs, |command| command.barrier()).is_err() {
                let _ = event::wait(&raws);
            }
        }
    }

    /// Raises a fence in one context. Its work so far has ended once no tracked command up to the result is left.
    pub(super) fn fence(&mut self, context: Slot) -> u64 {
        for queue in self.table[context].as_context().queues.clone() {
            self.cover(queue);
        }
        self.serial
    }

    pub fn fence_all(&mut self) -> u64 {
        for context in self.all(Kind::Context).collect::<Vec<_>>() {
            self.fence(context);
        }
        self.flush_tracked();
        self.serial
    }

    /// Starts the tracked commands. A driver may sit on them until their queue is flushed.
    pub(super) fn flush_tracked(&self) {
        let events = self.pending.commands.values().filter_map(|tracked| tracked.event);
        let one_a_queue: BTreeMap<_, _> = events.map(|event| (self.table[event].parent, event)).collect();
        one_a_queue.into_values().for_each(|event| self.flush_for(event, None));
    }

    /// Guards an entry until all the work now enqueued in its context has ended.
    pub(super) fn guard_until_work_ends(&mut self, slot: Slot) {
        let context = self.table[slot].context_slot();
        self.fence(context);
        if self.pending.oldest_in(context).is_some() {
            self.push_tracked(context, None, Holds { hosts: Vec::new(), guards: vec![slot] });
        }
    }

    pub fn has_running_work(&self, fence: u64) -> bool {
        let mut commands = self.pending.commands.iter().rev();
        commands.any(|(&(_, serial), tracked)| serial <= fence && self.progress(tracked) == Progress::Running)
    }

    /// Gives the commands of some queues a moment to end. Short work then leaves nothing behind when its queue is
    /// released, and long work is not waited for.
    pub fn linger(&mut self, on: impl Fn(Slot, &Entry) -> bool) {
        let is_chosen =
            |engine: &Self, event: Slot| engine.table[event].parent.is_some_and(|it| on(it, &engine.table[it]));
        self.wait_while(Some(Instant::now() + LINGER), |engine| {
            let chosen = |tracked: &&Tracked| tracked.event.is_some_and(|event| is_chosen(engine, event));
            engine.pending.commands.values().rev().filter(chosen).any(|it| engine.progress(it) == Progress::Running)
        });
        self.settle();
    }

    /// Whether a blocking call on the queue would have nothing to wait for.
    pub fn is_idle(&mut self, queue: Slot) -> bool {
        let context = self.table[queue].context_slot();
        self.settle_front(context);
        !self.table[queue].as_queue().loose && self.pending.oldest_in(context).is_none()
    }

    /// Sleeps while `busy` holds, and returns whether it stopped holding before the deadline.
    pub fn wait_while(&mut self, deadline: Option<Instant>, busy: impl Fn(&Self) -> bool) -> bool {
        let mut nap = Duration::from_micros(20);
        loop {
            self.read_notices();
            if !busy(self) {
                return true;
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return false;
            }
            std::thread::sleep(nap);
            nap = (nap + nap / 4).min(Duration::from_millis(2));
        }
    }
}
