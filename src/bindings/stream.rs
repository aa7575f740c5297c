//! The further queues of the compute layer, which orders their commands by itself.

use super::*;
use crate::driver::context;

list_exports!(create_queue_beside, begin_streams, mark_stream);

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
