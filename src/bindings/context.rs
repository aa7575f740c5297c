//! Contexts, queues and samplers.

use super::*;
use crate::driver::context::{self, Devices, Properties};

list_exports!(
    create_context,
    watch_destruction,
    create_queue,
    create_queue_with_properties,
    set_default_device_queue,
    flush,
    finish,
    is_idle,
    create_sampler,
    create_sampler_with_properties
);

/// Takes `devices` or else a type. Returns the context, and the ticket of its errors if they are wanted.
#[apply(native)]
fn create_context(
    engine: &mut Engine,
    handle: Value,
    platform: Option<Id>,
    interop_user_sync: Option<bool>,
    devices: Option<Vec<Id>>,
    device_type: Option<u64>,
    wants_errors: bool,
) -> Result<(Id, Option<Ticket>)> {
    let platform = platform.map(|id| engine.require_live(id, Kind::Platform)).transpose()?;
    let mut slots = Vec::new();
    for id in devices.unwrap_or_default() {
        let device = engine.require_live(id, Kind::Device)?;
        if !slots.contains(&device) {
            slots.push(device);
        }
    }
    // The loader hands the whole list to one driver, which would read another's device as its own.
    let expected = platform.or(slots.first().map(|&device| engine.platform_of(device)));
    let alike = slots.iter().all(|&device| Some(engine.platform_of(device)) == expected);
    ensure!(alike, CL_INVALID_DEVICE, "the devices of a context must all be of its platform");

    let (raws, ticket) = (engine.raws(&slots), wants_errors.then(|| engine.new_ticket()));
    let properties = Properties { platform: platform.map(|slot| engine.raw(slot)), interop_user_sync };
    let choice = device_type.map_or(Devices::These(&raws), Devices::OfType);
    let context = engine.allocate(None, 0, || context::create(&properties, choice, ticket))?;
    let (context, data) = or_release(context, |raw| match device_type {
        Some(_) => engine.describe_context(raw),
        None => Ok(Data::Context(Box::new(ContextData { devices: slots, ..Default::default() }))),
    })?;
    let slot = engine.enter_created(context, New::without_parent(data));
    ticket.into_iter().for_each(|ticket| engine.expect_context_errors(slot, ticket));
    Ok((engine.attach(slot, handle)?, ticket))
}

#[apply(native)]
fn watch_destruction(engine: &mut Engine, id: Id, kind: Kind) -> Result<Ticket> {
    let needed = match kind {
        Kind::Context => Features::V3_0,
        Kind::Program => Features::V2_2,
        Kind::Mem => ANY,
        Kind::Mapping
        | Kind::Event
        | Kind::Kernel
        | Kind::Sampler
        | Kind::Svm
        | Kind::Queue
        | Kind::Device
        | Kind::Platform => return Err(refused(kind.invalid(), "OpenCL has no destructor callback for this kind")),
    };
    engine.watch_destruction(capable(engine, id, kind, needed)?)
}

fn new_queue(
    engine: &mut Engine,
    handle: Value,
    context: Slot,
    device: Id,
    bits: u64,
    may_wait: MayWait,
    make: impl FnOnce(Raw, Raw) -> Result<Owned>,
) -> Result<Id> {
    let device = device_in(engine, device, context)?;
    if bits & CL_QUEUE_ON_DEVICE != 0 {
        engine[device].features.require(Features::DEVICE_QUEUES)?;
    }
    let (raw_context, raw_device) = (engine.raw(context), engine.raw(device));
    let new = New::child_of(context, Data::Queue(QueueData::with(bits)));
    let id = engine.create(handle, new, || make(raw_context, raw_device))?;
    engine.order_after_pools(engine.require_live(id, Kind::Queue)?, may_wait);
    Ok(id)
}

#[apply(native)]
fn create_queue(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    device: Id,
    bits: u64,
    may_wait: MayWait,
) -> Result<Id> {
    let context = engine.require_live(context, Kind::Context)?;
    new_queue(engine, handle, context, device, bits, may_wait, |context, device| {
        context::create_queue(context, device, bits)
    })
}

#[apply(native)]
fn create_queue_with_properties(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    device: Id,
    pairs: Vec<u64>,
    may_wait: MayWait,
) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V2_0)?;
    let values = pairs.chunks_exact(2).filter(|pair| pair[0] == u64::from(CL_QUEUE_PROPERTIES));
    let bits = values.fold(0, |bits, pair| bits | pair[1]);
    new_queue(engine, handle, context, device, bits, may_wait, |context, device| {
        context::create_queue_with_properties(context, device, &pairs)
    })
}

#[apply(native)]
fn set_default_device_queue(engine: &mut Engine, context: Id, device: Id, queue: Id) -> Result<()> {
    let context = capable(engine, context, Kind::Context, Features::V2_1 | Features::DEVICE_QUEUES)?;
    let (device, queue) =
        (device_in(engine, device, context)?, engine.require_live_beside(queue, Kind::Queue, context)?);
    context::set_default_device_queue(engine.raw(context), engine.raw(device), engine.raw(queue))
}

#[apply(native)]
fn flush(engine: &mut Engine, queue: Id) -> Result<()> {
    engine.flush(engine.target(queue, &[], None)?.queue)
}

#[apply(native)]
fn is_idle(engine: &mut Engine, queue: Id) -> Result<bool> {
    Ok(engine.is_idle(engine.require_live(queue, Kind::Queue)?))
}

#[apply(native)]
fn finish(engine: &mut Engine, queue: Id, may_wait: MayWait) -> Result<()> {
    engine.wait_for_queue(may_wait, engine.target(queue, &[], None)?.queue)
}

#[apply(native)]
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
    engine.create(handle, New::child_of(context, Data::None), || {
        context::create_sampler(raw, normalized, addressing, filter)
    })
}

#[apply(native)]
fn create_sampler_with_properties(engine: &mut Engine, handle: Value, context: Id, pairs: Vec<u64>) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V2_0 | Features::IMAGES)?;
    let raw = engine.raw(context);
    engine.create(handle, New::child_of(context, Data::None), || context::create_sampler_with_properties(raw, &pairs))
}
