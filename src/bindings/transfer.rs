//! Commands on buffers, and mappings.

use super::memory::{buffer, for_shaped_copy};
use super::*;
use crate::driver::command::{Command, Direction, Mapped};
use crate::driver::layout::Placement;
use crate::driver::{notice, pages};
use crate::js::{Env, FromJs};

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"transfer", transfer)?;
    exports.add(c"transferWatched", transfer_watched)?;
    exports.add(c"preferHugePages", prefer_huge_pages)?;
    exports.add(c"transferRect", transfer_rect)?;
    exports.add(c"fillBuffer", fill_buffer)?;
    exports.add(c"copyBuffer", copy_buffer)?;
    exports.add(c"copyRect", copy_rect)?;
    exports.add(c"mapBuffer", map_buffer)?;
    exports.add(c"unmap", unmap)
}

/// True is a read.
impl FromJs for Direction {
    fn from_js(env: Env, value: Value) -> Result<Self> {
        Ok(if bool::from_js(env, value)? { Self::Read } else { Self::Write })
    }
}

/// An origin and the two pitches.
impl FromJs for Placement {
    fn from_js(env: Env, value: Value) -> Result<Self> {
        match Vec::<usize>::from_js(env, value)?[..] {
            [x, y, z, row_pitch, slice_pitch] => Ok(Self { origin: [x, y, z], row_pitch, slice_pitch }),
            _ => Err(crate::error::internal("a placement has five numbers")),
        }
    }
}

fn transfer(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: bool,
    offset: usize,
    size: usize,
    host: Host,
) -> Event {
    let target = on.resolve(engine, ANY)?;
    let raw = engine.raw(buffer(engine, id, target.queue, offset, size)?);
    let needs = Needs { blocking, hosts: &[host], ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| command.transfer(way, raw, offset, size, host.span))?.id)
}

/// Smaller transfers are over sooner than a hand-off would be.
const HAND_OFF_BYTES: usize = 1 << 20;

/// A transfer of all of `host` that never holds up this thread. Returns the ticket of its end.
fn transfer_watched(engine: &mut Engine, on: On, way: Direction, id: Id, offset: usize, host: Host) -> Result<u64> {
    let (target, size) = (on.resolve(engine, ANY)?, host.span.len);
    let raw = engine.raw(buffer(engine, id, target.queue, offset, size)?);
    let needs = Needs { hosts: &[host], hand_off: size >= HAND_OFF_BYTES, ..Default::default() };
    let event = engine.enqueue(target, needs, |command| command.transfer(way, raw, offset, size, host.span))?.event;
    engine.watch(event.ok_or(CL_INVALID_EVENT)?, CL_COMPLETE).map(notice::serial)
}

fn prefer_huge_pages(_: &mut Engine, host: Host) -> Result<()> {
    pages::prefer_huge(host.span);
    Ok(())
}

fn transfer_rect(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: bool,
    inside: Placement,
    outside: Placement,
    region: Vec<usize>,
    host: Host,
) -> Event {
    let (target, region) = (on.resolve(engine, ANY)?, triple(&region)?);
    let raw = engine.raw(buffer(engine, id, target.queue, 0, inside.end(region)?)?);
    let needs = Needs { blocking, hosts: &[host], ..Default::default() };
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

/// The pattern is at the start of the scratch array.
fn fill_buffer(engine: &mut Engine, on: On, id: Id, pattern_size: usize, offset: usize, size: usize) -> Event {
    let target = on.resolve(engine, Features::V1_2)?;
    let raw = engine.raw(buffer(engine, id, target.queue, offset, size)?);
    check_pattern(pattern_size, offset, size)?;
    let pattern = engine.scratch.span(0, pattern_size)?;
    Ok(engine.enqueue(target, Needs::default(), |command| command.fill_buffer(raw, pattern, offset, size))?.id)
}

fn copy_buffer(engine: &mut Engine, on: On, source: Id, destination: Id, from: usize, to: usize, size: usize) -> Event {
    let target = on.resolve(engine, ANY)?;
    let source = engine.raw(buffer(engine, source, target.queue, from, size)?);
    let destination = engine.raw(buffer(engine, destination, target.queue, to, size)?);
    Ok(engine.enqueue(target, Needs::default(), |command| command.copy_buffer(source, destination, from, to, size))?.id)
}

fn copy_rect(
    engine: &mut Engine,
    on: On,
    source: Id,
    destination: Id,
    from: Placement,
    to: Placement,
    region: Vec<usize>,
) -> Event {
    let (target, region) = (on.resolve(engine, ANY)?, triple(&region)?);
    let locate = |id, mut place: Placement| -> Result<_> {
        let (raw, start) = for_shaped_copy(engine, buffer(engine, id, target.queue, 0, place.end(region)?)?)?;
        place.origin[0] += start;
        Ok((raw, place))
    };
    let ((source, from), (destination, to)) = (locate(source, from)?, locate(destination, to)?);
    Ok(engine.enqueue(target, Needs::default(), |command| command.copy_rect(source, destination, from, to, region))?.id)
}

/// The ArrayBuffer, the event if it was asked for, and the two pitches.
pub type Mapping = (Value, Option<Id>, usize, usize);

pub fn map(
    engine: &mut Engine,
    target: Target,
    mem: Slot,
    blocking: bool,
    call: impl FnOnce(&mut Command) -> Result<Mapped>,
) -> Result<Mapping> {
    let (enqueued, array_buffer) = engine.map(target, mem, blocking, call)?;
    Ok((array_buffer, enqueued.id, enqueued.output.row_pitch, enqueued.output.slice_pitch))
}

fn map_buffer(
    engine: &mut Engine,
    on: On,
    id: Id,
    blocking: bool,
    flags: u64,
    offset: usize,
    size: usize,
) -> Result<Mapping> {
    let target = on.resolve(engine, ANY)?;
    let slot = buffer(engine, id, target.queue, offset, size)?;
    let raw = engine.raw(slot);
    map(engine, target, slot, blocking, |command| command.map_buffer(raw, flags, offset, size))
}

fn unmap(engine: &mut Engine, on: On, id: Id, mapping: Host) -> Event {
    engine.settle();
    let target = on.resolve(engine, ANY)?;
    let mem = engine.live_beside(id, Kind::Mem, target.queue)?;
    engine.unmap(target, mem, &mapping)
}
