//! Keeps the program's signal handlers, which LLVM replaces as PoCL 3.1 to 7.1 and Intel's CPU runtime 2026.2 start.
//! No release is known to leave them alone. A driver starts before its name can be asked, so only builds are behind a
//! quirk, `TAKES_SIGNALS_IN_BUILDS`.

#[cfg(unix)]
pub use unix::preserving;

/// Windows has no signal handlers for a driver to replace.
#[cfg(not(unix))]
pub fn preserving<T>(call: impl FnOnce() -> T) -> T {
    call()
}

#[cfg(unix)]
mod unix {
    use libc::*;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::mpsc::{self, RecvTimeoutError};
    use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
    use std::time::Duration;
    use std::{mem, ptr, thread};

    /// The signals that a compiler takes over, to delete its temporary files or to report a crash.
    const SIGNALS: [c_int; 16] = [
        SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGTERM,
        SIGXCPU, SIGXFSZ, SIGSYS,
    ];
    const LOOK_EVERY: Duration = Duration::from_millis(1);

    type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    /// What the program wants for each signal. It is up to date only while some call is being watched.
    struct Wanted {
        calls: usize,
        actions: Vec<(c_int, sigaction)>,
    }

    fn wanted() -> MutexGuard<'static, Wanted> {
        static WANTED: Mutex<Wanted> = Mutex::new(Wanted { calls: 0, actions: Vec::new() });
        WANTED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a call in which a driver may start up, and undoes what it does to the process's signal handlers.
    ///
    /// Starting up is slow. Meanwhile a signal may come, or another thread may set a handler that the driver then
    /// replaces too, so the handlers are looked at throughout the call and not only at its end.
    pub fn preserving<T>(call: impl FnOnce() -> T) -> T {
        let _watch = Watch::start();
        thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            // If there is no thread to be had, the look at the end still restores the handlers.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    wanted().restore();
                }
            });
            call()
        })
    }

    struct Watch;

    impl Watch {
        fn start() -> Self {
            LazyLock::force(&RUNTIME);
            let mut wanted = wanted();
            if wanted.calls == 0 {
                wanted.actions = SIGNALS.map(|signal| (signal, action_of(signal))).into();
            }
            wanted.calls += 1;
            Self
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            let mut wanted = wanted();
            wanted.restore();
            wanted.calls -= 1;
        }
    }

    impl Wanted {
        fn restore(&mut self) {
            for (signal, wanted) in &mut self.actions {
                let found = action_of(*signal);
                if found.sa_sigaction == wanted.sa_sigaction || is_the_programs(&found) {
                    *wanted = found;
                    continue;
                }
                // A handler that is good for one signal only reports a crash. One that stays lets a kernel go on.
                if *signal == SIGFPE && found.sa_flags & (SA_SIGINFO | SA_RESETHAND) == SA_SIGINFO {
                    *wanted = share_arithmetic_faults(wanted, found);
                }
                // SAFETY: the action is one that was installed before, or that of `share_arithmetic_faults`.
                unsafe { sigaction(*signal, wanted, ptr::null_mut()) };
            }
        }
    }

    fn action_of(signal: c_int) -> sigaction {
        // SAFETY: all zeros is a valid action, and with no new action the call only fills in the old one.
        unsafe {
            let mut action = mem::zeroed();
            sigaction(signal, ptr::null(), &mut action);
            action
        }
    }

    /// The modules that hold the JavaScript runtime and its event loop, which may be a library of its own.
    static RUNTIME: LazyLock<[Option<usize>; 2]> = LazyLock::new(|| {
        // SAFETY: the names are terminated, and the addresses are only compared.
        [c"napi_create_object", c"uv_signal_start"].map(|name| module_of(unsafe { dlsym(RTLD_DEFAULT, name.as_ptr()) }))
    });

    fn module_of(address: *const c_void) -> Option<usize> {
        // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` takes any address.
        unsafe {
            let mut info: Dl_info = mem::zeroed();
            (dladdr(address, &mut info) != 0).then(|| info.dli_fbase.addr())
        }
    }

    fn is_the_programs(action: &sigaction) -> bool {
        matches!(action.sa_sigaction, SIG_DFL | SIG_IGN)
            || module_of(action.sa_sigaction as _).is_some_and(|module| RUNTIME.contains(&Some(module)))
    }

    /// The driver's handler of SIGFPE, which takes a `siginfo_t`.
    static FOR_FAULTS: AtomicUsize = AtomicUsize::new(SIG_DFL);
    /// The program's, and whether it takes one.
    static FOR_SENT: AtomicUsize = AtomicUsize::new(SIG_DFL);
    static FLAGS_FOR_SENT: AtomicUsize = AtomicUsize::new(0);

    /// PoCL needs its handler for a kernel to survive a division by zero.
    /// Returns an action that gives it such faults, and gives the program the signals that a process sends.
    fn share_arithmetic_faults(program: &sigaction, driver: sigaction) -> sigaction {
        let both = on_arithmetic_signal as Handler as usize;
        if program.sa_sigaction != both {
            FLAGS_FOR_SENT.store(program.sa_flags as usize, Ordering::SeqCst);
            FOR_SENT.store(program.sa_sigaction, Ordering::SeqCst);
        }
        FOR_FAULTS.store(driver.sa_sigaction, Ordering::SeqCst);
        let mut action = driver;
        action.sa_sigaction = both;
        action
    }

    unsafe extern "C" fn on_arithmetic_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        // SAFETY: the system passes a valid `info`. Each handler is called with the signature that its flags declare,
        // and `signal` and `raise` may be called from a handler.
        unsafe {
            // The processor's faults have small positive codes, and what a process sends has another.
            if (1..0x80).contains(&(*info).si_code) {
                return mem::transmute::<usize, Handler>(FOR_FAULTS.load(Ordering::SeqCst))(signal, info, context);
            }
            match FOR_SENT.load(Ordering::SeqCst) {
                SIG_IGN => {}
                SIG_DFL => {
                    libc::signal(signal, SIG_DFL);
                    raise(signal);
                }
                handler if FLAGS_FOR_SENT.load(Ordering::SeqCst) & SA_SIGINFO as usize != 0 => {
                    mem::transmute::<usize, Handler>(handler)(signal, info, context);
                }
                handler => mem::transmute::<usize, unsafe extern "C" fn(c_int)>(handler)(signal),
            }
        }
    }
}
