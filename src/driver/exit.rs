//! Leaving the process while a driver thread is still at work.

/// Makes `exit` end the process before the driver's static destructors run, with the status it was given. Those
/// destructors pull the compiler out from under a build or a first launch that is still running.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn skip_driver_destructors() {
    use std::ffi::{c_int, c_void};

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }

    extern "C" fn leave(status: c_int, _: *mut c_void) {
        // SAFETY: null asks `fflush` for every stream, and `_exit` has no precondition.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status)
        }
    }

    // SAFETY: the addon is never unloaded, so the handler outlives the process.
    unsafe { on_exit(leave, std::ptr::null_mut()) };
}

/// Only glibc tells an exit handler the status, and the exit code must not change.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn skip_driver_destructors() {}
