//! The one way in: admit the request, call the driver, enter the object, attach its handle.

use super::accounts::Pot;
use super::entry::*;
use super::release::Releaser;
use super::*;
use crate::driver::features::Features;
use crate::js::Weak;

/// An object that is about to be entered.
pub struct New {
    pub kind: Kind,
    pub parent: Option<Slot>,
    pub bytes: u64,
    pub data: Data,
}

impl New {
    #[inline(always)]
    pub fn of(kind: Kind, parent: Slot, data: Data) -> Self {
        Self { kind, parent: Some(parent), bytes: 0, data }
    }

    #[inline(always)]
    pub fn owning(self, bytes: usize) -> Self {
        Self { bytes: bytes as u64, ..self }
    }
}

impl Engine {
    /// Makes an object with `make`, owned by `handle`.
    #[inline(always)]
    pub fn create(&mut self, handle: Value, new: New, make: impl FnOnce() -> Result<Raw>) -> Result<Id> {
        let raw = self.allocate(new.parent, new.bytes, make)?;
        let slot = self.enter_created(raw, new);
        self.attach(slot, handle)
    }

    /// Runs a driver call that takes memory, after the policy has had its say and with the retry ladder behind it.
    #[inline(always)]
    pub fn allocate<T>(&mut self, near: Option<Slot>, bytes: u64, make: impl FnOnce() -> Result<T>) -> Result<T> {
        self.admit(near, bytes)?;
        make().map_err(|error| error.retryable(self.context_id(near), bytes))
    }

    #[inline(always)]
    pub fn admit(&mut self, near: Option<Slot>, bytes: u64) -> Result<()> {
        let over = |near| bytes > 0 && self.accounts.must_ask(&self.context_of(near).accounts, bytes);
        if (near.is_some_and(over) || self.gauge.is_due()) && !self.admitted {
            return Err(Fault::Memory { status: 0, context: self.context_id(near), bytes }.into());
        }
        Ok(())
    }

    #[cold]
    pub(super) fn context_id(&self, near: Option<Slot>) -> u64 {
        near.and_then(|near| self.table[near].context).map_or(0, |context| self.table.id(context).0)
    }

    #[inline(always)]
    pub fn context_of(&self, slot: Slot) -> &ContextData {
        self.table[self.table[slot].context_slot()].as_context()
    }

    #[inline(always)]
    pub fn context_of_mut(&mut self, slot: Slot) -> &mut ContextData {
        let context = self.table[slot].context_slot();
        self.table[context].as_context_mut()
    }

    /// Enters an object that the driver has just made, with its one reference.
    #[inline(always)]
    pub fn enter_created(&mut self, raw: Raw, new: New) -> Slot {
        self.counts[new.kind as usize].created += 1;
        self.enter(raw, new, 1)
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, raw: Raw, New { kind, parent, bytes, data }: New, references: u32) -> Slot {
        let (mut context, mut features) = (None, Features::empty());
        if let Some(parent) = parent {
            let parent = &mut self.table[parent];
            parent.children += 1;
            (context, features) = (parent.context, parent.features);
        }
        self.serial += 1;
        let entry = Entry {
            raw,
            kind,
            features,
            serial: self.serial,
            references,
            uses: 0,
            children: 0,
            guards: 0,
            loan: false,
            collected: false,
            immortal: false,
            shared: false,
            parent,
            context,
            bytes,
            weight: 0,
            handle: None,
            label: None,
            data,
        };
        let slot = self.table.insert(kind as usize, entry);
        if bytes > 0 {
            self.book(slot, bytes, None, Some(Pot::InUse));
        }
        match kind {
            Kind::Context => self.link_context(slot),
            Kind::Queue if references > 0 => self.context_of_mut(slot).queues.push(slot),
            _ => {}
        }
        slot
    }

    fn link_context(&mut self, slot: Slot) {
        let devices = self.table[slot].as_context().devices.clone();
        let mut accounts = Vec::new();
        for &device in &devices {
            self.table[device].children += 1;
            accounts.push(self.table[device].account());
        }
        accounts.sort_unstable();
        accounts.dedup();
        let largest = accounts.iter().map(|&account| self.accounts.devices[account].largest_allocation).max();
        let features = Features::of_context(devices.iter().map(|&device| self.table[device].features));
        let entry = &mut self.table[slot];
        (entry.context, entry.features) = (Some(slot), features);
        let context = entry.as_context_mut();
        (context.accounts, context.largest_allocation) = (accounts, largest.unwrap_or(0));
    }

    /// Moves bytes between pots, in the accounts of the context of `near`.
    #[inline(always)]
    pub(super) fn book(&mut self, near: Slot, bytes: u64, from: Option<Pot>, to: Option<Pot>) {
        let context = self.table[self.table[near].context_slot()].as_context();
        self.accounts.book(&context.accounts, bytes, from, to);
    }

    /// Makes `handle` the owner of a live entry's references. If that fails, nobody could release them, so this does.
    #[inline(always)]
    pub fn attach(&mut self, slot: Slot, handle: Value) -> Result<Id> {
        let id = self.table.id(slot);
        match Weak::with_finalizer(self.realm, handle, id.0) {
            Ok(weak) => {
                let entry = &mut self.table[slot];
                (entry.handle, entry.collected) = (Some(weak), false);
                if entry.weight == 0 {
                    entry.weight = gauge::weight_of(entry.kind) + entry.bytes;
                    self.gauge.add(entry.weight);
                }
                Ok(id)
            }
            Err(error) => {
                self.kill(slot, Releaser::Library);
                Err(error)
            }
        }
    }

    /// The handle of an entry that a query found: the one it has, or else `spare`.
    pub fn handle_for(&mut self, id: Id, spare: Value) -> Result<Value> {
        let (slot, entry) = self.table.find(id).ok_or_else(|| internal("the object of a query has gone"))?;
        if let Some(handle) = entry.handle.as_ref().and_then(Weak::get) {
            return Ok(handle);
        }
        if entry.references == 0 {
            self.add_reference(slot)?;
        }
        self.attach(slot, spare).map(|_| spare)
    }

    /// One `clRetain*`. It brings a dead entry back to life.
    #[inline(always)]
    pub fn add_reference(&mut self, slot: Slot) -> Result<()> {
        let entry = &self.table[slot];
        if entry.immortal {
            return Ok(());
        }
        let (kind, reviving) = (entry.kind, entry.references == 0);
        let room = entry.references < i32::MAX as u32 / 2 && (!reviving || self.table.can_issue(slot));
        ensure!(room, opencl_sys::CL_OUT_OF_RESOURCES, "{entry} has been retained too often");
        if let Err(error) = self.retain_at_driver(kind, entry.raw) {
            self.tidy(slot);
            return Err(error);
        }
        self.table[slot].references += 1;
        if reviving && kind == Kind::Queue {
            self.context_of_mut(slot).queues.push(slot);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn retain_at_driver(&mut self, kind: Kind, raw: Raw) -> Result<()> {
        crate::driver::retain(kind, raw)?;
        self.counts[kind as usize].retained += 1;
        Ok(())
    }
}
