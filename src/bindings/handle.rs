//! What every kind of handle can do.

use super::*;
use crate::js::U64;

list_exports!(
    retain_by_id,
    release_by_id,
    release_each,
    is_live,
    is_immortal,
    set_label,
    size_of,
    handle_for,
    existing_handle,
    address_of,
    address_to_show,
    adopt
);

/// What a retain or a release found.
#[derive(Clone, Copy, Debug, VariantArray)]
pub enum Found {
    Dead,
    Live,
    /// The release took the handle's last reference.
    Last,
}

#[apply(quick)]
fn retain_by_id(engine: &mut Engine, id: Id) -> Result<Found> {
    engine.find_live(id).map_or(Ok(Found::Dead), |slot| engine.add_reference(slot).map(|()| Found::Live))
}

#[apply(quick)]
fn release_by_id(engine: &mut Engine, id: Id, may_wait: MayWait) -> Result<Found> {
    let Some(slot) = engine.find_live(id) else { return Ok(Found::Dead) };
    Ok(if engine.release_for_program(slot, may_wait)? { Found::Last } else { Found::Live })
}

/// For the collector this stands in for a finalizer, and so never waits.
#[apply(native)]
fn release_each(engine: &mut Engine, ids: Vec<Id>, by: Releaser, may_wait: MayWait) -> Result<()> {
    match by {
        Releaser::Collector => engine.release_each(ids, by),
        _ => engine.wait_briefly_and_release_each(ids, by, may_wait),
    }
    Ok(())
}

#[apply(native)]
fn is_live(engine: &mut Engine, id: Id) -> Result<bool> {
    Ok(engine.find_live(id).is_some())
}

#[apply(native)]
fn is_immortal(engine: &mut Engine, id: Id) -> Result<bool> {
    Ok(engine.find_live(id).is_some_and(|slot| engine[slot].immortal))
}

#[apply(native)]
fn set_label(engine: &mut Engine, id: Id, label: Option<String>) -> Result<()> {
    if let Some(slot) = engine.find_live(id) {
        engine.set_label(slot, label);
    }
    Ok(())
}

#[apply(native)]
fn size_of(engine: &mut Engine, id: Id) -> Result<u64> {
    Ok(engine.find_live(id).map_or(0, |slot| engine[slot].bytes))
}

#[apply(native)]
fn handle_for<'a>(engine: &mut Engine, id: Id, spare: Value<'a>, scope: Scope<'a>) -> Result<Value<'a>> {
    engine.handle_for(id, spare, scope)
}

#[apply(native)]
fn existing_handle<'a>(engine: &mut Engine, id: Id, scope: Scope<'a>) -> Result<Option<Value<'a>>> {
    Ok(engine.find_live(id).and_then(|slot| engine.existing_handle(slot, scope)))
}

#[apply(native)]
fn address_of(engine: &mut Engine, id: Id, kind: Kind) -> Result<U64> {
    Ok(U64(engine.share(engine.require_live(id, kind)?).address() as u64))
}

/// The address as a name for the object. Foreign code does not get it, so the object does not count as shared.
#[apply(native)]
fn address_to_show(engine: &mut Engine, id: Id, kind: Kind) -> Result<U64> {
    Ok(U64(engine.raw(engine.require_live(id, kind)?).address() as u64))
}

/// Retains the object at an address, which is taken on trust. The result awaits `handleFor`.
#[apply(native)]
fn adopt(engine: &mut Engine, kind: Kind, address: Raw, may_wait: MayWait) -> Result<Id> {
    engine.admit(None, 0)?;
    let slot = engine.intern(kind, address, None)?;
    engine.add_reference(slot)?;
    if kind == Kind::Queue {
        engine.order_after_pools(slot, may_wait);
    }
    Ok(engine.id(slot))
}
