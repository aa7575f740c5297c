//! The graph of commands that wait, however indirectly, for an unset user event. Such a command is *blocked*, and
//! such a user event is a *gate*. There is no driver in here.

use std::collections::{BTreeMap, BTreeSet};

/// An event that a command waits for.
#[derive(Clone, Copy)]
pub struct Blocker<K> {
    pub event: K,
    /// It is in the command's wait list, and not merely ahead of it in its queue. Only then does a failure spread.
    pub is_named: bool,
}

struct Blocked<K> {
    queue: K,
    blockers_left: usize,
}

struct BlockedQueue<K> {
    commands: BTreeSet<K>,
    /// The blocked command that every later one waits for.
    barrier: Option<K>,
}

/// `K` names events and queues.
pub struct Gates<K> {
    blocked: BTreeMap<K, Blocked<K>>,
    queues: BTreeMap<K, BlockedQueue<K>>,
    /// The commands that each event blocks, and whether each names it.
    dependants: BTreeMap<K, Vec<(K, bool)>>,
}

impl<K> Default for Gates<K> {
    fn default() -> Self {
        Self { blocked: BTreeMap::new(), queues: BTreeMap::new(), dependants: BTreeMap::new() }
    }
}

impl<K: Copy + Ord> Gates<K> {
    pub fn is_blocked(&self, command: K) -> bool {
        self.blocked.contains_key(&command)
    }

    #[inline(always)]
    pub fn has_dependants(&self, event: K) -> bool {
        self.dependants.contains_key(&event)
    }

    #[inline(always)]
    pub fn blocks_queue(&self, queue: K) -> bool {
        self.queues.contains_key(&queue)
    }

    /// What holds up a new command by its place in the queue alone. A marker `waits_for_all`, even out of order.
    pub fn blockers_in(&self, queue: K, waits_for_all: bool) -> Vec<Blocker<K>> {
        let Some(BlockedQueue { commands, barrier }) = self.queues.get(&queue) else { return Vec::new() };
        let ahead = |&event| Blocker { event, is_named: false };
        if waits_for_all { commands.iter().map(ahead).collect() } else { barrier.iter().map(ahead).collect() }
    }

    pub fn block(&mut self, command: K, queue: K, blockers: &[Blocker<K>], stops_later_ones: bool) {
        for blocker in blockers {
            self.dependants.entry(blocker.event).or_default().push((command, blocker.is_named));
        }
        self.blocked.insert(command, Blocked { queue, blockers_left: blockers.len() });
        let queue = self.queues.entry(queue).or_insert(BlockedQueue { commands: BTreeSet::new(), barrier: None });
        queue.commands.insert(command);
        if stops_later_ones {
            queue.barrier = Some(command);
        }
    }

    /// The commands behind an event: all of them, or only those that its failure would spread to.
    pub fn behind(&self, event: K, only_named: bool) -> BTreeSet<K> {
        let (mut waiting, mut behind) = (vec![event], BTreeSet::new());
        while let Some(event) = waiting.pop() {
            let dependants = self.dependants.get(&event).into_iter().flatten();
            let commands = dependants.filter(|(_, is_named)| *is_named || !only_named).map(|&(command, _)| command);
            waiting.extend(commands.filter(|&command| behind.insert(command)));
        }
        behind
    }

    /// A gate has been set or failed. Returns it, and the commands that nothing blocks any more.
    pub fn open(&mut self, gate: K) -> Vec<K> {
        let (mut opened, mut next) = (vec![gate], 0);
        while let Some(&event) = opened.get(next) {
            next += 1;
            for (command, _) in self.dependants.remove(&event).unwrap_or_default() {
                if self.remove_blocker(command) {
                    opened.push(command);
                }
            }
        }
        opened
    }

    /// Returns whether that was the command's last.
    fn remove_blocker(&mut self, command: K) -> bool {
        let Some(blocked) = self.blocked.get_mut(&command) else { return false };
        blocked.blockers_left -= 1;
        let (0, queue) = (blocked.blockers_left, blocked.queue) else { return false };
        self.blocked.remove(&command);
        if let Some(BlockedQueue { commands, barrier }) = self.queues.get_mut(&queue) {
            commands.remove(&command);
            barrier.take_if(|barrier| *barrier == command);
            if commands.is_empty() {
                self.queues.remove(&queue);
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enqueues on "queue" a command that names `waits`.
    fn enqueue(gates: &mut Gates<&'static str>, command: &'static str, waits: &[&'static str], in_order: bool) {
        let mut blockers = gates.blockers_in("queue", false);
        blockers.extend(waits.iter().map(|&event| Blocker { event, is_named: true }));
        if !blockers.is_empty() {
            gates.block(command, "queue", &blockers, in_order);
        }
    }

    #[test]
    fn in_order_a_gate_blocks_all_later_commands_until_it_opens() {
        let mut gates = Gates::default();
        enqueue(&mut gates, "before", &[], true);
        enqueue(&mut gates, "fill", &["gate"], true);
        enqueue(&mut gates, "after", &[], true);
        assert_eq!(["before", "fill", "after"].map(|command| gates.is_blocked(command)), [false, true, true]);
        assert_eq!(gates.open("gate"), ["gate", "fill", "after"]);
        assert!(!gates.blocks_queue("queue") && !gates.has_dependants("gate") && gates.blocked.is_empty());
    }

    #[test]
    fn a_command_behind_two_gates_needs_both() {
        let mut gates = Gates::default();
        enqueue(&mut gates, "fill", &["one", "two", "two"], true);
        assert_eq!(gates.open("two"), ["two"]);
        assert_eq!(gates.open("one"), ["one", "fill"]);
    }

    #[test]
    fn out_of_order_only_a_marker_waits_for_blocked_commands() {
        let mut gates = Gates::default();
        enqueue(&mut gates, "fill", &["gate"], false);
        enqueue(&mut gates, "copy", &["gate"], false);
        assert_eq!([false, true].map(|all| gates.blockers_in("queue", all).len()), [0, 2]);
    }

    #[test]
    fn a_failure_spreads_only_through_wait_lists() {
        let mut gates = Gates::default();
        enqueue(&mut gates, "fill", &["gate"], true);
        enqueue(&mut gates, "merely later", &[], true);
        enqueue(&mut gates, "read", &["fill"], true);
        assert_eq!(gates.behind("gate", true), ["fill", "read"].into());
        assert_eq!(gates.behind("gate", false).len(), 3);
    }
}
