//! Releasing everything: on request, at exit, and when the environment ends.

use super::memory::PoolLimits;
use super::objects::Owed;
use super::*;
use crate::driver::exit;
use strum::VariantArray;

/// How long to wait for what should follow at once: a destructor callback, or the release of an object in use.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Ending {
    timeout: Duration,
    /// The main thread has left work running, and this is its exit code.
    exit_code: Option<i32>,
    /// JavaScript can no longer run.
    is_closing: bool,
    /// The exit hook has waited for the work that is still running.
    has_waited: bool,
}

impl Ending {
    pub fn is_closing(&self) -> bool {
        self.is_closing
    }
}

impl Engine {
    pub fn set_exit_timeout(&mut self, timeout: Duration) {
        self.ending.timeout = timeout;
    }

    /// Returns the references that handles owned, by kind, and whether running work outlasted the wait.
    pub fn wait_and_release_all(&mut self, by: Releaser, may_wait: MayWait) -> (Vec<u64>, bool) {
        let timeout = if self.ending.has_waited { Duration::ZERO } else { self.ending.timeout };
        let deadline = Instant::now().checked_add(timeout);
        let was_withholding = self.withhold_releases(true);
        let pool_limits = self.set_pool_limits(PoolLimits::default());

        for slot in self.all(Kind::Event).filter(|&slot| self[slot].is_unset_user_event()).collect::<Vec<_>>() {
            self.fail_user_event(slot);
        }
        self.builds.give_up();
        self.answer_memory_requests();
        self.wait_to_fail_abandoned_events(may_wait);
        let mut idle = self.wait_until_idle(may_wait, deadline);
        self.kill_all(Kind::Mapping, by);
        idle &= self.wait_until_idle(may_wait, deadline.max(idle.then(|| Instant::now() + GRACE)));
        self.check_watches();
        // Nothing runs on them now, or else they are followed.
        for queue in self.all(Kind::Queue).collect::<Vec<_>>() {
            self.objects[queue].shared = false;
        }

        let released = Kind::VARIANTS.iter().map(|&kind| self.kill_all(kind, by)).collect();
        idle &= self.wait_for_closed_rings(may_wait, if idle { timeout.max(GRACE) } else { GRACE });
        self.release_withheld(idle, may_wait);
        if idle {
            // These can hold a region, and with it a context.
            self.wait_while(may_wait, Some(Instant::now() + GRACE), |engine| engine.notices.has_lent_memory());
            self.wait_until_idle(may_wait, Some(Instant::now() + GRACE));
            self.release_withheld(true, may_wait);
        }
        self.withhold_releases(was_withholding);
        self.set_pool_limits(pool_limits);
        self.notices.wake();
        (released, !idle)
    }

    /// Waits for running commands and builds, and returns whether they all ended.
    fn wait_until_idle(&mut self, may_wait: MayWait, deadline: Option<Instant>) -> bool {
        let up_to = self.follow_all(may_wait);
        let have_builds_ended = self.wait_while(may_wait, deadline, |engine| !engine.builds.is_empty());
        self.wait_for_work(may_wait, up_to, deadline) && have_builds_ended
    }

    /// Whether running work may touch memory that the JavaScript heap owns.
    fn uses_host_memory(&self) -> bool {
        self.is_transferring() || (self.notices.has_lent_memory() && self.has_running_work(u64::MAX))
    }

    fn kill_all(&mut self, kind: Kind, by: Releaser) -> u64 {
        let mortal = self.all(kind).filter(|&slot| !self[slot].immortal);
        let mut references = 0;
        for id in mortal.map(|slot| self.id(slot)).collect::<Vec<_>>() {
            if let Some(slot) = self.find_live(id) {
                references += u64::from(self[slot].references());
                self.kill(slot, by);
            }
        }
        references
    }

    /// Makes the withheld releases, in order. NVIDIA 580 blocks the release of an object in use for as long as the
    /// work runs, so unless it is `idle` they are made on a thread that need not be waited for.
    fn release_withheld(&mut self, idle: bool, may_wait: MayWait) {
        let withheld = self.take_withheld();
        self.accounts_mut().clear_withheld();
        let release = |withheld: Vec<Owed>| withheld.into_iter().for_each(|owed| drop(owed.release()));
        if idle {
            release(withheld);
        } else if let Ok(thread) = std::thread::Builder::new().spawn(move || release(withheld)) {
            self.wait_while(may_wait, Some(Instant::now() + GRACE), |_| !thread.is_finished());
        }
    }

    /// Follows a release of everything at exit that timed out. The main thread passes its exit code.
    pub fn exit_with_work_running(&mut self, code: Option<i32>, may_wait: MayWait) {
        self.ending.has_waited = true;
        if code.is_some() {
            self.ending.exit_code = code;
            exit::skip_driver_destructors();
            self.give_up_on_work(may_wait);
        }
    }

    fn give_up_on_work(&mut self, may_wait: MayWait) {
        self.withhold_releases(true);
        self.end_all_watches();
        self.stop_tracking();
        self.release_withheld(false, may_wait);
    }

    /// The heap is about to be freed, and with it every array that a command may be using.
    pub(super) fn tear_down(&mut self, may_wait: MayWait) {
        if let Some(code) = self.ending.exit_code {
            std::process::exit(code);
        }
        self.ending.is_closing = true;
        let (_, timed_out) = self.wait_and_release_all(Releaser::Exit, may_wait);
        if timed_out {
            self.wait_while(may_wait, None, |engine| engine.uses_host_memory() || !engine.builds.is_empty());
            self.wait_for_closed_rings(may_wait, GRACE);
            self.give_up_on_work(may_wait);
            exit::skip_driver_destructors();
        }
    }
}
