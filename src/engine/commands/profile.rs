//! Profiles. While one is open, each command that it covers is tracked, and its times are read as it is retired.

use super::recording::{Page, Recording, Sums};
use super::*;
use crate::driver::command::{Direction, Work};
use crate::driver::info::Query;
use crate::driver::{context, event};
use opencl_sys::*;
use std::ops::Range;
use std::rc::Rc;

/// One command, by its device's clock.
pub struct TimeSpan {
    pub number: u64,
    /// An index into the names of its recording.
    pub name: usize,
    pub queue: Slot,
    pub queue_serial: u64,
    pub label: Option<Box<str>>,
    /// An index into the clocks.
    pub clock: usize,
    /// From the clock's origin, since a double cannot hold a time of day in nanoseconds.
    pub start: i64,
    pub nanoseconds: u64,
    pub bytes: u64,
}

struct Clock {
    device: Option<Raw>,
    device_name: String,
    /// The first start that was read.
    origin: Option<u64>,
}

/// All that is known of a profile that has ended.
#[derive(Default)]
pub struct Taken {
    pub numbers: Range<u64>,
    pub sums: Sums,
    /// Each with whether it is a kernel's.
    pub names: Vec<(Rc<str>, bool)>,
    pub devices: Vec<String>,
    pub pages: Vec<Page<TimeSpan>>,
    /// The pages that no profile needs from now on.
    pub dropped_pages: Vec<u64>,
}

/// A command whose times are still to be read.
struct Awaited {
    number: u64,
    name: usize,
    clock: usize,
    bytes: u64,
    /// The event whose end is this command's start, if its own event does not say.
    after: Option<Slot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Ran { start: u64, nanoseconds: u64 },
    Failed,
    Unfinished,
    Untimed,
}

/// The serial of the context that a profile covers, if it does not cover all.
type Subject = Option<u64>;

struct Profile {
    subject: Subject,
    first: u64,
    /// Set once it takes no more commands, and waits only for those that it has.
    end: Option<u64>,
}

/// What the profiles of one subject share.
#[derive(Default)]
struct Recorder {
    recording: Recording<TimeSpan>,
    /// How many of its profiles still take commands.
    open: usize,
    names: Vec<(Rc<str>, bool)>,
    indexes: BTreeMap<Rc<str>, usize>,
    /// By event. Each is tracked, which keeps its slot good.
    awaited: BTreeMap<Slot, Awaited>,
    /// The same events, by their commands' numbers.
    events: BTreeMap<u64, Slot>,
}

#[derive(Default)]
pub(super) struct Profiler {
    profiles: BTreeMap<u64, Profile>,
    recorders: BTreeMap<Subject, Recorder>,
    /// Profiles and pages are numbered from this.
    last_id: u64,
    clocks: Vec<Clock>,
}

impl Recorder {
    /// Returns the number of a new command, and the index of its name.
    fn number_command(&mut self, event: Slot, name: &str, is_kernel: bool) -> (u64, usize) {
        let index = self.indexes.get(name).copied().unwrap_or_else(|| {
            self.names.push((name.into(), is_kernel));
            self.indexes.insert(name.into(), self.names.len() - 1);
            self.names.len() - 1
        });
        let number = self.recording.issue();
        self.events.insert(number, event);
        (number, index)
    }

    fn forget(&mut self, event: Slot) -> Option<Awaited> {
        self.awaited.remove(&event).inspect(|command| _ = self.events.remove(&command.number))
    }
}

impl Engine {
    /// Opens a profile of one context, or of all, and returns its number.
    pub fn open_profile(&mut self, context: Option<Slot>) -> u64 {
        let subject = context.map(|slot| self[slot].serial);
        let profiler = &mut self.commands.profiler;
        let recorder = profiler.recorders.entry(subject).or_default();
        let is_first = recorder.recording.is_unused();
        recorder.open += 1;
        profiler.last_id += 1;
        profiler
            .profiles
            .insert(profiler.last_id, Profile { subject, first: recorder.recording.add_bound(), end: None });
        if is_first {
            self.switch_all_timing();
        }
        self.commands.profiler.last_id
    }

    fn subjects_of(&self, near: Slot) -> [Subject; 2] {
        [None, Some(self[self[near].context_slot()].serial)]
    }

    /// Has a queue with the profiling bit time its commands only for profiles, where timing them has a cost.
    pub fn time_on_demand(&mut self, queue: Slot) {
        if self[queue].quirks.contains(Quirks::TIMES_ON_DEMAND) {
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
        let is_wanted = self.subjects_of(queue).iter().any(|it| self.commands.profiler.recorders.contains_key(it));
        if is_wanted != is_timing && context::switch_profiling(self.raw(queue), is_wanted).is_ok() {
            self.objects[queue].as_queue_mut().is_timing = Some(is_wanted);
        }
    }

    /// Returns the numbers of the profile's commands, of which it takes no more.
    fn stop_profile(&mut self, id: u64) -> Option<(Subject, Range<u64>)> {
        let Profiler { profiles, recorders, .. } = &mut self.commands.profiler;
        let profile = profiles.get_mut(&id)?;
        let recorder = recorders.get_mut(&profile.subject)?;
        let end = *profile.end.get_or_insert_with(|| {
            recorder.open -= 1;
            recorder.recording.add_bound()
        });
        Some((profile.subject, profile.first..end))
    }

    fn awaited_events(&self, subject: Subject, numbers: Range<u64>) -> impl DoubleEndedIterator<Item = Slot> {
        self.commands.profiler.recorders[&subject].events.range(numbers).map(|(_, &event)| event)
    }

    /// Makes a profile take no more commands, and returns whether one of its commands is running. Those that a user
    /// event blocks do not count.
    pub fn close_profile(&mut self, id: u64) -> bool {
        let Some((subject, numbers)) = self.stop_profile(id) else { return false };
        self.flush_tracked();
        self.settle();
        let is_running = |event| !self.is_blocked(event) && matches!(event::status(self.raw(event)), Ok(1..));
        self.awaited_events(subject, numbers).rev().any(is_running)
    }

    /// Ends a profile. Unless `wants_result`, the result has only the dropped pages.
    pub fn take_profile(&mut self, id: u64, wants_result: bool) -> Option<Taken> {
        let (subject, numbers) = self.stop_profile(id)?;
        self.settle();
        let mut taken = if wants_result { self.result_of(subject, numbers.clone())? } else { Taken::default() };
        let Profiler { profiles, recorders, .. } = &mut self.commands.profiler;
        profiles.remove(&id);
        let recording = &mut recorders.get_mut(&subject)?.recording;
        taken.dropped_pages = [numbers.start, numbers.end].map(|bound| recording.remove_bound(bound)).concat();
        if recording.is_unused() {
            recorders.remove(&subject);
            self.switch_all_timing();
        }
        Some(taken)
    }

    fn result_of(&mut self, subject: Subject, numbers: Range<u64>) -> Option<Taken> {
        // A command that has overtaken others may have ended and not have been retired.
        for event in self.awaited_events(subject, numbers.clone()).collect::<Vec<_>>() {
            self.record(subject, event);
        }
        let Profiler { recorders, clocks, .. } = &mut self.commands.profiler;
        let Recorder { recording, names, .. } = recorders.get_mut(&subject)?;
        let mut pages = recording.take_pages(numbers.clone());
        for span in pages.iter_mut().flat_map(|page| &mut page.new_spans) {
            if let Some(queue) = self.objects.still_there(span.queue, span.queue_serial) {
                span.label.clone_from(&queue.label);
            }
        }
        let devices = clocks.iter().map(|clock| clock.device_name.clone()).collect();
        let sums = recording.sums(numbers.clone());
        Some(Taken { numbers, sums, names: names.clone(), devices, pages, dropped_pages: Vec::new() })
    }

    /// Whether an open profile covers the queue.
    #[inline(always)]
    pub fn is_profiled(&self, queue: Slot) -> bool {
        !self.commands.profiler.recorders.is_empty() && self.has_profile_of(queue)
    }

    #[cold]
    fn has_profile_of(&self, queue: Slot) -> bool {
        let recorders = &self.commands.profiler.recorders;
        self.subjects_of(queue).iter().any(|subject| recorders.get(subject).is_some_and(|it| it.open > 0))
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
        let clock = self.clock_of(queue);
        for subject in self.subjects_of(queue) {
            if let Some(recorder) = self.commands.profiler.recorders.get_mut(&subject).filter(|it| it.open > 0) {
                let (number, name) = recorder.number_command(event, name, is_kernel);
                recorder.awaited.insert(event, Awaited { number, name, clock, bytes, after });
            }
        }
    }

    /// The driver is asked at a queue's first command, since the queue may be released before its commands end.
    fn clock_of(&mut self, queue: Slot) -> usize {
        if let Some(clock) = self[queue].as_queue().commands.clock {
            return clock;
        }
        let devices = Query::of(Kind::Queue, self.raw(queue)).objects(CL_QUEUE_DEVICE);
        let device = devices.ok().and_then(|devices| devices.first().copied());
        let name = device.and_then(|device| Query::of(Kind::Device, device).text(CL_DEVICE_NAME).ok());
        let (device_name, clocks) = (name.unwrap_or_default().trim().to_owned(), &mut self.commands.profiler.clocks);
        // A sub-device's address may have been another's.
        let clock = clocks.iter().position(|it| it.device == device && it.device_name == device_name);
        let clock = clock.unwrap_or_else(|| {
            clocks.push(Clock { device, device_name, origin: None });
            clocks.len() - 1
        });
        *self.objects[queue].as_queue_mut().commands.clock.insert(clock)
    }

    /// Call this when a command is tracked no longer, while its event is still held.
    #[inline(always)]
    pub(super) fn read_times(&mut self, event: Slot) {
        if !self.commands.profiler.recorders.is_empty() {
            self.read_awaited_times(event);
        }
    }

    #[cold]
    fn read_awaited_times(&mut self, event: Slot) {
        for subject in self.subjects_of(event) {
            self.record(subject, event);
            self.commands.profiler.recorders.get_mut(&subject).and_then(|recorder| recorder.forget(event));
        }
    }

    /// Records an awaited command, if it has ended.
    fn record(&mut self, subject: Subject, event: Slot) -> Option<()> {
        let after = self.commands.profiler.recorders.get(&subject)?.awaited.get(&event)?.after;
        let outcome = Some(self.outcome(event, after)).filter(|&it| it != Outcome::Unfinished)?;
        let queue = self[event].parent?;
        let Profiler { recorders, clocks, last_id, .. } = &mut self.commands.profiler;
        let recorder = recorders.get_mut(&subject)?;
        let Awaited { number, name, clock, bytes, .. } = recorder.forget(event)?;
        let sums = recorder.recording.sums_for(number)?;
        let Outcome::Ran { start, nanoseconds } = outcome else {
            *(if outcome == Outcome::Failed { &mut sums.failed } else { &mut sums.untimed }) += 1;
            return Some(());
        };
        sums.add_command(name, nanoseconds, bytes);
        let start = start.wrapping_sub(*clocks[clock].origin.get_or_insert(start)) as i64;
        let (queue_serial, label) = (self.objects[queue].serial, self.objects[queue].label.clone());
        let span = TimeSpan { number, name, queue, queue_serial, label, clock, start, nanoseconds, bytes };
        recorder.recording.keep_span(number, span, last_id);
        Some(())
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
