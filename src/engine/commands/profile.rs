//! Profiles. While one is open, each command that it covers is tracked, and its times are read as it is retired.

use super::*;
use crate::driver::command::{Direction, Work};
use crate::driver::info::Query;
use crate::driver::{context, event};
use opencl_sys::*;
use std::rc::Rc;

/// How many commands a profile keeps one by one. The rest count only in its totals.
const MOST_SPANS: usize = 100_000;

/// All the commands of one name.
pub struct Total {
    pub name: Rc<str>,
    pub is_kernel: bool,
    pub calls: u64,
    pub nanoseconds: u64,
    pub bytes: u64,
}

/// One command, by its device's clock.
pub struct TimeSpan {
    /// An index into the totals.
    pub total: usize,
    /// The serial of its queue.
    pub track: u64,
    pub start: u64,
    pub nanoseconds: u64,
    pub bytes: u64,
}

pub struct Track {
    pub label: Option<Box<str>>,
    /// An index into the devices.
    pub device: usize,
}

pub struct Clock {
    device: Option<Raw>,
    pub device_name: String,
    /// The earliest start among the device's spans.
    pub origin: u64,
}

#[derive(Default)]
pub struct Profile {
    /// The serial of the context that it covers, if it does not cover all.
    context: Option<u64>,
    /// It takes no more commands, and waits only for those that it has.
    is_closed: bool,
    indexes: BTreeMap<Rc<str>, usize>,
    pub totals: Vec<Total>,
    pub spans: Vec<TimeSpan>,
    pub tracks: BTreeMap<u64, Track>,
    pub clocks: Vec<Clock>,
    /// Commands that are in the totals and have no span.
    pub dropped: u64,
    pub failed: u64,
    pub unfinished: u64,
    /// Commands for which the driver keeps no times.
    pub untimed: u64,
}

/// A command whose times are still to be read.
struct Awaited {
    name: Rc<str>,
    is_kernel: bool,
    bytes: u64,
    /// The event whose end is this command's start, if its own event does not say.
    after: Option<Slot>,
    profiles: smallvec::SmallVec<[u64; 2]>,
}

#[derive(Clone, Copy)]
enum Outcome {
    Ran { start: u64, nanoseconds: u64 },
    Failed,
    Unfinished,
    Untimed,
}

#[derive(Default)]
pub(super) struct Profiler {
    profiles: BTreeMap<u64, Profile>,
    last_id: u64,
    /// By event. Each is tracked, which keeps its slot good.
    awaited: BTreeMap<Slot, Awaited>,
}

impl Profile {
    fn is_of(&self, context: u64) -> bool {
        self.context.is_none_or(|serial| serial == context)
    }

    fn covers(&self, context: u64) -> bool {
        !self.is_closed && self.is_of(context)
    }

    fn add(&mut self, command: &Awaited, queue: &Entry, outcome: Outcome) {
        match outcome {
            Outcome::Ran { start, nanoseconds } => self.add_times(command, queue, start, nanoseconds),
            Outcome::Failed => self.failed += 1,
            Outcome::Unfinished => self.unfinished += 1,
            Outcome::Untimed => self.untimed += 1,
        }
    }

    fn add_times(&mut self, command: &Awaited, queue: &Entry, start: u64, nanoseconds: u64) {
        let &Awaited { ref name, is_kernel, bytes, .. } = command;
        let index = *self.indexes.entry(name.clone()).or_insert_with(|| {
            self.totals.push(Total { name: name.clone(), is_kernel, calls: 0, nanoseconds: 0, bytes: 0 });
            self.totals.len() - 1
        });
        let total = &mut self.totals[index];
        total.calls += 1;
        total.nanoseconds = total.nanoseconds.saturating_add(nanoseconds);
        total.bytes = total.bytes.saturating_add(bytes);
        if self.spans.len() == MOST_SPANS {
            self.dropped += 1;
            return;
        }
        self.spans.push(TimeSpan { total: index, track: queue.serial, start, nanoseconds, bytes });
        if let Some(track) = self.tracks.get_mut(&queue.serial) {
            track.label.clone_from(&queue.label);
            let clock = &mut self.clocks[track.device];
            clock.origin = clock.origin.min(start);
        }
    }

    /// Gives a queue its track. The driver is asked now, since the queue may be released before its commands end.
    fn add_track(&mut self, queue: &Entry) {
        if self.spans.len() == MOST_SPANS || self.tracks.contains_key(&queue.serial) {
            return;
        }
        let devices = Query::of(Kind::Queue, queue.raw()).objects(CL_QUEUE_DEVICE);
        let device = devices.ok().and_then(|devices| devices.first().copied());
        let index = self.clocks.iter().position(|clock| clock.device == device).unwrap_or_else(|| {
            let name = device.and_then(|device| Query::of(Kind::Device, device).text(CL_DEVICE_NAME).ok());
            self.clocks.push(Clock { device, device_name: name.unwrap_or_default(), origin: u64::MAX });
            self.clocks.len() - 1
        });
        self.tracks.insert(queue.serial, Track { label: queue.label.clone(), device: index });
    }
}

impl Engine {
    /// Opens a profile of one context, or of all, and returns its number.
    pub fn open_profile(&mut self, context: Option<Slot>) -> u64 {
        let profile = Profile { context: context.map(|slot| self[slot].serial), ..Default::default() };
        let profiler = &mut self.commands.profiler;
        profiler.last_id += 1;
        profiler.profiles.insert(profiler.last_id, profile);
        self.switch_all_timing();
        self.commands.profiler.last_id
    }

    /// Has a queue with the profiling bit time its commands only for profiles, where timing them has a cost.
    pub fn time_on_demand(&mut self, queue: Slot) {
        if self[queue].quirks.contains(Quirks::PROFILING_SLOWS_TRANSFERS) {
            self.objects[queue].as_queue_mut().is_timing = Some(true);
            self.switch_timing(queue);
        }
    }

    fn switch_all_timing(&mut self) {
        self.all(Kind::Queue).collect::<Vec<_>>().into_iter().for_each(|queue| self.switch_timing(queue));
    }

    /// A closed profile counts too, since the driver gives times only while the queue has the bit.
    fn switch_timing(&mut self, queue: Slot) {
        let Some(is_timing) = self[queue].as_queue().is_timing else { return };
        let context = self[self[queue].context_slot()].serial;
        let is_wanted = self.commands.profiler.profiles.values().any(|profile| profile.is_of(context));
        if is_wanted != is_timing && context::switch_profiling(self.raw(queue), is_wanted).is_ok() {
            self.objects[queue].as_queue_mut().is_timing = Some(is_wanted);
        }
    }

    /// Makes a profile take no more commands, and returns whether one of its commands is running. Those that a user
    /// event blocks do not count.
    pub fn close_profile(&mut self, id: u64) -> bool {
        let Some(profile) = self.commands.profiler.profiles.get_mut(&id) else { return false };
        profile.is_closed = true;
        self.flush_tracked();
        self.settle();
        let is_running = |event| !self.is_blocked(event) && matches!(event::status(self.raw(event)), Ok(1..));
        self.commands.profiler.awaited.iter().any(|(&event, it)| it.profiles.contains(&id) && is_running(event))
    }

    /// Ends a profile. Its commands that have not ended count as unfinished.
    pub fn take_profile(&mut self, id: u64) -> Option<Profile> {
        self.settle();
        let mut profile = self.commands.profiler.profiles.remove(&id)?;
        for (&event, command) in self.commands.profiler.awaited.iter().filter(|(_, it)| it.profiles.contains(&id)) {
            if let Some(queue) = self[event].parent {
                profile.add(command, &self[queue], self.outcome(event, command.after));
            }
        }
        self.commands.profiler.awaited.retain(|_, command| {
            command.profiles.retain(|other| *other != id);
            !command.profiles.is_empty()
        });
        for queue in self.all(Kind::Queue).map(|slot| &self[slot]) {
            if let Some(track) = profile.tracks.get_mut(&queue.serial) {
                track.label.clone_from(&queue.label);
            }
        }
        self.switch_all_timing();
        Some(profile)
    }

    /// Whether an open profile covers the queue.
    #[inline(always)]
    pub fn is_profiled(&self, queue: Slot) -> bool {
        !self.commands.profiler.profiles.is_empty() && self.has_profile_of(queue)
    }

    #[cold]
    fn has_profile_of(&self, queue: Slot) -> bool {
        let context = self[self[queue].context_slot()].serial;
        self.commands.profiler.profiles.values().any(|profile| profile.covers(context))
    }

    /// Gives the open profiles a command that has just been tracked.
    #[cold]
    pub(super) fn profile_command(&mut self, queue: Slot, event: Slot, work: Work) {
        match work {
            Work::Nothing => {}
            Work::Transfer(name, bytes) => self.await_times(queue, event, name, false, bytes as u64, None),
            Work::Kernel(kernel) => {
                let name = Query::of(Kind::Kernel, kernel).text(CL_KERNEL_FUNCTION_NAME);
                self.await_times(queue, event, name.as_deref().unwrap_or("unnamed kernel"), true, 0, None);
            }
        }
    }

    /// Gives the open profiles a transfer that was made outside the engine, and that lasts from the end of `before`
    /// to the end of `after`. Both are events of `queue` that are still held, and `after` is tracked or has ended.
    pub fn profile_transfer(&mut self, queue: Slot, way: Direction, bytes: usize, before: Slot, after: Slot) {
        if self.is_profiled(queue) {
            self.await_times(queue, after, way.of_buffer(), false, bytes as u64, Some(before));
            if !self.add_hold(after, before) {
                self.read_times(after);
            }
        }
    }

    fn await_times(&mut self, queue: Slot, event: Slot, name: &str, is_kernel: bool, bytes: u64, after: Option<Slot>) {
        let (context, profiler) = (self[self[queue].context_slot()].serial, &mut self.commands.profiler);
        let mut command = Awaited { name: name.into(), is_kernel, bytes, after, profiles: Default::default() };
        for (&id, profile) in profiler.profiles.iter_mut().filter(|(_, profile)| profile.covers(context)) {
            profile.add_track(&self.objects[queue]);
            command.profiles.push(id);
        }
        profiler.awaited.insert(event, command);
    }

    /// Call this when a command is tracked no longer, while its event is still held.
    #[inline(always)]
    pub(super) fn read_times(&mut self, event: Slot) {
        if !self.commands.profiler.awaited.is_empty() {
            self.read_awaited_times(event);
        }
    }

    #[cold]
    fn read_awaited_times(&mut self, event: Slot) {
        let (Some(command), Some(queue)) = (self.commands.profiler.awaited.remove(&event), self[event].parent) else {
            return;
        };
        let outcome = self.outcome(event, command.after);
        for id in &command.profiles {
            if let Some(profile) = self.commands.profiler.profiles.get_mut(id) {
                profile.add(&command, &self.objects[queue], outcome);
            }
        }
    }

    /// One of the times of an event's command, in nanoseconds.
    pub fn time_of(&self, event: Slot, name: u32) -> Result<u64> {
        let time = Query::Profiling(self.raw(event)).scalar(name, size_of::<u64>())?;
        Ok(self[event].quirks.nanoseconds(time))
    }

    fn outcome(&self, event: Slot, after: Option<Slot>) -> Outcome {
        if self[event].as_event().failure < 0 {
            return Outcome::Failed;
        }
        if self.is_blocked(event) {
            return Outcome::Unfinished;
        }
        match event::status(self.raw(event)) {
            Ok(0) => {}
            Ok(1..) => return Outcome::Unfinished,
            _ => return Outcome::Failed,
        }
        let start = match after {
            Some(earlier) => self.time_of(earlier, CL_PROFILING_COMMAND_END),
            None => self.time_of(event, CL_PROFILING_COMMAND_START),
        };
        match (start, self.time_of(event, CL_PROFILING_COMMAND_END)) {
            // A driver may give no start to a command that had nothing to do.
            (Ok(0), Ok(0)) => Outcome::Untimed,
            (Ok(0), Ok(end)) => Outcome::Ran { start: end, nanoseconds: 0 },
            (Ok(start), Ok(end)) => Outcome::Ran { start, nanoseconds: end.saturating_sub(start) },
            _ => Outcome::Untimed,
        }
    }
}
