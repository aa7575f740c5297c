//! Slots with generations, each on one of several lists kept in order of creation.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

const SLOT_BITS: u32 = 28;
/// With the slot, a generation fills the 53 bits that a JavaScript number holds exactly.
const LAST_GENERATION: u32 = (1 << (53 - SLOT_BITS)) - 1;

/// What JavaScript holds. It stops matching for good once it is revoked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub u64);

/// What entries hold of each other. It is valid only while a hold keeps the entry in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(NonZeroU32);

impl Slot {
    pub const MIN: Self = Self(NonZeroU32::MIN);
    pub const MAX: Self = Self(NonZeroU32::MAX);

    #[inline(always)]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

struct Cell<T> {
    generation: u32,
    list: u8,
    newer: Option<Slot>,
    /// In an empty cell, the next empty one.
    older: Option<Slot>,
    value: Option<T>,
}

pub struct Table<T> {
    cells: Vec<Cell<T>>,
    empty: Option<Slot>,
    newest: Vec<Option<Slot>>,
}

impl<T> Table<T> {
    pub fn new(lists: usize) -> Self {
        Self { cells: Vec::new(), empty: None, newest: vec![None; lists] }
    }

    #[inline(always)]
    pub fn insert(&mut self, list: usize, value: T) -> Slot {
        let slot = self.empty.unwrap_or_else(|| self.grow());
        let older = self.newest[list].replace(slot);
        let cell = &mut self.cells[slot.index()];
        self.empty = cell.older;
        (cell.list, cell.newer, cell.older) = (list as u8, None, older);
        cell.value = Some(value);
        if let Some(older) = older {
            self.cells[older.index()].newer = Some(slot);
        }
        slot
    }

    fn grow(&mut self) -> Slot {
        assert!(self.cells.len() < (1 << SLOT_BITS) - 1, "the handle table is full");
        self.cells.push(Cell { generation: 0, list: 0, newer: None, older: None, value: None });
        Slot(NonZeroU32::MIN.saturating_add(self.cells.len() as u32 - 1))
    }

    /// Drops the value. Any id handed out for the slot must have been revoked.
    #[inline(always)]
    pub fn remove(&mut self, slot: Slot) {
        let cell = &mut self.cells[slot.index()];
        let (list, newer, older) = (usize::from(cell.list), cell.newer, cell.older);
        cell.value = None;
        // A slot near the end of its generations is never used again, so no id can come round twice.
        if cell.generation < LAST_GENERATION / 2 {
            cell.older = self.empty.replace(slot);
        }
        match newer {
            Some(newer) => self.cells[newer.index()].older = older,
            None => self.newest[list] = older,
        }
        if let Some(older) = older {
            self.cells[older.index()].newer = newer;
        }
    }

    #[inline(always)]
    pub fn id(&self, slot: Slot) -> Id {
        Id(u64::from(self.cells[slot.index()].generation) << SLOT_BITS | u64::from(slot.0.get()))
    }

    /// The id that was last revoked.
    pub fn previous_id(&self, slot: Slot) -> Id {
        let Id(id) = self.id(slot);
        Id(id.checked_sub(1 << SLOT_BITS).unwrap_or(id))
    }

    /// Makes the slot's id stale. The value stays, under a new one.
    #[inline(always)]
    pub fn revoke(&mut self, slot: Slot) {
        self.cells[slot.index()].generation += 1;
    }

    /// False once the slot has no generation left for a new id.
    pub fn can_issue(&self, slot: Slot) -> bool {
        self.cells[slot.index()].generation < LAST_GENERATION
    }

    #[inline(always)]
    pub fn find(&self, id: Id) -> Option<(Slot, &T)> {
        let slot = Slot(NonZeroU32::new((id.0 & ((1 << SLOT_BITS) - 1)) as u32)?);
        let cell = self.cells.get(slot.index()).filter(|cell| u64::from(cell.generation) == id.0 >> SLOT_BITS)?;
        Some((slot, cell.value.as_ref()?))
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<&T> {
        self.cells[slot.index()].value.as_ref()
    }

    pub fn newest_first(&self, list: usize) -> impl Iterator<Item = Slot> {
        std::iter::successors(self.newest[list], |slot| self.cells[slot.index()].older)
    }
}

impl<T> Index<Slot> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        self.cells[slot.index()].value.as_ref().expect("a held entry is in the table")
    }
}

impl<T> IndexMut<Slot> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.cells[slot.index()].value.as_mut().expect("a held entry is in the table")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_stays_dead_when_its_slot_is_reused() {
        let mut table = Table::new(1);
        let slot = table.insert(0, 'a');
        let id = table.id(slot);
        table.revoke(slot);
        table.remove(slot);
        assert_eq!(table.insert(0, 'b'), slot);
        assert!(table.find(id).is_none());
        assert_eq!(table.find(table.id(slot)), Some((slot, &'b')));
    }

    #[test]
    fn made_up_ids_find_nothing() {
        let mut table = Table::new(1);
        table.insert(0, 'a');
        assert!([0, 2, 1 << SLOT_BITS | 1, u64::MAX].iter().all(|&id| table.find(Id(id)).is_none()));
    }

    #[test]
    fn lists_run_newest_first_whichever_slots_they_use() {
        let mut table = Table::new(2);
        let slots: Vec<_> = "abcd".chars().map(|value| table.insert(0, value)).collect();
        table.insert(1, 'x');
        table.remove(slots[0]);
        table.remove(slots[3]);
        table.insert(0, 'e');
        table.remove(slots[2]);
        assert_eq!(table.newest_first(0).map(|slot| table[slot]).collect::<String>(), "eb");
        assert_eq!(table.newest_first(1).map(|slot| table[slot]).collect::<String>(), "x");
    }

    #[test]
    fn a_worn_out_slot_is_retired() {
        let mut table = Table::new(1);
        let slot = table.insert(0, 'a');
        table.cells[0].generation = LAST_GENERATION;
        assert!(table.id(slot).0 < 1 << 53 && !table.can_issue(slot));
        table.remove(slot);
        assert_ne!(table.insert(0, 'b'), slot);
    }
}
