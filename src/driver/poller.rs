//! Looks at awaited events from a thread of its own, since NVIDIA 580 calls back late and Wine 8 never. The pause
//! between looks grows with the wait, so a long one costs nothing.

use super::notice::{self, News, Ticket};
use super::wait::{self, MayWait};
use super::{Raw, event};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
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

static WATCHES: Mutex<BTreeMap<Ticket, Watch>> = Mutex::new(BTreeMap::new());
static CHANGED: Condvar = Condvar::new();

/// The lock is held while an event is looked at, so that none is in use once `forget` has returned.
fn watches() -> MutexGuard<'static, BTreeMap<Ticket, Watch>> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Posts `ticket` when the event has reached `status` or failed. The event must live until `forget`.
pub fn watch(ticket: Ticket, event: Raw, status: i32, has_callback: bool) {
    static START: Once = Once::new();
    // Without the thread, the callbacks still come, and so does the timer of `lib/`.
    START.call_once(|| drop(wait::spawn_waiting("opencl-poll", poll)));
    let mut watches = watches();
    if !has_callback || watches.len() < MOST_EVENTS {
        watches.insert(ticket, Watch { event, status, since: Instant::now() });
        CHANGED.notify_one();
    }
}

pub fn forget(ticket: Ticket) {
    watches().remove(&ticket);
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
        watches = match look(&mut watches).map(|waited| (waited / PAUSES_PER_WAIT).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
        {
            Some(pause) => wait::wait_for_change(may_wait, &CHANGED, &WATCHES, watches, pause),
            None => CHANGED.wait(watches).unwrap_or_else(PoisonError::into_inner),
        };
    }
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
