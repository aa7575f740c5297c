//! The engine as a whole: counts, sweeps, memory accounts, deliveries and exit.

use super::*;
use crate::js::Weak;
use crate::lifetime::accounts::Usage;
use crate::lifetime::notices::Delivery;
use crate::lifetime::release::Releaser;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"kinds", kinds)?;
    exports.add(c"configure", configure)?;
    exports.add(c"counts", counts)?;
    exports.add(c"objects", objects)?;
    exports.add(c"settle", settle)?;
    exports.add(c"linger", linger)?;
    exports.add(c"watchCanary", watch_canary)?;
    exports.add(c"sweep", sweep)?;
    exports.add(c"takeCollected", take_collected)?;
    exports.add(c"gauge", gauge)?;
    exports.add(c"armGauge", arm_gauge)?;
    exports.add(c"admit", admit)?;
    exports.add(c"usage", usage)?;
    exports.add(c"rootDevices", root_devices)?;
    exports.add(c"processBytes", process_bytes)?;
    exports.add(c"armAccount", arm_account)?;
    exports.add(c"setPoolLimit", set_pool_limit)?;
    exports.add(c"emptyPools", empty_pools)?;
    exports.add(c"fence", fence)?;
    exports.add(c"waitForFence", wait_for_fence)?;
    exports.add(c"deliveries", deliveries)?;
    exports.add(c"outlook", outlook)?;
    exports.add(c"releaseAll", release_all)?;
    exports.add(c"exitWithWorkRunning", exit_with_work_running)
}

fn milliseconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count.max(0.0) / 1000.0).unwrap_or(Duration::MAX)
}

fn kinds(_: &mut Engine) -> Result<Vec<String>> {
    Ok(Kind::ALL.map(Kind::name).into())
}

fn configure(engine: &mut Engine, withholding: bool, exit_timeout: f64) -> Result<()> {
    engine.withholding = withholding;
    engine.set_exit_timeout(milliseconds(exit_timeout));
    Ok(())
}

fn counts(engine: &mut Engine) -> Result<Vec<(u64, u64, Vec<u64>)>> {
    Ok(engine.counts.iter().map(|counts| (counts.created, counts.retained, counts.released_by.into())).collect())
}

/// An id, a kind, references, bytes, a label, and the ids of the holders.
type Object = (Id, usize, u32, u64, Option<String>, Vec<Id>);

/// The live objects, and the dead ones that a live one keeps in the driver, oldest first. A dead one is listed
/// under the id that its handle had.
fn objects(engine: &mut Engine) -> Result<Vec<Object>> {
    let table = &engine.table;
    let counted = Kind::ALL.into_iter().filter(|&kind| kind != Kind::Mapping);
    let slots: Vec<Slot> = counted.flat_map(|kind| engine.all(kind)).filter(|&slot| !table[slot].immortal).collect();
    let mut holders: BTreeMap<Slot, BTreeSet<Slot>> = BTreeMap::new();
    for &holder in slots.iter().filter(|&&slot| table[slot].references > 0) {
        let mut held = engine.held_by(holder);
        while let Some(slot) = held.pop() {
            if holders.entry(slot).or_default().insert(holder) && table[slot].references == 0 {
                held.extend(engine.held_by(slot));
            }
        }
    }
    let mut listed: Vec<Slot> =
        slots.into_iter().filter(|slot| table[*slot].references > 0 || holders.contains_key(slot)).collect();
    listed.sort_by_key(|&slot| table[slot].serial);
    let describe = |slot: Slot| {
        let entry = &table[slot];
        let id = if entry.references > 0 { table.id(slot) } else { table.previous_id(slot) };
        let held_by = holders.get(&slot).into_iter().flatten().map(|&holder| table.id(holder)).collect();
        (id, entry.kind as usize, entry.references, entry.bytes, entry.label.as_deref().map(String::from), held_by)
    };
    Ok(listed.into_iter().map(describe).collect())
}

/// Like `settle`, after a moment for the last commands of released queues.
fn linger(engine: &mut Engine) -> Result<()> {
    engine.linger(|_, queue| queue.references == 0);
    Ok(())
}

fn settle(engine: &mut Engine) -> Result<()> {
    engine.settle();
    Ok(())
}

fn watch_canary(engine: &mut Engine, object: Value) -> Result<()> {
    engine.canary = Some(Weak::new(engine.env(), object)?);
    Ok(())
}

/// Returns whether the canary has been collected.
fn sweep(engine: &mut Engine, young: bool) -> Result<bool> {
    engine.sweep(young);
    Ok(engine.canary.take().is_none_or(|canary| canary.get().is_none()))
}

/// The ids that the collector has released since the last call, and whether to go on noting them.
fn take_collected(engine: &mut Engine, keep_noting: bool) -> Result<Option<Vec<Id>>> {
    Ok(std::mem::replace(&mut engine.journal, keep_noting.then(Vec::new)).filter(|ids| !ids.is_empty()))
}

/// The weight, its lowest since the gauge was last reset, the serial, the bytes in use, and the haste.
fn gauge(engine: &mut Engine) -> Result<Vec<u64>> {
    let gauge = &engine.gauge;
    Ok(vec![gauge.weight, gauge.floor, engine.serial, engine.accounts.total.pots[0].bytes, gauge.haste])
}

fn arm_gauge(engine: &mut Engine, step: f64, ceiling: f64, delay: f64) -> Result<()> {
    engine.gauge.arm(step as u64, ceiling as u64, milliseconds(delay));
    Ok(())
}

/// Asks the policy now, if the next create beside this object would.
fn admit(engine: &mut Engine, near: Id) -> Result<()> {
    engine.admit(engine.alive(near).filter(|&slot| engine.table[slot].context.is_some()), 0)
}

fn account_of(engine: &Engine, device: Id) -> Result<usize> {
    Ok(engine.table[engine.live(device, Kind::Device)?].account())
}

/// Bytes and buffers in use, cached and withheld, then the peak: of one device, or in all.
fn usage(engine: &mut Engine, device: Option<Id>) -> Result<Vec<u64>> {
    let Usage { pots, peak } = match device {
        Some(device) => &engine.accounts.devices[account_of(engine, device)?].usage,
        None => &engine.accounts.total,
    };
    Ok(pots.iter().flat_map(|tally| [tally.bytes, tally.buffers]).chain([*peak]).collect())
}

/// The root devices behind a context or a device, which may be dead. For any other id, all that are known.
fn root_devices(engine: &mut Engine, id: Id) -> Result<Vec<Id>> {
    let accounts = match engine.table.find(id).map(|(_, entry)| &entry.data) {
        Some(Data::Context(context)) => context.accounts.clone(),
        Some(&Data::Device(account)) => vec![account],
        _ => (0..engine.accounts.devices.len()).collect(),
    };
    let root = |account: usize| {
        let slot = engine.intern(Kind::Device, engine.accounts.devices[account].device, None)?;
        Ok(engine.table.id(slot))
    };
    accounts.into_iter().map(root).collect()
}

fn process_bytes(engine: &mut Engine, device: Id) -> Result<u64> {
    Ok(engine.accounts.devices[account_of(engine, device)?].process_bytes.load(Relaxed))
}

fn arm_account(engine: &mut Engine, device: Id, above: f64, below: f64) -> Result<()> {
    let index = account_of(engine, device)?;
    let account = &mut engine.accounts.devices[index];
    (account.ask_above, account.ask_below) = (above as u64, below as u64);
    Ok(())
}

fn set_pool_limit(engine: &mut Engine, bytes: u64) -> Result<()> {
    engine.set_pool_limit(bytes);
    Ok(())
}

fn empty_pools(engine: &mut Engine) -> Result<()> {
    engine.trim_pools(0);
    Ok(())
}

fn fence(engine: &mut Engine) -> Result<u64> {
    Ok(engine.fence_all())
}

/// Commands that are blocked by a user event are not waited for.
fn wait_for_fence(engine: &mut Engine, fence: u64, timeout: f64) -> Result<bool> {
    let passed =
        engine.wait_while(Instant::now().checked_add(milliseconds(timeout)), |engine| engine.has_running_work(fence));
    engine.settle();
    Ok(passed)
}

fn deliveries(engine: &mut Engine, thorough: bool) -> Result<Vec<Delivery>> {
    Ok(engine.deliveries(thorough))
}

fn outlook(engine: &mut Engine) -> Result<u32> {
    Ok(engine.outlook() as u32)
}

fn release_all(engine: &mut Engine, by: usize) -> Result<(Vec<u64>, bool)> {
    let (released, timed_out) = engine.release_all(Releaser::ALL[by]);
    Ok((released.into(), timed_out))
}

fn exit_with_work_running(engine: &mut Engine, code: Option<i32>) -> Result<()> {
    engine.exit_with_work_running(code);
    Ok(())
}
