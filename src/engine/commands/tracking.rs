//! Commands that the engine tracks, and what each holds until it ends.

use super::*;
use crate::driver::event;
use crate::driver::features::Features;
use crate::js::{Host, Strong};
use std::time::{Duration, Instant};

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
    pub fn of(&self, context: Slot) -> impl Iterator<Item = (u64, &Tracked)> {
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

    pub(super) fn push_tracked(&mut self, context: Slot, event: Option<Slot>, holds: Holds) {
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
    pub fn commands_guarding(&self, slot: Slot) -> Option<Vec<Slot>> {
        let (mut events, mut found) = (Vec::new(), 0);
        for (_, tracked) in self.pending.of(self.table[slot].context_slot()) {
            let guards = tracked.holds.guards.iter().filter(|&&guard| guard == slot).count();
            found += guards;
            events
                .extend(tracked.event.filter(|&event| guards > 0 && self.status(event).is_ok_and(|status| status > 0)));
        }
        (found == self.table[slot].guards as usize).then_some(events)
    }
}
