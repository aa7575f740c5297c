//! What is known of one queue's commands. There is no driver in here.
//!
//! Commands are numbered from 1. Most get no event, so their end cannot be seen directly. A *tracked* command has an
//! event, and its end can prove that those before it have ended too.

use std::collections::BTreeMap;

/// Where a command stands in its queue.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub number: u64,
    /// Once this command and the tracked ones before it have ended, so have all up to this number.
    proves: u64,
}

pub struct Timeline<T> {
    issued: u64,
    /// All commands up to this one have ended.
    ended: u64,
    /// All commands up to this one will be seen to end, with no further event.
    followed: u64,
    /// The last command that a wait or a promise has seen complete.
    last_complete: u64,
    tracked: BTreeMap<u64, (Position, T)>,
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self { issued: 0, ended: 0, followed: 0, last_complete: 0, tracked: BTreeMap::new() }
    }
}

impl<T> Timeline<T> {
    /// Numbers a new command. It `follows_all` if it starts only after all before it have ended.
    #[inline(always)]
    pub fn issue(&mut self, follows_all: bool) -> Position {
        let proves_all = follows_all || self.is_followed();
        self.issued += 1;
        Position { number: self.issued, proves: if proves_all { self.issued } else { 0 } }
    }

    pub fn track(&mut self, position: Position, command: T) {
        self.followed = self.followed.max(position.proves);
        self.tracked.insert(position.number, (position, command));
    }

    /// Stops tracking a command that has ended.
    pub fn take(&mut self, number: u64) -> Option<T> {
        let (position, command) = self.tracked.remove(&number)?;
        self.note_ended(position);
        Some(command)
    }

    /// A command has ended. What that proves waits for the tracked commands before it, which may be out of order.
    fn note_ended(&mut self, Position { number, proves }: Position) {
        self.followed = self.followed.max(proves);
        match self.tracked.range_mut(..=number).next_back() {
            Some((_, (earlier, _))) => earlier.proves = earlier.proves.max(proves),
            None => self.ended = self.ended.max(proves),
        }
    }

    pub fn note_complete(&mut self, position: Position) {
        self.last_complete = self.last_complete.max(position.number);
        self.note_ended(position);
    }

    pub fn is_before_complete_command(&self, Position { number, .. }: Position) -> bool {
        number < self.last_complete
    }

    pub fn note_all_ended(&mut self) {
        self.note_ended(Position { number: self.issued, proves: self.issued });
    }

    #[inline(always)]
    pub fn issued(&self) -> u64 {
        self.issued
    }

    #[inline(always)]
    pub fn has_ended(&self, number: u64) -> bool {
        number <= self.ended
    }

    /// Whether the end of every command so far will be seen.
    #[inline(always)]
    pub fn is_followed(&self) -> bool {
        self.followed == self.issued
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.ended == self.issued
    }

    pub fn unfollowed(&self) -> u64 {
        self.issued - self.followed
    }

    pub fn unfinished(&self) -> u64 {
        self.issued - self.ended
    }

    /// The tracked commands and their numbers, oldest first.
    pub fn tracked(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> + ExactSizeIterator {
        self.tracked.iter().map(|(&number, (_, command))| (number, command))
    }

    /// The oldest tracked command that is not before this number.
    pub fn first_tracked_from(&self, number: u64) -> Option<&T> {
        self.tracked.range(number..).next().map(|(_, (_, command))| command)
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut T> {
        self.tracked.get_mut(&number).map(|(_, command)| command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tracked(timeline: &mut Timeline<()>, follows_all: bool) -> u64 {
        let position = timeline.issue(follows_all);
        timeline.track(position, ());
        position.number
    }

    #[test]
    fn a_marker_proves_the_end_of_the_commands_before_it_and_of_none_after() {
        let mut timeline = Timeline::default();
        let first = timeline.issue(true).number;
        assert!(!timeline.is_followed());
        let marker = tracked(&mut timeline, true);
        assert!(timeline.is_followed() && !timeline.has_ended(first));
        let later = timeline.issue(true).number;
        timeline.take(marker);
        assert!(timeline.has_ended(first) && !timeline.has_ended(later) && !timeline.is_idle());
    }

    #[test]
    fn a_command_that_overtakes_others_proves_nothing_until_they_end() {
        let mut timeline = Timeline::default();
        let [first, second, third] = [(); 3].map(|()| tracked(&mut timeline, false));
        timeline.take(third);
        timeline.take(second);
        assert!(!timeline.has_ended(first));
        timeline.take(first);
        assert!(timeline.is_idle());
    }

    #[test]
    fn out_of_order_an_untracked_command_is_followed_only_by_a_marker() {
        let mut timeline = Timeline::default();
        timeline.issue(false);
        let other = tracked(&mut timeline, false);
        timeline.take(other);
        assert!(!timeline.is_followed() && !timeline.has_ended(1));
        let marker = tracked(&mut timeline, true);
        timeline.take(marker);
        assert!(timeline.is_idle());
    }

    #[test]
    fn a_finish_leaves_the_queue_idle_once_its_tracked_commands_are_taken() {
        let mut timeline = Timeline::default();
        let read = tracked(&mut timeline, true);
        timeline.issue(true);
        timeline.note_all_ended();
        assert!(timeline.is_followed() && !timeline.is_idle());
        assert_eq!((timeline.take(read), timeline.take(read)), (Some(()), None));
        assert!(timeline.is_idle());
    }
}
