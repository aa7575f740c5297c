//! Tracked commands, and what each holds until it ends. To *settle* is to look for those that have ended, and to end
//! their holds. It never sleeps.

use super::backlog::HeldArray;
use super::fences::{Point, Waiter};
use super::user_events::Abandoned;
use super::*;
use crate::driver::event;
use crate::js::{Host, Strong};
use opencl_sys::CL_COMPLETE;

/// How long after a completion a driver with `FAILURE_RACES_COMPLETION` is left alone. It gives no sign of its own.
const REST: Duration = Duration::from_millis(5);
/// So few commands of an out-of-order queue are all looked at each time.
const FEW: usize = 64;

#[derive(Default)]
pub struct CommandHolds {
    /// With each array that is ordinary memory, how it counts as pending.
    hosts: Vec<(Strong, Option<HeldArray>)>,
    pub objects: Vec<Slot>,
}

impl CommandHolds {
    /// Keeps an array alive, and the driver memory behind it if it views a region.
    pub fn add_host(&mut self, engine: &Engine, host: &Host, near: Slot, is_awaited: bool) -> Result<()> {
        let (region, account) = (engine.region_of(host), engine.context_of(near).accounts[0]);
        let array = HeldArray { address: host.span.start().addr(), bytes: host.span.len() as u64, account, is_awaited };
        self.hosts.push((Strong::new(engine.realm, host.view)?, region.is_none().then_some(array)));
        self.objects.extend(region);
        Ok(())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.objects.is_empty()
    }
}

pub(super) struct Tracked {
    pub event: Slot,
    pub serial: u64,
    holds: CommandHolds,
    /// It counts in `Commands::to_settle_soon`.
    settle_soon: bool,
}

/// What is going on in one context.
#[derive(Default)]
pub(super) struct ContextWork {
    /// The queues that have tracked commands.
    pub queues: BTreeSet<Slot>,
    pub waiters: BTreeMap<Point, Vec<Waiter>>,
    /// Failed commands, by serial. Each stays until all before it have ended, because PoCL still notifies it of
    /// the commands that it waited for.
    failed: BTreeMap<u64, (Tracked, Rest)>,
    pub abandoned: Option<Abandoned>,
    pub put_off: Vec<PutOff>,
}

/// The end of a rest for the driver, which is fixed when it is first asked for.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest(Option<Instant>);

impl Rest {
    pub fn left(&mut self, last_completion: Option<Instant>) -> Duration {
        self.0 = self.0.or(last_completion.map(|time| time + REST));
        self.0.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Blocked,
    Running,
    Complete,
    Failed,
}

impl Engine {
    pub(super) fn work_in(&mut self, context: Slot) -> &mut ContextWork {
        self.notices.keep_polling();
        self.commands.contexts.entry(context).or_default()
    }

    pub(super) fn track(&mut self, queue: Slot, event: Slot, holds: CommandHolds, settle_soon: bool) {
        self.hold(event);
        holds.objects.iter().for_each(|&slot| self.hold_for(event, slot));
        holds.hosts.iter().filter_map(|(_, array)| *array).for_each(|array| self.commands.backlog.hold(array));
        self.commands.serial += 1;
        self.commands.to_settle_soon += usize::from(settle_soon);
        let (position, serial) = (self[event].as_event().position, self.commands.serial);
        self.timeline_mut(queue).track(position, Tracked { event, serial, holds, settle_soon });
        self.work_in(self[queue].context_slot()).queues.insert(queue);
    }

    fn hold_for(&mut self, event: Slot, slot: Slot) {
        self.hold(slot);
        self.add_region_command(slot, event);
    }

    /// Makes a command that is tracked hold one more entry. Returns false if it is tracked no longer.
    pub(in crate::engine) fn add_hold(&mut self, event: Slot, slot: Slot) -> bool {
        let number = self[event].as_event().position.number;
        let Some(tracked) = self[event].parent.and_then(|queue| self.timeline_mut(queue).get_mut(number)) else {
            return false;
        };
        tracked.holds.objects.push(slot);
        self.hold_for(event, slot);
        true
    }

    /// What the driver says of an event. Once that is "complete", the command's writes are visible everywhere.
    pub(super) fn driver_status(&self, event: Slot) -> Result<i32> {
        let data = self[event].as_event();
        if data.is_synchronized.get() {
            return Ok(CL_COMPLETE);
        }
        let status = event::status(self.raw(event))?;
        // NVIDIA 580 reports no marker's end while a kernel runs on another queue.
        let is_passed = |queue| self.timeline(queue).is_before_complete_command(data.position);
        if status > CL_COMPLETE && data.is_own_marker && self[event].parent.is_some_and(is_passed) {
            return Ok(CL_COMPLETE);
        }
        if status == CL_COMPLETE {
            // A refused wait is not this command's failure: Rusticl 25's waits report that of any command of the queue.
            data.is_synchronized.set(event::synchronize_ended(self.raw(event)).is_ok());
        }
        Ok(status)
    }

    pub(super) fn progress(&self, tracked: &Tracked) -> Progress {
        if self.is_blocked(tracked.event) {
            return Progress::Blocked;
        }
        match self.driver_status(tracked.event) {
            Ok(1..) => Progress::Running,
            Ok(0) => Progress::Complete,
            _ => Progress::Failed,
        }
    }

    /// The queues that have tracked commands.
    pub(super) fn busy_queues(&self) -> impl Iterator<Item = Slot> {
        self.commands.contexts.values().flat_map(|work| work.queues.iter().copied())
    }

    /// The tracked commands of a queue that are running, oldest first.
    pub(super) fn running_on(&self, queue: Slot) -> impl Iterator<Item = &Tracked> {
        let commands = self.timeline(queue).tracked().map(|(_, tracked)| (tracked, self.progress(tracked)));
        let reorders = self.reorders(queue);
        let unblocked = commands.take_while(move |(_, progress)| reorders || *progress != Progress::Blocked);
        unblocked.filter(|(_, progress)| *progress == Progress::Running).map(|(tracked, _)| tracked)
    }

    /// Whether a running command holds a host array.
    pub(in crate::engine) fn is_transferring(&self) -> bool {
        self.busy_queues().any(|queue| self.running_on(queue).any(|tracked| !tracked.holds.hosts.is_empty()))
    }

    /// Keeps the tracked commands few in a loop that never waits. Call it before looking any entry up.
    #[inline(always)]
    pub fn settle_before_command(&mut self, queue: Id) {
        if self.commands.to_settle_soon > 0
            && let Ok(queue) = self.require_live(queue, Kind::Queue)
        {
            self.settle_context(self[queue].context_slot());
        }
    }

    /// Settles every context, and reads the driver's notices.
    #[inline(always)]
    pub fn settle(&mut self) {
        if !self.commands.is_empty() {
            self.settle_every_context(false);
        }
        self.read_notices();
    }

    /// A `thorough` look also finds every command that has overtaken others, however many there are.
    pub(in crate::engine) fn settle_every_context(&mut self, thorough: bool) {
        for context in self.commands.contexts.keys().copied().collect::<Vec<_>>() {
            self.settle_in(context, thorough);
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn settle_context(&mut self, context: Slot) {
        if !self.commands.is_empty() {
            self.settle_in(context, false);
        }
    }

    /// Everything that has ended is taken out before any hold ends, since that can enqueue and can remove entries.
    fn settle_in(&mut self, context: Slot, thorough: bool) {
        let Some(work) = self.commands.contexts.get(&context) else { return };
        let mut ended = Vec::new();
        for queue in work.queues.iter().copied().collect::<Vec<_>>() {
            self.take_ended(context, queue, thorough, &mut ended);
        }
        self.take_failed(context, &mut ended);
        let waiters = self.take_passed_waiters(context);
        ended.sort_unstable_by_key(|tracked| std::cmp::Reverse(tracked.serial));
        ended.into_iter().for_each(|tracked| self.retire(tracked));
        waiters.into_iter().for_each(|waiter| self.advance(context, waiter));
        self.fail_abandoned_events_if_safe(context);
        self.make_put_off_releases_if_idle(context);
        let is_over = |it: &ContextWork| {
            it.queues.is_empty()
                && it.waiters.is_empty()
                && it.failed.is_empty()
                && it.abandoned.is_none()
                && it.put_off.is_empty()
        };
        if self.commands.contexts.get(&context).is_some_and(is_over) {
            self.commands.contexts.remove(&context);
        }
    }

    fn take_ended(&mut self, context: Slot, queue: Slot, thorough: bool, ended: &mut Vec<Tracked>) {
        let (data, count) = (self[queue].as_queue(), self.timeline(queue).tracked().len());
        let looks_at_all =
            data.out_of_order && (thorough || count <= FEW || count > 2 * data.commands.left_by_last_look + FEW);
        let is_over = |(_, progress): &(u64, Progress)| matches!(progress, Progress::Complete | Progress::Failed);
        let commands = self.timeline(queue).tracked().map(|(number, tracked)| (number, self.progress(tracked)));
        let over: Vec<_> = commands.take_while(|command| looks_at_all || is_over(command)).filter(is_over).collect();
        if over.iter().any(|&(_, progress)| progress == Progress::Complete) {
            self.commands.last_completion = Some(Instant::now());
        }
        let left = count - over.len();
        let (commands, Some(work)) =
            (&mut self.objects[queue].as_queue_mut().commands, self.commands.contexts.get_mut(&context))
        else {
            return;
        };
        for (tracked, progress) in
            over.into_iter().filter_map(|(number, it)| Some((commands.timeline.take(number)?, it)))
        {
            match progress {
                Progress::Failed => drop(work.failed.insert(tracked.serial, (tracked, Rest::default()))),
                _ => ended.push(tracked),
            }
        }
        commands.left_by_last_look = if looks_at_all { left } else { left.min(commands.left_by_last_look) };
        if left == 0 {
            work.queues.remove(&queue);
        }
    }

    /// The serial of the context's oldest command that is tracked and has not ended.
    fn oldest_unfinished(&self, work: &ContextWork) -> u64 {
        let oldest = work.queues.iter().filter_map(|&queue| self.timeline(queue).tracked().next());
        oldest.map(|(_, tracked)| tracked.serial).min().unwrap_or(u64::MAX)
    }

    fn take_failed(&mut self, context: Slot, ended: &mut Vec<Tracked>) {
        let Some(work) = self.commands.contexts.get(&context).filter(|work| !work.failed.is_empty()) else { return };
        let (oldest, must_rest) =
            (self.oldest_unfinished(work), self[context].quirks.contains(Quirks::FAILURE_RACES_COMPLETION));
        let last_completion = self.commands.last_completion.filter(|_| must_rest);
        let failed = &mut self.work_in(context).failed;
        let is_free =
            |(&serial, (_, rest)): (&u64, &mut (_, Rest))| rest.left(last_completion).is_zero().then_some(serial);
        let free: Vec<u64> = failed.range_mut(..oldest).filter_map(is_free).collect();
        ended.extend(free.iter().filter_map(|serial| failed.remove(serial)).map(|(tracked, _)| tracked));
    }

    /// Whether a failed command is being kept only for the driver's rest.
    pub(super) fn is_resting(&self) -> bool {
        self.commands.contexts.values().any(|work| work.failed.range(..self.oldest_unfinished(work)).next().is_some())
    }

    fn retire(&mut self, Tracked { event, holds, settle_soon, .. }: Tracked) {
        self.read_times(event);
        self.commands.to_settle_soon -= usize::from(settle_soon);
        holds.hosts.iter().filter_map(|(_, array)| *array).for_each(|array| self.commands.backlog.let_go(array));
        holds.objects.iter().for_each(|&slot| self.remove_region_command(slot, event));
        self.end_hold(event);
        holds.objects.into_iter().for_each(|slot| self.end_hold(slot));
    }

    /// Gives back the events of work that is still running. What the work itself uses stays held for good.
    pub(in crate::engine) fn stop_tracking(&mut self) {
        self.settle();
        let mut commands = Vec::new();
        for work in std::mem::take(&mut self.commands.contexts).into_values() {
            commands.extend(work.failed.into_values().map(|(tracked, _)| tracked));
            for queue in work.queues {
                let numbers: Vec<u64> = self.timeline(queue).tracked().map(|(number, _)| number).collect();
                commands.extend(numbers.into_iter().filter_map(|number| self.timeline_mut(queue).take(number)));
            }
        }
        for Tracked { event, holds, .. } in commands {
            self.read_times(event);
            self.end_hold(event);
            std::mem::forget(holds.hosts);
        }
    }

    /// The event's status, for a program that polls: a command that has ended holds nothing afterwards.
    pub fn poll(&mut self, event: Slot) -> Result<i32> {
        let status = self.status(event)?;
        if status == CL_COMPLETE {
            self.note_complete(event);
            self.settle_context(self[event].context_slot());
        }
        Ok(status)
    }

    pub(in crate::engine) fn note_complete(&mut self, event: Slot) {
        let position = self[event].as_event().position;
        if let Some(queue) = self[event].parent.filter(|&parent| self[parent].kind() == Kind::Queue) {
            self.timeline_mut(queue).note_complete(position);
        }
    }
}
