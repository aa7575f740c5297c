//! The threads that move ordinary memory through pinned chunks, for one context. A transfer that may not start yet
//! occupies none of them, so it holds up no other.

use super::command::Direction;
use super::lane::{CHUNK_BYTES, Lane, Piece};
use super::quirks::Quirks;
use super::spin::{EAGER, lock, spin_for};
use super::wait::{self, MayWait};
use super::*;
use crate::error::ensure;
use opencl_sys::CL_COMPLETE;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A smaller piece costs more in calls than it gains by sharing the work.
const LEAST_PIECE: usize = 512 << 10;
/// A blocking transfer that ends within this time finds its caller awake.
const SHORT_TRANSFER: Duration = Duration::from_millis(3);

#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub way: Direction,
    pub buffer: Raw,
    pub offset: usize,
    pub host: Span<'a>,
}

/// A transfer's place in a queue. It starts once `start` is complete, and then completes the user event `end`.
pub struct Place {
    pub start: Owned,
    pub end: Owned,
}

/// The status of a transfer's first failure. Its user event is never failed, since that ends the queue on Rusticl 25.
#[derive(Clone, Default)]
pub struct Outcome(Arc<AtomicI32>);

impl Outcome {
    pub fn status(&self) -> i32 {
        self.0.load(SeqCst)
    }

    fn fail(&self, error: &Error) {
        let _ = self.0.compare_exchange(0, error.status().unwrap_or(CL_OUT_OF_RESOURCES), SeqCst, SeqCst);
    }
}

struct Work {
    transfer: Transfer<'static>,
    piece_bytes: usize,
    taken_bytes: AtomicUsize,
    outcome: Outcome,
    may_start: AtomicBool,
    has_ended: AtomicBool,
}

// SAFETY: each piece of the host's memory goes to one thread, and OpenCL objects may be used from any.
unsafe impl Send for Work {}
// SAFETY: as for `Send`; all that changes is atomic.
unsafe impl Sync for Work {}

impl Work {
    fn has_pieces(&self) -> bool {
        self.outcome.status() == 0 && self.taken_bytes.load(SeqCst) < self.transfer.host.len()
    }

    fn take_piece(&self) -> Option<Piece<'_>> {
        let (Transfer { host, offset, .. }, at) = (self.transfer, self.taken_bytes.fetch_add(self.piece_bytes, SeqCst));
        (self.outcome.status() == 0 && at < host.len()).then(|| Piece {
            // SAFETY: the piece lies within the span.
            host: unsafe { Span::new(host.start().byte_add(at), self.piece_bytes.min(host.len() - at)) },
            offset: offset + at,
        })
    }
}

struct Job {
    work: Arc<Work>,
    place: Option<Place>,
    /// How many threads are moving its pieces.
    carriers: usize,
}

#[derive(Default)]
struct State {
    jobs: Vec<Job>,
    is_closed: bool,
}

struct Shared {
    /// The threads may outlast the program's own reference.
    context: Mutex<Owned>,
    quirks: Quirks,
    /// OpenCL lets only one queue at a time write to a buffer, so the lanes share the first one's, unless the driver is
    /// known to allow more.
    queue: Mutex<Option<Owned>>,
    state: Mutex<State>,
    /// See [`Lane`].
    turn: Mutex<()>,
    /// Counts the times that work came, for the threads that are still awake.
    arrivals: AtomicUsize,
    work_came: Condvar,
    work_ended: Condvar,
}

impl Drop for Shared {
    fn drop(&mut self) {
        let _ = lock(&self.queue).take().map(Owned::release);
        let _ = lock(&self.context).take_one().release();
    }
}

pub struct Ring {
    shared: Arc<Shared>,
    threads: usize,
    /// It starts the others, and outlasts them.
    first_thread: JoinHandle<()>,
}

impl Ring {
    /// Each thread pins its own memory when it first has work, so this returns at once. The leave to wait is theirs.
    pub fn open(raw_context: Raw, device: Raw, quirks: Quirks, threads: usize, may_wait: MayWait) -> Result<Self> {
        ensure!(poller::start(), CL_OUT_OF_HOST_MEMORY, "no thread to start the transfers");
        let mut context = Owned::none(Kind::Context, raw_context);
        context.retain()?;
        let shared = Arc::new(Shared {
            context: Mutex::new(context),
            quirks,
            queue: Mutex::default(),
            state: Mutex::default(),
            turn: Mutex::default(),
            arrivals: AtomicUsize::new(0),
            work_came: Condvar::new(),
            work_ended: Condvar::new(),
        });
        let named = || thread::Builder::new().name("opencl-stage".into());
        let theirs = shared.clone();
        let first_thread = named().spawn(move || {
            let shared = &*theirs;
            let serve = move || shared.serve(raw_context, device, may_wait);
            thread::scope(|scope| {
                (1..threads).for_each(|_| drop(named().spawn_scoped(scope, serve)));
                serve();
            });
        });
        Ok(Self { shared, threads, first_thread: first_thread.map_err(|_| CL_OUT_OF_HOST_MEMORY)? })
    }

    /// # Safety
    /// The buffer and the host's memory stay valid until the place's end is complete.
    pub unsafe fn start(&self, transfer: Transfer, place: Place) -> Outcome {
        let start = place.start.raw();
        // SAFETY: the caller's promise, since the place's end is set only once the work has ended.
        let work = unsafe { self.submit(transfer, Some(place)) };
        let outcome = work.outcome.clone();
        let shared = self.shared.clone();
        poller::follow(start, move |status| {
            match status.and_then(check) {
                Ok(()) => drop(event::synchronize_ended(start)),
                Err(error) => work.outcome.fail(&error),
            }
            // Under the lock, so that a thread that has just found nothing to do is asleep before it is woken.
            let _state = lock(&shared.state);
            work.may_start.store(true, SeqCst);
            shared.announce_work();
        });
        outcome
    }

    /// Makes a transfer that has nothing to wait for.
    pub fn wait_for_transfer(&self, _: MayWait, transfer: Transfer) -> Result<()> {
        // SAFETY: the work has ended when this returns, and the span lasts until then.
        let work = unsafe { self.submit(transfer, None) };
        if spin_for(SHORT_TRANSFER, || work.has_ended.load(SeqCst).then_some(())).is_none() {
            drop(self.shared.work_ended.wait_while(lock(&self.shared.state), |_| !work.has_ended.load(SeqCst)));
        }
        check(work.outcome.status())
    }

    /// # Safety
    /// The buffer and the host's memory stay valid until the work has ended.
    unsafe fn submit(&self, Transfer { way, buffer, offset, host }: Transfer, place: Option<Place>) -> Arc<Work> {
        let work = Arc::new(Work {
            // SAFETY: the caller's promise.
            transfer: Transfer { way, buffer, offset, host: unsafe { Span::new(host.start(), host.len()) } },
            piece_bytes: (host.len() / (2 * self.threads)).next_power_of_two().clamp(LEAST_PIECE, CHUNK_BYTES),
            taken_bytes: AtomicUsize::new(0),
            outcome: Outcome::default(),
            may_start: AtomicBool::new(place.is_none()),
            has_ended: AtomicBool::new(false),
        });
        lock(&self.shared.state).jobs.push(Job { work: work.clone(), place, carriers: 0 });
        // Even if it may not start yet: it usually soon may, and then finds the threads awake.
        self.shared.announce_work();
        work
    }

    pub fn is_busy(&self) -> bool {
        !lock(&self.shared.state).jobs.is_empty()
    }

    /// The threads end the transfers that they have been given, free their memory, and stop.
    pub fn close(&self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.work_came.notify_all();
    }

    pub fn has_stopped(&self) -> bool {
        self.first_thread.is_finished()
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn announce_work(&self) {
        self.arrivals.fetch_add(1, SeqCst);
        self.work_came.notify_all();
    }

    fn open_lane(&self, context: Raw, device: Raw, may_wait: MayWait) -> Result<Lane<'_>> {
        let create = || context::create_queue(context, device, 0);
        let queue = if !self.quirks.contains(Quirks::ALLOWS_WRITES_FROM_MANY_QUEUES) {
            let mut shared = lock(&self.queue);
            let queue = shared.take().map_or_else(create, Ok).map(|queue| shared.insert(queue))?;
            queue.retain().map(|()| queue.take_one())?
        } else {
            create()?
        };
        Ok(Lane::open(context, queue, self.quirks, &self.turn, may_wait))
    }

    fn serve(&self, context: Raw, device: Raw, may_wait: MayWait) {
        let mut lane = None;
        while let Some(work) = self.wait_for_work(may_wait) {
            let carried = lane.take().map_or_else(|| self.open_lane(context, device, may_wait), Ok).and_then(|open| {
                lane.insert(open).carry(work.transfer.way, work.transfer.buffer, || work.take_piece())
            });
            if let Err(error) = carried {
                work.outcome.fail(&error);
            }
            self.leave(&work, may_wait);
        }
        lane.into_iter().for_each(Lane::close);
    }

    /// Returns nothing once the ring is closed and empty.
    fn wait_for_work(&self, _: MayWait) -> Option<Arc<Work>> {
        let mut state = lock(&self.state);
        // Transfers often follow one another, so a thread lingers before it sleeps.
        let mut may_linger = true;
        loop {
            // One that failed before it began still needs a thread to end it.
            let needs_thread =
                |job: &&mut Job| job.work.may_start.load(SeqCst) && (job.carriers == 0 || job.work.has_pieces());
            if let Some(job) = state.jobs.iter_mut().filter(needs_thread).min_by_key(|job| job.carriers) {
                job.carriers += 1;
                return Some(job.work.clone());
            }
            if state.is_closed && state.jobs.is_empty() {
                self.work_came.notify_all();
                return None;
            }
            if may_linger {
                let seen = self.arrivals.load(SeqCst);
                drop(state);
                may_linger = spin_for(EAGER, || (self.arrivals.load(SeqCst) != seen).then_some(())).is_some();
                state = lock(&self.state);
            } else {
                state = self.work_came.wait(state).unwrap_or_else(PoisonError::into_inner);
                may_linger = true;
            }
        }
    }

    /// The last thread to leave a transfer ends it.
    fn leave(&self, work: &Arc<Work>, may_wait: MayWait) {
        let mut state = lock(&self.state);
        let Some(index) = state.jobs.iter().position(|job| Arc::ptr_eq(&job.work, work)) else { return };
        state.jobs[index].carriers -= 1;
        if state.jobs[index].carriers > 0 {
            return;
        }
        let place = state.jobs.remove(index).place;
        work.has_ended.store(true, SeqCst);
        drop(state);
        self.work_ended.notify_all();
        if let Some(Place { start, end }) = place {
            let _ = start.release();
            // The queue would stand still for good, so a refusal is not taken as final.
            for pause in (0..10).map(|round| Duration::from_millis(1 << round)) {
                if event::set_user_status(end.raw(), CL_COMPLETE).is_ok() {
                    break;
                }
                wait::wait_out(may_wait, pause);
            }
            let _ = end.release();
        }
    }
}
