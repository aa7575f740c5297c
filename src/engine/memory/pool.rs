//! Idle buffers, kept by the queue that last used them. The pool owns a block's creation reference, and a lease is
//! a retain with an entry of its own, so the block comes back when that entry and its children have gone.

use super::*;
use crate::driver::memory;
use crate::engine::commands::Fence;
use crate::engine::objects::{MemData, Owed};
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
    buffer: Owned,
    bytes: u64,
    serial: u64,
    /// Commands before this may still use the block, in an order that the pool's queue does not keep.
    busy_until: Fence,
}

/// Rounds up to one of sixteen sizes in each doubling, which wastes at most a sixteenth.
fn size_class(size: usize) -> usize {
    size.next_multiple_of(1 << size.max(1).ilog2().saturating_sub(4))
}

impl Engine {
    pub fn lease(&mut self, handle: Value, queue: Slot, size: usize) -> Result<Id> {
        let context = self[queue].context_slot();
        let pooled = size_class(size) as u64 <= self.memory.pool_limit;
        let bytes = if pooled { size_class(size) } else { size };
        let mem = MemData { size, pool: pooled.then(|| self.id(queue)), ..Default::default() };
        let new = New::child_of(context, Data::Mem(mem)).owning(bytes);
        let raw_context = self.raw(context);
        let make = || memory::create_buffer(raw_context, opencl_sys::CL_MEM_READ_WRITE, bytes, None, false);
        if !pooled {
            return self.create(handle, new, make);
        }
        self.admit(Some(queue), 0)?;
        let buffer = match self.take_block(queue, bytes as u64) {
            Some(buffer) => buffer,
            None => self.allocate(Some(queue), bytes as u64, make).inspect(|_| self.count_created(Kind::Mem))?,
        };
        let slot = self.enter(buffer, new, 0);
        self.add_reference(slot)?;
        self.attach(slot, handle)
    }

    fn take_block(&mut self, queue: Slot, bytes: u64) -> Option<Owned> {
        let find = |engine: &Self| {
            let blocks = &engine[queue].as_queue().pool.blocks;
            blocks.iter().rposition(|block| block.bytes == bytes && engine.has_passed(&block.busy_until))
        };
        let index = find(self).or_else(|| {
            self.settle_context(self[queue].context_slot());
            find(self)
        })?;
        let pool = &mut self.objects[queue].as_queue_mut().pool;
        pool.bytes -= bytes;
        let block = pool.blocks.remove(index)?;
        self.book(queue, bytes, Some(Category::Cached), None);
        Some(block.buffer)
    }

    /// Takes the block of a lease whose entry is being removed.
    pub(super) fn return_block(&mut self, lease: Slot) {
        let Owed { reference: buffer, serial, .. } = self.take_reference(lease, Releaser::Library);
        let mut block = Block { buffer, bytes: self[lease].bytes, serial, busy_until: Fence::default() };
        let home = self[lease].as_mem().pool.and_then(|queue| self.find_live(queue));
        let Some(queue) = home.filter(|_| block.bytes <= self.memory.pool_limit) else {
            return self.free_block(lease, block, Category::InUse);
        };
        // A lone in-order queue finishes with the block before it starts on the next lease. With other queues about,
        // or commands that may be held up, the block waits for all work so far.
        let context = self.context_of(queue);
        let relies_on_order = !context.has_had_second_queue && context.unset_user_events == 0;
        if !relies_on_order {
            block.busy_until = self.fence(self[queue].context_slot());
        }
        self.book(lease, block.bytes, Some(Category::InUse), Some(Category::Cached));
        let pool = &mut self.objects[queue].as_queue_mut().pool;
        pool.bytes += block.bytes;
        pool.has_relied_on_order |= relies_on_order;
        pool.blocks.push_back(block);
        self.trim_pool(queue, self.memory.pool_limit);
    }

    /// Blocks have been reused on the strength of their queue's order. Before another queue joins the context, that
    /// work must be out of its way.
    pub fn order_after_pools(&mut self, newcomer: Slot, may_wait: MayWait) {
        let queues = self.context_of(newcomer).queues.clone();
        self.context_of_mut(newcomer).has_had_second_queue |= queues.len() > 1;
        for home in queues {
            if self[home].as_queue().pool.has_relied_on_order {
                self.order_after_or_wait(newcomer, home, may_wait);
            }
        }
    }

    pub(in crate::engine) fn trim_pool(&mut self, queue: Slot, limit: u64) {
        loop {
            let pool = &mut self.objects[queue].as_queue_mut().pool;
            let over = pool.bytes > limit || pool.blocks.len() > MOST_BLOCKS;
            let Some(block) = over.then(|| pool.blocks.pop_front()).flatten() else { return };
            pool.bytes -= block.bytes;
            self.free_block(queue, block, Category::Cached);
        }
    }

    fn free_block(&mut self, near: Slot, Block { buffer, bytes, serial, .. }: Block, from: Category) {
        self.book(near, bytes, Some(from), self.category_after_release());
        self.give_back(Owed { reference: buffer, serial, svm_context: None, by: Releaser::Library });
    }

    pub fn trim_pools(&mut self, limit: u64) {
        for queue in self.all(Kind::Queue).collect::<Vec<_>>() {
            self.trim_pool(queue, limit);
        }
    }

    /// Returns the limit that held before.
    pub fn set_pool_limit(&mut self, limit: u64) -> u64 {
        let before = std::mem::replace(&mut self.memory.pool_limit, limit);
        self.trim_pools(limit);
        before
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
