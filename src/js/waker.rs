//! Calls a JavaScript function soon, on its own thread, from any thread. It never keeps the process alive.

use super::*;

pub struct Waker(sys::napi_threadsafe_function);

// SAFETY: calling a thread-safe function from other threads is what it is for.
unsafe impl Send for Waker {}

impl Waker {
    /// Node destroys the function as its environment ends. Whoever holds the waker must let go before that, in a
    /// cleanup hook added after this call: hooks run newest first.
    pub(super) fn new(env: Scope, function: Value) -> Result<Self> {
        let (name, none) = ("opencl-napi".to_owned().to_js(env)?, ptr::null_mut());
        let waker = ask!(
            ptr::null_mut(),
            napi_create_threadsafe_function(env.0, function.0, ptr::null_mut(), name.0, 0, 1, none, None, none, None)
        )?;
        // SAFETY: the module's rules.
        check(unsafe { sys::napi_unref_threadsafe_function(env.0, waker) })?;
        Ok(Self(waker))
    }

    /// A second waker for the same function, for the one who will `destroy` it.
    pub(super) fn duplicate(&self) -> Self {
        Self(self.0)
    }

    /// Destroys the function before its environment ends.
    ///
    /// # Safety
    /// Every other waker for it has been dropped.
    pub(super) unsafe fn destroy(self) {
        // SAFETY: the function still exists, and nothing will call it again.
        unsafe { sys::napi_release_threadsafe_function(self.0, sys::ThreadsafeFunctionReleaseMode::release) };
    }

    pub fn wake(&self) {
        // SAFETY: the function still exists, as `new` requires of the holder.
        unsafe {
            sys::napi_call_threadsafe_function(self.0, ptr::null_mut(), sys::ThreadsafeFunctionCallMode::nonblocking)
        };
    }
}
