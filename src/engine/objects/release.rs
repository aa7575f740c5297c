//! The one release routine, for the program, scopes, the collector and exit alike.

use super::accounts::Pot;
use super::entry::Data;
use super::*;
use crate::driver;
use std::cmp::Reverse;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Releaser {
    Program,
    Scope,
    Collector,
    Exit,
    Library,
}

impl Releaser {
    pub const ALL: [Self; 5] = [Self::Program, Self::Scope, Self::Collector, Self::Exit, Self::Library];
}

/// The calls that have reached the driver for one kind.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub created: u64,
    pub retained: u64,
    pub released_by: [u64; Releaser::ALL.len()],
}

/// One reference to give back to the driver.
#[derive(Clone, Copy)]
pub(super) struct Owed {
    pub kind: Kind,
    pub serial: u64,
    pub raw: Raw,
    /// With this, the reference is an SVM allocation's last, and giving it back frees the memory.
    pub svm_context: Option<Raw>,
    pub by: Releaser,
}

impl Owed {
    #[inline(always)]
    pub fn pay(self) -> Result<()> {
        match self.svm_context {
            Some(context) => driver::memory::svm_free(context, self.raw),
            None => driver::release(self.kind, self.raw),
        }
    }
}

/// The order of every automatic release: by kind, and newest first within a kind.
pub(super) fn order(kind: Kind, serial: u64) -> (Kind, Reverse<u64>) {
    (kind, Reverse(serial))
}

impl Engine {
    /// Gives back one reference of a live entry, and returns whether that killed the handle. If the driver refuses,
    /// the reference is gone all the same: trying again could free an object that someone else has retained.
    #[inline(always)]
    pub fn release(&mut self, slot: Slot, by: Releaser) -> Result<bool> {
        let entry = &mut self.table[slot];
        if entry.immortal {
            return Ok(false);
        }
        if entry.references > 1 {
            entry.references -= 1;
            return self.give_back(self.owed(slot, by)).map(|()| false);
        }
        self.release_last(slot, by).map(|()| true)
    }

    /// Gives back every reference. Nobody is there to hear of a failure.
    pub fn kill(&mut self, slot: Slot, by: Releaser) {
        for _ in 0..self.table[slot].references {
            let _ = self.release(slot, by);
        }
    }

    /// Gives back one reference of each id that is still live, in order.
    pub fn release_each(&mut self, mut ids: Vec<Id>, by: Releaser) {
        self.sort_for_release(&mut ids);
        let slots = ids.iter().filter_map(|&id| self.alive(id));
        let queues: BTreeSet<Slot> = slots.filter(|&slot| self.table[slot].kind == Kind::Queue).collect();
        if !queues.is_empty() {
            queues.iter().for_each(|&queue| _ = self.cover(queue));
            self.linger(|queue, _| queues.contains(&queue));
        }
        for id in ids {
            if let Some(slot) = self.alive(id) {
                let _ = self.release(slot, by);
            }
        }
    }

    pub(super) fn sort_for_release(&self, ids: &mut [Id]) {
        ids.sort_by_key(|&id| self.table.find(id).map(|(_, entry)| order(entry.kind, entry.serial)));
    }

    fn release_last(&mut self, slot: Slot, by: Releaser) -> Result<()> {
        self.wind_down(slot);
        let owed = self.owed(slot, by);
        let entry = &mut self.table[slot];
        (entry.references, entry.uses, entry.collected, entry.handle) = (0, 0, false, None);
        // A region's one reference is the memory itself. A withheld release would be a retain's twin anyway.
        let is_region = matches!(entry.kind, Kind::Mapping | Kind::Svm);
        let borrowing = is_region || (entry.needs_loan() && !entry.loan);
        entry.loan |= borrowing;
        if let Data::Region(region) = &mut entry.data {
            region.releaser = by;
        }
        let kept = borrowing && (is_region || self.withholding || self.retain_at_driver(owed.kind, owed.raw).is_err());
        let result = if kept { Ok(()) } else { self.give_back(owed) };
        self.table.revoke(slot);
        self.tidy(slot);
        result
    }

    /// Ends what an object has going on, while it is still valid.
    #[inline(always)]
    fn wind_down(&mut self, slot: Slot) {
        let entry = &self.table[slot];
        match entry.kind {
            Kind::Event if entry.is_unset_user_event() => self.abandon_user_event(slot),
            Kind::Kernel => self.unbind_all(slot),
            Kind::Mem if entry.guards > 0 => self.unmap_all_of(slot),
            Kind::Queue => {
                self.trim_pool(slot, 0);
                self.cover(slot);
                self.context_of_mut(slot).queues.retain(|&queue| queue != slot);
            }
            Kind::Mapping | Kind::Svm => self.close_region(slot),
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn owed(&self, slot: Slot, by: Releaser) -> Owed {
        let entry = &self.table[slot];
        Owed { kind: entry.kind, serial: entry.serial, raw: entry.raw, svm_context: None, by }
    }

    #[inline(always)]
    pub(super) fn give_back(&mut self, owed: Owed) -> Result<()> {
        if self.withholding {
            self.backlog.push(owed);
            return Ok(());
        }
        self.count_released(owed);
        owed.pay()
    }

    #[inline(always)]
    pub(super) fn count_released(&mut self, owed: Owed) {
        self.counts[owed.kind as usize].released_by[owed.by as usize] += 1;
    }

    /// Where the bytes of a released object go.
    #[inline(always)]
    pub(super) fn pot_after_release(&self) -> Option<Pot> {
        self.withholding.then_some(Pot::Withheld)
    }

    /// Acts on a hold that has ended: ripens a collected entry, or repays a dead one's loan and removes it.
    #[inline(always)]
    pub(super) fn tidy(&mut self, slot: Slot) {
        let mut next = Some(slot);
        while let Some(slot) = next {
            let entry = &self.table[slot];
            if entry.references > 0 {
                if entry.collected && !entry.is_held() {
                    self.ripe.push(self.table.id(slot));
                }
                return;
            }
            next = self.tidy_dead(slot);
        }
    }

    /// Returns the parent, if the entry was removed.
    fn tidy_dead(&mut self, slot: Slot) -> Option<Slot> {
        let entry = &self.table[slot];
        if entry.loan && !entry.needs_loan() {
            self.repay(slot);
        }
        let entry = &self.table[slot];
        if entry.is_held() {
            return None;
        }
        let (parent, bytes) = (entry.parent, entry.bytes);
        self.gauge.remove(entry.weight);
        match &entry.data {
            Data::Mem(mem) if mem.pool.is_some() => self.return_block(slot),
            Data::Context(_) => self.unlink_context(slot),
            _ if bytes > 0 => self.book(slot, bytes, Some(Pot::InUse), self.pot_after_release()),
            _ => {}
        }
        self.table.remove(slot);
        parent.inspect(|&parent| self.table[parent].children -= 1)
    }

    #[cold]
    fn repay(&mut self, slot: Slot) {
        if self.wait_for_twins(slot) {
            return;
        }
        self.table[slot].loan = false;
        match self.table[slot].kind {
            Kind::Mapping | Kind::Svm => self.free_region(slot),
            _ => drop(self.give_back(self.owed(slot, Releaser::Library))),
        }
    }

    #[cold]
    fn unlink_context(&mut self, slot: Slot) {
        let context = std::mem::take(self.table[slot].as_context_mut());
        if let Some(ticket) = context.error_ticket {
            self.cancel(ticket);
        }
        for device in context.devices {
            self.table[device].children -= 1;
            self.tidy(device);
        }
    }

    pub fn guard(&mut self, slot: Slot) -> Slot {
        self.table[slot].guards += 1;
        slot
    }

    pub fn unguard(&mut self, slot: Slot) {
        self.table[slot].guards -= 1;
        self.tidy(slot);
    }

    #[inline(always)]
    pub(super) fn start_using(&mut self, id: Id) {
        if let Some(slot) = self.alive(id) {
            self.table[slot].uses += 1;
        }
    }

    /// Does nothing if the handle has died meanwhile, since that ended every use.
    #[inline(always)]
    pub(super) fn stop_using(&mut self, id: Id) {
        if let Some(slot) = self.alive(id) {
            let entry = &mut self.table[slot];
            entry.uses = entry.uses.saturating_sub(1);
            if entry.collected && !entry.is_held() {
                self.ripe.push(id);
            }
        }
    }
}
