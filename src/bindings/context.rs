//! Contexts, queues and samplers.

use super::*;
use crate::driver::context::{self, Devices, Properties};
use crate::driver::notice;
use crate::lifetime::entry::QueueData;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"createContext", create_context)?;
    exports.add(c"watchDestruction", watch_destruction)?;
    exports.add(c"createQueue", create_queue)?;
    exports.add(c"createQueueWithProperties", create_queue_with_properties)?;
    exports.add(c"setDefaultDeviceQueue", set_default_device_queue)?;
    exports.add(c"flush", flush)?;
    exports.add(c"finish", finish)?;
    exports.add(c"isIdle", is_idle)?;
    exports.add(c"createSampler", create_sampler)?;
    exports.add(c"createSamplerWithProperties", create_sampler_with_properties)
}

/// Takes `devices` or else a type. Returns the context, and the ticket of its errors if they are wanted.
fn create_context(
    engine: &mut Engine,
    handle: Value,
    platform: Option<Id>,
    interop_user_sync: Option<bool>,
    devices: Vec<Id>,
    device_type: Option<u64>,
    wants_errors: bool,
) -> Result<(Id, Option<u64>)> {
    let platform = platform.map(|id| engine.live(id, Kind::Platform)).transpose()?;
    let mut slots = Vec::new();
    for id in devices {
        let device = engine.live(id, Kind::Device)?;
        if !slots.contains(&device) {
            slots.push(device);
        }
    }
    // The loader hands the whole list to one driver, which would read another's device as its own.
    let platform_of = |device| std::iter::successors(Some(device), |&slot| engine.table[slot].parent).last();
    let expected = platform.or(slots.first().and_then(|&device| platform_of(device)));
    let alike = slots.iter().all(|&device| platform_of(device) == expected);
    ensure!(alike, CL_INVALID_DEVICE, "the devices of a context must all be of its platform");

    let (raws, ticket) = (engine.raws(&slots), wants_errors.then(|| engine.new_ticket()));
    let properties = Properties { platform: platform.map(|slot| engine.raw(slot)), interop_user_sync };
    let choice = device_type.map_or(Devices::These(&raws), Devices::OfType);
    let raw = engine.allocate(None, 0, || context::create(&properties, choice, ticket))?;
    let data = match device_type {
        Some(_) => or_release(Kind::Context, &[raw], engine.describe_context(raw))?,
        None => Data::Context(Box::new(crate::lifetime::entry::ContextData { devices: slots, ..Default::default() })),
    };
    let slot = engine.enter_created(raw, New { kind: Kind::Context, parent: None, bytes: 0, data });
    ticket.into_iter().for_each(|ticket| engine.expect_context_errors(slot, ticket));
    Ok((engine.attach(slot, handle)?, ticket.map(notice::serial)))
}

fn watch_destruction(engine: &mut Engine, id: Id, kind: Kind) -> Result<u64> {
    let needed = match kind {
        Kind::Context => Features::V3_0,
        Kind::Program => Features::V2_2,
        _ => ANY,
    };
    engine.watch_destruction(capable(engine, id, kind, needed)?).map(notice::serial)
}

fn new_queue(
    engine: &mut Engine,
    handle: Value,
    context: Slot,
    device: Id,
    bits: u64,
    make: impl FnOnce(Raw, Raw) -> Result<Raw>,
) -> Result<Id> {
    let device = device_in(engine, device, context)?;
    if bits & CL_QUEUE_ON_DEVICE != 0 {
        engine.table[device].features.require(Features::DEVICE_QUEUES)?;
    }
    let (raw_context, raw_device) = (engine.raw(context), engine.raw(device));
    let new = New::of(Kind::Queue, context, Data::Queue(QueueData::with(bits)));
    let id = engine.create(handle, new, || make(raw_context, raw_device))?;
    engine.order_after_pools(engine.live(id, Kind::Queue)?);
    Ok(id)
}

fn create_queue(engine: &mut Engine, handle: Value, context: Id, device: Id, bits: u64) -> Result<Id> {
    let context = engine.live(context, Kind::Context)?;
    new_queue(engine, handle, context, device, bits, |context, device| context::create_queue(context, device, bits))
}

fn create_queue_with_properties(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    device: Id,
    pairs: Vec<u64>,
) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V2_0)?;
    let values = pairs.chunks_exact(2).filter(|pair| pair[0] == u64::from(CL_QUEUE_PROPERTIES));
    let bits = values.fold(0, |bits, pair| bits | pair[1]);
    new_queue(engine, handle, context, device, bits, |context, device| {
        context::create_queue_with_properties(context, device, &pairs)
    })
}

fn set_default_device_queue(engine: &mut Engine, context: Id, device: Id, queue: Id) -> Result<()> {
    let context = capable(engine, context, Kind::Context, Features::V2_1 | Features::DEVICE_QUEUES)?;
    let (device, queue) = (device_in(engine, device, context)?, engine.live_beside(queue, Kind::Queue, context)?);
    context::set_default_device_queue(engine.raw(context), engine.raw(device), engine.raw(queue))
}

fn flush(engine: &mut Engine, queue: Id) -> Result<()> {
    engine.flush(engine.target(queue, &[], None)?.queue)
}

fn is_idle(engine: &mut Engine, queue: Id) -> Result<bool> {
    Ok(engine.is_idle(engine.live(queue, Kind::Queue)?))
}

fn finish(engine: &mut Engine, queue: Id) -> Result<()> {
    engine.finish(engine.target(queue, &[], None)?.queue)
}

fn create_sampler(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    normalized: bool,
    addressing: u32,
    filter: u32,
) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::IMAGES)?;
    let raw = engine.raw(context);
    engine.create(handle, New::of(Kind::Sampler, context, Data::None), || {
        context::create_sampler(raw, normalized, addressing, filter)
    })
}

fn create_sampler_with_properties(engine: &mut Engine, handle: Value, context: Id, pairs: Vec<u64>) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V2_0 | Features::IMAGES)?;
    let raw = engine.raw(context);
    engine.create(handle, New::of(Kind::Sampler, context, Data::None), || {
        context::create_sampler_with_properties(raw, &pairs)
    })
}
