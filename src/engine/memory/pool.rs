//! Idle buffers, kept by the queue that last used them. The pool owns a block's creation reference, and a lease is
//! a retain with an entry of its own, so the block comes back when that entry and its children have gone.

use super::*;
use crate::driver::memory;
use crate::engine::commands::PutOff;
use crate::engine::objects::{MemData, Owed};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Bounds the search for a block, and the driver's overhead for tiny ones.
const MOST_BLOCKS: usize = 4096;
/// A block goes after it has been idle for this many ticks of the 100 ms timer.
const IDLE_TICKS: u64 = 40;
/// Freeing a GiB of the host's memory takes 100 ms. So garbage is freed in bursts of this length, with rests as long.
const BURST: Duration = Duration::from_millis(5);

/// The most bytes that each pool may hold.
#[derive(Clone, Copy, Default)]
pub struct PoolLimits {
    pub in_host_memory: u64,
    pub on_card: u64,
}

/// What all the pools of a thread share.
#[derive(Default)]
pub(super) struct Pools {
    limits: PoolLimits,
    ticks: u64,
    /// When the timer last ticked, if the pools held anything then.
    last_tick: Option<Instant>,
    sweeps: u64,
    /// When the last burst of freeing began and ended.
    burst: Option<(Instant, Instant)>,
}

#[derive(Default)]
pub struct Pool {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: u64,
    /// A block has come back without a fence.
    has_relied_on_order: bool,
}

pub struct Block {
    buffer: Owned,
    bytes: u64,
    serial: u64,
    /// Commands before this may still use the block, in an order that the pool's queue does not keep.
    busy_until: Fence,
    users: Fence,
    idle_since_tick: u64,
    /// If the collector brought it here, how many sweeps there had been.
    collected_at_sweep: Option<u64>,
}

/// Rounds up to one of sixteen sizes in each doubling, which wastes at most a sixteenth.
fn size_class(size: usize) -> usize {
    size.next_multiple_of(1 << size.max(1).ilog2().saturating_sub(4))
}

impl Engine {
    /// Lends a block of the pool of `queue`. Only commands of `borrower` may still be using it.
    pub fn lease(&mut self, handle: Value, queue: Slot, size: usize, borrower: Option<Slot>) -> Result<Id> {
        let context = self[queue].context_slot();
        let class = if self[queue].quirks.contains(Quirks::CHECKS_BOUNDS) { size } else { size_class(size) };
        let pooled = class as u64 <= self.pool_limit(queue);
        let bytes = if pooled { class } else { size };
        let pool = pooled.then(|| self.id(queue));
        let has_streams = self[context].as_context().has_streams;
        let new = |users: Fence| {
            let earlier_users = if has_streams { users.clone() } else { Fence::default() };
            let data = MemData { size, pool, users, earlier_users, ..Default::default() };
            New::child_of(context, Data::Mem(data)).owning(bytes)
        };
        let raw_context = self.raw(context);
        let make = || memory::create_buffer(raw_context, opencl_sys::CL_MEM_READ_WRITE, bytes, None, false);
        if !pooled {
            return self.create(handle, new(Fence::default()), make);
        }
        self.admit(Some(queue), 0)?;
        let (buffer, users) = match self.take_block(queue, bytes as u64, borrower) {
            Some(block) => (block.buffer, block.users),
            None => {
                // Garbage that is past the pool's limit makes room, so that it never adds to the peak.
                let left = self[queue].as_queue().pool.bytes.saturating_sub(bytes as u64);
                self.trim_pool(queue, left.max(self.pool_limit(queue)));
                let buffer = self.allocate(Some(queue), bytes as u64, make)?;
                self.count_created(Kind::Mem);
                (buffer, Fence::default())
            }
        };
        let slot = self.enter(buffer, new(users), 0);
        self.add_reference(slot)?;
        self.attach(slot, handle)
    }

    fn pool_limit(&self, near: Slot) -> u64 {
        let PoolLimits { in_host_memory, on_card } = self.memory.pools.limits;
        if self[near].features.contains(Features::SHARES_HOST) { in_host_memory } else { on_card }
    }

    fn take_block(&mut self, queue: Slot, bytes: u64, borrower: Option<Slot>) -> Option<Block> {
        let find = |engine: &Self| {
            let blocks = &engine[queue].as_queue().pool.blocks;
            let is_free = |block: &Block| {
                engine.has_passed(&block.busy_until) && engine.has_passed_except_on(&block.users, borrower)
            };
            blocks.iter().rposition(|block| block.bytes == bytes && is_free(block))
        };
        let index = find(self).or_else(|| {
            self.settle_context(self[queue].context_slot());
            find(self)
        })?;
        let pool = &mut self.objects[queue].as_queue_mut().pool;
        pool.bytes -= bytes;
        let block = pool.blocks.remove(index)?;
        self.book(queue, bytes, Some(Category::Cached), None);
        Some(block)
    }

    /// Takes the block of a lease whose entry is being removed.
    pub(super) fn return_block(&mut self, lease: Slot) {
        let Owed { reference: buffer, serial, .. } = self.take_reference(lease, Releaser::Library);
        let (Pools { ticks, sweeps, .. }, entry) = (&self.memory.pools, &mut self.objects[lease]);
        let mut block = Block {
            buffer,
            bytes: entry.bytes,
            serial,
            busy_until: Fence::default(),
            users: std::mem::take(&mut entry.as_mem_mut().users),
            idle_since_tick: *ticks,
            collected_at_sweep: (entry.last_releaser == Releaser::Collector).then_some(*sweeps),
        };
        let home = self[lease].as_mem().pool.and_then(|queue| self.find_live(queue));
        let Some(queue) = home.filter(|_| block.bytes <= self.pool_limit(lease)) else {
            return self.free_block(lease, block, Category::InUse);
        };
        // An in-order queue finishes with the block before it starts on the next lease, and streams wait for its users.
        // With other queues about, or commands that may be held up or are not known here, it waits for all work so far.
        let context = self.context_of(queue);
        let is_ours = !context.has_had_second_queue && context.unset_user_events == 0;
        let relies_on_order = is_ours && !context.has_streams;
        if !is_ours || (context.has_streams && self[lease].shared) {
            block.busy_until = self.fence(self[queue].context_slot());
        }
        self.book(lease, block.bytes, Some(Category::InUse), Some(Category::Cached));
        let may_linger = block.collected_at_sweep.is_some() && self[queue].features.contains(Features::SHARES_HOST);
        let pool = &mut self.objects[queue].as_queue_mut().pool;
        let held_before = pool.bytes;
        pool.bytes += block.bytes;
        pool.has_relied_on_order |= relies_on_order;
        pool.blocks.push_back(block);
        if may_linger {
            self.free_in_bursts(queue, None);
        } else {
            self.trim_pool(queue, held_before.max(self.pool_limit(queue)));
        }
        self.notices.keep_polling();
    }

    /// From now on a block that is lent may be used on another queue than its borrower's.
    pub fn share_pool(&mut self, queue: Slot) {
        self.context_of_mut(queue).has_streams = true;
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

    /// Frees what is past a pool's limit, and the garbage of sweeps before `sweep`, until the burst is over. The rest may
    /// be lent meanwhile.
    fn free_in_bursts(&mut self, queue: Slot, sweep: Option<u64>) {
        let limit = self.pool_limit(queue);
        let mut at = 0;
        loop {
            let now = Instant::now();
            let (began, ended) = self.memory.pools.burst.filter(|it| now - it.1 < BURST).unwrap_or((now, now));
            let pool = &mut self.objects[queue].as_queue_mut().pool;
            let is_over = pool.bytes > limit || pool.blocks.len() > MOST_BLOCKS;
            let found = match sweep {
                _ if is_over => Some(0),
                Some(sweep) => {
                    pool.blocks.range(at..).position(|it| it.collected_at_sweep.is_some_and(|then| then < sweep))
                }
                None => None,
            };
            let Some(skipped) = found.filter(|_| ended - began < BURST) else { return };
            at += skipped;
            let Some(block) = pool.blocks.remove(at) else { return };
            pool.bytes -= block.bytes;
            self.free_block(queue, block, Category::Cached);
            self.memory.pools.burst = Some((began, Instant::now()));
        }
    }

    fn free_block(&mut self, near: Slot, block: Block, from: Category) {
        if self.release_could_wait(near) {
            self.book_as_pending(near, block.bytes, from);
            self.put_off(near, PutOff::Block(block));
        } else {
            self.release_block(near, block, from);
        }
    }

    pub(in crate::engine) fn release_block(&mut self, near: Slot, block: Block, from: Category) {
        let Block { buffer, bytes, serial, users, .. } = block;
        // Another thread may be waiting for the account to fall, and will ask the driver for the room at once.
        self.give_back(Owed { reference: buffer, serial, svm_context: None, by: Releaser::Library });
        self.book_release(near, bytes, from, users);
    }

    fn queues_with_blocks(&self) -> Vec<Slot> {
        self.all(Kind::Queue).filter(|&queue| !self[queue].as_queue().pool.blocks.is_empty()).collect()
    }

    /// Frees the blocks of every pool that `is_unwanted` picks.
    fn free_blocks(&mut self, is_unwanted: impl Fn(&Block) -> bool) {
        for queue in self.queues_with_blocks() {
            let pool = &mut self.objects[queue].as_queue_mut().pool;
            let (unwanted, kept): (VecDeque<_>, _) =
                std::mem::take(&mut pool.blocks).into_iter().partition(&is_unwanted);
            (pool.bytes, pool.blocks) = (kept.iter().map(|block| block.bytes).sum(), kept);
            unwanted.into_iter().for_each(|block| self.free_block(queue, block, Category::Cached));
        }
    }

    pub fn empty_pools(&mut self) {
        self.free_blocks(|_| true);
        self.close_idle_rings();
    }

    pub(in crate::engine) fn has_pooled_blocks(&self) -> bool {
        self.accounts().total().of(Category::Cached).buffers > 0
    }

    /// One tick of the timer has passed.
    pub(in crate::engine) fn age_pools(&mut self) {
        // A busy event loop makes ticks late. One counts for at most half a block's time, so blocks in use are spared.
        let due = self.memory.pools.last_tick.map_or(1, |then| then.elapsed().as_millis() as u64 / 100);
        self.memory.pools.ticks += due.clamp(1, IDLE_TICKS / 2);
        let now = self.memory.pools.ticks;
        if self.has_pooled_blocks() {
            self.free_blocks(|block| now - block.idle_since_tick > IDLE_TICKS);
            self.queues_with_blocks().into_iter().for_each(|queue| self.free_in_bursts(queue, None));
        }
        self.memory.pools.last_tick = self.has_pooled_blocks().then(Instant::now);
    }

    /// At a sweep, frees what the last one brought to a pool in the host's memory and nothing has taken since. A pool
    /// would otherwise fill with garbage of sizes that the program seldom asks for.
    pub(in crate::engine) fn free_unwanted_garbage(&mut self) {
        self.memory.pools.sweeps += 1;
        let now = self.memory.pools.sweeps;
        for queue in self.queues_with_blocks() {
            if self[queue].features.contains(Features::SHARES_HOST) {
                self.free_in_bursts(queue, Some(now));
            }
        }
    }

    /// Returns the limits that held before.
    pub fn set_pool_limits(&mut self, limits: PoolLimits) -> PoolLimits {
        let before = std::mem::replace(&mut self.memory.pools.limits, limits);
        for queue in self.all(Kind::Queue).collect::<Vec<_>>() {
            self.trim_pool(queue, self.pool_limit(queue));
        }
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
