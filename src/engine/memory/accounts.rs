//! Device memory, counted for each root device. An object counts against every device of its context, since the
//! driver may keep a copy on each, and once in the total.

use crate::driver::Raw;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    /// Owned by a handle, or kept by a child or a command.
    InUse,
    /// Idle in a pool.
    Cached,
    /// Released by the program, but not yet at the driver.
    Withheld,
    /// Released, but commands still use it, or its release waits for them.
    Pending,
}

#[macro_rules_attribute::apply(crate::js::record)]
#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct Tally {
    pub bytes: u64,
    pub buffers: u64,
}

#[derive(Default)]
pub struct Usage {
    tallies: [Tally; 4],
    peak: u64,
}

impl Usage {
    pub fn of(&self, category: Category) -> Tally {
        self.tallies[category as usize]
    }

    pub fn peak(&self) -> u64 {
        self.peak
    }

    #[inline(always)]
    fn book(&mut self, bytes: u64, from: Option<Category>, to: Option<Category>) {
        if let Some(category) = from {
            let tally = &mut self.tallies[category as usize];
            *tally = Tally { bytes: tally.bytes - bytes, buffers: tally.buffers - 1 };
        }
        if let Some(category) = to {
            let tally = &mut self.tallies[category as usize];
            *tally = Tally { bytes: tally.bytes + bytes, buffers: tally.buffers + 1 };
            self.peak = self.peak.max(self.allocated());
        }
    }

    #[inline(always)]
    pub fn allocated(&self) -> u64 {
        [Category::InUse, Category::Cached, Category::Withheld].iter().map(|&category| self.of(category).bytes).sum()
    }
}

pub struct Account {
    pub device: Raw,
    pub usage: Usage,
    pub largest_allocation: u64,
    /// The bytes that all threads of the process hold on the device.
    process_bytes: &'static AtomicU64,
    /// A request that would take `process_bytes` past this goes to the policy first.
    ask_above: u64,
    /// Falling below this sends the next request to the policy.
    ask_below: u64,
}

#[derive(Default)]
pub struct Accounts {
    devices: Vec<Account>,
    total: Usage,
}

/// The bytes that all threads hold, by the device's address.
fn process_totals() -> MutexGuard<'static, BTreeMap<usize, &'static AtomicU64>> {
    static TOTALS: Mutex<BTreeMap<usize, &'static AtomicU64>> = Mutex::new(BTreeMap::new());
    TOTALS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Accounts {
    /// What all threads hold on all devices. An object counts once for each device of its context.
    pub fn process_total() -> u64 {
        process_totals().values().map(|bytes| bytes.load(Relaxed)).sum()
    }

    pub fn open(&mut self, device: Raw, largest_allocation: u64) -> usize {
        let process_bytes = *process_totals().entry(device.address()).or_insert_with(|| Box::leak(Box::default()));
        self.devices.push(Account {
            device,
            usage: Usage::default(),
            largest_allocation,
            process_bytes,
            ask_above: 0,
            ask_below: 0,
        });
        self.devices.len() - 1
    }

    pub fn device(&self, index: usize) -> &Account {
        &self.devices[index]
    }

    pub fn count(&self) -> usize {
        self.devices.len()
    }

    pub fn total(&self) -> &Usage {
        &self.total
    }

    pub fn process_bytes(&self, index: usize) -> u64 {
        self.devices[index].process_bytes.load(Relaxed)
    }

    pub fn arm(&mut self, index: usize, above: u64, below: u64) {
        (self.devices[index].ask_above, self.devices[index].ask_below) = (above, below);
    }

    #[inline(always)]
    pub fn must_ask(&self, accounts: &[usize], bytes: u64) -> bool {
        let over = |account: &Account| account.process_bytes.load(Relaxed).saturating_add(bytes) > account.ask_above;
        accounts.iter().any(|&index| over(&self.devices[index]))
    }

    /// Moves one object's bytes. `None` is the driver.
    #[inline(always)]
    pub fn book(&mut self, accounts: &[usize], bytes: u64, from: Option<Category>, to: Option<Category>) {
        self.total.book(bytes, from, to);
        for &index in accounts {
            let account = &mut self.devices[index];
            account.usage.book(bytes, from, to);
            if from.is_none() {
                account.process_bytes.fetch_add(bytes, Relaxed);
            } else if to.is_none() && account.process_bytes.fetch_sub(bytes, Relaxed) - bytes < account.ask_below {
                account.ask_above = 0;
            }
        }
    }

    /// The withheld releases have reached the driver.
    pub fn clear_withheld(&mut self) {
        self.total.tallies[Category::Withheld as usize] = Tally::default();
        for account in &mut self.devices {
            let withheld = std::mem::take(&mut account.usage.tallies[Category::Withheld as usize]);
            account.process_bytes.fetch_sub(withheld.bytes, Relaxed);
            account.ask_above = 0;
        }
    }
}

/// What an ended thread could not free must not count against the others for ever.
impl Drop for Account {
    fn drop(&mut self) {
        self.process_bytes.fetch_sub(self.usage.allocated() + self.usage.of(Category::Pending).bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_counts_on_each_device_and_once_in_the_total() {
        let mut accounts = Accounts::default();
        let both = [accounts.open(Raw::made_up(1), 0), accounts.open(Raw::made_up(2), 0)];
        accounts.book(&both, 100, None, Some(Category::InUse));
        accounts.book(&both, 100, Some(Category::InUse), Some(Category::Cached));
        assert_eq!((accounts.total.allocated(), accounts.total.peak), (100, 100));
        assert!(accounts.devices.iter().all(|account| account.usage.tallies[1] == Tally { bytes: 100, buffers: 1 }));
    }

    #[test]
    fn threads_see_each_others_bytes_until_they_end() {
        let (mut mine, mut theirs) = (Accounts::default(), Accounts::default());
        let (a, b) = (mine.open(Raw::made_up(3), 0), theirs.open(Raw::made_up(3), 0));
        mine.devices[a].ask_above = 100;
        theirs.book(&[b], 90, None, Some(Category::InUse));
        assert!(mine.must_ask(&[a], 20));
        drop(theirs);
        assert!(!mine.must_ask(&[a], 20));
    }
}
