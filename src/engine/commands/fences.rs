//! Knowing when the work so far has ended, and waiting for that.
//!
//! Most commands are not tracked, which spares them an event; their queue is only marked `loose`. Whoever needs to
//! know when they have ended raises a *fence*: a tracked marker on each loose queue.

use super::enqueue::{Needs, Role, Target};
use super::pending::{Holds, Progress, Tracked};
use super::*;
use crate::driver::features::Features;
use crate::driver::{command, event};
use std::time::{Duration, Instant};

const LINGER: Duration = Duration::from_millis(100);

impl Engine {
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
