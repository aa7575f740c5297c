//! Idle buffers, kept by the queue that last used them. The pool owns a block's creation reference, and a lease is
//! a retain with an entry of its own, so the block comes back when that entry and its children have gone.

use super::accounts::Pot;
use super::create::New;
use super::entry::{Data, MemData};
use super::release::{Owed, Releaser};
use super::*;
use crate::driver::memory;
use std::collections::VecDeque;

/// Bounds the search for a block, and the driver's overhead for tiny ones.
const MOST_BLOCKS: usize = 1024;

#[derive(Default)]
pub struct Pool {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: u64,
    /// A block has come back without a fence.
    has_relied_on_order: bool,
}

struct Block {
    raw: Raw,
    bytes: u64,
    serial: u64,
    /// Commands up to this serial may still use the block, in an order that the pool's queue does not keep.
    busy_until: u64,
}

/// Rounds up to one of sixteen sizes in each doubling, which wastes at most a sixteenth.
fn size_class(size: usize) -> usize {
    size.next_multiple_of(1 << size.max(1).ilog2().saturating_sub(4))
}

impl Engine {
    pub fn lease(&mut self, handle: Value, queue: Slot, size: usize) -> Result<Id> {
        let context = self.table[queue].context_slot();
        let pooled = size_class(size) as u64 <= self.pool_limit;
        let bytes = if pooled { size_class(size) } else { size };
        let mem = MemData { size, pool: pooled.then(|| self.table.id(queue)), ..Default::default() };
        let new = New::of(Kind::Mem, context, Data::Mem(mem)).owning(bytes);
        let raw_context = self.raw(context);
        let make = || memory::create_buffer(raw_context, opencl_sys::CL_MEM_READ_WRITE, bytes, None, false);
        if !pooled {
            return self.create(handle, new, make);
        }
        self.admit(Some(queue), 0)?;
        let raw = match self.take_block(queue, bytes as u64) {
            Some(raw) => raw,
            None => self
                .allocate(Some(queue), bytes as u64, make)
                .inspect(|_| self.counts[Kind::Mem as usize].created += 1)?,
        };
        let slot = self.enter(raw, new, 0);
        self.add_reference(slot)?;
        self.attach(slot, handle)
    }

    fn take_block(&mut self, queue: Slot, bytes: u64) -> Option<Raw> {
        let context = self.table[queue].context_slot();
        self.settle_front(context);
        let oldest = self.pending.oldest_in(context).unwrap_or(u64::MAX);
        let pool = &mut self.table[queue].as_queue_mut().pool;
        let index = pool.blocks.iter().rposition(|block| block.bytes == bytes && block.busy_until < oldest)?;
        pool.bytes -= bytes;
        let raw = pool.blocks.remove(index)?.raw;
        self.book(queue, bytes, Some(Pot::Cached), None);
        Some(raw)
    }

    /// Takes the block of a lease whose entry is being removed.
    pub(super) fn return_block(&mut self, lease: Slot) {
        let entry = &self.table[lease];
        let mut block = Block { raw: entry.raw, bytes: entry.bytes, serial: entry.serial, busy_until: 0 };
        let home = entry.as_mem().pool.and_then(|queue| self.alive(queue));
        let Some(queue) = home.filter(|_| block.bytes <= self.pool_limit) else {
            return self.free_block(lease, &block, Pot::InUse);
        };
        // A lone in-order queue finishes with the block before it starts on the next lease. With other queues about,
        // or commands that may be held up, the block waits for all work so far.
        let context = self.context_of(queue);
        if context.has_had_company || context.unset_user_events > 0 {
            block.busy_until = self.fence(self.table[queue].context_slot());
        }
        self.book(lease, block.bytes, Some(Pot::InUse), Some(Pot::Cached));
        let pool = &mut self.table[queue].as_queue_mut().pool;
        pool.bytes += block.bytes;
        pool.has_relied_on_order |= block.busy_until == 0;
        pool.blocks.push_back(block);
        self.trim_pool(queue, self.pool_limit);
    }

    /// Blocks have been reused on the strength of their queue's order. Before another queue joins the context, that
    /// work must be out of its way.
    pub fn order_after_pools(&mut self, newcomer: Slot) {
        let queues = self.context_of(newcomer).queues.clone();
        self.context_of_mut(newcomer).has_had_company |= queues.len() > 1;
        for home in queues {
            if self.table[home].as_queue().pool.has_relied_on_order {
                self.order_after(newcomer, home);
            }
        }
    }

    pub(super) fn trim_pool(&mut self, queue: Slot, limit: u64) {
        loop {
            let pool = &mut self.table[queue].as_queue_mut().pool;
            let over = pool.bytes > limit || pool.blocks.len() > MOST_BLOCKS;
            let Some(block) = over.then(|| pool.blocks.pop_front()).flatten() else { return };
            pool.bytes -= block.bytes;
            self.free_block(queue, &block, Pot::Cached);
        }
    }

    fn free_block(&mut self, near: Slot, block: &Block, from: Pot) {
        self.book(near, block.bytes, Some(from), self.pot_after_release());
        let Block { raw, serial, .. } = *block;
        let _ = self.give_back(Owed { kind: Kind::Mem, serial, raw, svm_context: None, by: Releaser::Library });
    }

    pub fn trim_pools(&mut self, limit: u64) {
        for queue in self.all(Kind::Queue).collect::<Vec<_>>() {
            self.trim_pool(queue, limit);
        }
    }

    pub fn set_pool_limit(&mut self, limit: u64) {
        self.pool_limit = limit;
        self.trim_pools(limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_class_wastes_at_most_a_sixteenth_and_nothing_at_a_power_of_two() {
        assert!((1..100_000).all(|size| (size..=size + size / 16).contains(&size_class(size))));
        assert!((0..40).all(|bits| size_class(1 << bits) == 1 << bits));
    }
}
