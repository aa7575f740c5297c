//! Waiting for commands. Everything here takes a `MayWait`, so none of it can be reached from a finalizer.

use super::user_events::NEVER;
use super::*;
use crate::driver::wait;
use opencl_sys::CL_INVALID_OPERATION;

/// The longest that `wait_briefly` waits.
pub(super) const BRIEF: Duration = Duration::from_millis(100);

impl Engine {
    /// Sleeps and settles while `busy` holds, and returns whether it stopped holding before the deadline.
    pub(in crate::engine) fn wait_while(
        &mut self,
        may_wait: MayWait,
        deadline: Option<Instant>,
        mut busy: impl FnMut(&Self) -> bool,
    ) -> bool {
        let mut pause = Duration::from_micros(20);
        loop {
            self.settle();
            if !busy(self) {
                return true;
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return false;
            }
            wait::wait_out(may_wait, pause);
            pause = (pause + pause / 4).min(Duration::from_millis(2));
        }
    }

    /// Gives the commands of some queues a moment to end. Short work then leaves nothing behind when its queue is
    /// released, and long work is not waited for.
    pub fn wait_briefly(&mut self, may_wait: MayWait, is_chosen: impl Fn(Slot, &Entry) -> bool) {
        let chosen = |engine: &Self| engine.busy_queues().filter(|&it| is_chosen(it, &engine[it])).collect::<Vec<_>>();
        let is_busy =
            |engine: &Self| engine.is_resting() || chosen(engine).into_iter().any(|it| engine.may_end_soon(it));
        // A driver may not start a command until its queue is flushed.
        chosen(self).into_iter().for_each(|queue| self.flush_if_held(queue));
        if !self.wait_while(may_wait, Some(Instant::now() + BRIEF), is_busy) {
            chosen(self).into_iter().for_each(|queue| self.note_slow(queue));
        }
    }

    /// Whether a queue has a tracked command that is not blocked, and is not behind one that is known to be slow.
    pub(super) fn may_end_soon(&self, queue: Slot) -> bool {
        let (timeline, slow) = (self.timeline(queue), self[queue].as_queue().commands.slow_command);
        let Some((oldest, first)) = timeline.tracked().next() else { return false };
        match self.progress(first) {
            Progress::Complete | Progress::Failed => true,
            Progress::Running | Progress::Blocked => slow != Some(oldest) && self.running_on(queue).next().is_some(),
        }
    }

    pub(super) fn note_slow(&mut self, queue: Slot) {
        let oldest = self.timeline(queue).tracked().next().filter(|(_, tracked)| !self.is_blocked(tracked.event));
        self.objects[queue].as_queue_mut().commands.slow_command = oldest.map(|(number, _)| number);
    }

    /// Sees to it that the queue is followed, or else that its work has ended.
    pub(in crate::engine) fn follow_or_wait(&mut self, queue: Slot, may_wait: MayWait) {
        if !self.follow(queue) && !self.commands.gates.blocks_queue(queue) {
            let _ = wait::wait_for_queue(may_wait, self.raw(queue), self[queue].quirks);
            self.timeline_mut(queue).note_all_ended();
        }
    }

    /// Like `is_idle`, after a moment for the queue's own commands, which may be short or may have ended unseen.
    pub fn wait_a_moment_for_idle(&mut self, may_wait: MayWait, queue: Slot, longest: Duration) -> bool {
        if self.follow(queue) {
            self.flush_if_held(queue);
            self.wait_while(may_wait, Instant::now().checked_add(longest), |engine| !engine.timeline(queue).is_idle());
        }
        self.is_idle(queue)
    }

    /// Follows and starts every queue. The work so far is then that of the tracked commands up to the result.
    pub fn follow_all(&mut self, may_wait: MayWait) -> u64 {
        let needs_following = |&queue: &Slot| self[queue].is_live() || !self.timeline(queue).is_followed();
        for queue in self.all(Kind::Queue).filter(needs_following).collect::<Vec<_>>() {
            self.follow_or_wait(queue, may_wait);
        }
        self.flush_tracked();
        self.commands.serial
    }

    pub(in crate::engine) fn has_running_work(&self, up_to: u64) -> bool {
        let is_running = |queue| self.running_on(queue).next().is_some_and(|tracked| tracked.serial <= up_to);
        self.busy_queues().any(is_running)
    }

    /// Waits for the work up to a result of `follow_all`, but not for commands that a user event blocks. Returns
    /// whether it all ended.
    pub fn wait_for_work(&mut self, may_wait: MayWait, up_to: u64, deadline: Option<Instant>) -> bool {
        let ended = self.wait_while(may_wait, deadline, |engine| engine.has_running_work(up_to));
        self.settle_every_context(true);
        self.wait_while(may_wait, Some(Instant::now() + BRIEF), Self::is_resting);
        ended
    }

    /// Makes all that is enqueued on `queue` from now on come after the running work of `other`.
    pub(in crate::engine) fn order_after_or_wait(&mut self, queue: Slot, other: Slot, may_wait: MayWait) {
        self.follow_or_wait(other, may_wait);
        let waits: Vec<Slot> = self.running_on(other).map(|tracked| tracked.event).collect();
        if !waits.is_empty() && !self[queue].as_queue().on_device {
            let (raws, needs) = (self.raws(&waits), Needs { role: Role::Barrier, ..Default::default() });
            if self.enqueue(Target { queue, waits, handle: None }, needs, |command| command.barrier()).is_err() {
                let _ = wait::wait_for_events(may_wait, &raws);
            }
        }
    }

    pub fn wait_for_queue(&mut self, may_wait: MayWait, queue: Slot) -> Result<()> {
        let entry = &self[queue];
        ensure!(!self.commands.gates.blocks_queue(queue), CL_INVALID_OPERATION, "{entry} has a command that {NEVER}");
        wait::wait_for_queue(may_wait, entry.raw(), entry.quirks)
            .map_err(|error| self.explain_failed_wait(error, queue))?;
        self.timeline_mut(queue).note_all_ended();
        self.settle_after_wait(queue);
        Ok(())
    }

    pub fn wait_for_events(&mut self, may_wait: MayWait, events: &[Slot]) -> Result<()> {
        for &event in events {
            self.check_not_failed(event)?;
        }
        for &event in events {
            ensure!(!self.is_blocked(event), CL_INVALID_OPERATION, "{} {NEVER}", self[event]);
            self.flush_for(event, None);
        }
        wait::wait_for_events(may_wait, &self.raws(events)).map_err(|error| {
            let queues = events.iter().filter_map(|&it| self[it].parent).filter(|&it| self[it].kind() == Kind::Queue);
            queues.fold(error, |error, queue| self.explain_failed_wait(error, queue))
        })?;
        for &event in events {
            self[event].as_event().is_synchronized.set(true);
            self.note_complete(event);
        }
        events.first().into_iter().for_each(|&event| self.settle_after_wait(event));
        Ok(())
    }

    /// Only the context that was waited in is looked at, so that a wait costs the same beside another's backlog.
    pub(super) fn settle_after_wait(&mut self, near: Slot) {
        self.settle_context(self[near].context_slot());
        self.read_notices();
    }
}
