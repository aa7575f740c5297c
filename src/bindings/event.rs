//! Events, markers and waits.

use super::*;

list_exports!(
    new_user_event,
    set_user_event_status,
    is_unset_user_event,
    event_status,
    wait_for_events,
    watch_events,
    watch_queue,
    marker
);

#[apply(quick)]
fn new_user_event(engine: &mut Engine, handle: Value, context: Id) -> Result<Id> {
    engine.create_user_event(handle, engine.require_live(context, Kind::Context)?)
}

#[apply(native)]
fn set_user_event_status(engine: &mut Engine, event: Id, status: i32, may_wait: MayWait) -> Result<()> {
    engine.set_user_event(engine.require_live(event, Kind::Event)?, status, may_wait)
}

#[apply(native)]
fn event_status(engine: &mut Engine, event: Id) -> Result<i32> {
    engine.poll(engine.require_live(event, Kind::Event)?)
}

#[apply(native)]
fn is_unset_user_event(engine: &mut Engine, event: Id) -> Result<bool> {
    Ok(engine.find_live(event).is_some_and(|slot| engine[slot].is_unset_user_event()))
}

fn events_of(engine: &Engine, ids: &[Id]) -> Result<Vec<Slot>> {
    let Some(&first) = ids.first() else {
        return Err(refused(CL_INVALID_VALUE, "the list of events is empty"));
    };
    let first = engine.require_live(first, Kind::Event)?;
    ids.iter().map(|&id| engine.require_live_beside(id, Kind::Event, first)).collect()
}

#[apply(native)]
fn wait_for_events(engine: &mut Engine, ids: Vec<Id>, may_wait: MayWait) -> Result<()> {
    engine.wait_for_events(may_wait, &events_of(engine, &ids)?)
}

/// Returns a ticket for each event.
#[apply(native)]
fn watch_events(engine: &mut Engine, ids: Vec<Id>, status: i32) -> Result<Vec<Ticket>> {
    let events = events_of(engine, &ids)?;
    ensure!(
        (CL_COMPLETE..=CL_SUBMITTED).contains(&status),
        CL_INVALID_VALUE,
        "status must be SUBMITTED, RUNNING or COMPLETE"
    );
    events.into_iter().map(|event| engine.watch(event, status)).collect()
}

#[apply(native)]
fn watch_queue(engine: &mut Engine, queue: Id) -> Result<Ticket> {
    let marker = engine.mark(engine.target(queue, &[], None)?.queue)?;
    engine.watch(marker, CL_COMPLETE)
}

#[apply(native)]
fn marker(engine: &mut Engine, on: On, barrier: bool) -> Result<Option<Id>> {
    let target = on.resolve(engine, Features::V1_2)?;
    let needs = Needs { role: if barrier { Role::Barrier } else { Role::Marker }, ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| if barrier { command.barrier() } else { command.marker() })?.id)
}
