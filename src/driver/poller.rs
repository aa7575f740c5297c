//! Looks at awaited events from a thread of its own, for drivers whose callbacks are late. The pause
//! between looks grows with the wait, so a long one costs nothing.

use super::notice::{self, News, Ticket};
use super::{Raw, event};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// A pause is this fraction of the wait so far, which bounds the delay that it adds.
const PAUSES_PER_WAIT: u32 = 128;
/// Events past this many are left to their callbacks.
const MOST_EVENTS: usize = 32;

struct Watch {
    event: Raw,
    status: i32,
    since: Instant,
}

static CHANGED: Condvar = Condvar::new();

/// The lock is held while an event is looked at, so that none is in use once `forget` has returned.
fn watches() -> MutexGuard<'static, BTreeMap<Ticket, Watch>> {
    static WATCHES: Mutex<BTreeMap<Ticket, Watch>> = Mutex::new(BTreeMap::new());
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Posts `ticket` when the event has reached `status` or failed. The event must live until `forget`.
pub fn watch(ticket: Ticket, event: Raw, status: i32) {
    static START: Once = Once::new();
    // Without the thread, the callbacks still come.
    START.call_once(|| drop(std::thread::Builder::new().name("opencl-poll".into()).spawn(poll)));
    let mut watches = watches();
    if watches.len() < MOST_EVENTS {
        watches.insert(ticket, Watch { event, status, since: Instant::now() });
        CHANGED.notify_one();
    }
}

pub fn forget(ticket: Ticket) {
    watches().remove(&ticket);
}

fn poll() {
    // Linux otherwise adds 50 µs to each pause.
    #[cfg(target_os = "linux")]
    // SAFETY: this option takes one number, the slack in nanoseconds, and concerns this thread alone.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, 5000 as libc::c_ulong)
    };
    let mut watches = watches();
    loop {
        watches.retain(|&ticket, watch| {
            // A query that fails says nothing, and the callback still comes.
            let waiting = !event::status(watch.event).is_ok_and(|status| status <= watch.status);
            if !waiting {
                notice::post(ticket, News::Happened);
            }
            waiting
        });
        let pause = watches.values().map(|watch| watch.since.elapsed() / PAUSES_PER_WAIT).min();
        watches = match pause.map(|pause| pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)) {
            Some(pause) => CHANGED.wait_timeout(watches, pause).unwrap_or_else(PoisonError::into_inner).0,
            None => CHANGED.wait(watches).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
