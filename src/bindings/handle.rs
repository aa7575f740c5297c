//! What every kind of handle can do.

use super::*;
use crate::js::U64;
use crate::lifetime::release::Releaser;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"retain", retain)?;
    exports.add(c"release", release)?;
    exports.add(c"releaseEach", release_each)?;
    exports.add(c"isLive", is_live)?;
    exports.add(c"isImmortal", is_immortal)?;
    exports.add(c"setLabel", set_label)?;
    exports.add(c"sizeOf", size_of)?;
    exports.add(c"handleFor", handle_for)?;
    exports.add(c"existingHandle", existing_handle)?;
    exports.add(c"addressOf", address_of)?;
    exports.add(c"adopt", adopt)
}

/// In registers: the id. The answer is 0 if the handle is dead.
fn retain(engine: &mut Engine) -> Result<()> {
    let [id] = engine.scratch.registers()?;
    let outcome = engine.alive(Id(id)).map_or(Ok(0), |slot| engine.add_reference(slot).map(|()| 1))?;
    engine.scratch.answer(outcome);
    Ok(())
}

/// In registers: the id. The answer is 0 if the handle was dead, 1 if it lives on, and 2 if it has died.
fn release(engine: &mut Engine) -> Result<()> {
    let [id] = engine.scratch.registers()?;
    let slot = engine.alive(Id(id));
    let release = |slot| engine.release(slot, Releaser::Program).map(|died| 1 + u64::from(died));
    let outcome = slot.map_or(Ok(0), release)?;
    engine.scratch.answer(outcome);
    Ok(())
}

fn release_each(engine: &mut Engine, ids: Vec<Id>, by: usize) -> Result<()> {
    engine.release_each(ids, Releaser::ALL[by]);
    Ok(())
}

fn is_live(engine: &mut Engine, id: Id) -> Result<bool> {
    Ok(engine.alive(id).is_some())
}

fn is_immortal(engine: &mut Engine, id: Id) -> Result<bool> {
    Ok(engine.alive(id).is_some_and(|slot| engine.table[slot].immortal))
}

fn set_label(engine: &mut Engine, id: Id, label: Option<String>) -> Result<()> {
    if let Some(slot) = engine.alive(id) {
        engine.table[slot].label = label.map(String::into_boxed_str);
    }
    Ok(())
}

fn size_of(engine: &mut Engine, id: Id) -> Result<u64> {
    Ok(engine.alive(id).map_or(0, |slot| engine.table[slot].bytes))
}

fn handle_for(engine: &mut Engine, id: Id, spare: Value) -> Result<Value> {
    engine.handle_for(id, spare)
}

fn existing_handle(engine: &mut Engine, id: Id) -> Result<Option<Value>> {
    Ok(engine.alive(id).and_then(|slot| engine.table[slot].handle.as_ref()?.get()))
}

fn address_of(engine: &mut Engine, id: Id, kind: Kind) -> Result<U64> {
    let slot = engine.live(id, kind)?;
    engine.table[slot].shared = true;
    Ok(U64(engine.raw(slot).address() as u64))
}

/// Retains the object at an address, which is taken on trust. The result awaits `handleFor`.
fn adopt(engine: &mut Engine, kind: Kind, address: U64) -> Result<Id> {
    engine.admit(None, 0)?;
    let slot = engine.intern(kind, Raw::from_address(address.0 as usize), None)?;
    engine.add_reference(slot)?;
    if kind == Kind::Queue {
        engine.order_after_pools(slot);
    }
    Ok(engine.table.id(slot))
}
