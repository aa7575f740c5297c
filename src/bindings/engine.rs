//! The engine as a whole: counts, deliveries and exit.

use super::*;
use crate::engine::notices::{Delivery, Outlook};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

list_exports!(
    configure,
    counts,
    objects,
    settle,
    wait_briefly,
    take_collected,
    deliveries,
    check_oldest_watches,
    outlook,
    release_all,
    exit_with_work_running
);

pub fn milliseconds(count: f64) -> Duration {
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

/// Like `settle`, after a moment for the last commands of released queues, and for releases that were put off.
#[apply(native)]
fn wait_briefly(engine: &mut Engine, may_wait: MayWait) -> Result<()> {
    engine.wait_to_fail_abandoned_events(may_wait);
    engine.wait_briefly(may_wait, |_, queue| !queue.is_live());
    engine.wait_a_moment_for_put_off_releases(may_wait);
    engine.wait_briefly_for_closed_rings(may_wait);
    Ok(())
}

#[apply(native)]
fn settle(engine: &mut Engine) -> Result<()> {
    engine.settle();
    Ok(())
}

/// The ids that the collector has released since the last call, and whether to go on noting them.
#[apply(native)]
fn take_collected(engine: &mut Engine, keep_noting: bool) -> Result<Option<Vec<Id>>> {
    Ok(engine.take_collected(keep_noting))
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

/// Looks at a few awaited events without waiting for the driver's news. Returns whether there is anything to deliver.
#[apply(native)]
fn check_oldest_watches(engine: &mut Engine) -> Result<bool> {
    Ok(engine.check_oldest_watches())
}
