//! Driver memory that JavaScript sees through an ArrayBuffer: mappings and SVM allocations.
//!
//! A region dies in two steps. Its ArrayBuffer is detached at once; the memory is unmapped or freed when no command
//! holds the entry any more. A mapping's handle is the ArrayBuffer itself.

use super::*;
use crate::driver::command::{Command, Mapped};
use crate::driver::{DriverMemory, event, memory};
use crate::engine::commands::{Enqueued, Needs, Target};
use crate::engine::objects::Owed;
use crate::error::ensure;
use crate::js::{ArrayBuffer, Blocking, Host};
use opencl_sys::*;

#[derive(Default)]
pub struct RegionData {
    array_buffer: Option<Weak>,
    /// The queue that mapped it.
    queue: Option<Slot>,
    /// It has been unmapped already, or must never be unmapped or freed.
    needs_no_freeing: bool,
    /// The holds on it that are commands of its own context.
    command_holds: u32,
    /// How often each address of an SVM allocation is mapped.
    maps: BTreeMap<usize, u64>,
}

/// The regions whose commands an unmap must wait for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Alone(Slot),
    /// All of a context's mappings at one address, where the driver cannot tell them apart.
    AtAddress(Slot, usize),
}

#[derive(Default)]
pub(super) struct Regions {
    /// The live ones, by the address of their ArrayBuffer.
    by_address: BTreeSet<(usize, Slot)>,
    /// The live mappings, by their memory object.
    mappings: BTreeSet<(Slot, Slot)>,
    /// The events of the tracked commands that hold a region: by group, queue and number.
    commands: BTreeMap<(Group, Slot, u64), Slot>,
}

/// A copy would not do in its place, since every write to it would be lost.
fn require_external_buffers(scope: Scope, alternative: &str) -> Result<()> {
    let why = "this runtime, like Electron, allows no ArrayBuffer over the driver's memory";
    ensure!(scope.allows_external_buffers(), CL_INVALID_OPERATION, "{why}; {alternative}");
    Ok(())
}

impl Engine {
    /// The live region that `host` views. Several mappings can share an address, so the ArrayBuffer decides.
    pub fn region_of(&self, host: &Host) -> Option<Slot> {
        let at_address = self.memory.regions.by_address.range((host.base, Slot::MIN)..=(host.base, Slot::MAX));
        let is_it =
            |&slot: &Slot| self[slot].as_region().array_buffer.as_ref().is_some_and(|it| it.watches(host.array_buffer));
        at_address.map(|&(_, slot)| slot).find(is_it)
    }

    /// Gives a new region its ArrayBuffer and its handle, or undoes it.
    fn expose<'a>(
        &mut self,
        slot: Slot,
        memory: &DriverMemory,
        handle: Option<Value>,
        scope: Scope<'a>,
    ) -> Result<(Id, ArrayBuffer<'a>)> {
        #[allow(unsafe_code)]
        // SAFETY: `close_region` detaches it before `free_region` runs, or else keeps the memory for ever. If it cannot
        // be watched, JavaScript never gets it.
        let buffer = unsafe { scope.external_buffer(memory) };
        match buffer.and_then(|buffer| Ok((buffer, Weak::new(self.realm, buffer.0)?))) {
            Ok((buffer, weak)) => {
                self.objects[slot].as_region_mut().array_buffer = Some(weak);
                self.memory.regions.by_address.insert((self.raw(slot).address(), slot));
                Ok((self.attach(slot, handle.unwrap_or(buffer.0))?, buffer))
            }
            Err(error) => {
                self.kill(slot, Releaser::Library);
                Err(error)
            }
        }
    }

    pub fn svm_alloc<'a>(
        &mut self,
        handle: Value,
        context: Slot,
        flags: u64,
        size: usize,
        alignment: u32,
        scope: Scope<'a>,
    ) -> Result<(Id, ArrayBuffer<'a>)> {
        require_external_buffers(scope, "use a buffer, with enqueueReadBuffer and enqueueWriteBuffer")?;
        let raw = self.raw(context);
        let (allocation, memory) =
            self.allocate(Some(context), size as u64, || memory::svm_alloc(raw, flags, size, alignment))?;
        self.hold(context);
        let slot = self.enter_created(allocation, New::child_of(context, Data::Region(Box::default())).owning(size));
        self.expose(slot, &memory, Some(handle), scope)
    }

    /// Returns the mapping's ArrayBuffer, the event if one was asked for, and the row and slice pitches.
    pub fn map<'a>(
        &mut self,
        target: Target,
        mem: Slot,
        blocking: Blocking,
        scope: Scope<'a>,
        call: impl FnOnce(&mut Command) -> Result<Mapped>,
    ) -> Result<(ArrayBuffer<'a>, Option<Id>, usize, usize)> {
        require_external_buffers(
            scope,
            "copy with enqueueReadBuffer and enqueueWriteBuffer, or their like for images",
        )?;
        let (queue, tracked) = (target.queue, blocking.0.is_none());
        self.admit(Some(queue), 0)?;
        // A map that has not happened yet cannot be undone, so its event is kept to be waited for.
        let Enqueued { output, event, id } =
            self.enqueue(target, Needs { blocking, tracked, operands: &[mem], ..Default::default() }, call)?;
        self.hold(mem);
        self.hold(queue);
        let data = Data::Region(Box::new(RegionData { queue: Some(queue), ..Default::default() }));
        let slot = self.enter_created(output.mapping, New::child_of(mem, data));
        self.memory.regions.mappings.insert((mem, slot));
        if let Some(event) = event.filter(|_| tracked) {
            self.add_hold(event, slot);
        }
        let exposed = self.expose(slot, &output.memory, None, scope);
        let (_, buffer) = exposed.inspect_err(|_| self.release_each(id.into_iter().collect(), Releaser::Library))?;
        Ok((buffer, id, output.row_pitch, output.slice_pitch))
    }

    pub fn unmap(&mut self, target: Target, mem: Slot, host: &Host, may_wait: MayWait) -> Result<Option<Id>> {
        let is_of_mem = |&slot: &Slot| self[slot].kind() == Kind::Mapping && self[slot].parent == Some(mem);
        let Some(slot) = self.region_of(host).filter(is_of_mem) else {
            return Err(refused(
                CL_INVALID_VALUE,
                format!("the ArrayBuffer is not a current mapping of {}", self[mem]),
            ));
        };
        ensure!(
            self[slot].in_flight_holds() == self[slot].as_region().command_holds,
            CL_INVALID_OPERATION,
            "the mapping is in use by a USE_HOST_PTR object or by a command of another context; let that end first"
        );
        let (object, mapping) = (self.raw(mem), self.raw(slot));
        let unmap = |engine: &mut Self, mut target: Target| {
            target.waits.extend(engine.commands_before_unmap(slot));
            engine.enqueue(target, Needs::on(&[mem]), |command| command.unmap(object, mapping))
        };
        let again = self[slot].quirks.contains(Quirks::REFUSES_EARLY_UNMAP).then(|| target.clone());
        let enqueued = match (unmap(self, target), again) {
            (Err(error), Some(target)) if error.status() == Some(CL_INVALID_VALUE) => {
                self.wait_for_map(slot, may_wait)?;
                unmap(self, target)?
            }
            (result, _) => result?,
        };
        if let Some(event) = enqueued.event {
            self.objects[event].as_event_mut().unmaps = mapping.address();
        }
        self.objects[slot].as_region_mut().needs_no_freeing = true;
        self.kill(slot, Releaser::Program);
        Ok(enqueued.id)
    }

    /// Whether one of the `failing` commands is an unmap of memory that a command outside them has yet to use.
    pub(in crate::engine) fn would_unmap_too_early(&self, failing: &BTreeSet<Slot>) -> bool {
        let groups = failing.iter().map(|&event| &self[event]).filter(|entry| entry.as_event().unmaps != 0);
        let groups: BTreeSet<_> = groups.map(|it| Group::AtAddress(it.context_slot(), it.as_event().unmaps)).collect();
        let users = |group| self.memory.regions.commands.range((group, Slot::MIN, 0)..=(group, Slot::MAX, u64::MAX));
        let is_unfinished = |event| matches!(event::status(self.raw(event)), Ok(1..));
        groups.into_iter().flat_map(users).any(|(_, &event)| !failing.contains(&event) && is_unfinished(event))
    }

    /// An unmap that was put off instead could write stale memory back over the work of later commands.
    fn wait_for_map(&mut self, mapping: Slot, may_wait: MayWait) -> Result<()> {
        let events = self.commands_before_unmap(mapping);
        ensure!(
            !events.iter().any(|&event| self.is_blocked(event)),
            CL_INVALID_OPERATION,
            "this driver cannot unmap before the map has run, which waits for a user event; set that first"
        );
        if events.is_empty() {
            return Ok(());
        }
        // Nothing else need keep the events once their commands have ended.
        events.iter().for_each(|&event| self.hold(event));
        let result = self.wait_for_events(may_wait, &events);
        events.iter().for_each(|&event| self.end_hold(event));
        result
    }

    pub fn svm_map(
        &mut self,
        target: Target,
        allocation: Slot,
        blocking: Blocking,
        flags: u64,
        host: &Host,
        size: usize,
    ) -> Result<Option<Id>> {
        let needs = Needs { blocking, operands: &[allocation], ..Default::default() };
        let event = self.enqueue(target, needs, |command| command.svm_map(flags, host.span, size))?.id;
        *self.objects[allocation].as_region_mut().maps.entry(host.span.start().addr()).or_default() += 1;
        Ok(event)
    }

    /// PoCL crashes on a pointer that is not mapped, so a marker stands in, unless foreign code may have mapped it.
    pub fn svm_unmap(&mut self, mut target: Target, allocation: Slot, host: &Host) -> Result<Option<Id>> {
        let (entry, address) = (&self[allocation], host.span.start().addr());
        if entry.quirks.contains(Quirks::CRASHES_ON_EARLY_SVM_UNMAP) {
            target.waits.extend(self.commands_before_unmap(allocation));
        }
        let count = entry.as_region().maps.get(&address).copied();
        let mapped = count.is_some() || entry.shared;
        let unmap = |command: &mut Command| if mapped { command.svm_unmap(host.span) } else { command.marker() };
        let event = self.enqueue(target, Needs::default(), unmap)?.id;
        let maps = &mut self.objects[allocation].as_region_mut().maps;
        match count {
            Some(count @ 2..) => maps.insert(address, count - 1),
            _ => maps.remove(&address),
        };
        Ok(event)
    }

    fn group_of(&self, region: Slot) -> Group {
        let entry = &self[region];
        let is_confusable = entry.kind() == Kind::Mapping && entry.quirks.contains(Quirks::UNMAPS_OLDEST_MAPPING);
        if is_confusable { Group::AtAddress(entry.context_slot(), entry.raw().address()) } else { Group::Alone(region) }
    }

    /// Where a command's hold on an entry is listed, if that is a region of the command's own context.
    fn command_key(&self, held: Slot, event: Slot) -> Option<(Group, Slot, u64)> {
        let queue = self[event]
            .parent
            .filter(|_| self[held].kind().is_region() && self[held].context == self[event].context)?;
        Some((self.group_of(held), queue, self[event].as_event().position.number))
    }

    pub(in crate::engine) fn add_region_command(&mut self, held: Slot, event: Slot) {
        if let Some(key) = self.command_key(held, event) {
            self.memory.regions.commands.insert(key, event);
            self.objects[held].as_region_mut().command_holds += 1;
        }
    }

    pub(in crate::engine) fn remove_region_command(&mut self, held: Slot, event: Slot) {
        if let Some(key) = self.command_key(held, event) {
            self.memory.regions.commands.remove(&key);
            self.objects[held].as_region_mut().command_holds -= 1;
        }
    }

    /// The unfinished commands that an unmap must not overtake. Of an in-order queue's, the newest stands for all.
    fn commands_before_unmap(&self, region: Slot) -> Vec<Slot> {
        let (group, mut events) = (self.group_of(region), Vec::new());
        let mut end = (group, Slot::MAX, u64::MAX);
        while let Some((&key, &event)) = self.memory.regions.commands.range((group, Slot::MIN, 0)..end).next_back() {
            end = key;
            if self.status(event).is_ok_and(|status| status > 0) {
                events.push(event);
                if !self[key.1].as_queue().out_of_order {
                    end.2 = 0;
                }
            }
        }
        events
    }

    /// Holds a dead mapping for a while longer if it cannot be unmapped yet, and returns whether it did.
    pub(in crate::engine) fn hold_until_unmap_is_safe(&mut self, mapping: Slot) -> bool {
        !self[mapping].as_region().needs_no_freeing
            && self.commands_before_unmap(mapping).into_iter().any(|event| self.add_hold(event, mapping))
    }

    /// Kills the mappings of a memory object that is being released.
    pub(in crate::engine) fn unmap_all_of(&mut self, mem: Slot) {
        let mappings = self.memory.regions.mappings.range((mem, Slot::MIN)..=(mem, Slot::MAX));
        let ids = mappings.map(|&(_, slot)| self.id(slot)).collect();
        self.release_each(ids, Releaser::Library);
    }

    /// The first step: JavaScript loses its view.
    pub(in crate::engine) fn close_region(&mut self, slot: Slot) {
        let entry = &mut self.objects[slot];
        self.memory.regions.by_address.remove(&(entry.raw().address(), slot));
        self.memory.regions.mappings.remove(&(entry.parent.unwrap_or(slot), slot));
        let array_buffer = entry.as_region_mut().array_buffer.take();
        // Node detaches every external buffer itself as the environment ends.
        if !self.ending.is_closing() && array_buffer.is_some_and(|it| !it.detach()) {
            self.abandon_region(slot);
        } else if self[slot].kind() == Kind::Svm {
            // A kernel can reach SVM through pointers that no argument shows, so any command so far may use it.
            self.hold_until_work_ends(slot);
            if self[slot].in_flight_holds() > 0 {
                self.count_as_pending(slot);
            }
        }
    }

    /// The memory has been moved to an ArrayBuffer that cannot be detached from here, so it must stay for ever.
    fn abandon_region(&mut self, slot: Slot) {
        self.objects[slot].as_region_mut().needs_no_freeing = true;
        self[slot].parent.inspect(|&owner| self.keep_for_ever(owner));
        for mem in self.lineage(slot).filter(|&it| self[it].kind() == Kind::Mem).collect::<Vec<_>>() {
            self.objects[mem].as_mem_mut().pool = None;
        }
    }

    /// The second step: the driver gets its memory back.
    pub(in crate::engine) fn free_region(&mut self, slot: Slot, by: Releaser) {
        let (Some(owner), &RegionData { queue, needs_no_freeing, .. }) = (self[slot].parent, self[slot].as_region())
        else {
            return;
        };
        let (object, mapping, owed) = (self.raw(owner), self.raw(slot), self.take_reference(slot, by));
        if let Some(queue) = queue {
            if !needs_no_freeing {
                // No fence reaches a released queue.
                let needs = Needs { tracked: !self[queue].is_live(), operands: &[owner], ..Default::default() };
                let mut unmap = || self.enqueue(Target::on(queue), needs, |command| command.unmap(object, mapping));
                // Nobody is there to hear of a failure, and a driver never destroys a buffer that stays mapped.
                let _ = unmap().or_else(|_| unmap());
                let _ = self.flush(queue);
            }
            self.count_released(Kind::Mapping, by);
            self.end_hold(queue);
        } else if !needs_no_freeing {
            self.give_back(Owed { svm_context: Some(object), ..owed });
        }
        self.end_hold(owner);
    }
}
