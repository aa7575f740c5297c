//! What JavaScript can call: a file for each kind of object. `lib/lifetime/addon.ts` has the same list, typed.

mod context;
mod engine;
mod event;
mod handle;
mod image;
mod info;
mod kernel;
mod memory;
mod platform;
mod program;
mod svm;
mod transfer;

use crate::driver::features::Features;
use crate::driver::layout::Triple;
use crate::driver::{Kind, Raw};
use crate::error::{Result, ensure};
use crate::js::{Args, Exports, FromArgs, Host, Value};
use crate::lifetime::Engine;
use crate::lifetime::create::New;
use crate::lifetime::enqueue::{Needs, Target};
use crate::lifetime::entry::Data;
use crate::lifetime::table::{Id, Slot};
use opencl_sys::*;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    [
        context::register,
        engine::register,
        event::register,
        handle::register,
        image::register,
        info::register,
        kernel::register,
        memory::register,
        platform::register,
        program::register,
        svm::register,
        transfer::register,
    ]
    .iter()
    .try_for_each(|register| register(exports))
}

/// The three arguments that every command starts with: its queue, its wait list, and the handle for its event.
struct On {
    queue: Id,
    waits: Vec<Id>,
    handle: Option<Value>,
}

impl FromArgs for On {
    const WIDTH: usize = 3;

    #[inline(always)]
    fn from_args(args: &mut Args) -> Result<Self> {
        Ok(Self { queue: Id::from_args(args)?, waits: Vec::from_args(args)?, handle: Option::from_args(args)? })
    }

    fn ids(&self, into: &mut Vec<u64>) {
        into.extend(self.waits.iter().chain([&self.queue]).map(|id| id.0));
    }
}

impl On {
    #[inline(always)]
    fn resolve(&self, engine: &mut Engine, needed: Features) -> Result<Target> {
        engine.settle_some(self.queue);
        let target = engine.target(self.queue, &self.waits, self.handle)?;
        engine.table[target.queue].features.require(needed)?;
        Ok(target)
    }
}

/// The id of a command's event, if it was asked for.
type Event = Result<Option<Id>>;

const ANY: Features = Features::empty();

/// A live entry whose device has the features that the call needs.
#[inline(always)]
fn capable(engine: &Engine, id: Id, kind: Kind, needed: Features) -> Result<Slot> {
    let slot = engine.live(id, kind)?;
    engine.table[slot].features.require(needed)?;
    Ok(slot)
}

/// A live device, which must be one of the context of `near`.
fn device_in(engine: &Engine, id: Id, near: Slot) -> Result<Slot> {
    let device = engine.live(id, Kind::Device)?;
    // PoCL answers queries about a sub-device's context with the root device, so that must do as well.
    let lineage = |&slot: &Slot| std::iter::successors(Some(slot), |&slot| engine.table[slot].parent);
    let known = engine.context_of(near).devices.iter().flat_map(lineage).any(|slot| slot == device);
    ensure!(known, CL_INVALID_DEVICE, "the device is not one of those that the context was made with");
    Ok(device)
}

fn devices_in(engine: &Engine, ids: &[Id], near: Slot) -> Result<Vec<Slot>> {
    let devices = ids.iter().map(|&id| device_in(engine, id, near)).collect::<Result<Vec<_>>>()?;
    let repeated = devices.iter().enumerate().any(|(index, device)| devices[..index].contains(device));
    ensure!(!repeated, CL_INVALID_DEVICE, "a device is listed twice");
    Ok(devices)
}

fn triple(list: &[usize]) -> Result<Triple> {
    list.try_into().map_err(|_| crate::error::internal("a list of three was expected"))
}

/// Undoes a create whose object could not be described.
fn or_release<T>(kind: Kind, raws: &[Raw], described: Result<T>) -> Result<T> {
    described.inspect_err(|_| raws.iter().for_each(|&raw| drop(crate::driver::release(kind, raw))))
}
