//! The one release routine, for the program, scopes, the collector and exit alike.

use super::holds::Next;
use super::ledger::order;
use super::*;
use crate::engine::commands::PutOff;

/// When a release that could make the driver wait is to reach it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum When {
    Now,
    OnceIdle,
}

impl Engine {
    /// The program's own release of one reference. Returns whether that killed the handle.
    #[inline(always)]
    pub fn release_for_program(&mut self, slot: Slot, may_wait: MayWait) -> Result<bool> {
        let is_user_event = self[slot].is_unset_user_event();
        let outcome = self.release(slot, Releaser::Program, When::Now);
        if is_user_event {
            self.wait_to_fail_abandoned_events(may_wait);
        }
        outcome
    }

    /// Gives back one reference of a live entry, and returns whether that killed the handle. If the driver refuses,
    /// the reference is gone all the same: trying again could free an object that someone else has retained.
    #[inline(always)]
    fn release(&mut self, slot: Slot, by: Releaser, when: When) -> Result<bool> {
        let entry = &mut self.objects[slot];
        if entry.immortal {
            return Ok(false);
        }
        if entry.holds.references > 1 {
            entry.holds.references -= 1;
            return self.release_at_driver(slot, by).map(|()| false);
        }
        self.release_last(slot, by, when).map(|()| true)
    }

    /// Gives back every reference. Nobody is there to hear of a failure.
    pub(in crate::engine) fn kill(&mut self, slot: Slot, by: Releaser) {
        for _ in 0..self[slot].references() {
            let _ = self.release(slot, by, When::OnceIdle);
        }
    }

    /// Gives back one reference of each id that is still live, in order.
    pub fn release_each(&mut self, mut ids: Vec<Id>, by: Releaser) {
        self.sort_for_release(&mut ids);
        for id in ids {
            if let Some(slot) = self.find_live(id) {
                let _ = self.release(slot, by, When::OnceIdle);
            }
        }
    }

    /// Like `release_each`, after a moment for the commands of the queues that go with their context. Those would keep
    /// the context at the driver, which is heavy, whereas a queue alone costs little until its commands are seen to end.
    pub fn wait_briefly_and_release_each(&mut self, ids: Vec<Id>, by: Releaser, may_wait: MayWait) {
        let slots: Vec<Slot> = ids.iter().filter_map(|&id| self.find_live(id)).collect();
        let has_user_event = slots.iter().any(|&slot| self[slot].is_unset_user_event());
        let of_kind = |kind| slots.iter().copied().filter(|&slot| self[slot].kind() == kind).collect::<BTreeSet<_>>();
        let (contexts, mut queues) = (of_kind(Kind::Context), of_kind(Kind::Queue));
        queues.retain(|&queue| contexts.contains(&self[queue].context_slot()));
        if !queues.is_empty() {
            queues.iter().for_each(|&queue| self.follow_or_wait(queue, may_wait));
            self.wait_briefly(may_wait, |queue, _| queues.contains(&queue));
        }
        self.release_each(ids, by);
        if !queues.is_empty() {
            self.wait_briefly_for_closed_rings(may_wait);
        }
        if has_user_event {
            self.wait_to_fail_abandoned_events(may_wait);
        }
    }

    pub(super) fn sort_for_release(&self, ids: &mut [Id]) {
        ids.sort_by_key(|&id| self.find(id).map(|(_, entry)| order(entry.kind(), entry.serial)));
    }

    fn release_last(&mut self, slot: Slot, by: Releaser, when: When) -> Result<()> {
        self.wind_down(slot);
        let is_put_off = when == When::OnceIdle && self.put_off_if_it_could_wait(slot);
        let Objects { table, ledger, .. } = &mut self.objects;
        let entry = &mut table[slot];
        entry.handle = None;
        let needs_internal_ref = entry.holds.die();
        // The handle's reference becomes the internal one if its release is put off, or if it is a region's, since that
        // is the memory itself. It also does if the release would be withheld anyway, and if no other can be had.
        let is_still_owed = (is_put_off && needs_internal_ref) || entry.kind().is_region();
        let is_kept = is_still_owed
            || (needs_internal_ref && (ledger.is_withholding() || ledger.retain(&mut entry.owned).is_err()));
        entry.holds.has_internal_ref |= is_kept;
        (entry.last_releaser, entry.keeps_last_reference) = (by, is_still_owed);
        let result = if is_kept { Ok(()) } else { self.release_at_driver(slot, by) };
        self.objects.table.revoke(slot);
        self.on_hold_ended(slot);
        result
    }

    /// Holds an entry until its context is idle, if the driver could make its release wait. Returns whether it did.
    #[inline(always)]
    fn put_off_if_it_could_wait(&mut self, slot: Slot) -> bool {
        use Kind::*;
        let entry = &self[slot];
        let could_wait = match entry.kind() {
            // A pool's own reference keeps a block.
            Mem => entry.as_mem().pool.is_none(),
            Svm | Program | Kernel => true,
            Mapping | Event | Sampler | Queue | Context | Device | Platform => false,
        } && self.release_could_wait(slot);
        if could_wait {
            self.count_as_pending(slot);
            self.put_off(slot, PutOff::Entry(slot));
        }
        could_wait
    }

    /// Ends what an object has going on, while it is still valid.
    #[inline(always)]
    fn wind_down(&mut self, slot: Slot) {
        let entry = &self[slot];
        if entry.holds.uses > 0 && entry.quirks.contains(Quirks::KEEPS_ARGUMENTS) {
            self.take_from_kernels(slot);
        }
        match entry.kind() {
            Kind::Event if entry.is_unset_user_event() => self.abandon_user_event(slot),
            Kind::Kernel => self.end_arguments(slot),
            Kind::Program if entry.as_program().is_cancellable => self.cancel_build_of(slot),
            Kind::Mem if entry.in_flight_holds() > 0 => self.unmap_all_of(slot),
            Kind::Queue => {
                self.trim_pool(slot, 0);
                self.retire_queue(slot);
            }
            Kind::Mapping | Kind::Svm => self.close_region(slot),
            Kind::Event | Kind::Mem | Kind::Program | Kind::Sampler | Kind::Context | Kind::Device | Kind::Platform => {
            }
        }
    }

    /// Takes one of the entry's references, to be given back.
    #[inline(always)]
    pub(in crate::engine) fn take_reference(&mut self, slot: Slot, by: Releaser) -> Owed {
        let entry = &mut self.objects[slot];
        Owed { reference: entry.owned.take_one(), serial: entry.serial, svm_context: None, by }
    }

    #[inline(always)]
    fn release_at_driver(&mut self, slot: Slot, by: Releaser) -> Result<()> {
        let owed = self.take_reference(slot, by);
        self.objects.ledger.release(owed)
    }

    /// Gives back a reference that no entry has, such as a pool's.
    pub(in crate::engine) fn give_back(&mut self, owed: Owed) {
        let _ = self.objects.ledger.release(owed);
    }

    /// Counts a reference that went back by way of a command, as a mapping's does.
    pub(in crate::engine) fn count_released(&mut self, kind: Kind, by: Releaser) {
        self.objects.ledger.count_released(kind, by);
    }

    /// Does what has become possible for an entry, and then for each parent that it was the last child of.
    #[inline(always)]
    pub(super) fn on_hold_ended(&mut self, mut slot: Slot) {
        loop {
            match self[slot].holds.next() {
                Next::Stay => return,
                Next::Release => return self.objects.ready_to_release.push(self.objects.table.id(slot)),
                Next::DropInternalRef => self.drop_internal_ref(slot),
                Next::Remove => match self.remove(slot) {
                    Some(parent) => slot = parent,
                    None => return,
                },
            }
        }
    }

    /// Returns the parent.
    fn remove(&mut self, slot: Slot) -> Option<Slot> {
        use Kind::*;
        let entry = &self[slot];
        let (parent, kind, bytes) = (entry.parent, entry.kind(), entry.bytes);
        if entry.is_weighed {
            self.gauge().remove(Weight::of(kind, bytes));
        }
        match kind {
            Mem => {
                self.end_unreported_loan(slot);
                self.free_bytes(slot);
            }
            Svm => self.free_bytes(slot),
            Context => self.unlink_context(slot),
            Mapping | Event | Kernel | Program | Sampler | Queue | Device | Platform => {}
        }
        self.objects.table.remove(slot);
        parent.inspect(|&parent| self.objects[parent].holds.children -= 1)
    }

    #[cold]
    fn drop_internal_ref(&mut self, slot: Slot) {
        if (self[slot].kind() == Kind::Mapping && self.hold_until_unmap_is_safe(slot))
            || self.put_off_if_it_could_wait(slot)
        {
            return;
        }
        let entry = &mut self.objects[slot];
        entry.holds.has_internal_ref = false;
        let by = if entry.keeps_last_reference { entry.last_releaser } else { Releaser::Library };
        if entry.kind().is_region() { self.free_region(slot, by) } else { drop(self.release_at_driver(slot, by)) }
    }

    #[cold]
    fn unlink_context(&mut self, slot: Slot) {
        let context = std::mem::take(self.objects[slot].as_context_mut());
        if let Some(ticket) = context.error_ticket {
            self.notices.end_context_errors(ticket);
        }
        for device in context.devices {
            self.objects[device].holds.children -= 1;
            self.on_hold_ended(device);
        }
    }

    /// Takes an in-flight hold.
    pub(in crate::engine) fn hold(&mut self, slot: Slot) {
        self.objects[slot].holds.in_flight += 1;
    }

    pub(in crate::engine) fn end_hold(&mut self, slot: Slot) {
        self.objects[slot].holds.in_flight -= 1;
        self.on_hold_ended(slot);
    }

    /// Turns the creation reference of an entry that gets no handle into an internal one.
    pub(in crate::engine) fn make_internal(&mut self, slot: Slot) {
        let holds = &mut self.objects[slot].holds;
        (holds.references, holds.has_internal_ref) = (0, true);
        self.on_hold_ended(slot);
    }

    #[inline(always)]
    pub(in crate::engine) fn start_using(&mut self, id: Id) {
        if let Some(slot) = self.find_live(id) {
            self.objects[slot].holds.uses += 1;
        }
    }

    /// Does nothing if the handle has died meanwhile, since that ended every use.
    #[inline(always)]
    pub(in crate::engine) fn stop_using(&mut self, id: Id) {
        if let Some(slot) = self.find_live(id) {
            let holds = &mut self.objects[slot].holds;
            holds.uses = holds.uses.saturating_sub(1);
            if holds.next() == Next::Release {
                self.objects.ready_to_release.push(id);
            }
        }
    }

    pub fn counts(&self) -> &[Counts] {
        self.objects.ledger.counts()
    }

    /// Starts or stops keeping releases from the driver, and returns the setting that held before.
    pub fn withhold_releases(&mut self, on: bool) -> bool {
        self.objects.ledger.withhold(on)
    }

    #[inline(always)]
    pub(in crate::engine) fn is_withholding(&self) -> bool {
        self.objects.ledger.is_withholding()
    }

    pub(in crate::engine) fn take_withheld(&mut self) -> Vec<Owed> {
        self.objects.ledger.take_withheld()
    }
}
