//! Staged transfers, which a context's [`Ring`] makes. On its queue, one is a marker, after which the threads
//! start, and a barrier that waits until they have done. The ring's own objects have no entries.

use super::waits::BRIEF;
use super::*;
use crate::driver::command::Direction;
use crate::driver::event;
use crate::driver::lane::LANE_BYTES;
use crate::driver::ring::{Place, Ring, Transfer};
use crate::engine::memory::Category;
use crate::js::Host;
use opencl_sys::CL_COMPLETE;
use std::rc::Rc;
use std::sync::LazyLock;

/// The most that the rings of one engine may pin.
const MOST_BYTES: u64 = 64 << 20;
/// One thread is no faster than the driver, and more than eight gain nothing.
const THREADS: std::ops::RangeInclusive<usize> = 2..=8;
/// A ring goes after it has been idle for this many ticks of the 100 ms timer.
const IDLE_TICKS: u32 = 40;

/// One core is left to JavaScript.
static SPARE_CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(0, |it| it.get() - 1));

struct CountedRing {
    ring: Ring,
    accounts: Rc<[usize]>,
    bytes: u64,
    idle_ticks: u32,
}

#[derive(Default)]
pub struct Rings {
    /// By context. Each has a live queue.
    open: BTreeMap<Slot, CountedRing>,
    /// Their memory is pending until their threads have stopped.
    closed: Vec<CountedRing>,
}

impl Rings {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.closed.is_empty()
    }
}

/// A transfer of all of `host`, which is not empty.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub queue: Slot,
    pub way: Direction,
    pub buffer: Slot,
    pub offset: usize,
    pub host: Host<'a>,
}

impl Engine {
    /// Whether a transfer is to be staged. If so its context now has a ring, for which at most `room` bytes were taken.
    pub fn prepare_staging(&mut self, queue: Slot, host: &Host, is_forced: bool, room: u64, may_wait: MayWait) -> bool {
        let (entry, context) = (&self[queue], self[queue].context_slot());
        let gains = !entry.features.contains(Features::SHARES_HOST) && *SPARE_CORES >= *THREADS.start();
        // A command that is failed ends out of turn, and the threads must be the only ones to end this one.
        let keeps_order = !entry.as_queue().out_of_order
            && self.context_of(queue).unset_user_events == 0
            && entry.as_queue().commands.failures.is_empty();
        let is_possible = entry.features.contains(Features::V1_2)
            && !entry.quirks.contains(Quirks::FLUSH_WAITS)
            && !self.is_withholding()
            && self.region_of(host).is_none();
        (gains || is_forced) && keeps_order && is_possible && self.open_ring(context, room, may_wait)
    }

    fn open_ring(&mut self, context: Slot, room: u64, may_wait: MayWait) -> bool {
        if let Some(open) = self.commands.rings.open.get_mut(&context) {
            open.idle_ticks = 0;
            return true;
        }
        self.forget_stopped_rings();
        let threads = (*SPARE_CORES).clamp(*THREADS.start(), *THREADS.end());
        let (bytes, Rings { open, closed }) = ((threads * LANE_BYTES) as u64, &self.commands.rings);
        let fits = bytes <= room && open.values().chain(closed).map(|it| it.bytes).sum::<u64>() + bytes <= MOST_BYTES;
        let data = self[context].as_context();
        let (&[device], true) = (data.devices.as_slice(), fits) else { return false };
        let Ok(ring) = Ring::open(self.raw(context), self.raw(device), self[device].quirks, threads, may_wait) else {
            return false;
        };
        let accounts = data.accounts.clone();
        self.accounts_mut().book(&accounts, bytes, None, Some(Category::Cached));
        self.commands.rings.open.insert(context, CountedRing { ring, accounts, bytes, idle_ticks: 0 });
        self.notices.keep_polling();
        true
    }

    /// Returns the event after which the transfer may start.
    fn begin_staged<'a>(&mut self, staged: Staged<'a>) -> Result<(Slot, Transfer<'a>)> {
        let Staged { queue, way, buffer, offset, host } = staged;
        let raw = self.raw(buffer);
        // NVIDIA 580 allocates at first use, and must do so here, where a lack of memory can still be made good.
        if way == Direction::Write && self[buffer].as_mem().users.is_empty() {
            let byte = host.span.first(1)?;
            self.enqueue(Target::on(queue), Needs::on(&[buffer]), |command| {
                command.fill_buffer(raw, byte, offset, 1).map(|()| command.hide_work())
            })?;
        }
        let needs = Needs { role: Role::Marker, tracked: true, ..Default::default() };
        let waits = self.events_of_earlier_users(queue, &[buffer])?;
        let start = self.enqueue(Target { queue, waits, handle: None }, needs, |command| command.marker())?.event;
        self.flush(queue)?;
        let start = start.ok_or_else(|| internal("the driver gave no event for a marker"))?;
        Ok((start, Transfer { way, buffer: raw, offset, host: host.span }))
    }

    fn ring_of(&self, queue: Slot) -> &Ring {
        &self.commands.rings.open[&self[queue].context_slot()].ring
    }

    /// Follows `prepare_staging`. Nothing can be enqueued meanwhile, so the queue needs no barrier.
    pub fn wait_for_staged(&mut self, may_wait: MayWait, staged: Staged) -> Result<()> {
        let (start, transfer) = self.begin_staged(staged)?;
        let Staged { queue, way, host, .. } = staged;
        self.hold(start);
        let moved = self
            .wait_for_events(may_wait, &[start])
            .and_then(|()| self.ring_of(queue).wait_for_transfer(may_wait, transfer));
        if moved.is_ok()
            && self.is_profiled(queue)
            && let Ok(end) = self.mark(queue)
        {
            self.profile_transfer(queue, way, host.span.len(), start, end);
        }
        self.end_hold(start);
        moved
    }

    /// Follows `prepare_staging`. Returns the ticket of the transfer's end.
    pub fn start_staged(&mut self, staged: Staged) -> Result<Ticket> {
        let (beginning, transfer) = self.begin_staged(staged)?;
        let context = self[staged.queue].context_slot();
        let gate = event::create_user(self.raw(context))?;
        let gate = self.enter_created(gate, New::child_of(context, Data::Event(Default::default())));
        self.hold(beginning);
        let [mut start, mut end] = [beginning, gate].map(|event| Owned::none(Kind::Event, self.raw(event)));
        let barrier = start.retain().and_then(|()| end.retain()).and_then(|()| self.mark_end_of_staged(staged, gate));
        let watched = barrier.map(|barrier| {
            self.profile_transfer(staged.queue, staged.way, staged.host.span.len(), beginning, barrier);
            (barrier, self.watch(barrier, CL_COMPLETE))
        });
        if watched.is_err() {
            let _ = event::set_user_status(self.raw(gate), CL_COMPLETE);
        }
        self.make_internal(gate);
        self.end_hold(beginning);
        // The threads start last, since calls to the driver wait while one of them is pinning memory.
        match watched {
            Ok((barrier, ticket)) => {
                #[allow(unsafe_code)]
                // SAFETY: the barrier is tracked, holds the buffer and the host's array, and ends only after `end`.
                let outcome = unsafe { self.ring_of(staged.queue).start(transfer, Place { start, end }) };
                self.objects[barrier].as_event_mut().staged = Some(outcome);
                ticket
            }
            Err(error) => {
                let _ = (start.release(), end.release());
                Err(error)
            }
        }
    }

    fn mark_end_of_staged(&mut self, Staged { queue, buffer, host, .. }: Staged, gate: Slot) -> Result<Slot> {
        let needs = Needs { hosts: &[host], operands: &[buffer], is_awaited: true, ..Default::default() };
        let barrier =
            self.enqueue(Target { queue, waits: vec![gate], handle: None }, needs, |command| command.barrier())?;
        let barrier = barrier.event.ok_or_else(|| internal("the driver gave no event for a barrier"))?;
        // The driver does not know that the barrier needs the buffer.
        self.add_hold(barrier, buffer);
        Ok(barrier)
    }

    pub(super) fn close_ring(&mut self, context: Slot) {
        let Some(counted) = self.commands.rings.open.remove(&context) else { return };
        counted.ring.close();
        self.accounts_mut().book(&counted.accounts, counted.bytes, Some(Category::Cached), Some(Category::Pending));
        self.commands.rings.closed.push(counted);
    }

    /// Closes the rings that have no transfer.
    pub(in crate::engine) fn close_idle_rings(&mut self) {
        let idle = self.commands.rings.open.iter().filter(|(_, it)| !it.ring.is_busy()).map(|(&context, _)| context);
        idle.collect::<Vec<_>>().into_iter().for_each(|context| self.close_ring(context));
    }

    /// One tick of the timer has passed.
    pub(in crate::engine) fn age_rings(&mut self) {
        let mut old = Vec::new();
        for (&context, open) in &mut self.commands.rings.open {
            open.idle_ticks = if open.ring.is_busy() { 0 } else { open.idle_ticks.saturating_add(1) };
            old.extend((open.idle_ticks > IDLE_TICKS).then_some(context));
        }
        for context in old {
            if self.release_could_wait(context) { self.follow_own_commands(context) } else { self.close_ring(context) }
        }
        self.forget_stopped_rings();
    }

    fn forget_stopped_rings(&mut self) {
        let stopped: Vec<_> = self.commands.rings.closed.extract_if(.., |it| it.ring.has_stopped()).collect();
        for CountedRing { accounts, bytes, .. } in stopped {
            self.accounts_mut().book(&accounts, bytes, Some(Category::Pending), None);
        }
    }

    /// Waits for the closed rings that have only their memory left to free. Returns whether no closed one remains.
    pub(in crate::engine) fn wait_for_closed_rings(&mut self, may_wait: MayWait, longest: Duration) -> bool {
        let is_freeing =
            |engine: &Self| engine.commands.rings.closed.iter().any(|it| !it.ring.is_busy() && !it.ring.has_stopped());
        if is_freeing(self) {
            self.wait_while(may_wait, Some(Instant::now() + longest), is_freeing);
        }
        self.forget_stopped_rings();
        self.commands.rings.closed.is_empty()
    }

    #[inline(always)]
    pub fn wait_briefly_for_closed_rings(&mut self, may_wait: MayWait) {
        if !self.commands.rings.closed.is_empty() {
            self.wait_for_closed_rings(may_wait, BRIEF);
        }
    }
}
