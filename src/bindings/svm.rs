//! Shared virtual memory. An SVM pointer arrives as a view of its allocation's ArrayBuffer.

use super::memory::check_size;
use super::transfer::check_pattern;
use super::*;
use crate::driver::command::Command;
use crate::error::refused;
use crate::lifetime::enqueue::Role;
use crate::lifetime::release::Releaser;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"svmAlloc", svm_alloc)?;
    exports.add(c"svmCheck", svm_check)?;
    exports.add(c"svmFreeAfter", svm_free_after)?;
    exports.add(c"svmCopy", svm_copy)?;
    exports.add(c"svmFill", svm_fill)?;
    exports.add(c"svmMap", svm_map)?;
    exports.add(c"svmUnmap", svm_unmap)?;
    exports.add(c"svmMigrate", svm_migrate)
}

/// The allocation that `host` views, which must be of the context of `near`.
pub fn allocation(engine: &Engine, host: &Host, near: Slot) -> Result<Slot> {
    let slot = engine.region_of(host).filter(|&slot| engine.table[slot].kind == Kind::Svm);
    let slot = slot.ok_or_else(|| refused(CL_INVALID_VALUE, "the memory is not from SVMAlloc, or has been freed"))?;
    engine.check_same_context(slot, near).map(|()| slot)
}

fn svm_alloc(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    size: usize,
    alignment: u32,
) -> Result<(Id, Value)> {
    let context = capable(engine, context, Kind::Context, Features::SVM)?;
    check_size(engine, context, size, CL_INVALID_BUFFER_SIZE)?;
    ensure!(
        alignment == 0 || (alignment.is_power_of_two() && alignment <= 128),
        CL_INVALID_VALUE,
        "alignment must be 0, 1, 2, 4, ... 128"
    );
    let (access, fine) =
        (flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY), CL_MEM_SVM_FINE_GRAIN_BUFFER);
    let needed = match flags ^ access {
        0 => 0,
        rest if rest == fine => CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        rest if rest == fine | CL_MEM_SVM_ATOMICS => CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS,
        _ => u64::MAX,
    };
    ensure!(
        needed != u64::MAX && access.count_ones() <= 1,
        CL_INVALID_VALUE,
        "these flags make no SVM allocation: {flags}"
    );
    for &device in &engine.table[context].as_context().devices {
        let offered =
            crate::driver::info::Query::of(Kind::Device, engine.raw(device)).scalar(CL_DEVICE_SVM_CAPABILITIES, 8)?;
        ensure!(
            offered & needed == needed,
            CL_INVALID_OPERATION,
            "the flags need OpenCL 2.0 with fine-grained SVM or its atomics"
        );
    }
    engine.svm_alloc(handle, context, flags, size, alignment)
}

fn svm_check(engine: &mut Engine, context: Id, id: Id) -> Result<()> {
    engine.live_beside(id, Kind::Svm, capable(engine, context, Kind::Context, Features::SVM)?).map(drop)
}

/// A marker stands for the command. The allocations go the usual way, which waits for it and for every other queue.
fn svm_free_after(engine: &mut Engine, on: On, ids: Vec<Id>) -> Event {
    let target = on.resolve(engine, Features::SVM)?;
    ensure!(!ids.is_empty(), CL_INVALID_VALUE, "the list of allocations is empty");
    for &id in &ids {
        engine.live_beside(id, Kind::Svm, target.queue)?;
    }
    let needs = Needs { role: Role::Marker, tracked: true, ..Default::default() };
    let event = engine.enqueue(target, needs, |command| command.marker())?.id;
    engine.release_each(ids, Releaser::Program);
    Ok(event)
}

fn svm_copy(engine: &mut Engine, on: On, blocking: bool, to: Host, from: Host, size: usize) -> Event {
    let target = on.resolve(engine, Features::SVM)?;
    ensure!(size > 0, CL_INVALID_VALUE, "size must not be 0");
    let apart = (to.span.start as usize).abs_diff(from.span.start as usize) >= size;
    ensure!(
        apart || size > to.span.len.min(from.span.len),
        CL_MEM_COPY_OVERLAP,
        "the source and the destination overlap"
    );
    let needs = Needs { blocking, hosts: &[to, from], ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| command.svm_copy(to.span, from.span, size))?.id)
}

fn resolve(engine: &mut Engine, on: &On, host: &Host) -> Result<(Target, Slot)> {
    let target = on.resolve(engine, Features::SVM)?;
    allocation(engine, host, target.queue).map(|slot| (target, slot))
}

fn svm_fill(engine: &mut Engine, on: On, host: Host, pattern_size: usize, size: usize) -> Event {
    let (target, _) = resolve(engine, &on, &host)?;
    ensure!(size > 0, CL_INVALID_VALUE, "size must not be 0");
    check_pattern(pattern_size, host.span.start as usize, size)?;
    let pattern = engine.scratch.span(0, pattern_size)?;
    Ok(engine.enqueue(target, Needs::default(), |command| command.svm_fill(host.span, pattern, size))?.id)
}

fn svm_map(engine: &mut Engine, on: On, blocking: bool, flags: u64, host: Host, size: usize) -> Event {
    let (target, slot) = resolve(engine, &on, &host)?;
    ensure!(size > 0, CL_INVALID_VALUE, "size must not be 0");
    let needs = Needs { blocking, guards: &[slot], ..Default::default() };
    let event = engine.enqueue(target, needs, |command| command.svm_map(flags, host.span, size))?.id;
    *engine.table[slot].as_region_mut().maps.entry(host.span.start.addr()).or_default() += 1;
    Ok(event)
}

/// PoCL 7 crashes on a pointer that is not mapped, so a marker stands in, unless foreign code may have mapped it.
fn svm_unmap(engine: &mut Engine, on: On, host: Host) -> Event {
    let (mut target, slot) = resolve(engine, &on, &host)?;
    let (entry, address) = (&engine.table[slot], host.span.start.addr());
    // It also crashes if the unmap overtakes the map.
    if entry.features.contains(Features::BRITTLE) {
        target.waits.extend(engine.commands_guarding(slot).unwrap_or_default());
    }
    let maps = entry.as_region().maps.get(&address).copied();
    let mapped = maps.is_some() || entry.shared;
    let unmap = |command: &mut Command| if mapped { command.svm_unmap(host.span) } else { command.marker() };
    let event = engine.enqueue(target, Needs::default(), unmap)?.id;
    let all = &mut engine.table[slot].as_region_mut().maps;
    match maps {
        Some(count @ 2..) => all.insert(address, count - 1),
        _ => all.remove(&address),
    };
    Ok(event)
}

fn svm_migrate(engine: &mut Engine, on: On, hosts: Vec<Host>, sizes: Vec<usize>, flags: u64) -> Event {
    let target = on.resolve(engine, Features::V2_1 | Features::SVM)?;
    ensure!(
        !hosts.is_empty() && hosts.len() == sizes.len(),
        CL_INVALID_VALUE,
        "there must be pointers, and a size for each"
    );
    for host in &hosts {
        allocation(engine, host, target.queue)?;
    }
    let parts: Vec<_> = hosts.iter().map(|host| host.span).zip(sizes).collect();
    Ok(engine.enqueue(target, Needs::default(), |command| command.svm_migrate(&parts, flags))?.id)
}
