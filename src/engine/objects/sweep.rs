//! Releases what collected handles owned: one by one from finalizers, or all at once after a forced collection,
//! since finalizers wait for the event loop.

use super::release::Releaser;
use super::*;
use crate::driver::features::Features;

/// Handles looked at in one handle scope.
const BATCH: usize = 1024;

impl Engine {
    pub(super) fn on_finalized(&mut self, id: Id) {
        let Some(slot) = self.alive(id).filter(|&slot| self.has_lost_its_handle(slot)) else { return };
        // NVIDIA's release of a program or a buffer waits for running work, and a finalizer must not.
        let entry = &self.table[slot];
        if matches!(entry.kind, Kind::Kernel | Kind::Program | Kind::Mem)
            && !entry.features.contains(Features::SHARES_HOST)
            && self.context_of(slot).unset_user_events == 0
        {
            self.guard_until_work_ends(slot);
        }
        self.mark_collected(slot);
        self.release_ripe();
    }

    /// A young sweep looks only at handles that a young collection could have reached.
    pub fn sweep(&mut self, young: bool) {
        let oldest = if young { self.swept_at[2] } else { 0 };
        self.swept_at = [self.serial, self.swept_at[0], self.swept_at[1]];
        self.settle();
        for kind in Kind::ALL {
            let recent: Vec<Slot> = self.all(kind).take_while(|&slot| self.table[slot].serial > oldest).collect();
            let mut lost = Vec::new();
            for batch in recent.chunks(BATCH) {
                self.env().scoped(|| {
                    lost.extend(
                        batch.iter().filter(|&&slot| self.has_lost_its_handle(slot)).map(|&slot| self.table.id(slot)),
                    );
                });
            }
            for id in lost {
                if let Some(slot) = self.alive(id) {
                    self.mark_collected(slot);
                }
            }
        }
        self.release_ripe();
        self.settle();
        self.release_ripe();
    }

    fn has_lost_its_handle(&self, slot: Slot) -> bool {
        let entry = &self.table[slot];
        !entry.immortal && entry.handle.as_ref().is_some_and(|handle| handle.get().is_none())
    }

    fn mark_collected(&mut self, slot: Slot) {
        let entry = &mut self.table[slot];
        (entry.handle, entry.collected) = (None, true);
        // Nobody can set it now, and whatever holds it is waiting for just that.
        if entry.is_unset_user_event() && entry.is_held() {
            self.fail_user_event(slot);
        }
        self.tidy(slot);
    }

    /// Releases kind by kind, because releasing one object ripens those that it held.
    pub(super) fn release_ripe(&mut self) {
        let mut by_kind: [Vec<Id>; Kind::COUNT] = Default::default();
        loop {
            for id in self.ripe.drain(..) {
                if let Some((_, entry)) = self.table.find(id) {
                    by_kind[entry.kind as usize].push(id);
                }
            }
            let Some(mut ids) = by_kind.iter_mut().find(|ids| !ids.is_empty()).map(std::mem::take) else { return };
            self.sort_for_release(&mut ids);
            for id in ids {
                let Some(slot) = self.alive(id) else { continue };
                if self.table[slot].collected && !self.table[slot].is_held() {
                    self.kill(slot, Releaser::Collector);
                    if let Some(journal) = &mut self.journal {
                        journal.push(id);
                        self.keep_polling();
                    }
                }
            }
        }
    }
}
