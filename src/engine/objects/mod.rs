//! Every driver object that this thread knows: finding one, making one, and releasing one.

mod create;
mod entry;
mod holds;
mod intern;
mod ledger;
mod release;
mod sweep;
mod table;

pub use create::New;
pub use entry::*;
pub use ledger::{Counts, Owed, Releaser};
pub use sweep::Survivors;
pub use table::{Id, Slot};

use super::memory::Weight;
use super::*;
use crate::js::{FromJs, ToJs, typescript::typed};
use std::ops::{Index, IndexMut};
use strum::VariantArray;

pub struct Objects {
    table: table::Table<Entry>,
    /// Counts up at every new entry, and so orders them.
    serial: u64,
    ledger: ledger::Ledger,
    /// Collected entries that nothing holds any more. They are released, in order, before the call returns.
    ready_to_release: Vec<Id>,
    sweeps: sweep::Sweeps,
}

impl Objects {
    pub fn new() -> Self {
        let table = table::Table::new(Kind::COUNT);
        Self { table, serial: 0, ledger: Default::default(), ready_to_release: Vec::new(), sweeps: Default::default() }
    }

    /// The entry in a slot, if it is still the one that had this serial.
    #[inline(always)]
    pub fn still_there(&self, slot: Slot, serial: u64) -> Option<&Entry> {
        self.table.get(slot).filter(|entry| entry.serial == serial)
    }
}

impl Index<Slot> for Objects {
    type Output = Entry;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Entry {
        &self.table[slot]
    }
}

impl IndexMut<Slot> for Objects {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Entry {
        &mut self.table[slot]
    }
}

impl Engine {
    /// The entry behind a live handle of this kind, or else that kind's error.
    #[inline(always)]
    pub fn require_live(&self, id: Id, kind: Kind) -> Result<Slot> {
        match self.find(id) {
            Some((slot, entry)) if entry.kind() == kind && entry.is_live() => Ok(slot),
            _ => Err(dead(id, kind, "")),
        }
    }

    /// Like `require_live`, for an object that must share the context of `other`.
    #[inline(always)]
    pub fn require_live_beside(&self, id: Id, kind: Kind, other: Slot) -> Result<Slot> {
        let slot = self.require_live(id, kind)?;
        self.check_same_context(slot, other)?;
        Ok(slot)
    }

    #[inline(always)]
    pub fn check_same_context(&self, slot: Slot, other: Slot) -> Result<()> {
        let (entry, other) = (&self[slot], &self[other]);
        ensure!(
            entry.context == other.context,
            opencl_sys::CL_INVALID_CONTEXT,
            "{entry} and {other} belong to different contexts; make both in the same one"
        );
        Ok(())
    }

    /// The entry behind a live handle of any kind.
    #[inline(always)]
    pub fn find_live(&self, id: Id) -> Option<Slot> {
        self.find(id).filter(|(_, entry)| entry.is_live()).map(|(slot, _)| slot)
    }

    /// The entry with this id, whether or not it has a handle.
    #[inline(always)]
    pub fn find(&self, id: Id) -> Option<(Slot, &Entry)> {
        self.objects.table.find(id)
    }

    #[inline(always)]
    pub fn id(&self, slot: Slot) -> Id {
        self.objects.table.id(slot)
    }

    /// The id that the entry's handle has, or had.
    pub fn id_of_handle(&self, slot: Slot) -> Id {
        if self[slot].is_live() { self.id(slot) } else { self.objects.table.previous_id(slot) }
    }

    #[inline(always)]
    pub fn raw(&self, slot: Slot) -> Raw {
        self[slot].raw()
    }

    pub fn raws(&self, slots: &[Slot]) -> Vec<Raw> {
        slots.iter().map(|&slot| self.raw(slot)).collect()
    }

    #[inline(always)]
    pub fn context_of(&self, slot: Slot) -> &ContextData {
        self[self[slot].context_slot()].as_context()
    }

    #[inline(always)]
    pub(super) fn context_of_mut(&mut self, slot: Slot) -> &mut ContextData {
        let context = self[slot].context_slot();
        self.objects[context].as_context_mut()
    }

    /// An entry, its parent, and so on up.
    pub fn lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self[slot].parent)
    }

    /// The entries that this one keeps: its parent, a context's devices, and a kernel's arguments.
    pub fn held_by(&self, slot: Slot) -> Vec<Slot> {
        use Kind::*;
        let entry = &self[slot];
        let others = match entry.kind() {
            Context => entry.as_context().devices.clone(),
            Kernel => entry.as_kernel().objects().filter_map(|id| self.find_live(id)).collect(),
            Mapping | Event | Program | Sampler | Mem | Svm | Queue | Device | Platform => Vec::new(),
        };
        entry.parent.into_iter().chain(others).collect()
    }

    /// Every entry of a kind, live or not, newest first.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Slot> {
        self.objects.table.newest_first(kind as usize)
    }

    /// How many entries have been made so far.
    pub fn serial(&self) -> u64 {
        self.objects.serial
    }

    pub fn set_label(&mut self, slot: Slot, label: Option<String>) {
        self.objects[slot].label = label.map(String::into_boxed_str);
    }

    /// Gives an object's address to foreign code, which may then use it in ways that are not seen here.
    pub fn share(&mut self, slot: Slot) -> Raw {
        self.objects[slot].shared = true;
        self.raw(slot)
    }
}

#[cold]
pub(super) fn dead(id: Id, kind: Kind, role: &str) -> Error {
    let why = format!("the {}{role} has been released", kind.name());
    Fault::Refused { status: kind.invalid(), why, subject: Some(id.0) }.into()
}

typed!(Id => "Id");

impl FromJs<'_> for Id {
    const FROM_NUMBER: Option<fn(u64) -> Result<Self>> = Some(|number| Ok(Self(number)));

    #[inline(always)]
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        Ok(Self(f64::from_js(scope, value)? as i64 as u64))
    }

    fn ids(&self, into: &mut Vec<u64>) {
        into.push(self.0);
    }
}

impl<'a> ToJs<'a> for Id {
    #[inline(always)]
    fn to_js(self, scope: Scope<'a>) -> Result<Value<'a>> {
        (self.0 as i64 as f64).to_js(scope)
    }

    #[inline(always)]
    fn as_number(&self) -> Option<u64> {
        Some(self.0)
    }
}
