//! The engine as a whole: counts, sweeps, memory accounts, deliveries and exit.

use super::*;
use crate::engine::memory::{Category, Tally};
use crate::engine::notices::{Delivery, Outlook};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

list_exports!(
    configure,
    counts,
    objects,
    settle,
    wait_briefly,
    watch_canary,
    sweep,
    take_collected,
    gauge,
    arm_gauge,
    admit,
    usage,
    root_devices,
    process_bytes,
    arm_account,
    set_pool_limit,
    empty_pools,
    follow_all,
    wait_for_work,
    deliveries,
    outlook,
    release_all,
    exit_with_work_running
);

fn milliseconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count.max(0.0) / 1000.0).unwrap_or(Duration::MAX)
}

#[apply(native)]
fn configure(engine: &mut Engine, withholding: bool, exit_timeout_ms: f64) -> Result<()> {
    engine.withhold_releases(withholding);
    engine.set_exit_timeout(milliseconds(exit_timeout_ms));
    Ok(())
}

#[apply(record)]
struct KindCounts {
    created: u64,
    retained: u64,
    released_by: Vec<u64>,
}

/// One for each kind, with a count for each releaser.
#[apply(native)]
fn counts(engine: &mut Engine) -> Result<Vec<KindCounts>> {
    let of_kind =
        |it: &Counts| KindCounts { created: it.created, retained: it.retained, released_by: it.released_by.into() };
    Ok(engine.counts().iter().map(of_kind).collect())
}

#[apply(record)]
struct Object {
    id: Id,
    kind: Kind,
    references: u32,
    bytes: u64,
    label: Option<String>,
    held_by: Vec<Id>,
}

/// The live objects, and the dead ones that a live one keeps in the driver, oldest first. A dead one is listed
/// under the id that its handle had.
#[apply(native)]
fn objects(engine: &mut Engine) -> Result<Vec<Object>> {
    let engine = &*engine;
    let counted = Kind::VARIANTS.iter().copied().filter(|&kind| kind != Kind::Mapping);
    let slots: Vec<Slot> = counted.flat_map(|kind| engine.all(kind)).filter(|&slot| !engine[slot].immortal).collect();
    let mut holders: BTreeMap<Slot, BTreeSet<Slot>> = BTreeMap::new();
    for &holder in slots.iter().filter(|&&slot| engine[slot].is_live()) {
        let mut held = engine.held_by(holder);
        while let Some(slot) = held.pop() {
            if holders.entry(slot).or_default().insert(holder) && !engine[slot].is_live() {
                held.extend(engine.held_by(slot));
            }
        }
    }
    let mut listed: Vec<Slot> =
        slots.into_iter().filter(|slot| engine[*slot].is_live() || holders.contains_key(slot)).collect();
    listed.sort_by_key(|&slot| engine[slot].serial);
    let describe = |slot: Slot| {
        let (entry, id) = (&engine[slot], engine.id_of_handle(slot));
        let held_by = holders.get(&slot).into_iter().flatten().map(|&holder| engine.id(holder)).collect();
        let label = entry.label.as_deref().map(String::from);
        Object { id, kind: entry.kind(), references: entry.references(), bytes: entry.bytes, label, held_by }
    };
    Ok(listed.into_iter().map(describe).collect())
}

/// Like `settle`, after a moment for the last commands of released queues.
#[apply(native)]
fn wait_briefly(engine: &mut Engine, may_wait: MayWait) -> Result<()> {
    engine.wait_to_fail_abandoned_events(may_wait);
    engine.wait_briefly(may_wait, |_, queue| !queue.is_live());
    Ok(())
}

#[apply(native)]
fn settle(engine: &mut Engine) -> Result<()> {
    engine.settle();
    Ok(())
}

#[apply(native)]
fn watch_canary(engine: &mut Engine, object: Value) -> Result<()> {
    engine.watch_canary(object)
}

/// Returns whether the canary has been collected.
#[apply(native)]
fn sweep(engine: &mut Engine, young: bool) -> Result<bool> {
    Ok(engine.sweep(young))
}

/// The ids that the collector has released since the last call, and whether to go on noting them.
#[apply(native)]
fn take_collected(engine: &mut Engine, keep_noting: bool) -> Result<Option<Vec<Id>>> {
    Ok(engine.take_collected(keep_noting))
}

#[apply(record)]
struct Reading {
    weight: u64,
    /// The lowest weight since the gauge was last armed.
    floor: u64,
    head_start: u64,
    serial: u64,
    bytes_in_use: u64,
}

#[apply(native)]
fn gauge(engine: &mut Engine) -> Result<Reading> {
    let (serial, bytes_in_use) = (engine.serial(), engine.accounts().total().of(Category::InUse).bytes);
    let gauge = engine.gauge();
    Ok(Reading { weight: gauge.weight, floor: gauge.floor, head_start: gauge.head_start, serial, bytes_in_use })
}

#[apply(native)]
fn arm_gauge(engine: &mut Engine, step: f64, ceiling: f64, delay: f64) -> Result<()> {
    engine.gauge().arm(step as u64, ceiling as u64, milliseconds(delay));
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
    peak_bytes: u64,
}

/// Of one device, or of all.
#[apply(native)]
fn usage(engine: &mut Engine, device: Option<Id>) -> Result<Usage> {
    let usage = match device {
        Some(device) => &engine.accounts().device(account_of(engine, device)?).usage,
        None => engine.accounts().total(),
    };
    let [in_use, cached, withheld] = [Category::InUse, Category::Cached, Category::Withheld].map(|it| usage.of(it));
    Ok(Usage { in_use, cached, withheld, peak_bytes: usage.peak() })
}

/// The root devices behind a context or a device, which may be dead. For any other id, all that are known.
#[apply(native)]
fn root_devices(engine: &mut Engine, id: Id) -> Result<Vec<Id>> {
    let accounts = match engine.find(id).map(|(_, entry)| &entry.data) {
        Some(Data::Context(context)) => context.accounts.clone(),
        Some(&Data::Device(account)) => vec![account],
        _ => (0..engine.accounts().count()).collect(),
    };
    let root = |account: usize| {
        let slot = engine.intern(Kind::Device, engine.accounts().device(account).device, None)?;
        Ok(engine.id(slot))
    };
    accounts.into_iter().map(root).collect()
}

#[apply(native)]
fn process_bytes(engine: &mut Engine, device: Id) -> Result<u64> {
    Ok(engine.accounts().process_bytes(account_of(engine, device)?))
}

#[apply(native)]
fn arm_account(engine: &mut Engine, device: Id, above: f64, below: f64) -> Result<()> {
    let index = account_of(engine, device)?;
    engine.accounts_mut().arm(index, above as u64, below as u64);
    Ok(())
}

#[apply(native)]
fn set_pool_limit(engine: &mut Engine, bytes: u64) -> Result<()> {
    engine.set_pool_limit(bytes);
    Ok(())
}

#[apply(native)]
fn empty_pools(engine: &mut Engine) -> Result<()> {
    engine.trim_pools(0);
    Ok(())
}

/// Returns a number that stands for all the work so far.
#[apply(native)]
fn follow_all(engine: &mut Engine, may_wait: MayWait) -> Result<u64> {
    Ok(engine.follow_all(may_wait))
}

/// Commands that are blocked by a user event are not waited for.
#[apply(native)]
fn wait_for_work(engine: &mut Engine, up_to: u64, timeout_ms: f64, may_wait: MayWait) -> Result<bool> {
    Ok(engine.wait_for_work(may_wait, up_to, Instant::now().checked_add(milliseconds(timeout_ms))))
}

#[apply(native)]
fn deliveries(engine: &mut Engine, thorough: bool) -> Result<Vec<Delivery>> {
    Ok(engine.deliveries(thorough))
}

#[apply(native)]
fn outlook(engine: &mut Engine) -> Result<Outlook> {
    Ok(engine.outlook())
}

/// Returns the references that handles owned, by kind, and whether running work outlasted the wait.
#[apply(native)]
fn release_all(engine: &mut Engine, by: Releaser, may_wait: MayWait) -> Result<(Vec<u64>, bool)> {
    Ok(engine.wait_and_release_all(by, may_wait))
}

#[apply(native)]
fn exit_with_work_running(engine: &mut Engine, main_thread_code: Option<i32>, may_wait: MayWait) -> Result<()> {
    engine.exit_with_work_running(main_thread_code, may_wait);
    Ok(())
}
