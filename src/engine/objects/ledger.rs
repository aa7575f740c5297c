//! The count of the references that have reached the driver, and the releases that are being withheld from it.

use crate::driver::{Kind, Owned, Raw};
use crate::error::Result;
use std::cmp::Reverse;
use strum::VariantArray;

/// Who gives a reference back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Releaser {
    Program,
    Scope,
    Collector,
    Exit,
    Library,
}

/// The calls that have reached the driver for one kind.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub created: u64,
    pub retained: u64,
    pub released_by: [u64; Releaser::VARIANTS.len()],
}

/// One reference to give back to the driver.
pub struct Owed {
    pub reference: Owned,
    pub serial: u64,
    /// With this, the reference is an SVM allocation's last, and giving it back frees the memory.
    pub svm_context: Option<Raw>,
    pub by: Releaser,
}

impl Owed {
    #[inline(always)]
    pub fn release(self) -> Result<()> {
        match self.svm_context {
            Some(context) => self.reference.free_svm(context),
            None => self.reference.release(),
        }
    }
}

/// The order of every automatic release: by kind, and newest first within a kind.
pub fn order(kind: Kind, serial: u64) -> (Kind, Reverse<u64>) {
    (kind, Reverse(serial))
}

#[derive(Default)]
pub struct Ledger {
    counts: [Counts; Kind::COUNT],
    is_withholding: bool,
    withheld: Vec<Owed>,
}

impl Ledger {
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }

    #[inline(always)]
    pub fn count_created(&mut self, kind: Kind) {
        self.counts[kind as usize].created += 1;
    }

    #[inline(always)]
    pub fn count_released(&mut self, kind: Kind, by: Releaser) {
        self.counts[kind as usize].released_by[by as usize] += 1;
    }

    #[inline(always)]
    pub fn retain(&mut self, object: &mut Owned) -> Result<()> {
        object.retain().map(|()| self.counts[object.kind() as usize].retained += 1)
    }

    #[inline(always)]
    pub fn release(&mut self, owed: Owed) -> Result<()> {
        if self.is_withholding {
            self.withheld.push(owed);
            return Ok(());
        }
        self.count_released(owed.reference.kind(), owed.by);
        owed.release()
    }

    #[inline(always)]
    pub fn is_withholding(&self) -> bool {
        self.is_withholding
    }

    /// Starts or stops keeping releases from the driver, and returns the setting that held before.
    pub fn withhold(&mut self, on: bool) -> bool {
        std::mem::replace(&mut self.is_withholding, on)
    }

    /// The withheld releases, in order and counted, for the caller to make.
    pub fn take_withheld(&mut self) -> Vec<Owed> {
        let mut withheld = std::mem::take(&mut self.withheld);
        withheld.sort_by_key(|owed| order(owed.reference.kind(), owed.serial));
        withheld.iter().for_each(|owed| self.count_released(owed.reference.kind(), owed.by));
        withheld
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owed(kind: Kind, serial: u64) -> Owed {
        Owed { reference: Owned::none(kind, Raw::made_up(1)), serial, svm_context: None, by: Releaser::Exit }
    }

    #[test]
    fn withheld_releases_come_out_by_kind_and_newest_first_and_count_only_then() {
        let mut ledger = Ledger::default();
        assert!(!ledger.withhold(true));
        for (kind, serial) in [(Kind::Context, 1), (Kind::Mem, 2), (Kind::Event, 3), (Kind::Mem, 4)] {
            ledger.release(owed(kind, serial)).unwrap();
        }
        let released = |ledger: &Ledger| ledger.counts()[Kind::Mem as usize].released_by[Releaser::Exit as usize];
        assert_eq!(released(&ledger), 0);
        assert_eq!(ledger.take_withheld().iter().map(|owed| owed.serial).collect::<Vec<_>>(), [3, 4, 2, 1]);
        assert_eq!((released(&ledger), ledger.take_withheld().len()), (2, 0));
    }
}
