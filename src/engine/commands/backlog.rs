//! How far the program is ahead of the device, and when it should wait. There is no driver in here.

use std::collections::BTreeMap;

const MIB: u64 = 1 << 20;

/// A bound on something that is pending. Each time that a wait for it is given up it doubles, so that work which only
/// the program can bring to an end holds the program up a few times at most.
pub struct Allowance {
    usual: u64,
    raised: u64,
    /// What has been added since the last look, and how much of that calls for another.
    unseen: u64,
    look_every: u64,
}

impl Allowance {
    #[inline(always)]
    pub fn add(&mut self, amount: u64) {
        self.unseen += amount;
    }

    #[inline(always)]
    pub fn needs_look(&self) -> bool {
        self.unseen >= self.look_every
    }

    /// Looks at what is pending, and returns the level that it must be under.
    pub fn look(&mut self, pending: u64) -> u64 {
        self.unseen = 0;
        if pending <= self.usual {
            self.raised = 0;
        }
        self.usual.max(self.raised)
    }

    pub fn give_up(&mut self, pending: u64) {
        self.raised = pending.saturating_mul(2);
    }
}

/// A host array that a command holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeldArray {
    pub address: usize,
    pub bytes: u64,
    /// The account of the command's device.
    pub account: usize,
    /// A promise stands for the command.
    pub is_awaited: bool,
}

pub struct Backlog {
    pub commands: Allowance,
    pub bytes: Allowance,
    /// How many commands hold each array.
    arrays: BTreeMap<HeldArray, u32>,
    unawaited_bytes: u64,
    awaited_bytes: u64,
    /// The awaited bytes that were added since the event loop last turned.
    awaited_in_this_turn: u64,
    newest_bytes: u64,
}

impl Default for Backlog {
    fn default() -> Self {
        Self {
            commands: Allowance { usual: 32_768, raised: 0, unseen: 0, look_every: 256 },
            bytes: Allowance { usual: 256 * MIB, raised: 0, unseen: 0, look_every: MIB },
            arrays: BTreeMap::new(),
            unawaited_bytes: 0,
            awaited_bytes: 0,
            awaited_in_this_turn: 0,
            newest_bytes: 0,
        }
    }
}

impl Backlog {
    pub fn allow_bytes(&mut self, bytes: u64) {
        self.bytes.usual = bytes;
    }

    pub fn add_bytes(&mut self, bytes: u64) {
        self.bytes.add(bytes);
        self.newest_bytes = bytes;
    }

    pub fn hold(&mut self, array: HeldArray) {
        let holders = self.arrays.entry(array).or_default();
        *holders += 1;
        if *holders == 1 {
            *self.total_for(array) += array.bytes;
            self.awaited_in_this_turn += if array.is_awaited { array.bytes } else { 0 };
            self.add_bytes(array.bytes);
        }
    }

    pub fn let_go(&mut self, array: HeldArray) {
        match self.arrays.get_mut(&array) {
            Some(holders @ 2..) => *holders -= 1,
            _ => *self.total_for(array) -= self.arrays.remove(&array).map_or(0, |_| array.bytes),
        }
    }

    fn total_for(&mut self, array: HeldArray) -> &mut u64 {
        if array.is_awaited { &mut self.awaited_bytes } else { &mut self.unawaited_bytes }
    }

    pub fn note_turn_of_event_loop(&mut self) {
        self.awaited_in_this_turn = 0;
    }

    pub fn arrays(&self) -> impl Iterator<Item = &HeldArray> {
        self.arrays.keys()
    }

    /// The bytes that count against the allowance. A program that waits for its results is not to be held up, so the
    /// newest item is left out, and so is most of what a program that lets the event loop turn has promises for.
    pub fn pressure(&self, device_bytes: u64) -> u64 {
        let awaited = self.awaited_bytes.min(self.awaited_in_this_turn).max(self.awaited_bytes / 8);
        (device_bytes + self.unawaited_bytes + awaited).saturating_sub(self.newest_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn array(address: usize, is_awaited: bool) -> HeldArray {
        HeldArray { address, bytes: 80, account: 0, is_awaited }
    }

    #[test]
    fn an_array_counts_once_however_many_commands_hold_it() {
        let mut backlog = Backlog::default();
        [1, 1, 1, 2].into_iter().for_each(|address| backlog.hold(array(address, false)));
        assert_eq!(backlog.pressure(0), 80);
        [1, 1].into_iter().for_each(|address| backlog.let_go(array(address, false)));
        assert_eq!(backlog.arrays().count(), 2);
        backlog.let_go(array(1, false));
        assert_eq!((backlog.arrays().count(), backlog.pressure(0)), (1, 0));
    }

    #[test]
    fn awaited_arrays_count_in_full_only_until_the_event_loop_turns() {
        let mut backlog = Backlog::default();
        (0..16).for_each(|address| backlog.hold(array(address, true)));
        assert_eq!(backlog.pressure(0), 15 * 80);
        backlog.note_turn_of_event_loop();
        assert_eq!(backlog.pressure(0), 80);
    }

    #[test]
    fn an_allowance_doubles_when_a_wait_is_given_up_and_returns_once_the_device_catches_up() {
        let mut allowance = Allowance { usual: 100, raised: 0, unseen: 0, look_every: 10 };
        allowance.add(10);
        assert!(allowance.needs_look() && allowance.look(110) == 100 && !allowance.needs_look());
        allowance.give_up(110);
        assert_eq!([allowance.look(200), allowance.look(50), allowance.look(110)], [220, 100, 100]);
    }
}
