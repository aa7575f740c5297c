//! Images and their commands.

use super::memory::{buffer, check_host_flags, check_size, for_shaped_copy, hold_if_used};
use super::transfer::Mapping;
use super::*;
use crate::driver::command::ImagePart;
use crate::driver::info::Query;
use crate::driver::layout::Placement;
use crate::driver::memory::{self, ImageRequest};

list_exports!(create_image, image_formats, transfer_image, fill_image, copy_image, copy_image_buffer, map_image);

/// `numbers` are the format and the description, in the order of their C structs.
#[apply(native)]
fn create_image(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    numbers: [usize; 9],
    source: Option<Id>,
    host: Option<Host>,
    with_properties: bool,
    may_wait: MayWait,
) -> Result<Id> {
    engine.wait_if_many_bytes_pend(may_wait);
    let version = if with_properties { Features::V3_0 } else { Features::V1_2 };
    let context = capable(engine, context, Kind::Context, version | Features::IMAGES)?;
    let [order, data_type, image_type, width, height, depth, layers, row_pitch, slice_pitch] = numbers;
    let source = source.map(|id| engine.require_live_beside(id, Kind::Mem, context)).transpose()?;
    let [order, data_type, image_type] = [order, data_type, image_type].map(|name| u32::try_from(name).unwrap_or(0));
    let size = [width, height, depth];
    let raw_source = source.map(|it| engine.raw(it));
    let image = ImageRequest { order, data_type, image_type, size, layers, row_pitch, slice_pitch, source: raw_source };
    let (shape, size) = image.measure(engine.raw(context), flags)?;
    if source.is_some() {
        shape.check_regular()?;
    }
    check_host_flags(flags, host.is_some())?;
    check_size(engine, context, size, CL_INVALID_IMAGE_SIZE)?;
    let shares = matches!(image_type, CL_MEM_OBJECT_IMAGE1D_BUFFER | CL_MEM_OBJECT_IMAGE2D);
    let fits = match source {
        Some(source) => shares && size <= engine[source].as_mem().size,
        None => image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER,
    };
    ensure!(
        fits,
        CL_INVALID_IMAGE_DESCRIPTOR,
        "a 1D buffer image needs a buffer of {size} bytes, a 2D image may have one, no other can"
    );

    let data = Data::Mem(MemData { size, form: Form::Image(Box::new(shape)), ..Default::default() });
    let new = New::child_of(source.unwrap_or(context), data).owning(if source.is_some() { 0 } else { size });
    let raw = engine.raw(context);
    let quirks = engine[context].quirks;
    let id = engine.create(handle, new, || {
        memory::create_image(raw, flags, &image, host.map(|host| (host.span, shape)), with_properties, quirks)
    })?;
    let slot = engine.require_live(id, Kind::Mem)?;
    if let Ok(pixel @ 1..) = Query::Image(engine.raw(slot)).scalar(CL_IMAGE_ELEMENT_SIZE, 8) {
        engine.set_pixel_size(slot, pixel as usize);
    }
    hold_if_used(engine, id, flags, host)
}

#[apply(native)]
fn image_formats(engine: &mut Engine, context: Id, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
    let context = engine.raw(engine.require_live(context, Kind::Context)?);
    ensure!(
        (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&image_type),
        CL_INVALID_VALUE,
        "no such image type"
    );
    memory::supported_image_formats(context, flags, image_type)
}

fn part(engine: &Engine, id: Id, queue: Slot, origin: Triple, region: Triple) -> Result<(Slot, ImagePart)> {
    let slot = engine.require_live_beside(id, Kind::Mem, queue)?;
    let entry = &engine[slot];
    let Form::Image(shape) = &entry.as_mem().form else {
        return Err(refused(CL_INVALID_MEM_OBJECT, format!("{entry} is not an image")));
    };
    let part = ImagePart::new(entry.raw(), **shape, origin, region)?;
    check_buffer_image(engine, queue, &part, Quirks::MISPLACES_BUFFER_IMAGE)?;
    Ok((slot, part))
}

/// Refuses a 1D buffer image if the driver has the `fault`.
fn check_buffer_image(engine: &Engine, queue: Slot, part: &ImagePart, fault: Quirks) -> Result<()> {
    ensure!(
        !engine[queue].quirks.contains(fault) || part.shape.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER,
        CL_INVALID_OPERATION,
        "this driver cannot do that to a 1D buffer image; do it to the image's buffer"
    );
    Ok(())
}

/// `place` has the origin in the image, and the pitches in the host data.
#[apply(native)]
fn transfer_image(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: Blocking,
    place: Placement,
    region: Triple,
    host: Host,
) -> Result<Option<Id>> {
    let target = on.resolve_transfer(engine, ANY)?;
    let (image, part) = part(engine, id, target.queue, place.origin, region)?;
    let (hosts, operands, row, slice) = ([host], [image], place.row_pitch, place.slice_pitch);
    let needs = Needs::of_transfer(way, blocking, &hosts, &operands);
    Ok(engine.enqueue(target, needs, |command| command.transfer_image(way, part, row, slice, host.span))?.id)
}

#[apply(native)]
fn fill_image(engine: &mut Engine, on: On, id: Id, color: Host, origin: Triple, region: Triple) -> Result<Option<Id>> {
    let target = on.resolve(engine, Features::V1_2)?;
    let (image, part) = part(engine, id, target.queue, origin, region)?;
    check_buffer_image(engine, target.queue, &part, Quirks::CRASHES_ON_BUFFER_IMAGE)?;
    Ok(engine.enqueue(target, Needs::on(&[image]), |command| command.fill_image(part, color.span))?.id)
}

#[apply(native)]
fn copy_image(
    engine: &mut Engine,
    on: On,
    source: Id,
    destination: Id,
    from: Triple,
    to: Triple,
    region: Triple,
) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let (read, source) = part(engine, source, target.queue, from, region)?;
    let (written, destination) = part(engine, destination, target.queue, to, region)?;
    ensure!(
        source.shape.pixel == destination.shape.pixel,
        CL_IMAGE_FORMAT_MISMATCH,
        "the images must have the same format"
    );
    Ok(engine.enqueue(target, Needs::on(&[read, written]), |command| command.copy_image(source, destination))?.id)
}

#[apply(native)]
fn copy_image_buffer(
    engine: &mut Engine,
    on: On,
    way: Direction,
    image: Id,
    id: Id,
    origin: Triple,
    region: Triple,
    offset: usize,
) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let (image, part) = part(engine, image, target.queue, origin, region)?;
    if way == Direction::Read {
        check_buffer_image(engine, target.queue, &part, Quirks::CRASHES_ON_BUFFER_IMAGE)?;
    }
    let other = buffer(engine, id, target.queue, offset, part.packed_bytes()?)?;
    let faults = Quirks::CRASHES_ON_SUB_BUFFER_IN_SHAPED_COPY | Quirks::MISREADS_SUB_BUFFER_FOR_IMAGE;
    let (raw, start) = for_shaped_copy(engine, other, faults)?;
    let operands = [image, other];
    Ok(engine.enqueue(target, Needs::on(&operands), |it| it.copy_image_buffer(way, part, raw, start + offset))?.id)
}

#[apply(native)]
fn map_image<'a>(
    engine: &mut Engine,
    on: On,
    id: Id,
    blocking: Blocking,
    flags: u64,
    origin: Triple,
    region: Triple,
    scope: Scope<'a>,
) -> Result<Mapping<'a>> {
    let target = on.resolve(engine, ANY)?;
    let (image, part) = part(engine, id, target.queue, origin, region)?;
    engine.map(target, image, blocking, scope, |command| command.map_image(part, flags))
}
