//! Commands: how they are enqueued, what holds them up, and how the engine learns that they have ended.

mod backlog;
mod enqueue;
mod fences;
mod gates;
mod pressure;
mod profile;
mod put_off;
mod recording;
mod staging;
mod timeline;
mod tracking;
mod user_events;
mod waits;

pub use enqueue::{Enqueued, Needs, Operands, Role, Target};
pub use fences::Fence;
pub use profile::{Taken, TimeSpan};
pub use put_off::PutOff;
pub use recording::MOST_SPANS;
pub use staging::Staged;
pub use timeline::Position;
pub use tracking::CommandHolds;

use super::*;
use tracking::{ContextWork, Progress, Tracked};

#[derive(Default)]
pub struct Commands {
    /// The contexts in which there is something to see the end of.
    contexts: BTreeMap<Slot, ContextWork>,
    gates: gates::Gates<Slot>,
    backlog: backlog::Backlog,
    profiler: profile::Profiler,
    rings: staging::Rings,
    /// How many commands have been tracked so far, which orders those of different queues.
    serial: u64,
    /// The tracked commands that hold something, or that a user event may have held up.
    to_settle_soon: usize,
    /// When a command was last seen to be complete.
    last_completion: Option<Instant>,
}

impl Commands {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.contexts.is_empty()
    }

    pub fn has_rings(&self) -> bool {
        !self.rings.is_empty()
    }
}

/// What a queue's entry keeps for this module.
#[derive(Default)]
pub struct QueueCommands {
    timeline: timeline::Timeline<Tracked>,
    /// How many tracked commands the last look at all of them left.
    left_by_last_look: usize,
    /// The oldest tracked command, if it has outlasted a brief wait. Nobody waits briefly for it a second time.
    slow_command: Option<u64>,
    /// The statuses that user events ahead of its commands were failed with.
    failures: Vec<i32>,
    /// Its device's place among the profiler's clocks, once it has had a command in a profile.
    clock: Option<usize>,
}

impl Engine {
    #[inline(always)]
    fn timeline(&self, queue: Slot) -> &timeline::Timeline<Tracked> {
        &self[queue].as_queue().commands.timeline
    }

    #[inline(always)]
    fn timeline_mut(&mut self, queue: Slot) -> &mut timeline::Timeline<Tracked> {
        &mut self.objects[queue].as_queue_mut().commands.timeline
    }
}
