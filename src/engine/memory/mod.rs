//! Device memory: how much there is, when the policy in `lib/` must be asked, pools, and what JavaScript sees of it.

mod accounts;
mod gauge;
mod pool;
mod regions;

pub use accounts::{Accounts, Category, Tally};
pub use gauge::Gauge;
pub use pool::Pool;
pub use regions::RegionData;

use super::*;

#[derive(Default)]
pub struct Memory {
    accounts: Accounts,
    gauge: Gauge,
    /// The memory policy has seen the running call.
    is_admitted: bool,
    /// The most bytes that each pool may hold.
    pool_limit: u64,
    regions: regions::Regions,
}

impl Memory {
    #[inline(always)]
    pub fn set_admitted(&mut self, is_admitted: bool) {
        self.is_admitted = is_admitted;
    }

    /// Weighs an object that has got its first handle, and returns the weight.
    #[inline(always)]
    pub fn add_weight(&mut self, kind: Kind, bytes: u64) -> u64 {
        let weight = gauge::weight_of(kind) + bytes;
        self.gauge.add(weight);
        weight
    }

    #[inline(always)]
    pub fn remove_weight(&mut self, weight: u64) {
        self.gauge.remove(weight);
    }
}

impl Engine {
    pub fn accounts(&self) -> &Accounts {
        &self.memory.accounts
    }

    pub fn accounts_mut(&mut self) -> &mut Accounts {
        &mut self.memory.accounts
    }

    pub fn gauge(&mut self) -> &mut Gauge {
        &mut self.memory.gauge
    }

    /// Fails, so that the call is run again after the policy has seen it, if an alarm has gone off.
    #[inline(always)]
    pub fn admit(&mut self, near: Option<Slot>, bytes: u64) -> Result<()> {
        let over = |near| bytes > 0 && self.memory.accounts.must_ask(&self.context_of(near).accounts, bytes);
        if (near.is_some_and(over) || self.memory.gauge.is_due()) && !self.memory.is_admitted {
            return Err(Fault::Memory { status: 0, context: self.context_id(near), bytes }.into());
        }
        Ok(())
    }

    /// Moves bytes between categories, in the accounts of the context of `near`. `None` is the driver.
    #[inline(always)]
    fn book(&mut self, near: Slot, bytes: u64, from: Option<Category>, to: Option<Category>) {
        let context = self.objects[self.objects[near].context_slot()].as_context();
        self.memory.accounts.book(&context.accounts, bytes, from, to);
    }

    #[inline(always)]
    pub(super) fn count_bytes(&mut self, slot: Slot) {
        if self[slot].bytes > 0 {
            self.book(slot, self[slot].bytes, None, Some(Category::InUse));
        }
    }

    /// Sends the bytes of an entry that is being removed to its pool, or to the driver.
    #[inline(always)]
    pub(super) fn free_bytes(&mut self, slot: Slot) {
        let entry = &self[slot];
        if matches!(&entry.data, Data::Mem(mem) if mem.pool.is_some()) {
            self.return_block(slot);
        } else if entry.bytes > 0 {
            self.book(slot, entry.bytes, Some(Category::InUse), self.category_after_release());
        }
    }

    #[inline(always)]
    fn category_after_release(&self) -> Option<Category> {
        self.is_withholding().then_some(Category::Withheld)
    }

    /// Drivers disagree on the room that some pixels take, and what a mapping covers depends on that.
    pub fn set_pixel_size(&mut self, image: Slot, bytes: usize) {
        if let objects::Form::Image(shape) = &mut self.objects[image].as_mem_mut().form {
            shape.pixel = bytes;
        }
    }
}
