//! Buffers and pipes, and what all memory objects share.

use super::*;
use crate::driver::info::Query;
use crate::driver::memory;

list_exports!(new_buffer, create_buffer_from, create_sub_buffer, create_pipe, lease, migrate);

/// A live plain buffer in the context of `near`, which has `size` bytes at `offset`.
#[inline(always)]
pub fn buffer_allowing_empty(engine: &Engine, id: Id, near: Slot, offset: usize, size: usize) -> Result<Slot> {
    let slot = engine.require_live_beside(id, Kind::Mem, near)?;
    let (entry, mem) = (&engine[slot], engine[slot].as_mem());
    ensure!(matches!(mem.form, Form::Buffer), CL_INVALID_MEM_OBJECT, "{entry} is an image or a pipe, not a buffer");
    let fits = offset.saturating_add(size) <= mem.size;
    ensure!(
        fits,
        CL_INVALID_VALUE,
        "{size} bytes at offset {offset} run past the end of {entry}, which has {}",
        mem.size
    );
    Ok(slot)
}

/// Like [`buffer_allowing_empty`], for the calls that need at least one byte.
#[inline(always)]
pub fn buffer(engine: &Engine, id: Id, near: Slot, offset: usize, size: usize) -> Result<Slot> {
    let slot = buffer_allowing_empty(engine, id, near, offset, size)?;
    ensure!(size > 0, CL_INVALID_VALUE, "size must not be 0");
    Ok(slot)
}

/// The buffer to name in a copy of a rectangle or an image, and what to add to the offset. A driver that has one of
/// these `faults` with a sub-buffer is given the parent.
pub fn for_shaped_copy(engine: &Engine, buffer: Slot, faults: Quirks) -> Result<(Raw, usize)> {
    let entry = &engine[buffer];
    match entry.parent.filter(|_| entry.parent != entry.context && entry.quirks.intersects(faults)) {
        Some(parent) => Ok((engine.raw(parent), Query::of(Kind::Mem, entry.raw()).scalar(CL_MEM_OFFSET, 8)? as usize)),
        None => Ok((entry.raw(), 0)),
    }
}

#[inline(always)]
pub fn check_host_flags(flags: u64, has_host: bool) -> Result<()> {
    let wants_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    ensure!(
        wants_host || !has_host,
        CL_INVALID_HOST_PTR,
        "host data needs MEM_COPY_HOST_PTR or MEM_USE_HOST_PTR in the flags"
    );
    ensure!(has_host || !wants_host, CL_INVALID_HOST_PTR, "MEM_COPY_HOST_PTR and MEM_USE_HOST_PTR need host data");
    Ok(())
}

pub fn hold_if_used(engine: &mut Engine, id: Id, flags: u64, host: Option<Host>) -> Result<Id> {
    host.filter(|_| flags & CL_MEM_USE_HOST_PTR != 0).map_or(Ok(()), |host| engine.hold_host(id, &host)).map(|()| id)
}

#[apply(quick)]
fn new_buffer(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    size: usize,
    may_wait: MayWait,
) -> Result<Id> {
    engine.wait_if_many_bytes_pend(may_wait);
    make_buffer(engine, handle, engine.require_live(context, Kind::Context)?, flags, size, None, false)
}

#[apply(native)]
fn create_buffer_from(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    size: usize,
    host: Option<Host>,
    with_properties: bool,
    may_wait: MayWait,
) -> Result<Id> {
    engine.wait_if_many_bytes_pend(may_wait);
    let context = capable(engine, context, Kind::Context, if with_properties { Features::V3_0 } else { ANY })?;
    let id = make_buffer(engine, handle, context, flags, size, host, with_properties)?;
    hold_if_used(engine, id, flags, host)
}

#[inline(always)]
fn make_buffer(
    engine: &mut Engine,
    handle: Value,
    context: Slot,
    flags: u64,
    size: usize,
    host: Option<Host>,
    with_properties: bool,
) -> Result<Id> {
    check_host_flags(flags, host.is_some())?;
    check_size(engine, context, size, CL_INVALID_BUFFER_SIZE)?;
    let lent_at = host.filter(|_| flags & CL_MEM_USE_HOST_PTR != 0).map_or(0, |host| host.span.start().addr());
    let (raw, data) = (engine.raw(context), Data::Mem(MemData { size, lent_at, ..Default::default() }));
    let make = || memory::create_buffer(raw, flags, size, host.map(|host| host.span), with_properties);
    engine.create(handle, New::child_of(context, data).owning(size), make)
}

/// A size that no device could ever hold is a mistake, which freeing memory would not cure.
#[inline(always)]
pub fn check_size(engine: &Engine, near: Slot, size: usize, status: i32) -> Result<()> {
    let most = engine.context_of(near).largest_allocation;
    ensure!(
        (1..=most).contains(&(size as u64)),
        status,
        "the size must be from 1 to {most} bytes on this device, got {size}"
    );
    Ok(())
}

#[apply(native)]
fn create_sub_buffer(engine: &mut Engine, handle: Value, id: Id, flags: u64, origin: usize, size: usize) -> Result<Id> {
    let parent = engine.require_live(id, Kind::Mem)?;
    let is_whole = engine[parent].parent == engine[parent].context;
    ensure!(
        is_whole,
        CL_INVALID_MEM_OBJECT,
        "{} is a part of another; use that, with the origins added",
        engine[parent]
    );
    ensure!(size > 0, CL_INVALID_BUFFER_SIZE, "size must not be 0");
    let raw = engine.raw(buffer(engine, id, parent, origin, size)?);
    // A driver takes only origins that keep the alignment.
    let data = MemData { size, lent_at: engine[parent].as_mem().lent_at, ..Default::default() };
    engine
        .create(handle, New::child_of(parent, Data::Mem(data)), || memory::create_sub_buffer(raw, flags, origin, size))
        .map_err(|error| explain_misalignment(engine, parent, origin, error))
}

/// An origin that suits any one of the context's devices is legal, so the message gives the least alignment.
fn explain_misalignment(engine: &Engine, parent: Slot, origin: usize, error: Error) -> Error {
    if error.status() != Some(CL_MISALIGNED_SUB_BUFFER_OFFSET) {
        return error;
    }
    let bits = |&device| Query::of(Kind::Device, engine.raw(device)).scalar(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4).ok();
    engine.context_of(parent).devices.iter().filter_map(bits).min().map_or(error, |bits| {
        let bytes = bits / 8;
        let why = format!("the origin must be a multiple of {bytes} bytes, got {origin}; DEVICE_MEM_BASE_ADDR_ALIGN gives that in bits");
        refused(CL_MISALIGNED_SUB_BUFFER_OFFSET, why)
    })
}

#[apply(native)]
fn create_pipe(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    packet_size: u32,
    packets: u32,
    may_wait: MayWait,
) -> Result<Id> {
    engine.wait_if_many_bytes_pend(may_wait);
    let context = capable(engine, context, Kind::Context, Features::PIPES)?;
    let (raw, size) = (engine.raw(context), packet_size as usize * packets as usize);
    check_size(engine, context, size, CL_INVALID_PIPE_SIZE)?;
    let new = New::child_of(context, Data::Mem(MemData { size, form: Form::Pipe, ..Default::default() })).owning(size);
    engine.create(handle, new, || {
        let pipe = memory::create_pipe(raw, flags, packet_size, packets)?;
        let check = |pipe| {
            // Intel's CPU runtime 2026.2 lets the size wrap round at 32 bits, and then writes past the end.
            let has_wrapped = Query::of(Kind::Mem, pipe).scalar(CL_MEM_SIZE, 8).is_ok_and(|made| made < size as u64);
            ensure!(!has_wrapped, CL_INVALID_PIPE_SIZE, "this driver cannot make a pipe of {size} bytes");
            Ok(())
        };
        or_release(pipe, check).map(|(pipe, ())| pipe)
    })
}

/// Memory from the pool of `queue`. Only commands of the queue `borrower`, if there is one, may still be using it.
#[apply(native)]
fn lease(
    engine: &mut Engine,
    handle: Value,
    queue: Id,
    size: usize,
    borrower: Option<Id>,
    may_wait: MayWait,
) -> Result<Id> {
    engine.wait_if_many_bytes_pend(may_wait);
    let queue = engine.require_live(queue, Kind::Queue)?;
    engine.require_live(engine.id(engine[queue].context_slot()), Kind::Context)?;
    check_size(engine, queue, size, CL_INVALID_BUFFER_SIZE)?;
    let borrower = borrower.map(|id| engine.require_live(id, Kind::Queue)).transpose()?;
    engine.lease(handle, queue, size, borrower)
}

#[apply(native)]
fn migrate(engine: &mut Engine, on: On, ids: Vec<Id>, flags: u64) -> Result<Option<Id>> {
    let target = on.resolve(engine, Features::V1_2)?;
    ensure!(!ids.is_empty(), CL_INVALID_VALUE, "the list of memory objects is empty");
    let slots =
        ids.iter().map(|&id| engine.require_live_beside(id, Kind::Mem, target.queue)).collect::<Result<Vec<_>>>()?;
    let objects = engine.raws(&slots);
    Ok(engine.enqueue(target, Needs::on(&slots), |command| command.migrate(&objects, flags))?.id)
}
