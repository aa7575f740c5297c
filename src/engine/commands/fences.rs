//! Knowing when the work so far has ended.
//!
//! A *fence* names the last command of some queues, and has passed once all of those have ended. A queue is *followed*
//! if the end of all its commands will be seen; one that is not gets a tracked marker.

use super::*;

/// One command of one queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    /// The queue's serial, since its slot may have been used again.
    queue_serial: u64,
    number: u64,
    queue: Slot,
}

#[derive(Clone, Default)]
pub struct Fence(Vec<Point>);

/// An entry that is held until the rest of a fence has passed.
pub(super) struct Waiter {
    rest: Fence,
    held: Slot,
}

impl Engine {
    /// Enqueues a tracked marker, and starts it.
    pub fn mark(&mut self, queue: Slot) -> Result<Slot> {
        self[queue].features.require(Features::V1_2)?;
        let needs = Needs { role: Role::Marker, tracked: true, is_internal_marker: true, ..Default::default() };
        let marker = self.enqueue(Target::on(queue), needs, |command| command.marker());
        let _ = self.flush(queue);
        marker?.event.ok_or_else(|| internal("the driver gave no event for a marker"))
    }

    /// Sees to it that the queue is followed. Returns false if the driver refused the marker.
    pub(super) fn follow(&mut self, queue: Slot) -> bool {
        if self[queue].as_queue().on_device {
            return true;
        }
        if self[queue].shared {
            // Foreign code may have enqueued anything.
            self.timeline_mut(queue).issue(false);
        }
        self.timeline(queue).is_followed() || self.mark(queue).is_ok()
    }

    /// Follows the queues whose own commands need that, which leaves out what foreign code may have enqueued.
    pub(super) fn follow_own_commands(&mut self, context: Slot) {
        for queue in self[context].as_context().queues.clone() {
            if !self.timeline(queue).is_followed() {
                let _ = self.mark(queue);
            }
        }
    }

    /// Follows the queues that a fence is waiting for, where the marker was refused before.
    pub(in crate::engine) fn follow_awaited_queues(&mut self) {
        let points = self.commands.contexts.values().flat_map(|work| work.waiters.keys());
        let queues: BTreeSet<Slot> = points.filter(|point| !self.has_reached(point)).map(|point| point.queue).collect();
        for queue in queues {
            if !self.timeline(queue).is_followed() {
                let _ = self.mark(queue);
            }
        }
    }

    /// Takes a queue that is being released out of its context's list, and sees to it that its end will be seen.
    pub(in crate::engine) fn retire_queue(&mut self, queue: Slot) {
        if !self.follow(queue) {
            self.hold_until(queue, self.fence_on([queue]));
        }
        self.context_of_mut(queue).queues.retain(|&other| other != queue);
    }

    fn fence_on(&self, queues: impl IntoIterator<Item = Slot>) -> Fence {
        let point = |queue| Point { queue_serial: self[queue].serial, number: self.timeline(queue).issued(), queue };
        Fence(queues.into_iter().filter(|&queue| !self.timeline(queue).is_idle()).map(point).collect())
    }

    /// A fence behind all the work that is now enqueued in a context.
    pub(in crate::engine) fn fence(&mut self, context: Slot) -> Fence {
        let mut queues = self[context].as_context().queues.clone();
        queues.iter().for_each(|&queue| _ = self.follow(queue));
        let busy = self.commands.contexts.get(&context).into_iter().flat_map(|work| &work.queues);
        queues.extend(busy.filter(|&&queue| !self[queue].is_live()));
        self.fence_on(queues)
    }

    fn has_reached(&self, point: &Point) -> bool {
        let queue = self.objects.still_there(point.queue, point.queue_serial);
        queue.is_none_or(|queue| queue.as_queue().commands.timeline.has_ended(point.number))
    }

    #[inline(always)]
    pub(in crate::engine) fn has_passed(&self, fence: &Fence) -> bool {
        fence.0.iter().all(|point| self.has_reached(point))
    }

    /// Holds an entry until all the work now enqueued in its context has ended.
    pub(in crate::engine) fn hold_until_work_ends(&mut self, slot: Slot) {
        let fence = self.fence(self[slot].context_slot());
        self.hold_until(slot, fence);
    }

    fn hold_until(&mut self, held: Slot, fence: Fence) {
        if !self.has_passed(&fence) {
            self.hold(held);
            self.advance(self[held].context_slot(), Waiter { rest: fence, held });
        }
    }

    /// Moves a waiter on to the next point of its fence, or ends it.
    pub(super) fn advance(&mut self, context: Slot, mut waiter: Waiter) {
        while let Some(point) = waiter.rest.0.pop() {
            if !self.has_reached(&point) {
                return self.work_in(context).waiters.entry(point).or_default().push(waiter);
            }
        }
        self.end_hold(waiter.held);
    }

    pub(super) fn take_passed_waiters(&mut self, context: Slot) -> Vec<Waiter> {
        let (mut passed, mut from) = (Vec::new(), Point { queue_serial: 0, number: 0, queue: Slot::MIN });
        while let Some((&point, _)) =
            self.commands.contexts.get(&context).and_then(|it| it.waiters.range(from..).next())
        {
            if self.has_reached(&point) {
                passed.extend(self.work_in(context).waiters.remove(&point).into_iter().flatten());
            } else {
                from.queue_serial = point.queue_serial + 1;
            }
        }
        passed
    }

    /// Starts the tracked commands. A driver may sit on them until their queue is flushed.
    pub(in crate::engine) fn flush_tracked(&self) {
        self.busy_queues().for_each(|queue| self.flush_if_held(queue));
    }

    /// Whether a blocking call on the queue would have nothing to wait for.
    pub fn is_idle(&mut self, queue: Slot) -> bool {
        let context = self[queue].context_slot();
        self.settle_context(context);
        self.timeline(queue).is_idle() && self.commands.contexts.get(&context).is_none_or(|work| work.queues.is_empty())
    }
}
