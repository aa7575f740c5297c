//! Looks at awaited events from a thread of its own, since NVIDIA 580 calls back late and Wine 8 never. It also
//! starts staged transfers. The pause between looks grows with the wait, so a long one costs nothing.

use super::notice::{self, News, Ticket};
use super::wait::{self, MayWait};
use super::{Raw, event};
use crate::error::Result;
use opencl_sys::CL_COMPLETE;
use std::collections::BTreeMap;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// A pause is this fraction of the wait so far, which bounds the delay that it adds.
const PAUSES_PER_WAIT: u32 = 128;
/// One look stops at this many events that are still running. Later ones are left to their callbacks, or wait their turn.
const MOST_EVENTS: usize = 32;

struct Watch {
    event: Raw,
    status: i32,
    since: Instant,
}

/// What to do with an event's last status. These events have no callback, so every one is looked at.
type Follower = (Watch, Box<dyn FnOnce(Result<i32>) + Send>);

struct Watches {
    by_ticket: BTreeMap<Ticket, Watch>,
    followers: Vec<Follower>,
}

static WATCHES: Mutex<Watches> = Mutex::new(Watches { by_ticket: BTreeMap::new(), followers: Vec::new() });
static CHANGED: Condvar = Condvar::new();

/// The lock is held while an event is looked at, so that none is in use once `forget` has returned.
fn watches() -> MutexGuard<'static, Watches> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the thread if need be, and returns whether there is one.
pub(super) fn start() -> bool {
    static HAS_THREAD: LazyLock<bool> = LazyLock::new(|| wait::spawn_waiting("opencl-poll", poll).is_ok());
    *HAS_THREAD
}

/// Posts `ticket` when the event has reached `status` or failed. The event must live until `forget`.
pub fn watch(ticket: Ticket, event: Raw, status: i32, has_callback: bool) {
    // Without the thread, the callbacks still come, and so does the timer of `lib/`.
    start();
    let mut watches = watches();
    if !has_callback || watches.by_ticket.len() < MOST_EVENTS {
        watches.by_ticket.insert(ticket, Watch { event, status, since: Instant::now() });
        CHANGED.notify_one();
    }
}

pub fn forget(ticket: Ticket) {
    watches().by_ticket.remove(&ticket);
}

/// Calls `then` when the event has ended, or its status cannot be had. The event must live until then.
pub(super) fn follow(event: Raw, then: impl FnOnce(Result<i32>) + Send + 'static) {
    watches().followers.push((Watch { event, status: CL_COMPLETE, since: Instant::now() }, Box::new(then)));
    CHANGED.notify_one();
}

fn poll(may_wait: MayWait) {
    // Linux otherwise adds 50 µs to each pause.
    #[cfg(target_os = "linux")]
    // SAFETY: this option takes one number, the slack in nanoseconds, and concerns this thread alone.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, 5000 as libc::c_ulong)
    };
    let mut watches = watches();
    loop {
        let waited = look_for_followers(&mut watches.followers).into_iter().chain(look(&mut watches.by_ticket)).min();
        watches = match waited.map(|waited| (waited / PAUSES_PER_WAIT).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)) {
            Some(pause) => wait::wait_for_change(may_wait, &CHANGED, &WATCHES, watches, pause),
            None => CHANGED.wait(watches).unwrap_or_else(PoisonError::into_inner),
        };
    }
}

/// Like `look`.
fn look_for_followers(followers: &mut Vec<Follower>) -> Option<Duration> {
    for (watch, then) in std::mem::take(followers) {
        match event::status(watch.event).or_else(|_| event::status(watch.event)) {
            Ok(status) if status > watch.status => followers.push((watch, then)),
            status => then(status),
        }
    }
    followers.iter().map(|(watch, _)| watch.since.elapsed()).min()
}

/// Ends the watches whose event has got there. Returns the shortest wait so far of the others that it looked at.
fn look(watches: &mut BTreeMap<Ticket, Watch>) -> Option<Duration> {
    let mut ended = Vec::new();
    let waiting = watches.iter().filter(|&(&ticket, watch)| {
        // A query that fails says nothing, and the callback or the timer still comes.
        let has_ended = event::status(watch.event).is_ok_and(|status| status <= watch.status);
        if has_ended {
            notice::post(ticket, News::Happened);
            ended.push(ticket);
        }
        !has_ended
    });
    let waited = waiting.take(MOST_EVENTS).map(|(_, watch)| watch.since.elapsed()).min();
    ended.iter().for_each(|ticket| _ = watches.remove(ticket));
    waited
}
