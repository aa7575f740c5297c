//! The further queues of the compute layer, which orders their commands by itself.

use super::engine::milliseconds;
use super::*;
use crate::driver::context;

list_exports!(create_queue_beside, begin_streams, mark_stream, becomes_idle, map_new_buffer);

/// A queue that, unlike one of the flat API, does not start behind the work that the pool has relied on.
#[apply(native)]
fn create_queue_beside(engine: &mut Engine, handle: Value, context: Id, device: Id, bits: u64) -> Result<Id> {
    let context = engine.require_live(context, Kind::Context)?;
    let (raw_context, raw_device) = (engine.raw(context), engine.raw(device_in(engine, device, context)?));
    let new = New::child_of(context, Data::Queue(QueueData::with(bits)));
    engine.create(handle, new, || context::create_queue(raw_context, raw_device, bits))
}

#[apply(native)]
fn begin_streams(engine: &mut Engine, queue: Id) -> Result<()> {
    engine.share_pool(engine.require_live(queue, Kind::Queue)?);
    Ok(())
}

/// A marker whose end the engine sees too, so that the pool knows when the commands before it have ended.
#[apply(native)]
fn mark_stream(engine: &mut Engine, queue: Id, handle: Value) -> Result<Option<Id>> {
    let target = engine.target(queue, &[], Some(handle))?;
    let (queue, needs) = (target.queue, Needs { role: Role::Marker, tracked: true, ..Default::default() });
    let marker = engine.enqueue(target, needs, |command| command.marker())?.id;
    let _ = engine.flush(queue);
    Ok(marker)
}

/// Like `isIdle`, but gives the queue's commands some time to end.
#[apply(native)]
fn becomes_idle(engine: &mut Engine, queue: Id, within_ms: f64, may_wait: MayWait) -> Result<bool> {
    Ok(engine.wait_a_moment_for_idle(may_wait, engine.require_live(queue, Kind::Queue)?, milliseconds(within_ms)))
}

/// Maps all of a buffer that no command has used. The memory is ready on return. A map needs one of a CPU device's
/// cores, which kernels may be filling, so it is not waited for where that is known to be safe.
#[apply(native)]
fn map_new_buffer<'a>(
    engine: &mut Engine,
    queue: Id,
    id: Id,
    may_wait: MayWait,
    scope: Scope<'a>,
) -> Result<ArrayBuffer<'a>> {
    let is_idle = engine.is_idle(engine.require_live(queue, Kind::Queue)?);
    let target = engine.target(queue, &[], None)?;
    let slot = engine.require_live_beside(id, Kind::Mem, target.queue)?;
    let (raw, size, queue) = (engine.raw(slot), engine[slot].as_mem().size, target.queue);
    let need_not_wait = engine[queue].features.contains(Features::SHARES_HOST | Features::V1_2)
        && engine[queue].quirks.contains(Quirks::INVALIDATING_MAP_DOES_NOTHING);
    let (blocking, flags) = if need_not_wait && !is_idle {
        (Blocking(None), CL_MAP_WRITE_INVALIDATE_REGION)
    } else {
        (Blocking(Some(may_wait)), CL_MAP_READ | CL_MAP_WRITE)
    };
    let (memory, ..) = engine.map(target, slot, blocking, scope, |command| command.map_buffer(raw, flags, 0, size))?;
    let _ = engine.flush(queue);
    Ok(memory)
}
