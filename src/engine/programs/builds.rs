//! Runs the compiler, always on a thread of the library's own. libuv's pool is left to the application.

use super::*;
use crate::driver::address_space;
use crate::driver::notice::{self, News};
use crate::driver::program::Job;
use crate::engine::objects::ProgramData;
use opencl_sys::{CL_INVALID_OPERATION, CL_OUT_OF_HOST_MEMORY};
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

const MOST_THREADS: usize = 4;
/// A compiler recurses on each term of an expression. Only the pages that it touches take memory.
const STACK_BYTES: usize = 256 << 20;
/// What a main thread has, for a process whose address space is nearly used up.
const SMALL_STACK_BYTES: usize = 8 << 20;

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
    fn held(&self) -> Vec<Slot> {
        self.inputs.iter().chain(&self.devices).copied().chain([self.output.unwrap_or(self.context)]).collect()
    }
}

/// This engine's background builds, and whether anybody still waits for each.
#[derive(Default)]
pub struct Builds {
    awaited: BTreeMap<Ticket, Parts>,
    unwanted: BTreeMap<Ticket, Parts>,
}

impl Builds {
    pub fn is_empty(&self) -> bool {
        self.awaited.is_empty() && self.unwanted.is_empty()
    }

    pub fn is_any_awaited(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Takes those that have not started out of the line, and lets the others end unheard.
    pub fn give_up(&mut self) {
        self.awaited.keys().copied().for_each(cancel_if_not_started);
        self.unwanted.append(&mut self.awaited);
    }
}

fn cancel_if_not_started(ticket: Ticket) {
    if build_queue().jobs.remove(&ticket).is_some() {
        notice::post(ticket, News::Built { status: CL_INVALID_OPERATION, linked: None });
    }
}

/// The jobs of every thread that have not started, any of which can be taken out at once.
struct BuildQueue {
    jobs: BTreeMap<Ticket, Job>,
    /// The order that they came in, with those that have been taken out.
    order: VecDeque<Ticket>,
    threads: usize,
}

impl BuildQueue {
    fn take_next(&mut self) -> Option<(Ticket, Job)> {
        std::iter::from_fn(|| self.order.pop_front()).find_map(|ticket| self.jobs.remove_entry(&ticket))
    }
}

fn build_queue() -> MutexGuard<'static, BuildQueue> {
    static QUEUE: Mutex<BuildQueue> =
        Mutex::new(BuildQueue { jobs: BTreeMap::new(), order: VecDeque::new(), threads: 0 });
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn build_thread() -> thread::Builder {
    let has_room = address_space::has_room(4 * STACK_BYTES as u64);
    thread::Builder::new().name("opencl-build".into()).stack_size(if has_room {
        STACK_BYTES
    } else {
        SMALL_STACK_BYTES
    })
}

fn no_thread(error: std::io::Error) -> Error {
    refused(CL_OUT_OF_HOST_MEMORY, format!("no thread for the build: {error}"))
}

fn work() {
    loop {
        let mut queue = build_queue();
        let Some((ticket, job)) = queue.take_next() else { return queue.threads -= 1 };
        drop(queue);
        let (status, linked) = job.run();
        notice::post(ticket, News::Built { status, linked });
    }
}

fn enqueue(ticket: Ticket, job: Job) -> Result<()> {
    let mut queue = build_queue();
    if queue.threads < MOST_THREADS {
        match build_thread().spawn(work) {
            Ok(_) => queue.threads += 1,
            Err(error) if queue.threads == 0 => return Err(no_thread(error)),
            Err(_) => {}
        }
    }
    queue.jobs.insert(ticket, job);
    queue.order.push_back(ticket);
    Ok(())
}

fn run_to_end(_: MayWait, job: Job) -> Result<(i32, Option<Owned>)> {
    let thread = build_thread().spawn(move || job.run()).map_err(no_thread)?;
    thread.join().map_err(|_| internal("the thread of the build panicked"))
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
        self.gauge().note_build();
        self.objects[output].as_program_mut().targets = self.targets_of(parts);
        Ok(())
    }

    /// Returns the status and, from a link, a program that awaits its handle.
    pub fn wait_for_build(&mut self, may_wait: MayWait, Build { job, parts }: Build) -> Result<(i32, Option<Id>)> {
        self.check_parts(&parts)?;
        let (status, linked) = run_to_end(may_wait, job)?;
        Ok((status, self.enter_linked(&parts, linked)))
    }

    pub fn build_in_background(&mut self, may_wait: MayWait, Build { job, parts }: Build) -> Result<Ticket> {
        self.check_parts(&parts)?;
        let ticket = self.new_ticket();
        if job.quirks.contains(Quirks::CRASHES_BESIDE_BUILDS) {
            let (status, linked) = run_to_end(may_wait, job)?;
            notice::post(ticket, News::Built { status, linked });
        } else {
            enqueue(ticket, job)?;
        }
        parts.held().into_iter().for_each(|slot| self.hold(slot));
        self.set_building(&parts, Some(ticket));
        self.builds.awaited.insert(ticket, parts);
        Ok(ticket)
    }

    /// Returns whether the program's background build, if it has one, ended before the deadline.
    pub fn join_build(&mut self, may_wait: MayWait, program: Slot, deadline: Option<std::time::Instant>) -> bool {
        let Some(ticket) = self[program].as_program().build else { return true };
        self.wait_while(may_wait, deadline, |engine| engine.builds.awaited.contains_key(&ticket))
    }

    /// Has the release of a program cancel its background build, if that has not started by then.
    pub fn make_cancellable(&mut self, program: Slot) {
        self.objects[program].as_program_mut().is_cancellable = true;
    }

    pub(in crate::engine) fn cancel_build_of(&mut self, program: Slot) {
        self[program].as_program().build.into_iter().for_each(cancel_if_not_started);
    }

    /// Ends a background build. The program of a link that nobody waits for any more is released.
    pub(in crate::engine) fn end_build(&mut self, ticket: Ticket, linked: Option<Owned>) -> Option<Id> {
        let is_awaited = self.builds.awaited.contains_key(&ticket);
        let parts = self.builds.awaited.remove(&ticket).or_else(|| self.builds.unwanted.remove(&ticket))?;
        let linked = self.enter_linked(&parts, linked);
        self.set_building(&parts, None);
        parts.held().into_iter().for_each(|slot| self.end_hold(slot));
        if !is_awaited {
            self.release_each(linked.into_iter().collect(), Releaser::Library);
        }
        linked
    }

    fn set_building(&mut self, parts: &Parts, build: Option<Ticket>) {
        if let Some(output) = parts.output {
            self.objects[output].as_program_mut().build = build;
        }
        for &input in &parts.inputs {
            let program = self.objects[input].as_program_mut();
            program.readers = if build.is_some() { program.readers + 1 } else { program.readers - 1 };
        }
    }

    fn enter_linked(&mut self, parts: &Parts, linked: Option<Owned>) -> Option<Id> {
        let data = ProgramData { targets: self.targets_of(parts), ..Default::default() };
        let slot = self.enter_created(linked?, New::child_of(parts.context, Data::Program(data)));
        Some(self.id(slot))
    }
}
