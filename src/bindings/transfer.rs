//! Commands on buffers, and mappings.

use super::memory::{buffer, buffer_allowing_empty, for_shaped_copy};
use super::*;
use crate::driver::layout::Placement;
use crate::driver::pages;
use crate::engine::commands::Staged;
use crate::js::FromJs;

list_exports!(
    transfer,
    transfer_watched,
    transfer_staged,
    start_staged,
    prefer_huge_pages,
    transfer_rect,
    fill_buffer,
    copy_buffer,
    copy_rect,
    map_buffer,
    unmap
);

impl Typed for Placement {
    fn typescript() -> String {
        <[usize; 5]>::typescript()
    }
}

/// An origin and the two pitches.
impl FromJs<'_> for Placement {
    fn from_js(scope: Scope, value: Value) -> Result<Self> {
        let [x, y, z, row_pitch, slice_pitch] = FromJs::from_js(scope, value)?;
        Ok(Self { origin: [x, y, z], row_pitch, slice_pitch })
    }
}

/// A command of no bytes, which some drivers refuse. It still waits for its list and has an event.
#[cold]
pub fn enqueue_empty(engine: &mut Engine, target: Target, blocking: Blocking) -> Result<Option<Id>> {
    let needs = Needs { blocking, role: Role::Marker, ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| command.stand_in())?.id)
}

#[apply(native)]
fn transfer(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: Blocking,
    offset: usize,
    size: usize,
    host: Host,
) -> Result<Option<Id>> {
    let target = on.resolve_transfer(engine, ANY)?;
    let slot = buffer_allowing_empty(engine, id, target.queue, offset, size)?;
    if size == 0 {
        return enqueue_empty(engine, target, blocking);
    }
    let raw = engine.raw(slot);
    let (hosts, operands) = ([host], [slot]);
    let needs = Needs::of_transfer(way, blocking, &hosts, &operands);
    Ok(engine.enqueue(target, needs, |command| command.transfer(way, raw, offset, size, host.span))?.id)
}

/// Smaller transfers are over sooner than a hand-off would be.
const HAND_OFF_BYTES: usize = 1 << 20;

/// A transfer of all of `host` that never holds up this thread. Returns the ticket of its end.
#[apply(native)]
fn transfer_watched(engine: &mut Engine, on: On, way: Direction, id: Id, offset: usize, host: Host) -> Result<Ticket> {
    let (target, size) = (on.resolve_transfer(engine, ANY)?, host.span.len());
    let slot = buffer(engine, id, target.queue, offset, size)?;
    let raw = engine.raw(slot);
    let needs = Needs {
        hosts: &[host],
        operands: &[slot],
        is_awaited: true,
        hand_off: size >= HAND_OFF_BYTES,
        ..Default::default()
    };
    let event = engine.enqueue(target, needs, |command| command.transfer(way, raw, offset, size, host.span))?.event;
    engine.watch(event.ok_or(CL_INVALID_EVENT)?, CL_COMPLETE)
}

/// A transfer of all of `host` through pinned memory, of which `room` more bytes may be allocated.
#[apply(arguments)]
struct Staging<'a> {
    queue: Id,
    way: Direction,
    id: Id,
    offset: usize,
    host: Host<'a>,
    is_forced: bool,
    room: f64,
    may_wait: MayWait,
}

impl<'a> Staging<'a> {
    /// Returns nothing where that route does not suit.
    fn resolve(&self, engine: &mut Engine) -> Result<Option<Staged<'a>>> {
        let Self { queue, way, id, offset, host, is_forced, room, may_wait } = *self;
        engine.wait_if_many_bytes_pend(may_wait);
        engine.settle_before_command(queue);
        let queue = engine.target(queue, &[], None)?.queue;
        let staged = Staged { queue, way, buffer: buffer(engine, id, queue, offset, host.span.len())?, offset, host };
        Ok(engine.prepare_staging(queue, &host, is_forced, room as u64, may_wait).then_some(staged))
    }
}

/// A blocking transfer of all of `host` through pinned memory, of which `room` more bytes may be allocated. Returns
/// false, having done nothing, where that route does not suit.
#[apply(native)]
fn transfer_staged(engine: &mut Engine, staging: Staging) -> Result<bool> {
    let Some(staged) = staging.resolve(engine)? else { return Ok(false) };
    engine.wait_for_staged(staging.may_wait, staged).map(|()| true)
}

/// Like `transferStaged`, but returns the ticket of the transfer's end, or nothing.
#[apply(native)]
fn start_staged(engine: &mut Engine, staging: Staging) -> Result<Option<Ticket>> {
    staging.resolve(engine)?.map(|staged| engine.start_staged(staged)).transpose()
}

#[apply(native)]
fn prefer_huge_pages(_: &mut Engine, host: Host) -> Result<()> {
    pages::prefer_huge(host.span);
    Ok(())
}

#[apply(native)]
fn transfer_rect(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: Blocking,
    inside: Placement,
    outside: Placement,
    region: Triple,
    host: Host,
) -> Result<Option<Id>> {
    let target = on.resolve_transfer(engine, ANY)?;
    let slot = buffer(engine, id, target.queue, 0, inside.end(region)?)?;
    let raw = engine.raw(slot);
    let (hosts, operands) = ([host], [slot]);
    let needs = Needs::of_transfer(way, blocking, &hosts, &operands);
    Ok(engine.enqueue(target, needs, |command| command.transfer_rect(way, raw, inside, outside, region, host.span))?.id)
}

pub fn check_pattern(pattern: usize, offset: usize, size: usize) -> Result<()> {
    ensure!(
        pattern.is_power_of_two() && pattern <= 128,
        CL_INVALID_VALUE,
        "the pattern must have 1, 2, 4, ... 128 bytes, got {pattern}"
    );
    let aligned = offset.is_multiple_of(pattern) && size.is_multiple_of(pattern);
    ensure!(aligned, CL_INVALID_VALUE, "offset and size must be multiples of the pattern's {pattern} bytes");
    Ok(())
}

/// The pattern is in the exchange array.
#[apply(native)]
fn fill_buffer(
    engine: &mut Engine,
    on: On,
    id: Id,
    pattern_size: usize,
    offset: usize,
    size: usize,
    exchange: Exchange,
) -> Result<Option<Id>> {
    let target = on.resolve(engine, Features::V1_2)?;
    let slot = buffer_allowing_empty(engine, id, target.queue, offset, size)?;
    let raw = engine.raw(slot);
    check_pattern(pattern_size, offset, size)?;
    if size == 0 {
        return enqueue_empty(engine, target, Blocking::default());
    }
    let pattern = exchange.value(pattern_size)?;
    Ok(engine.enqueue(target, Needs::on(&[slot]), |command| command.fill_buffer(raw, pattern, offset, size))?.id)
}

#[apply(native)]
fn copy_buffer(
    engine: &mut Engine,
    on: On,
    source: Id,
    destination: Id,
    from: usize,
    to: usize,
    size: usize,
) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let operands = [
        buffer_allowing_empty(engine, source, target.queue, from, size)?,
        buffer_allowing_empty(engine, destination, target.queue, to, size)?,
    ];
    if size == 0 {
        return enqueue_empty(engine, target, Blocking::default());
    }
    let [source, destination] = operands.map(|slot| engine.raw(slot));
    let needs = Needs::on(&operands);
    Ok(engine.enqueue(target, needs, |command| command.copy_buffer(source, destination, from, to, size))?.id)
}

#[apply(native)]
fn copy_rect(
    engine: &mut Engine,
    on: On,
    source: Id,
    destination: Id,
    from: Placement,
    to: Placement,
    region: Triple,
) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let locate = |id, mut place: Placement| -> Result<_> {
        let slot = buffer(engine, id, target.queue, 0, place.end(region)?)?;
        let (raw, start) = for_shaped_copy(engine, slot, Quirks::CRASHES_ON_SUB_BUFFER_IN_SHAPED_COPY)?;
        place.origin[0] += start;
        Ok((slot, raw, place))
    };
    let ((read, source, from), (written, destination, to)) = (locate(source, from)?, locate(destination, to)?);
    let operands = [read, written];
    Ok(engine.enqueue(target, Needs::on(&operands), |it| it.copy_rect(source, destination, from, to, region))?.id)
}

/// The ArrayBuffer, the event if it was asked for, and the two pitches.
pub type Mapping<'a> = (ArrayBuffer<'a>, Option<Id>, usize, usize);

#[apply(native)]
fn map_buffer<'a>(
    engine: &mut Engine,
    on: On,
    id: Id,
    blocking: Blocking,
    flags: u64,
    offset: usize,
    size: usize,
    scope: Scope<'a>,
) -> Result<Mapping<'a>> {
    let target = on.resolve(engine, ANY)?;
    let slot = buffer(engine, id, target.queue, offset, size)?;
    let raw = engine.raw(slot);
    engine.map(target, slot, blocking, scope, |command| command.map_buffer(raw, flags, offset, size))
}

#[apply(native)]
fn unmap(engine: &mut Engine, on: On, id: Id, mapping: Host, may_wait: MayWait) -> Result<Option<Id>> {
    engine.settle();
    let target = on.resolve(engine, ANY)?;
    let mem = engine.require_live_beside(id, Kind::Mem, target.queue)?;
    engine.unmap(target, mem, &mapping, may_wait)
}
