//! Events, markers and waits.

use super::*;
use crate::driver::{event, notice};
use crate::lifetime::enqueue::Role;
use crate::lifetime::entry::EventData;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"createUserEvent", create_user_event)?;
    exports.add(c"setUserEventStatus", set_user_event_status)?;
    exports.add(c"eventStatus", event_status)?;
    exports.add(c"waitForEvents", wait_for_events)?;
    exports.add(c"watchEvents", watch_events)?;
    exports.add(c"watchQueue", watch_queue)?;
    exports.add(c"marker", marker)
}

/// In registers: the context. The answer is the id.
fn create_user_event(engine: &mut Engine, handle: Value) -> Result<()> {
    let [context] = engine.scratch.registers()?;
    let context = engine.live(Id(context), Kind::Context)?;
    let (raw, data) = (engine.raw(context), EventData { user: true, blockers: 1, ..Default::default() });
    let raw = engine.allocate(Some(context), 0, || event::create_user(raw))?;
    let slot = engine.enter_created(raw, New::of(Kind::Event, context, Data::Event(data)));
    engine.table[context].as_context_mut().unset_user_events += 1;
    engine.attach(slot, handle).map(|id| engine.scratch.answer(id.0))
}

fn set_user_event_status(engine: &mut Engine, event: Id, status: i32) -> Result<()> {
    engine.set_user_event(engine.live(event, Kind::Event)?, status)
}

fn event_status(engine: &mut Engine, event: Id) -> Result<i32> {
    engine.poll(engine.live(event, Kind::Event)?)
}

fn events_of(engine: &Engine, ids: &[Id]) -> Result<Vec<Slot>> {
    let Some(&first) = ids.first() else {
        return Err(crate::error::refused(CL_INVALID_VALUE, "the list of events is empty"));
    };
    let first = engine.live(first, Kind::Event)?;
    ids.iter().map(|&id| engine.live_beside(id, Kind::Event, first)).collect()
}

fn wait_for_events(engine: &mut Engine, ids: Vec<Id>) -> Result<()> {
    engine.wait(&events_of(engine, &ids)?)
}

/// Returns a ticket for each event.
fn watch_events(engine: &mut Engine, ids: Vec<Id>, status: i32) -> Result<Vec<u64>> {
    let events = events_of(engine, &ids)?;
    ensure!(
        (CL_COMPLETE..=CL_SUBMITTED).contains(&status),
        CL_INVALID_VALUE,
        "status must be SUBMITTED, RUNNING or COMPLETE"
    );
    events.into_iter().map(|event| engine.watch(event, status).map(notice::serial)).collect()
}

fn watch_queue(engine: &mut Engine, queue: Id) -> Result<u64> {
    let marker = engine.mark(engine.target(queue, &[], None)?.queue)?;
    engine.watch(marker, CL_COMPLETE).map(notice::serial)
}

fn marker(engine: &mut Engine, on: On, barrier: bool) -> Event {
    let target = on.resolve(engine, Features::V1_2)?;
    let needs = Needs { role: if barrier { Role::Barrier } else { Role::Marker }, ..Default::default() };
    Ok(engine.enqueue(target, needs, |command| if barrier { command.barrier() } else { command.marker() })?.id)
}
