//! Short waits that keep the thread awake. Falling asleep and being woken can take longer than the wait itself.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

/// The longest that a staging thread stays awake with nothing to do.
pub const EAGER: Duration = Duration::from_micros(300);

/// Asks again and again for at most `longest`, and returns the first answer.
pub fn spin_for<T>(longest: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let answer = ask();
        if answer.is_some() || started.elapsed() > longest {
            return answer;
        }
        (0..32).for_each(|_| std::hint::spin_loop());
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let attempt = || match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    };
    spin_for(EAGER, attempt).unwrap_or_else(|| mutex.lock().unwrap_or_else(PoisonError::into_inner))
}
