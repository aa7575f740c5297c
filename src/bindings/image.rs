//! Images and their commands.

use super::memory::{buffer, check_host_flags, check_size, for_shaped_copy, hold_if_used};
use super::transfer::{Mapping, map};
use super::*;
use crate::driver::command::{Direction, ImagePart};
use crate::driver::info::Query;
use crate::driver::layout::Placement;
use crate::driver::memory::{self, ImageRequest};
use crate::error::{internal, refused};
use crate::lifetime::entry::{Form, MemData};

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"createImage", create_image)?;
    exports.add(c"imageFormats", image_formats)?;
    exports.add(c"transferImage", transfer_image)?;
    exports.add(c"fillImage", fill_image)?;
    exports.add(c"copyImage", copy_image)?;
    exports.add(c"copyImageBuffer", copy_image_buffer)?;
    exports.add(c"mapImage", map_image)
}

/// `numbers` are the format and the description, in the order of their C structs.
fn create_image(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    flags: u64,
    numbers: Vec<usize>,
    source: Option<Id>,
    host: Option<Host>,
    with_properties: bool,
) -> Result<Id> {
    let version = if with_properties { Features::V3_0 } else { Features::V1_2 };
    let context = capable(engine, context, Kind::Context, version | Features::IMAGES)?;
    let [order, data_type, image_type, width, height, depth, layers, row_pitch, slice_pitch] = numbers[..] else {
        return Err(internal("an image is described by nine numbers"));
    };
    let source = source.map(|id| engine.live_beside(id, Kind::Mem, context)).transpose()?;
    let [order, data_type, image_type] = [order, data_type, image_type].map(|name| u32::try_from(name).unwrap_or(0));
    let size = [width, height, depth];
    let image = ImageRequest {
        order,
        data_type,
        image_type,
        size,
        layers,
        row_pitch,
        slice_pitch,
        source: source.map(|it| engine.raw(it)),
    };
    let (shape, size) = (image.shape()?, image.storage()?);
    check_host_flags(flags, host.is_some())?;
    check_size(engine, context, size, CL_INVALID_IMAGE_SIZE)?;
    let shares = matches!(image_type, CL_MEM_OBJECT_IMAGE1D_BUFFER | CL_MEM_OBJECT_IMAGE2D);
    let fits = match source {
        Some(source) => shares && size <= engine.table[source].as_mem().size,
        None => image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER,
    };
    ensure!(
        fits,
        CL_INVALID_IMAGE_DESCRIPTOR,
        "a 1D buffer image needs a buffer of {size} bytes, a 2D image may have one, no other can"
    );

    let data = Data::Mem(MemData { size, form: Form::Image(Box::new(shape)), ..Default::default() });
    let new = New::of(Kind::Mem, source.unwrap_or(context), data).owning(if source.is_some() { 0 } else { size });
    let raw = engine.raw(context);
    let id = engine.create(handle, new, || {
        memory::create_image(raw, flags, &image, host.map(|host| host.span), with_properties)
    })?;
    // Drivers disagree on whether the x of `Rx` and its kin takes room, and what a mapping covers depends on that.
    let slot = engine.live(id, Kind::Mem)?;
    let pixel = Query::Image(engine.raw(slot)).scalar(CL_IMAGE_ELEMENT_SIZE, 8);
    if let (Ok(pixel @ 1..), Form::Image(shape)) = (pixel, &mut engine.table[slot].as_mem_mut().form) {
        shape.pixel = pixel as usize;
    }
    hold_if_used(engine, id, flags, host)
}

fn image_formats(engine: &mut Engine, context: Id, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
    let context = engine.raw(engine.live(context, Kind::Context)?);
    ensure!(
        (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&image_type),
        CL_INVALID_VALUE,
        "no such image type"
    );
    memory::supported_image_formats(context, flags, image_type)
}

fn part(engine: &Engine, id: Id, queue: Slot, origin: &[usize], region: &[usize]) -> Result<ImagePart> {
    let entry = &engine.table[engine.live_beside(id, Kind::Mem, queue)?];
    match &entry.as_mem().form {
        Form::Image(shape) => ImagePart::new(entry.raw, **shape, triple(origin)?, triple(region)?),
        _ => Err(refused(CL_INVALID_MEM_OBJECT, format!("{entry} is not an image"))),
    }
}

fn check_not_brittle(engine: &Engine, queue: Slot, part: &ImagePart) -> Result<()> {
    let brittle = engine.table[queue].features.contains(Features::OLD_POCL);
    ensure!(
        !brittle || part.shape.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER,
        CL_INVALID_OPERATION,
        "this version of PoCL cannot do that to a 1D buffer image; do it to the image's buffer"
    );
    Ok(())
}

/// `place` has the origin in the image, and the pitches in the host data.
fn transfer_image(
    engine: &mut Engine,
    on: On,
    way: Direction,
    id: Id,
    blocking: bool,
    place: Placement,
    region: Vec<usize>,
    host: Host,
) -> Event {
    let target = on.resolve(engine, ANY)?;
    let part = part(engine, id, target.queue, &place.origin, &region)?;
    let (needs, row, slice) =
        (Needs { blocking, hosts: &[host], ..Default::default() }, place.row_pitch, place.slice_pitch);
    Ok(engine.enqueue(target, needs, |command| command.transfer_image(way, part, row, slice, host.span))?.id)
}

fn fill_image(engine: &mut Engine, on: On, id: Id, color: Host, origin: Vec<usize>, region: Vec<usize>) -> Event {
    let target = on.resolve(engine, Features::V1_2)?;
    let part = part(engine, id, target.queue, &origin, &region)?;
    check_not_brittle(engine, target.queue, &part)?;
    Ok(engine.enqueue(target, Needs::default(), |command| command.fill_image(part, color.span))?.id)
}

fn copy_image(
    engine: &mut Engine,
    on: On,
    source: Id,
    destination: Id,
    from: Vec<usize>,
    to: Vec<usize>,
    region: Vec<usize>,
) -> Event {
    let target = on.resolve(engine, ANY)?;
    let source = part(engine, source, target.queue, &from, &region)?;
    let destination = part(engine, destination, target.queue, &to, &region)?;
    ensure!(
        source.shape.pixel == destination.shape.pixel,
        CL_IMAGE_FORMAT_MISMATCH,
        "the images must have the same format"
    );
    Ok(engine.enqueue(target, Needs::default(), |command| command.copy_image(source, destination))?.id)
}

fn copy_image_buffer(
    engine: &mut Engine,
    on: On,
    way: Direction,
    image: Id,
    id: Id,
    origin: Vec<usize>,
    region: Vec<usize>,
    offset: usize,
) -> Event {
    let target = on.resolve(engine, ANY)?;
    let part = part(engine, image, target.queue, &origin, &region)?;
    if way == Direction::Read {
        check_not_brittle(engine, target.queue, &part)?;
    }
    let (raw, start) = for_shaped_copy(engine, buffer(engine, id, target.queue, offset, part.packed_bytes()?)?)?;
    Ok(engine
        .enqueue(target, Needs::default(), |command| command.copy_image_buffer(way, part, raw, start + offset))?
        .id)
}

fn map_image(
    engine: &mut Engine,
    on: On,
    id: Id,
    blocking: bool,
    flags: u64,
    origin: Vec<usize>,
    region: Vec<usize>,
) -> Result<Mapping> {
    let target = on.resolve(engine, ANY)?;
    let part = part(engine, id, target.queue, &origin, &region)?;
    map(engine, target, engine.live(id, Kind::Mem)?, blocking, |command| command.map_image(part, flags))
}
