//! Shared virtual memory. An SVM pointer arrives as a view of its allocation's ArrayBuffer.

use super::memory::check_size;
use super::transfer::{check_pattern, enqueue_empty};
use super::*;

list_exports!(
    allows_external_buffers,
    svm_alloc,
    svm_check,
    svm_free_after,
    svm_copy,
    svm_fill,
    svm_map,
    svm_unmap,
    svm_migrate
);

/// The allocation that `host` views, which must be of the context of `near`.
pub fn allocation(engine: &Engine, host: &Host, near: Slot) -> Result<Slot> {
    let slot = engine.region_of(host).filter(|&slot| engine[slot].kind() == Kind::Svm);
    let slot = slot.ok_or_else(|| refused(CL_INVALID_VALUE, "the memory is not from SVMAlloc, or has been freed"))?;
    engine.check_same_context(slot, near).map(|()| slot)
}

/// Whether JavaScript can see the driver's memory, as a mapping and SVM need.
#[apply(native)]
fn allows_external_buffers(_: &mut Engine, scope: Scope) -> Result<bool> {
    Ok(scope.allows_external_buffers())
}

#[apply(native)]
fn svm_alloc<'a>(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    size: usize,
    alignment: u32,
    scope: Scope<'a>,
    may_wait: MayWait,
) -> Result<(Id, ArrayBuffer<'a>)> {
    engine.wait_if_many_bytes_pend(may_wait);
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
    for &device in &engine[context].as_context().devices {
        let offered =
            crate::driver::info::Query::of(Kind::Device, engine.raw(device)).scalar(CL_DEVICE_SVM_CAPABILITIES, 8)?;
        ensure!(
            offered & needed == needed,
            CL_INVALID_OPERATION,
            "the flags need OpenCL 2.0 with fine-grained SVM or its atomics"
        );
    }
    engine.svm_alloc(handle, context, flags, size, alignment, scope)
}

#[apply(native)]
fn svm_check(engine: &mut Engine, context: Id, id: Id) -> Result<()> {
    engine.require_live_beside(id, Kind::Svm, capable(engine, context, Kind::Context, Features::SVM)?).map(drop)
}

/// A marker stands for the command. The allocations go the usual way, which waits for it and for every other queue.
#[apply(native)]
fn svm_free_after(engine: &mut Engine, on: On, ids: Vec<Id>) -> Result<Option<Id>> {
    let target = on.resolve(engine, Features::SVM)?;
    ensure!(!ids.is_empty(), CL_INVALID_VALUE, "the list of allocations is empty");
    for &id in &ids {
        engine.require_live_beside(id, Kind::Svm, target.queue)?;
    }
    let needs = Needs { role: Role::Marker, tracked: true, ..Default::default() };
    let event = engine.enqueue(target, needs, |command| command.marker())?.id;
    engine.release_each(ids, Releaser::Program);
    Ok(event)
}

#[apply(native)]
fn svm_copy(engine: &mut Engine, on: On, blocking: Blocking, to: Host, from: Host, size: usize) -> Result<Option<Id>> {
    let target = on.resolve_transfer(engine, Features::SVM)?;
    if size == 0 {
        return enqueue_empty(engine, target, blocking);
    }
    let apart = (to.span.start() as usize).abs_diff(from.span.start() as usize) >= size;
    ensure!(
        apart || size > to.span.len().min(from.span.len()),
        CL_MEM_COPY_OVERLAP,
        "the source and the destination overlap"
    );
    let needs = Needs { blocking, hosts: &[to, from], ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| command.svm_copy(to.span, from.span, size))?.id)
}

fn resolve<'a>(engine: &mut Engine, on: &On<'a>, host: &Host) -> Result<(Target<'a>, Slot)> {
    let target = on.resolve(engine, Features::SVM)?;
    allocation(engine, host, target.queue).map(|slot| (target, slot))
}

#[apply(native)]
fn svm_fill(
    engine: &mut Engine,
    on: On,
    host: Host,
    pattern_size: usize,
    size: usize,
    exchange: Exchange,
) -> Result<Option<Id>> {
    let (target, _) = resolve(engine, &on, &host)?;
    check_pattern(pattern_size, host.span.start() as usize, size)?;
    if size == 0 {
        return enqueue_empty(engine, target, Blocking::default());
    }
    let pattern = exchange.value(pattern_size)?;
    Ok(engine.enqueue(target, Needs::default(), |command| command.svm_fill(host.span, pattern, size))?.id)
}

#[apply(native)]
fn svm_map(engine: &mut Engine, on: On, blocking: Blocking, flags: u64, host: Host, size: usize) -> Result<Option<Id>> {
    let (target, slot) = resolve(engine, &on, &host)?;
    ensure!(size > 0, CL_INVALID_VALUE, "size must not be 0");
    engine.svm_map(target, slot, blocking, flags, &host, size)
}

#[apply(native)]
fn svm_unmap(engine: &mut Engine, on: On, host: Host) -> Result<Option<Id>> {
    let (target, slot) = resolve(engine, &on, &host)?;
    engine.svm_unmap(target, slot, &host)
}

#[apply(native)]
fn svm_migrate(engine: &mut Engine, on: On, hosts: Vec<Host>, sizes: Vec<usize>, flags: u64) -> Result<Option<Id>> {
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
