//! A thread can collect only its own garbage, so one that lacks memory asks the others to.

use super::*;
use crate::driver::notice::MemoryRequest;

impl Engine {
    /// Asks every other thread for its idle pools and its garbage. Waits until all have answered, or the process holds
    /// at most `enough` bytes on the device, or the deadline: a thread that is busy answers only at its next create.
    pub fn wait_for_other_threads(&mut self, may_wait: MayWait, account: usize, enough: u64, deadline: Instant) {
        let request = self.notices.ask_other_threads_for_memory();
        let is_waiting = |engine: &Self| !request.is_answered() && engine.accounts().process_bytes(account) > enough;
        // This thread has just given back all that it can, and two that ask at once must not wait for each other.
        loop {
            self.wait_while(may_wait, Some(deadline), |engine| is_waiting(engine) && !engine.is_memory_wanted());
            self.memory.requests.clear();
            if !is_waiting(self) || Instant::now() >= deadline {
                return;
            }
        }
    }

    pub(in crate::engine) fn on_memory_request(&mut self, request: MemoryRequest) {
        if self.accounts().total().allocated() > 0 {
            self.memory.requests.push(request);
            self.memory.gauge.set_step(Weight::default());
        }
    }

    pub fn is_memory_wanted(&self) -> bool {
        !self.memory.requests.is_empty()
    }

    /// Follows the collection that another thread has asked for.
    pub fn answer_memory_requests(&mut self) {
        self.empty_pools();
        self.memory.requests.clear();
    }
}
