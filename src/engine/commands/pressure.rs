//! Back-pressure: a program that never waits for the device is made to, before what is pending fills the memory.

use super::backlog::{Allowance, Backlog};
use super::*;
use crate::engine::memory::Category;

/// How long a wait goes on while no command ends.
const PATIENCE: Duration = Duration::from_secs(5);
/// A queue gets a marker when it has this many commands whose end would not be seen.
const UNFOLLOWED_COMMANDS: u64 = 128;

impl Engine {
    /// Call this at the start of an enqueue, before looking any entry up.
    #[inline(always)]
    pub fn wait_if_many_commands_pend(&mut self, may_wait: MayWait) {
        if self.commands.backlog.commands.needs_look() {
            self.follow_queues_with(UNFOLLOWED_COMMANDS);
            self.wait_until_within(may_wait, |backlog| &mut backlog.commands, |engine| engine.pending_commands(None));
        }
    }

    /// Call this at the start of a create or a transfer that may add to the pending bytes.
    #[inline(always)]
    pub fn wait_if_many_bytes_pend(&mut self, may_wait: MayWait) {
        if self.commands.backlog.bytes.needs_look() {
            self.follow_awaited_queues();
            let pressure = |engine: &Self| engine.commands.backlog.pressure(engine.pending_device_bytes());
            self.wait_until_within(may_wait, |backlog| &mut backlog.bytes, pressure);
        }
    }

    fn pending_device_bytes(&self) -> u64 {
        self.accounts().total().of(Category::Pending).bytes
    }

    #[cold]
    fn wait_until_within(
        &mut self,
        may_wait: MayWait,
        allowance: fn(&mut Backlog) -> &mut Allowance,
        pending: fn(&Self) -> u64,
    ) {
        self.settle();
        let level = pending(self);
        let most = allowance(&mut self.commands.backlog).look(level);
        if level > most && !self.wait_while_commands_end(may_wait, |engine| pending(engine) > most) {
            allowance(&mut self.commands.backlog).give_up(level);
        }
    }

    /// Waits for the device memory that has been released to be free.
    pub fn wait_for_pending_memory(&mut self, may_wait: MayWait) {
        if self.pending_device_bytes() > 0 {
            self.wait_while_commands_end(may_wait, |engine| engine.pending_device_bytes() > 0);
        }
    }

    /// Waits while `is_too_much` holds and commands keep ending, and returns whether it stopped holding. Commands
    /// that a user event blocks are not waited for.
    fn wait_while_commands_end(&mut self, may_wait: MayWait, is_too_much: impl Fn(&Self) -> bool) -> bool {
        self.follow_all(may_wait);
        loop {
            let progress = self.commands.last_completion;
            let is_stuck = |engine: &Self| {
                is_too_much(engine) && engine.commands.last_completion == progress && engine.has_running_work(u64::MAX)
            };
            self.wait_while(may_wait, Some(Instant::now() + PATIENCE), is_stuck);
            self.settle();
            if !is_too_much(self) || self.commands.last_completion == progress {
                return !is_too_much(self);
            }
        }
    }

    /// Follows the queues that have at least this many commands whose end would not be seen.
    pub fn follow_queues_with(&mut self, unfollowed: u64) {
        let needs_marker =
            |&queue: &Slot| self[queue].has_any_reference() && self.timeline(queue).unfollowed() >= unfollowed;
        for queue in self.all(Kind::Queue).filter(needs_marker).collect::<Vec<_>>() {
            let _ = self.mark(queue);
        }
    }

    /// The commands that have not been seen to end, on one device or on all.
    pub fn pending_commands(&self, account: Option<usize>) -> u64 {
        let is_chosen =
            |&queue: &Slot| account.is_none_or(|account| self.context_of(queue).accounts.contains(&account));
        self.all(Kind::Queue).filter(is_chosen).map(|queue| self.timeline(queue).unfinished()).sum()
    }

    /// The sizes of the host arrays that commands hold, on one device or on all.
    pub fn pending_arrays(&self, account: Option<usize>) -> impl Iterator<Item = u64> {
        let arrays =
            self.commands.backlog.arrays().filter(move |it| account.is_none_or(|account| it.account == account));
        arrays.map(|array| array.bytes)
    }

    pub fn allow_pending_bytes(&mut self, bytes: u64) {
        self.commands.backlog.allow_bytes(bytes);
    }

    pub(in crate::engine) fn note_pending_bytes(&mut self, bytes: u64) {
        self.commands.backlog.add_bytes(bytes);
    }

    pub(in crate::engine) fn note_turn_of_event_loop(&mut self) {
        self.commands.backlog.note_turn_of_event_loop();
    }
}
