//! Device memory: how much there is, when the policy in `lib/` must be asked, pools, and what JavaScript sees of it.

mod accounts;
mod gauge;
mod pool;
mod regions;
mod sharing;

pub use accounts::{Accounts, Category, Tally};
pub use gauge::{Gauge, Weight};
pub use pool::{Block, Pool, PoolLimits};
pub use regions::RegionData;

use super::commands::Fence;
use super::*;
use crate::driver::address_space;
use std::sync::LazyLock;

/// What the driver, its compiler and V8 may still need of a limited address space.
const ADDRESS_SPACE_TO_SPARE: u64 = 256 << 20;

#[derive(Default)]
pub struct Memory {
    accounts: Accounts,
    gauge: Gauge,
    /// The memory policy has seen the running call.
    is_admitted: bool,
    pools: pool::Pools,
    /// Other threads that are waiting for this one to give back what it can.
    requests: Vec<crate::driver::notice::MemoryRequest>,
    /// The bytes that have been allocated since the address space was last looked at.
    unchecked_bytes: u64,
    regions: regions::Regions,
}

impl Memory {
    #[inline(always)]
    pub fn set_admitted(&mut self, is_admitted: bool) {
        self.is_admitted = is_admitted;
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

    /// Under `ulimit -v`, fails as a driver should. One that takes the memory only at its first use may abort then.
    #[inline(always)]
    pub(super) fn check_address_space(&mut self, near: Option<Slot>, bytes: u64) -> Result<()> {
        static IS_LIMITED: LazyLock<bool> = LazyLock::new(address_space::is_limited);
        self.memory.unchecked_bytes += bytes;
        if self.memory.unchecked_bytes < ADDRESS_SPACE_TO_SPARE / 64 {
            return Ok(());
        }
        if *IS_LIMITED && near.is_some_and(|near| self[near].features.contains(Features::SHARES_HOST)) && bytes > 0 {
            let unused = self.all(Kind::Mem).map(|slot| &self[slot]).filter(|entry| entry.as_mem().users.is_empty());
            if !address_space::has_room(unused.map(|entry| entry.bytes).sum::<u64>() + bytes + ADDRESS_SPACE_TO_SPARE) {
                return Err(opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE.into());
            }
        }
        self.memory.unchecked_bytes = 0;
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
        let Entry { bytes, is_pending, ref mut data, .. } = self.objects[slot];
        let from = if is_pending { Category::Pending } else { Category::InUse };
        match data {
            Data::Mem(mem) if mem.pool.is_some() => self.return_block(slot),
            Data::Mem(mem) if bytes > 0 => {
                let users = std::mem::take(&mut mem.users);
                self.book_release(slot, bytes, from, users);
            }
            _ if bytes > 0 => self.book_release(slot, bytes, from, Fence::default()),
            _ => {}
        }
    }

    /// The driver has been given some bytes back, and frees them when the commands before `users` have ended.
    #[inline(always)]
    fn book_release(&mut self, near: Slot, bytes: u64, from: Category, users: Fence) {
        if self.is_withholding() {
            self.book(near, bytes, Some(from), Some(Category::Withheld));
        } else if self.has_passed(&users) {
            self.book(near, bytes, Some(from), None);
        } else {
            self.book_as_pending(near, bytes, from);
            self.free_after(near, users, bytes);
        }
    }

    fn book_as_pending(&mut self, near: Slot, bytes: u64, from: Category) {
        if from != Category::Pending {
            self.book(near, bytes, Some(from), Some(Category::Pending));
            self.note_pending_bytes(bytes);
        }
    }

    /// Counts the bytes of an entry that only running work still keeps.
    pub(super) fn count_as_pending(&mut self, slot: Slot) {
        let entry = &mut self.objects[slot];
        if entry.bytes > 0 && entry.children() == 0 && !std::mem::replace(&mut entry.is_pending, true) {
            self.book_as_pending(slot, self[slot].bytes, Category::InUse);
        }
    }

    /// Drivers disagree on the room that some pixels take, and what a mapping covers depends on that.
    pub fn set_pixel_size(&mut self, image: Slot, bytes: usize) {
        if let objects::Form::Image(shape) = &mut self.objects[image].as_mem_mut().form {
            shape.pixel = bytes;
        }
    }
}
