//! Releases what collected handles owned: one by one from finalizers, or all at once after a forced collection,
//! since finalizers wait for the event loop.

use super::holds::Next;
use super::*;

/// Handles looked at in one handle scope.
const BATCH: usize = 1024;

/// The handles that are still there after a sweep, of those made since the last but one.
#[macro_rules_attribute::apply(crate::js::record)]
#[derive(Default)]
pub struct Survivors {
    all: Weight,
    /// Those that had survived the last sweep too. V8 has moved them to where only a full collection looks.
    promoted: Weight,
    /// The largest object made since the last sweep, whether or not it survived.
    largest: Weight,
}

#[derive(Default)]
pub(super) struct Sweeps {
    /// The serial at each of the last sweeps. Handles older than the last of these are out of a young collection's reach.
    serials: [u64; 3],
    /// An object that `lib/` has dropped, to see whether a collection finds anything at all.
    canary: Option<Weak>,
    /// A dropped symbol. V8 makes those in the old generation, so only a full collection finds it.
    old_canary: Option<Weak>,
    /// The ids that the collector has released, kept only while `lib/` is tracing.
    journal: Option<Vec<Id>>,
}

impl Engine {
    pub(in crate::engine) fn on_finalized(&mut self, id: Id) {
        let is_lost = |&slot: &Slot| self.realm.scoped(|scope| self.has_lost_its_handle(slot, scope));
        let Some(slot) = self.find_live(id).filter(is_lost) else { return };
        self.mark_collected(slot);
        self.release_collected();
    }

    pub fn watch_canary(&mut self, object: Value) -> Result<()> {
        self.objects.sweeps.canary = Some(Weak::new(self.realm, object)?);
        Ok(())
    }

    pub fn is_canary_collected(&mut self) -> bool {
        self.objects.sweeps.canary.take().is_none_or(|canary| self.realm.scoped(|scope| canary.get(scope).is_none()))
    }

    /// Whether a full collection has ended since the last call. The first call only starts the watch.
    pub fn has_collected_fully(&mut self, scope: Scope) -> Result<bool> {
        let canary = &mut self.objects.sweeps.old_canary;
        let is_collected = canary.as_ref().map(|canary| canary.get(scope).is_none());
        if is_collected != Some(false) {
            *canary = Some(Weak::new(self.realm, scope.symbol()?)?);
        }
        Ok(is_collected == Some(true))
    }

    /// A young sweep looks only at handles that a young collection could have reached.
    pub fn sweep(&mut self, young: bool) -> Survivors {
        let Objects { sweeps, serial, .. } = &mut self.objects;
        let [newest, middle, oldest] = sweeps.serials;
        sweeps.serials = [*serial, newest, middle];
        let weights = self.weighed_since(newest).map(|entry| Weight::of(entry.kind(), entry.bytes));
        let largest = weights.fold(Weight::default(), |most, weight| most.with(weight, u64::max));
        self.free_unwanted_garbage();
        self.settle();
        for &kind in Kind::VARIANTS {
            let recent: Vec<Slot> = self.all(kind).take_while(|&slot| !young || self[slot].serial > oldest).collect();
            let mut lost = Vec::new();
            for batch in recent.chunks(BATCH) {
                self.realm.scoped(|scope| {
                    let found = batch.iter().filter(|&&slot| self.has_lost_its_handle(slot, scope));
                    lost.extend(found.map(|&slot| self.id(slot)));
                });
            }
            for id in lost {
                if let Some(slot) = self.find_live(id) {
                    self.mark_collected(slot);
                }
            }
        }
        self.release_collected();
        self.settle();
        self.release_collected();
        let mut found = Survivors { largest, ..Default::default() };
        for entry in self.weighed_since(middle).filter(|entry| entry.handle.is_some()) {
            let weight = Weight::of(entry.kind(), entry.bytes);
            found.all = found.all.with(weight, u64::saturating_add);
            if entry.serial <= newest {
                found.promoted = found.promoted.with(weight, u64::saturating_add);
            }
        }
        found
    }

    fn weighed_since(&self, serial: u64) -> impl Iterator<Item = &Entry> {
        let recent = move |&kind| self.all(kind).map(|slot| &self[slot]).take_while(move |entry| entry.serial > serial);
        Kind::VARIANTS.iter().flat_map(recent).filter(|entry| entry.is_weighed)
    }

    fn has_lost_its_handle(&self, slot: Slot, scope: Scope) -> bool {
        let entry = &self[slot];
        !entry.immortal && entry.handle.as_ref().is_some_and(|handle| handle.get(scope).is_none())
    }

    fn mark_collected(&mut self, slot: Slot) {
        let entry = &mut self.objects[slot];
        (entry.handle, entry.holds.is_collected) = (None, true);
        // Nobody can set it now, and whatever holds it is waiting for just that.
        if entry.is_unset_user_event() && entry.holds.is_held() {
            self.fail_user_event(slot);
        }
        self.on_hold_ended(slot);
    }

    #[inline(always)]
    pub(in crate::engine) fn release_collected(&mut self) {
        if !self.objects.ready_to_release.is_empty() {
            self.release_kind_by_kind();
        }
    }

    /// Releasing one object can make those that it held ready, and they must take their turn.
    fn release_kind_by_kind(&mut self) {
        let mut by_kind: [Vec<Id>; Kind::COUNT] = Default::default();
        loop {
            for id in self.objects.ready_to_release.drain(..) {
                if let Some((_, entry)) = self.objects.table.find(id) {
                    by_kind[entry.kind() as usize].push(id);
                }
            }
            let Some(mut ids) = by_kind.iter_mut().find(|ids| !ids.is_empty()).map(std::mem::take) else { return };
            self.sort_for_release(&mut ids);
            for id in ids {
                let Some(slot) = self.find_live(id).filter(|&slot| self[slot].holds.next() == Next::Release) else {
                    continue;
                };
                self.kill(slot, Releaser::Collector);
                if let Some(journal) = &mut self.objects.sweeps.journal {
                    journal.push(id);
                    self.notices.keep_polling();
                }
            }
        }
    }

    /// The ids that the collector has released since the last call, which are noted from now on if `keep_noting`.
    pub fn take_collected(&mut self, keep_noting: bool) -> Option<Vec<Id>> {
        std::mem::replace(&mut self.objects.sweeps.journal, keep_noting.then(Vec::new)).filter(|ids| !ids.is_empty())
    }
}
