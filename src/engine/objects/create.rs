//! The one way in: admit the request, call the driver, enter the object, attach its handle.

use super::holds::Holds;
use super::*;
use crate::driver::work_rounds::guard_overlapping_launches;

/// An object that is about to be entered.
pub struct New {
    pub parent: Option<Slot>,
    pub bytes: u64,
    pub data: Data,
}

impl New {
    #[inline(always)]
    pub fn child_of(parent: Slot, data: Data) -> Self {
        Self { parent: Some(parent), bytes: 0, data }
    }

    pub fn without_parent(data: Data) -> Self {
        Self { parent: None, bytes: 0, data }
    }

    #[inline(always)]
    pub fn owning(self, bytes: usize) -> Self {
        Self { bytes: bytes as u64, ..self }
    }
}

impl Engine {
    /// Makes an object with `make`, owned by `handle`.
    #[inline(always)]
    pub fn create(&mut self, handle: Value, new: New, make: impl FnOnce() -> Result<Owned>) -> Result<Id> {
        let object = self.allocate(new.parent, new.bytes, make)?;
        let slot = self.enter_created(object, new);
        self.attach(slot, handle)
    }

    /// Runs a driver call that takes memory, after the policy has had its say and with the retry ladder behind it.
    #[inline(always)]
    pub fn allocate<T>(&mut self, near: Option<Slot>, bytes: u64, make: impl FnOnce() -> Result<T>) -> Result<T> {
        self.admit(near, bytes)?;
        self.check_address_space(near, bytes)
            .and_then(|()| make())
            .map_err(|error| error.retryable(self.context_id(near), bytes))
    }

    #[cold]
    pub(in crate::engine) fn context_id(&self, near: Option<Slot>) -> u64 {
        near.and_then(|near| self[near].context).map_or(0, |context| self.id(context).0)
    }

    /// Enters an object that the driver has just made, whose one reference is its handle's.
    #[inline(always)]
    pub fn enter_created(&mut self, object: Owned, new: New) -> Slot {
        self.count_created(object.kind());
        self.enter(object, new, 1)
    }

    #[inline(always)]
    pub(in crate::engine) fn count_created(&mut self, kind: Kind) {
        self.objects.ledger.count_created(kind);
    }

    #[inline(always)]
    pub(in crate::engine) fn enter(&mut self, owned: Owned, New { parent, bytes, data }: New, references: u32) -> Slot {
        use Kind::*;
        let (kind, mut context, mut features, mut quirks) = (owned.kind(), None, Features::empty(), Quirks::empty());
        if let Some(parent) = parent {
            let parent = &mut self.objects[parent];
            parent.holds.children += 1;
            (context, features, quirks) = (parent.context, parent.features, parent.quirks);
        }
        self.objects.serial += 1;
        let entry = Entry {
            owned,
            holds: Holds { references, driver_keeps_parent: keeps_parent(kind, quirks), ..Default::default() },
            last_releaser: Releaser::Library,
            keeps_last_reference: false,
            is_weighed: false,
            is_pending: false,
            handle: None,
            features,
            quirks,
            serial: self.objects.serial,
            immortal: false,
            shared: false,
            parent,
            context,
            bytes,
            label: None,
            data,
        };
        let slot = self.objects.table.insert(kind as usize, entry);
        match kind {
            Mem | Svm => self.count_bytes(slot),
            Context => self.link_context(slot),
            Queue if references > 0 => self.context_of_mut(slot).queues.push(slot),
            Mapping | Event | Kernel | Program | Sampler | Queue | Device | Platform => {}
        }
        slot
    }

    pub fn platform_of(&self, device: Slot) -> Slot {
        self.lineage(device).last().unwrap_or(device)
    }

    fn link_context(&mut self, slot: Slot) {
        let devices = self[slot].as_context().devices.clone();
        let mut accounts = Vec::new();
        for &device in &devices {
            self.objects[device].holds.children += 1;
            accounts.push(self[device].account());
        }
        accounts.sort_unstable();
        accounts.dedup();
        let largest = accounts.iter().map(|&account| self.accounts().device(account).largest_allocation).max();
        let features = Features::of_context(devices.iter().map(|&device| self[device].features));
        let quirks: Quirks = devices.iter().map(|&device| self[device].quirks).collect();
        if quirks.contains(Quirks::MISCOUNTS_OVERLAPPING_LAUNCHES) {
            guard_overlapping_launches::guard(self.raw(self.platform_of(devices[0])));
        }
        let entry = &mut self.objects[slot];
        (entry.context, entry.features, entry.quirks) = (Some(slot), features, quirks);
        entry.holds.driver_keeps_parent = keeps_parent(Kind::Context, quirks);
        let context = entry.as_context_mut();
        (context.accounts, context.largest_allocation) = (accounts.into(), largest.unwrap_or(0));
    }

    /// Makes `handle` the owner of a live entry's references. If that fails, nobody could release them, so this does.
    #[inline(always)]
    pub fn attach(&mut self, slot: Slot, handle: Value) -> Result<Id> {
        let id = self.id(slot);
        match Weak::with_finalizer(self.realm, handle, id.0) {
            Ok(weak) => {
                let entry = &mut self.objects[slot];
                (entry.handle, entry.holds.is_collected) = (Some(weak), false);
                if !entry.is_weighed && !entry.immortal {
                    entry.is_weighed = true;
                    let weight = Weight::of(entry.kind(), entry.bytes);
                    self.gauge().add(weight);
                }
                Ok(id)
            }
            Err(error) => {
                self.kill(slot, Releaser::Library);
                Err(error)
            }
        }
    }

    pub fn existing_handle<'a>(&self, slot: Slot, scope: Scope<'a>) -> Option<Value<'a>> {
        self[slot].handle.as_ref()?.get(scope)
    }

    /// The handle of an entry that a query found: the one it has, or else `spare`.
    pub fn handle_for<'a>(&mut self, id: Id, spare: Value<'a>, scope: Scope<'a>) -> Result<Value<'a>> {
        let (slot, entry) = self.find(id).ok_or_else(|| internal("the object of a query has gone"))?;
        if let Some(handle) = self.existing_handle(slot, scope) {
            return Ok(handle);
        }
        if !entry.is_live() {
            self.add_reference(slot)?;
        }
        self.attach(slot, spare).map(|_| spare)
    }

    /// One `clRetain*`. It brings a dead entry back to life.
    #[inline(always)]
    pub fn add_reference(&mut self, slot: Slot) -> Result<()> {
        let entry = &self[slot];
        if entry.immortal {
            return Ok(());
        }
        let (kind, reviving) = (entry.kind(), !entry.is_live());
        let room = entry.references() < i32::MAX as u32 / 2 && (!reviving || self.objects.table.can_issue(slot));
        ensure!(room, opencl_sys::CL_OUT_OF_RESOURCES, "{entry} has been retained too often");
        if let Err(error) = self.retain_at_driver(slot) {
            self.on_hold_ended(slot);
            return Err(error);
        }
        self.objects[slot].holds.references += 1;
        if reviving && kind == Kind::Queue {
            self.context_of_mut(slot).queues.push(slot);
        }
        Ok(())
    }

    #[inline(always)]
    fn retain_at_driver(&mut self, slot: Slot) -> Result<()> {
        self.objects.ledger.retain(&mut self.objects.table[slot].owned)
    }

    /// Takes a reference that is never given back.
    pub(in crate::engine) fn keep_for_ever(&mut self, slot: Slot) {
        let mut kept = Owned::none(self[slot].kind(), self.raw(slot));
        let _ = self.objects.ledger.retain(&mut kept);
    }
}

/// Whether the driver keeps a released object usable for its children. PoCL keeps no sub-device.
#[inline(always)]
fn keeps_parent(kind: Kind, quirks: Quirks) -> bool {
    kind != Kind::Device && !quirks.contains(Quirks::INVALIDATES_RELEASED_PARENTS)
}
