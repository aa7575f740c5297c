//! Everything that can put the JavaScript thread to sleep. Each function is named `wait_*` and takes a [`MayWait`].

use super::*;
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

#[allow(clippy::disallowed_methods, reason = "the one place that sleeps")]
pub fn wait_out(_: MayWait, pause: Duration) {
    std::thread::sleep(pause);
}

pub fn wait_for_queue(_: MayWait, queue: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clFinish(queue.0)) })
}

pub fn wait_for_events(_: MayWait, events: &[Raw]) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clWaitForEvents(count(events), objects(events))) })
}
