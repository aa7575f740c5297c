//! Knowing when the work so far has ended.
//!
//! A *fence* names the last command of some queues, and has passed once all of those have ended. A queue is *followed*
//! if the end of all its commands will be seen; one that is not gets a tracked marker.

use super::*;
use crate::driver::notice::{self, News};
use std::rc::Rc;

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

impl Fence {
    /// Moves the fence up to a later command of one queue.
    #[inline(always)]
    fn extend_to(&mut self, point: Point) {
        match self.0.iter_mut().find(|it| it.queue == point.queue) {
            Some(earlier) => *earlier = point,
            None => self.0.push(point),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Something to do once the rest of a fence has passed.
pub(super) struct Waiter {
    rest: Fence,
    then: Then,
}

enum Then {
    EndHold(Slot),
    Post(Ticket),
    /// Count pending bytes as free. The accounts are named here, since their context may have gone by then.
    Free {
        accounts: Rc<[usize]>,
        bytes: u64,
    },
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

    /// Follows the queues whose end something is waiting for.
    pub(in crate::engine) fn follow_awaited_queues(&mut self) {
        let mut queues = BTreeSet::new();
        for (&context, work) in &self.commands.contexts {
            // Of each queue's points, the last stands for all.
            let mut last = work.waiters.last_key_value();
            while let Some((point, _)) = last {
                queues.extend((!self.has_reached(point)).then_some(point.queue));
                last = work.waiters.range(..Point { number: 0, ..*point }).next_back();
            }
            if !work.put_off.is_empty() {
                queues.extend(&self[context].as_context().queues);
            }
        }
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
        if self.context_of(queue).queues.is_empty() {
            self.close_ring(self[queue].context_slot());
        }
    }

    #[inline(always)]
    fn last_command_of(&self, queue: Slot) -> Point {
        Point { queue_serial: self[queue].serial, number: self.timeline(queue).issued(), queue }
    }

    /// Notes that the queue's newest command uses a memory object, and so the one whose bytes that shares.
    #[inline(always)]
    pub(super) fn note_use(&mut self, object: Slot, queue: Slot) {
        let (point, mut next) = (self.last_command_of(queue), Some(object));
        while let Some(Entry { data: Data::Mem(mem), parent, bytes, .. }) = next.map(|slot| &mut self.objects[slot]) {
            if *bytes > 0 {
                return mem.users.extend_to(point);
            }
            next = *parent;
        }
    }

    /// Counts bytes that are pending as free once the fence has passed.
    pub(in crate::engine) fn free_after(&mut self, near: Slot, fence: Fence, bytes: u64) {
        let then = Then::Free { accounts: self.context_of(near).accounts.clone(), bytes };
        self.advance(self[near].context_slot(), Waiter { rest: fence, then });
    }

    fn fence_on(&self, queues: impl IntoIterator<Item = Slot>) -> Fence {
        Fence(
            queues
                .into_iter()
                .filter(|&queue| !self.timeline(queue).is_idle())
                .map(|queue| self.last_command_of(queue))
                .collect(),
        )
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

    #[inline(always)]
    pub(in crate::engine) fn has_passed_except_on(&self, fence: &Fence, queue: Option<Slot>) -> bool {
        fence.0.iter().all(|point| Some(point.queue) == queue || self.has_reached(point))
    }

    /// The events that a command on `queue` must wait for, because other queues are still using its operands' memory
    /// for arrays that have been released.
    #[inline(never)]
    pub(super) fn events_of_earlier_users(&mut self, queue: Slot, operands: &[Slot]) -> Result<Vec<Slot>> {
        let objects = operands.iter().flat_map(|&operand| self.lineage(operand)).map(|slot| &self[slot]);
        let fences = objects.filter(|entry| entry.kind() == Kind::Mem).map(|entry| &entry.as_mem().earlier_users);
        let points = fences.flat_map(|fence| &fence.0).filter(|point| point.queue != queue && !self.has_reached(point));
        let points: Vec<Point> = points.copied().collect();
        let event_after = |point: Point| match self.timeline(point.queue).first_tracked_from(point.number) {
            Some(tracked) => Ok(tracked.event),
            None => self.mark(point.queue),
        };
        points.into_iter().map(event_after).collect()
    }

    /// Holds an entry until all the work now enqueued in its context has ended.
    pub(in crate::engine) fn hold_until_work_ends(&mut self, slot: Slot) {
        let fence = self.fence(self[slot].context_slot());
        self.hold_until(slot, fence);
    }

    /// Posts a ticket once all the work now enqueued in a context has ended.
    pub(in crate::engine) fn post_when_work_ends(&mut self, context: Slot, ticket: Ticket) {
        let rest = self.fence(context);
        self.advance(context, Waiter { rest, then: Then::Post(ticket) });
    }

    fn hold_until(&mut self, held: Slot, fence: Fence) {
        if !self.has_passed(&fence) {
            self.hold(held);
            self.advance(self[held].context_slot(), Waiter { rest: fence, then: Then::EndHold(held) });
        }
    }

    /// Moves a waiter on to the next point of its fence, or ends it.
    pub(super) fn advance(&mut self, context: Slot, mut waiter: Waiter) {
        while let Some(point) = waiter.rest.0.pop() {
            if !self.has_reached(&point) {
                return self.work_in(context).waiters.entry(point).or_default().push(waiter);
            }
        }
        match waiter.then {
            Then::EndHold(slot) => self.end_hold(slot),
            Then::Post(ticket) => notice::post(ticket, News::Happened),
            Then::Free { accounts, bytes } => {
                self.accounts_mut().book(&accounts, bytes, Some(memory::Category::Pending), None)
            }
        }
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
        self.timeline(queue).is_idle()
            && self.commands.contexts.get(&context).is_none_or(|work| work.queues.is_empty())
            && !(self[queue].features.contains(Features::SHARES_HOST) && self.is_device_working(queue))
    }

    /// Whether any queue of the same device has work, in whichever context. A device that works in the host's memory
    /// copies with the cores that run its kernels. Such a queue is followed, so that a later look sees its work end.
    fn is_device_working(&mut self, near: Slot) -> bool {
        let accounts = self.context_of(near).accounts.clone();
        let has_work = |engine: &Self, queue: Slot| {
            !engine.timeline(queue).is_idle()
                && engine.context_of(queue).accounts.iter().any(|it| accounts.contains(it))
        };
        let busy = self.all(Kind::Queue).filter(|&queue| has_work(self, queue));
        busy.map(|queue| self.last_command_of(queue)).collect::<Vec<_>>().iter().any(|last| {
            if !self.has_reached(last) {
                if self[last.queue].has_any_reference() && !self.timeline(last.queue).is_followed() {
                    let _ = self.mark(last.queue);
                }
                self.settle_context(self[last.queue].context_slot());
            }
            !self.has_reached(last)
        })
    }
}
