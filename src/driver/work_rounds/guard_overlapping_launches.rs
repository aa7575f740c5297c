//! Keeps PoCL from aborting when launches of one kernel overlap. This is behind `MISCOUNTS_OVERLAPPING_LAUNCHES`, and
//! can go, with `redirect_imports.rs`, once no PoCL before 6 is supported.
//!
//! It loads a variant of a kernel for each launch that is wider than those before, and another for launches with an
//! offset. It counts the launches that use each variant. A launch *takes* its variant, which goes to the front of a
//! list, and at its end *gives back* whichever variant of the kernel is at the front then. If that one's count is 0, an
//! assertion ends the process.
//!
//! No call of OpenCL can prevent that, since the launches may belong to different contexts and threads. So the driver's
//! two functions are wrapped, and a launch gives its variant back only if no other has taken one since. Otherwise the
//! variant stays loaded.

#[cfg(target_os = "linux")]
pub use linux::guard;

/// Only Linux's modules can be read.
#[cfg(not(target_os = "linux"))]
pub fn guard(_platform: crate::driver::Raw) {}

#[cfg(target_os = "linux")]
mod linux {
    use crate::driver::quirks::overlapping_launches::{GIVE_BACK, MODULES, TAKE};
    use crate::driver::{Raw, work_rounds::redirect_imports::Module};
    use std::ffi::{c_int, c_void};
    use std::mem;
    use std::sync::{Mutex, Once, OnceLock, PoisonError};

    type Take = unsafe extern "C" fn(launch: *mut c_void, count: c_int, specialize: c_int);
    type GiveBack = unsafe extern "C" fn(launch: *mut c_void);

    static ORIGINALS: OnceLock<(Take, GiveBack)> = OnceLock::new();
    /// The address of the launch that was the last to take a variant. The lock is held through the driver's functions.
    static LATEST: Mutex<usize> = Mutex::new(0);

    /// Wraps the functions of the first such PoCL in the process. Its devices must have been listed. A build whose
    /// devices are not modules of their own calls the functions directly, and is left as it is.
    pub fn guard(platform: Raw) {
        static DONE: Once = Once::new();
        DONE.call_once(|| {
            let modules = Module::named(MODULES);
            let functions = |module: &Module| module.function(TAKE).zip(module.function(GIVE_BACK));
            // The process may also have a version of the driver in which these names mean something else.
            let Some(found) = modules.iter().find(|it| it.contains(platform.address())).and_then(functions) else {
                return;
            };
            // SAFETY: these are the signatures in each version of the driver that has the fault. The wrappers call
            // the originals, but for leaving a count too high, which only keeps a variant loaded.
            unsafe {
                ORIGINALS.get_or_init(|| {
                    (mem::transmute::<usize, Take>(found.0), mem::transmute::<usize, GiveBack>(found.1))
                });
                for module in modules.iter().filter(|module| functions(module) == Some(found)) {
                    module.redirect(GIVE_BACK, give_back as GiveBack as usize);
                    module.redirect(TAKE, take as Take as usize);
                }
            }
        });
    }

    unsafe extern "C" fn take(launch: *mut c_void, count: c_int, specialize: c_int) {
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        *latest = launch.addr();
        // SAFETY: the arguments are the driver's own.
        unsafe { ORIGINALS.wait().0(launch, count, specialize) }
    }

    unsafe extern "C" fn give_back(launch: *mut c_void) {
        let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if *latest == launch.addr() {
            // SAFETY: the argument is the driver's own.
            unsafe { ORIGINALS.wait().1(launch) }
        }
    }
}
