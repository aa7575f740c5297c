//! On NVIDIA 580, the release of a buffer or a program may wait for every running kernel of its context, whatever they
//! use. On any device with memory of its own, the library's releases are therefore put off until the context is idle.

use super::*;
use crate::engine::memory::Block;

const MOMENT: Duration = Duration::from_millis(5);

pub enum PutOff {
    /// A held entry, whose internal reference goes when the hold ends.
    Entry(Slot),
    /// A block that a pool has let go. Its context is held.
    Block(Block),
}

impl Engine {
    /// Whether the driver might keep this thread waiting in the release of something of this context.
    #[inline(always)]
    pub(in crate::engine) fn release_could_wait(&self, near: Slot) -> bool {
        !self[near].features.contains(Features::SHARES_HOST)
            && !self.is_withholding()
            && self.is_working(self[near].context_slot())
    }

    /// Whether a command may be running, as far as has been seen.
    fn is_working(&self, context: Slot) -> bool {
        let tracking = self.commands.contexts.get(&context).into_iter().flat_map(|work| &work.queues);
        self[context].as_context().queues.iter().chain(tracking).any(|&queue| {
            let timeline = self.timeline(queue);
            !timeline.is_idle() && timeline.tracked().next().is_none_or(|(_, oldest)| !self.is_blocked(oldest.event))
        })
    }

    pub(in crate::engine) fn put_off(&mut self, near: Slot, release: PutOff) {
        let context = self[near].context_slot();
        self.hold(if let PutOff::Entry(slot) = release { slot } else { context });
        self.work_in(context).put_off.push(release);
    }

    /// Work that has ended unseen, or is about to, then leaves no release undone.
    pub fn wait_a_moment_for_put_off_releases(&mut self, may_wait: MayWait) {
        let has_some = |engine: &Self| engine.commands.contexts.values().any(|work| !work.put_off.is_empty());
        if has_some(self) {
            self.follow_awaited_queues();
            self.wait_while(may_wait, Some(Instant::now() + MOMENT), has_some);
        }
    }

    pub(super) fn make_put_off_releases_if_idle(&mut self, context: Slot) {
        let has_some = self.commands.contexts.get(&context).is_some_and(|work| !work.put_off.is_empty());
        if has_some && !self.release_could_wait(context) {
            self.make_put_off_releases(context);
        }
    }

    fn make_put_off_releases(&mut self, context: Slot) {
        for release in std::mem::take(&mut self.work_in(context).put_off) {
            match release {
                PutOff::Entry(slot) => self.end_hold(slot),
                PutOff::Block(block) => {
                    self.release_block(context, block, memory::Category::Pending);
                    self.end_hold(context);
                }
            }
        }
    }
}
