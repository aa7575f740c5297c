//! Runs the compiler, on this thread or on a few of the library's own. libuv's pool is left to the application.

use super::create::New;
use super::entry::{Data, ProgramData};
use super::notices::{Expected, Waiter};
use super::*;
use crate::driver::notice::{self, News};
use crate::driver::program::Job;
use opencl_sys::CL_INVALID_OPERATION;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_THREADS: usize = 4;
/// What the main thread has, since compilers recurse deeply.
const STACK_BYTES: usize = 8 << 20;

/// A job, and the entries that it works on.
pub struct Build {
    pub job: Job,
    pub parts: Parts,
}

pub struct Parts {
    pub context: Slot,
    /// The program that is built or compiled. A link has none.
    pub output: Option<Slot>,
    pub inputs: Vec<Slot>,
    pub devices: Vec<Slot>,
}

impl Parts {
    fn guarded(&self) -> Vec<Slot> {
        self.inputs.iter().chain(&self.devices).copied().chain([self.output.unwrap_or(self.context)]).collect()
    }
}

struct Workshop {
    jobs: VecDeque<(Ticket, Job)>,
    threads: usize,
}

fn workshop() -> MutexGuard<'static, Workshop> {
    static WORKSHOP: Mutex<Workshop> = Mutex::new(Workshop { jobs: VecDeque::new(), threads: 0 });
    WORKSHOP.lock().unwrap_or_else(PoisonError::into_inner)
}

fn work() {
    loop {
        let mut shop = workshop();
        let Some((ticket, job)) = shop.jobs.pop_front() else { return shop.threads -= 1 };
        drop(shop);
        let (status, linked) = job.run();
        notice::post(ticket, News::Built { status, linked });
    }
}

impl Engine {
    fn check_parts(&mut self, parts: &Parts) -> Result<()> {
        for &program in parts.inputs.iter().chain(&parts.output) {
            self.check_not_building(program, CL_INVALID_OPERATION)?;
        }
        let Some(output) = parts.output else {
            return self.check_link(parts).and_then(|()| self.admit(Some(parts.context), 0));
        };
        self.check_output(output)?;
        self.gauge.note_build();
        self.table[output].as_program_mut().targets = self.targets_of(parts);
        Ok(())
    }

    /// Returns the status and, from a link, a program that awaits its handle.
    pub fn build_here(&mut self, build: &Build) -> Result<(i32, Option<Id>)> {
        self.check_parts(&build.parts)?;
        let (status, linked) = build.job.run();
        Ok((status, self.enter_linked(&build.parts, linked)))
    }

    pub fn build_in_background(&mut self, Build { job, parts }: Build) -> Result<Ticket> {
        self.check_parts(&parts)?;
        let ticket = self.mailbox.ticket();
        let mut shop = workshop();
        if shop.threads < MOST_THREADS {
            match std::thread::Builder::new().name("opencl-build".into()).stack_size(STACK_BYTES).spawn(work) {
                Ok(_) => shop.threads += 1,
                Err(error) => {
                    ensure!(shop.threads > 0, opencl_sys::CL_OUT_OF_HOST_MEMORY, "no thread for the build: {error}")
                }
            }
        }
        shop.jobs.push_back((ticket, job));
        drop(shop);
        parts.guarded().into_iter().for_each(|slot| _ = self.guard(slot));
        self.set_building(&parts, true);
        self.expected.insert(ticket, Expected::Build(parts, Waiter::Present));
        Ok(ticket)
    }

    /// Ends a background build. The program of a link that nobody waits for any more is released.
    pub(super) fn end_build(&mut self, parts: &Parts, linked: Option<Raw>, waiter: Waiter) -> Option<Id> {
        let linked = self.enter_linked(parts, linked);
        self.set_building(parts, false);
        parts.guarded().into_iter().for_each(|slot| self.unguard(slot));
        if waiter == Waiter::Gone {
            self.release_each(linked.into_iter().collect(), release::Releaser::Library);
        }
        linked
    }

    /// Takes this engine's builds that have not started out of the line.
    pub(super) fn drop_waiting_builds(&mut self) {
        let mut shop = workshop();
        let (ours, others) =
            std::mem::take(&mut shop.jobs).into_iter().partition(|(ticket, _)| self.expected.contains_key(ticket));
        shop.jobs = others;
        drop(shop);
        for (ticket, _) in Vec::from(ours) {
            notice::post(ticket, News::Built { status: CL_INVALID_OPERATION, linked: None });
        }
    }

    fn set_building(&mut self, parts: &Parts, building: bool) {
        if let Some(output) = parts.output {
            self.table[output].as_program_mut().building = building;
        }
        for &input in &parts.inputs {
            let program = self.table[input].as_program_mut();
            program.readers = if building { program.readers + 1 } else { program.readers - 1 };
        }
    }

    fn enter_linked(&mut self, parts: &Parts, linked: Option<Raw>) -> Option<Id> {
        let data = ProgramData { targets: self.targets_of(parts), ..Default::default() };
        let slot = self.enter_created(linked?, New::of(Kind::Program, parts.context, Data::Program(data)));
        Some(self.table.id(slot))
    }
}
