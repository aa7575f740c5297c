//! Releasing everything: on request, at exit, and when the environment ends.

use super::notices::{Expected, Waiter};
use super::pending::Progress;
use super::release::{Owed, Releaser, order};
use super::*;
use crate::driver::exit;
use std::time::{Duration, Instant};

/// How long to wait for what should follow at once: a destructor callback, or the release of an object in use.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Ending {
    timeout: Duration,
    /// The main thread has left work running, and this is its exit code.
    deserted: Option<i32>,
    /// JavaScript can no longer run.
    pub closing: bool,
    /// The exit hook has waited for the work that is still running.
    waited: bool,
}

impl Engine {
    pub fn set_exit_timeout(&mut self, timeout: Duration) {
        self.ending.timeout = timeout;
    }

    /// Returns the references that handles owned, by kind, and whether running work outlasted the wait.
    pub fn release_all(&mut self, by: Releaser) -> ([u64; Kind::COUNT], bool) {
        let timeout = if self.ending.waited { Duration::ZERO } else { self.ending.timeout };
        let deadline = Instant::now().checked_add(timeout);
        let withholding = std::mem::replace(&mut self.withholding, true);
        let pool_limit = std::mem::take(&mut self.pool_limit);

        for slot in self.all(Kind::Event).filter(|&slot| self.table[slot].is_unset_user_event()).collect::<Vec<_>>() {
            self.fail_user_event(slot);
        }
        self.drop_waiting_builds();
        for expected in self.expected.values_mut() {
            if let Expected::Build(_, waiter) = expected {
                *waiter = Waiter::Gone;
            }
        }
        let mut idle = self.drain(deadline);
        self.kill_all(Kind::Mapping, by);
        idle &= self.drain(deadline.max(idle.then(|| Instant::now() + GRACE)));
        self.check_watches(false);
        self.trim_pools(0);
        // Nothing runs on them now, or else a fence says when it has ended.
        for queue in self.all(Kind::Queue).collect::<Vec<_>>() {
            self.table[queue].shared = false;
        }

        let released = Kind::ALL.map(|kind| self.kill_all(kind, by));
        self.ripe.clear();
        self.pay_backlog(idle);
        if idle {
            // These can hold a region, and with it a context.
            self.wait_while(Some(Instant::now() + GRACE), Self::has_lent_host_memory);
            self.drain(Some(Instant::now() + GRACE));
            self.pay_backlog(true);
        }
        (self.withholding, self.pool_limit) = (withholding, pool_limit);
        self.mailbox.wake();
        (released, !idle)
    }

    /// Waits for running commands and builds, and returns whether they all ended.
    fn drain(&mut self, deadline: Option<Instant>) -> bool {
        let fence = self.fence_all();
        let idle = self.wait_while(deadline, |engine| engine.has_running_work(fence) || engine.is_building());
        self.settle();
        idle
    }

    fn is_building(&self) -> bool {
        self.expected.values().any(|expected| matches!(expected, Expected::Build(..)))
    }

    fn has_lent_host_memory(&self) -> bool {
        self.expected.values().any(|expected| matches!(expected, Expected::HostFreed(_)))
    }

    /// Whether running work may touch memory that the JavaScript heap owns.
    fn uses_host_memory(&self) -> bool {
        let lent = self.has_lent_host_memory();
        let mut commands = self.pending.commands.values();
        commands.any(|tracked| (lent || !tracked.holds.hosts.is_empty()) && self.progress(tracked) == Progress::Running)
    }

    fn kill_all(&mut self, kind: Kind, by: Releaser) -> u64 {
        let mortal = self.all(kind).filter(|&slot| !self.table[slot].immortal);
        let mut references = 0;
        for id in mortal.map(|slot| self.table.id(slot)).collect::<Vec<_>>() {
            if let Some(slot) = self.alive(id) {
                references += u64::from(self.table[slot].references);
                self.kill(slot, by);
            }
        }
        references
    }

    /// Makes the withheld releases, in order. A driver may block the release of an object in use for as long as the
    /// work runs, so unless it is `idle` they are made on a thread that need not be waited for.
    fn pay_backlog(&mut self, idle: bool) {
        let mut backlog = std::mem::take(&mut self.backlog);
        backlog.sort_by_key(|owed| order(owed.kind, owed.serial));
        backlog.iter().for_each(|&owed| self.count_released(owed));
        self.accounts.clear_withheld();
        let pay = |backlog: Vec<Owed>| backlog.into_iter().for_each(|owed| drop(owed.pay()));
        if idle {
            pay(backlog);
        } else if let Ok(thread) = std::thread::Builder::new().spawn(move || pay(backlog)) {
            self.wait_while(Some(Instant::now() + GRACE), |_| !thread.is_finished());
        }
    }

    /// Follows a `release_all` at exit that timed out. The main thread passes its exit code.
    pub fn exit_with_work_running(&mut self, code: Option<i32>) {
        self.ending.waited = true;
        if code.is_some() {
            self.ending.deserted = code;
            exit::skip_driver_destructors();
            self.give_up_on_work();
        }
    }

    /// Gives back the events of work that is still running. What the work itself uses stays held for good.
    fn give_up_on_work(&mut self) {
        self.withholding = true;
        self.check_watches(true);
        for tracked in std::mem::take(&mut self.pending.commands).into_values() {
            tracked.event.into_iter().for_each(|event| self.unguard(event));
            std::mem::forget(tracked.holds.hosts);
        }
        self.pay_backlog(false);
    }

    /// The heap is about to be freed, and with it every array that a command may be using.
    pub(super) fn tear_down(&mut self) {
        if let Some(code) = self.ending.deserted {
            std::process::exit(code);
        }
        self.ending.closing = true;
        let (_, timed_out) = self.release_all(Releaser::Exit);
        if timed_out {
            self.wait_while(None, |engine| engine.uses_host_memory() || engine.is_building());
            self.settle();
            self.give_up_on_work();
            exit::skip_driver_destructors();
        }
    }
}

/// The mailbox must close before Node destroys the waker, even if teardown panics.
impl Drop for Engine {
    fn drop(&mut self) {
        self.mailbox.close();
    }
}
