//! Driver memory that JavaScript sees through an ArrayBuffer: mappings and SVM allocations.
//!
//! A region dies in two steps. Its ArrayBuffer is detached at once; the memory is unmapped or freed when no command
//! guards the entry any more. A mapping's handle is the ArrayBuffer itself.

use super::create::New;
use super::enqueue::{Enqueued, Needs, Target};
use super::entry::{Data, RegionData};
use super::pending::Holds;
use super::release::{Owed, Releaser};
use super::*;
use crate::driver::command::{Command, Mapped};
use crate::driver::features::Features;
use crate::driver::{Span, memory};
use crate::js::{Host, Weak};
use opencl_sys::*;

fn region(queue: Option<Slot>) -> Data {
    let (releaser, maps) = (Releaser::Library, BTreeMap::new());
    Data::Region(Box::new(RegionData { array_buffer: None, queue, settled: false, releaser, maps }))
}

impl Engine {
    /// The live region that `host` views. Several mappings can share an address, so the ArrayBuffer decides.
    pub fn region_of(&self, host: &Host) -> Option<Slot> {
        self.regions.range((host.base, Slot::MIN)..=(host.base, Slot::MAX)).map(|&(_, slot)| slot).find(|&slot| {
            let buffer = self.table[slot].as_region().array_buffer.as_ref().and_then(Weak::get);
            buffer.is_some_and(|buffer| self.env().is_same(buffer, host.array_buffer))
        })
    }

    /// Gives a new region its ArrayBuffer and its handle, or undoes it.
    fn expose(&mut self, slot: Slot, span: Span, handle: Option<Value>) -> Result<(Id, Value)> {
        let env = self.env();
        match env.external_buffer(span).and_then(|buffer| Ok((buffer, Weak::new(env, buffer)?))) {
            Ok((buffer, weak)) => {
                self.table[slot].as_region_mut().array_buffer = Some(weak);
                self.regions.insert((span.start as usize, slot));
                Ok((self.attach(slot, handle.unwrap_or(buffer))?, buffer))
            }
            Err(error) => {
                self.kill(slot, Releaser::Library);
                Err(error)
            }
        }
    }

    pub fn svm_alloc(
        &mut self,
        handle: Value,
        context: Slot,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> Result<(Id, Value)> {
        let raw_context = self.raw(context);
        let raw =
            self.allocate(Some(context), size as u64, || memory::svm_alloc(raw_context, flags, size, alignment))?;
        self.guard(context);
        let slot = self.enter_created(raw, New::of(Kind::Svm, context, region(None)).owning(size));
        self.expose(slot, Span { start: raw.address() as _, len: size }, Some(handle))
    }

    /// Returns the command, and the mapping's ArrayBuffer.
    pub fn map(
        &mut self,
        target: Target,
        mem: Slot,
        blocking: bool,
        call: impl FnOnce(&mut Command) -> Result<Mapped>,
    ) -> Result<(Enqueued<Mapped>, Value)> {
        let queue = target.queue;
        self.admit(Some(queue), 0)?;
        // A map that has not happened yet cannot be undone, so its event is kept to be waited for.
        let enqueued = self.enqueue(target, Needs { blocking, tracked: !blocking, ..Default::default() }, call)?;
        let span = enqueued.output.span;
        self.guard(mem);
        self.guard(queue);
        let slot = self
            .enter_created(Raw::from_address(span.start as usize), New::of(Kind::Mapping, mem, region(Some(queue))));
        self.mappings.insert((mem, slot));
        if let Some(event) = enqueued.event.filter(|_| !blocking) {
            self.track(event, Holds { hosts: Vec::new(), guards: vec![slot] });
        }
        match self.expose(slot, span, None) {
            Ok((_, buffer)) => Ok((enqueued, buffer)),
            Err(error) => {
                enqueued
                    .id
                    .and_then(|id| self.alive(id))
                    .into_iter()
                    .for_each(|event| self.kill(event, Releaser::Library));
                Err(error)
            }
        }
    }

    pub fn unmap(&mut self, mut target: Target, mem: Slot, host: &Host) -> Result<Option<Id>> {
        let is_of_mem = |&slot: &Slot| self.table[slot].kind == Kind::Mapping && self.table[slot].parent == Some(mem);
        let Some(slot) = self.region_of(host).filter(is_of_mem) else {
            let why = format!("the ArrayBuffer is not a current mapping of {}", self.table[mem]);
            return Err(refused(CL_INVALID_VALUE, why));
        };
        let Some(users) = self.commands_guarding(slot) else {
            let why =
                "the mapping is in use by a USE_HOST_PTR object or by a command of another context; let that end first";
            return Err(refused(CL_INVALID_OPERATION, why));
        };
        target.waits.extend(users.into_iter().chain(self.commands_on_twins(slot)));
        let (object, mapping) = (self.raw(mem), self.raw(slot));
        let enqueued = self.enqueue(target, Needs::default(), |command| command.unmap(object, mapping))?;
        self.table[slot].as_region_mut().settled = true;
        self.kill(slot, Releaser::Program);
        Ok(enqueued.id)
    }

    /// The unfinished commands on other mappings at the same address. PoCL unmaps whichever of these is the oldest,
    /// and crashes if that one's map has yet to run.
    fn commands_on_twins(&self, mapping: Slot) -> Vec<Slot> {
        let entry = &self.table[mapping];
        if entry.kind != Kind::Mapping || entry.as_region().settled || !entry.features.contains(Features::BRITTLE) {
            return Vec::new();
        }
        let is_twin = |&other: &Slot| other != mapping && self.table[other].raw == entry.raw;
        let commands = self.pending.of(entry.context_slot()).map(|(_, tracked)| tracked);
        let events = commands.filter(|tracked| tracked.holds.guards.iter().any(is_twin)).filter_map(|it| it.event);
        events.filter(|&event| self.status(event).is_ok_and(|status| status > 0)).collect()
    }

    /// Guards a dead mapping for a while longer if it cannot be unmapped yet, and returns whether it did.
    pub(super) fn wait_for_twins(&mut self, region: Slot) -> bool {
        let Some(event) = self.commands_on_twins(region).pop() else { return false };
        self.track(event, Holds { hosts: Vec::new(), guards: vec![region] });
        true
    }

    /// Kills the mappings of a memory object that is being released.
    pub(super) fn unmap_all_of(&mut self, mem: Slot) {
        let mappings = self.mappings.range((mem, Slot::MIN)..=(mem, Slot::MAX));
        let ids = mappings.map(|&(_, slot)| self.table.id(slot)).collect();
        self.release_each(ids, Releaser::Library);
    }

    /// The first step: JavaScript loses its view.
    pub(super) fn close_region(&mut self, slot: Slot) {
        let (env, entry) = (self.env(), &mut self.table[slot]);
        self.regions.remove(&(entry.raw.address(), slot));
        self.mappings.remove(&(entry.parent.unwrap_or(slot), slot));
        let weak = entry.as_region_mut().array_buffer.take();
        // Node detaches every external buffer itself as the environment ends.
        let escaped =
            !self.ending.closing && env.scoped(|| weak.and_then(|weak| weak.get()).is_some_and(|it| !env.detach(it)));
        if escaped {
            self.abandon_region(slot);
        } else if self.table[slot].kind == Kind::Svm {
            // A kernel can reach SVM through pointers that no argument shows, so any command so far may use it.
            self.guard_until_work_ends(slot);
        }
    }

    /// The memory has been moved to an ArrayBuffer that cannot be detached from here, so it must stay for ever.
    fn abandon_region(&mut self, slot: Slot) {
        self.table[slot].as_region_mut().settled = true;
        if let Some(owner) = self.table[slot].parent {
            let _ = self.retain_at_driver(self.table[owner].kind, self.raw(owner));
        }
        let mut next = self.table[slot].parent;
        while let Some(mem) = next.filter(|&slot| self.table[slot].kind == Kind::Mem) {
            self.table[mem].as_mem_mut().pool = None;
            next = self.table[mem].parent;
        }
    }

    /// The second step: the driver gets its memory back.
    pub(super) fn free_region(&mut self, slot: Slot) {
        let entry = &self.table[slot];
        let (Some(owner), &RegionData { queue, settled, releaser, .. }) = (entry.parent, entry.as_region()) else {
            return;
        };
        let (object, owed) = (self.raw(owner), self.owed(slot, releaser));
        match queue {
            None if !settled => drop(self.give_back(Owed { svm_context: Some(object), ..owed })),
            None => {}
            Some(queue) => {
                if !settled {
                    // No fence reaches a released queue.
                    let tracked = self.table[queue].references == 0;
                    let mut unmap = || {
                        let needs = Needs { tracked, ..Default::default() };
                        self.enqueue(Target::on(queue), needs, |command| command.unmap(object, owed.raw))
                    };
                    // Nobody is there to hear of a failure, and a driver never destroys a buffer that stays mapped.
                    let _ = unmap().or_else(|_| unmap());
                    let _ = self.flush(queue);
                }
                self.count_released(owed);
                self.unguard(queue);
            }
        }
        self.unguard(owner);
    }
}
