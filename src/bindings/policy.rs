//! What the memory policy in `lib/memory` measures and does.

use super::engine::milliseconds;
use super::*;
use crate::driver::pages;
use crate::engine::memory::{Accounts, Category, PoolLimits, Tally, Weight};
use std::time::Instant;

list_exports!(
    watch_canary,
    is_canary_collected,
    has_collected_fully,
    start_incremental_collection,
    sweep,
    gauge,
    arm_gauge,
    set_step,
    admit,
    usage,
    pending,
    root_devices,
    process_bytes,
    arm_account,
    allow_pending_bytes,
    set_pool_limits,
    empty_pools,
    trim_heap,
    trim_heap_in_background,
    wait_for_pending_memory,
    wait_for_work,
    wait_for_other_threads,
    is_memory_wanted,
    answer_memory_requests
);

/// Watches an object that the caller then drops, to see whether a collection finds anything at all.
#[apply(native)]
fn watch_canary(engine: &mut Engine, scope: Scope) -> Result<()> {
    // It is made here, since a register of the caller's would still hold one that JavaScript made.
    engine.watch_canary(scope.object(&[])?)
}

#[apply(native)]
fn is_canary_collected(engine: &mut Engine) -> Result<bool> {
    Ok(engine.is_canary_collected())
}

/// Whether a full collection has ended since the last call, whoever began it.
#[apply(native)]
fn has_collected_fully(engine: &mut Engine, scope: Scope) -> Result<bool> {
    engine.has_collected_fully(scope)
}

#[apply(native)]
fn start_incremental_collection(_: &mut Engine, scope: Scope) -> Result<()> {
    scope.start_incremental_collection()
}

#[apply(native)]
fn sweep(engine: &mut Engine, young: bool) -> Result<Survivors> {
    Ok(engine.sweep(young))
}

#[apply(record)]
struct Reading {
    weight: Weight,
    /// From its lowest since the gauge was last armed.
    rise: Weight,
    /// How many objects have been made so far.
    serial: u64,
}

#[apply(native)]
fn gauge(engine: &mut Engine) -> Result<Reading> {
    Ok(Reading { weight: engine.gauge().weight(), rise: engine.gauge().rise(), serial: engine.serial() })
}

#[apply(native)]
fn arm_gauge(engine: &mut Engine, bytes: f64, overhead: f64) -> Result<()> {
    engine.gauge().arm(Weight { bytes: bytes as u64, overhead: overhead as u64 });
    Ok(())
}

/// Like `armGauge`, but keeps the rise so far. A step of 0 sends the next create to the policy.
#[apply(native)]
fn set_step(engine: &mut Engine, bytes: f64, overhead: f64) -> Result<()> {
    engine.gauge().set_step(Weight { bytes: bytes as u64, overhead: overhead as u64 });
    Ok(())
}

/// Asks the policy now, if the next create beside this object would.
#[apply(native)]
fn admit(engine: &mut Engine, near: Id) -> Result<()> {
    engine.admit(engine.find_live(near).filter(|&slot| engine[slot].context.is_some()), 0)
}

fn account_of(engine: &Engine, device: Id) -> Result<usize> {
    Ok(engine[engine.require_live(device, Kind::Device)?].account())
}

#[apply(record)]
struct Usage {
    in_use: Tally,
    cached: Tally,
    withheld: Tally,
    pending: Tally,
    peak_bytes: u64,
}

/// Of one device, or of all.
#[apply(native)]
fn usage(engine: &mut Engine, device: Option<Id>) -> Result<Usage> {
    let usage = match device {
        Some(device) => &engine.accounts().device(account_of(engine, device)?).usage,
        None => engine.accounts().total(),
    };
    let [in_use, cached, withheld, pending] =
        [Category::InUse, Category::Cached, Category::Withheld, Category::Pending].map(|it| usage.of(it));
    Ok(Usage { in_use, cached, withheld, pending, peak_bytes: usage.peak() })
}

#[apply(record)]
struct Pending {
    bytes: u64,
    buffers: u64,
    commands: u64,
}

/// Of one device, or of all. Queues get a marker, so that a later call can see their commands end.
#[apply(native)]
fn pending(engine: &mut Engine, device: Option<Id>) -> Result<Pending> {
    engine.follow_queues_with(1);
    engine.settle();
    let account = device.map(|device| account_of(engine, device)).transpose()?;
    let on_device =
        account.map_or(engine.accounts().total(), |it| &engine.accounts().device(it).usage).of(Category::Pending);
    let Tally { bytes, buffers } = engine
        .pending_arrays(account)
        .fold(on_device, |sum, bytes| Tally { bytes: sum.bytes + bytes, buffers: sum.buffers + 1 });
    Ok(Pending { bytes, buffers, commands: engine.pending_commands(account) })
}

/// The root devices behind a context or a device, which may be dead. For any other id, all that are known.
#[apply(native)]
fn root_devices(engine: &mut Engine, id: Id) -> Result<Vec<Id>> {
    let accounts = match engine.find(id).map(|(_, entry)| &entry.data) {
        Some(Data::Context(context)) => context.accounts.to_vec(),
        Some(&Data::Device(account)) => vec![account],
        _ => (0..engine.accounts().count()).collect(),
    };
    let root = |account: usize| {
        let slot = engine.intern(Kind::Device, engine.accounts().device(account).device, None)?;
        Ok(engine.id(slot))
    };
    accounts.into_iter().map(root).collect()
}

/// What all threads hold, pending memory included: on one device, or summed over all.
#[apply(native)]
fn process_bytes(engine: &mut Engine, device: Option<Id>) -> Result<u64> {
    device.map_or(Ok(Accounts::process_total()), |it| Ok(engine.accounts().process_bytes(account_of(engine, it)?)))
}

#[apply(native)]
fn arm_account(engine: &mut Engine, device: Id, above: f64, below: f64) -> Result<()> {
    let index = account_of(engine, device)?;
    engine.accounts_mut().arm(index, above as u64, below as u64);
    Ok(())
}

#[apply(native)]
fn allow_pending_bytes(engine: &mut Engine, bytes: f64) -> Result<()> {
    engine.allow_pending_bytes(bytes as u64);
    Ok(())
}

#[apply(native)]
fn set_pool_limits(engine: &mut Engine, in_host_memory: u64, on_card: u64) -> Result<()> {
    engine.set_pool_limits(PoolLimits { in_host_memory, on_card });
    Ok(())
}

#[apply(native)]
fn empty_pools(engine: &mut Engine, may_wait: MayWait) -> Result<()> {
    engine.empty_pools();
    engine.wait_briefly_for_closed_rings(may_wait);
    Ok(())
}

/// Gives the system what the C library keeps of the buffers that a driver has freed.
#[apply(native)]
fn trim_heap(_: &mut Engine) -> Result<()> {
    pages::trim_heap();
    Ok(())
}

#[apply(native)]
fn trim_heap_in_background(_: &mut Engine) -> Result<()> {
    // If no thread can be had, the pages stay until the next time.
    drop(std::thread::Builder::new().name("opencl-trim".into()).spawn(pages::trim_heap));
    Ok(())
}

#[apply(native)]
fn wait_for_pending_memory(engine: &mut Engine, may_wait: MayWait) -> Result<()> {
    engine.wait_for_pending_memory(may_wait);
    Ok(())
}

/// Waits for all the commands so far, but not for those that a user event blocks.
#[apply(native)]
fn wait_for_work(engine: &mut Engine, timeout_ms: f64, may_wait: MayWait) -> Result<()> {
    let up_to = engine.follow_all(may_wait);
    engine.wait_for_work(may_wait, up_to, Instant::now().checked_add(milliseconds(timeout_ms)));
    Ok(())
}

/// Asks them for memory, until the process holds at most `enough` bytes on the device.
#[apply(native)]
fn wait_for_other_threads(
    engine: &mut Engine,
    device: Id,
    enough: f64,
    timeout_ms: f64,
    may_wait: MayWait,
) -> Result<()> {
    let account = account_of(engine, device)?;
    engine.wait_for_other_threads(may_wait, account, enough as u64, Instant::now() + milliseconds(timeout_ms));
    Ok(())
}

/// Whether another thread is waiting for this one to collect.
#[apply(native)]
fn is_memory_wanted(engine: &mut Engine) -> Result<bool> {
    Ok(engine.is_memory_wanted())
}

#[apply(native)]
fn answer_memory_requests(engine: &mut Engine) -> Result<()> {
    engine.answer_memory_requests();
    Ok(())
}
