//! Everything that can put the JavaScript thread to sleep. Each function is named `wait_*` and takes a [`MayWait`].

use super::command::Command;
use super::quirks::Quirks;
use super::*;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Leave to sleep. A call from JavaScript can ask for one and a finalizer cannot, so no finalizer ever waits.
#[derive(Clone, Copy)]
pub struct MayWait(());

impl MayWait {
    /// # Safety
    /// The thread is not running a finalizer. Some runtimes do that inside a collection, which stops other threads too.
    pub unsafe fn grant() -> Self {
        Self(())
    }
}

/// Starts a thread that has leave to sleep, since it runs no JavaScript and so no finalizer.
pub(super) fn spawn_waiting(name: &str, work: fn(MayWait)) -> std::io::Result<()> {
    std::thread::Builder::new().name(name.into()).spawn(move || work(MayWait(()))).map(drop)
}

#[allow(clippy::disallowed_methods, reason = "the one place that sleeps")]
pub fn wait_out(_: MayWait, pause: Duration) {
    std::thread::sleep(pause);
}

/// Lets go of `guard`, a lock of `mutex`, until `changed` is notified or about `pause` has passed. It may return early.
pub fn wait_for_change<'a, T>(
    may_wait: MayWait,
    changed: &Condvar,
    mutex: &'a Mutex<T>,
    guard: MutexGuard<'a, T>,
    pause: Duration,
) -> MutexGuard<'a, T> {
    /// Windows ends a timed wait at a tick of its clock, up to 16 ms late. Only a sleep has a finer timer.
    const LONGEST_FINE_PAUSE: Duration = Duration::from_millis(4);
    /// No notification ends a sleep, so this bounds the delay of one.
    const LONGEST_SLEEP: Duration = Duration::from_millis(1);
    /// Even the finer timer would make a pause this short many times as long.
    const LONGEST_YIELD: Duration = Duration::from_micros(10);

    if !cfg!(windows) || pause > LONGEST_FINE_PAUSE {
        return changed.wait_timeout(guard, pause).unwrap_or_else(PoisonError::into_inner).0;
    }
    drop(guard);
    if pause > LONGEST_YIELD {
        wait_out(may_wait, pause.min(LONGEST_SLEEP))
    } else {
        std::thread::yield_now()
    }
    spin::lock(mutex)
}

pub fn wait_for_queue(_: MayWait, queue: Raw, quirks: Quirks) -> Result<()> {
    let needs_marker = quirks.contains(Quirks::FINISH_MISSES_FLUSHED_COMMANDS);
    let marked = if needs_marker { Command::new(queue, &[], None, false).marker() } else { Ok(()) };
    // SAFETY: the module's promises.
    check(unsafe { cl!(clFinish(queue.0)) }).and(marked)
}

pub fn wait_for_events(_: MayWait, events: &[Raw]) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clWaitForEvents(count(events), objects(events))) })
}
