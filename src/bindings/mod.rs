//! What JavaScript can call: a file for each kind of object. The build generates their TypeScript side.

mod context;
mod engine;
mod event;
mod handle;
mod image;
mod info;
mod kernel;
mod memory;
mod platform;
mod policy;
mod probe;
mod profile;
mod program;
mod stream;
mod svm;
mod transfer;

use crate::driver::command::Direction;
use crate::driver::features::Features;
use crate::driver::layout::Triple;
use crate::driver::notice::Ticket;
use crate::driver::quirks::Quirks;
use crate::driver::wait::MayWait;
use crate::driver::{Kind, Owned, Raw};
use crate::engine::Engine;
use crate::engine::commands::{Needs, Operands, Role, Target};
use crate::engine::objects::*;
use crate::error::{Error, ErrorClass, Result, ensure, refused};
use crate::js::typescript::{Parameter, Typed};
use crate::js::{Args, ArrayBuffer, Blocking, Exchange, Export, FromArgs, Host, Scope, Value};
use crate::js::{native, quick, record, shared_enum};
use macro_rules_attribute::apply;
use opencl_sys::*;
use strum::VariantArray;

/// Lists a file's exported functions. The compiler reports one that is left out as unused.
macro_rules! list_exports {
    ($($name:ident),* $(,)?) => {
        pub fn exports() -> Vec<Export<Engine>> {
            vec![$(Export::of::<$name>()),*]
        }
    };
}
use list_exports;

pub fn exports() -> Vec<Export<Engine>> {
    let files = [
        context::exports,
        engine::exports,
        event::exports,
        handle::exports,
        image::exports,
        info::exports,
        kernel::exports,
        memory::exports,
        platform::exports,
        policy::exports,
        probe::exports,
        profile::exports,
        program::exports,
        stream::exports,
        svm::exports,
        transfer::exports,
    ];
    files.iter().flat_map(|exports| exports()).collect()
}

/// The declarations of the sets of numbers that both sides know.
pub fn shared_types() -> Vec<String> {
    vec![
        shared_enum!(Kind as "KindCode"),
        shared_enum!(Releaser as "Releaser"),
        shared_enum!(ErrorClass as "ErrorClass"),
        shared_enum!(Direction as "Direction"),
        shared_enum!(crate::engine::notices::Outlook as "Outlook"),
        shared_enum!(handle::Found as "Found"),
        shared_enum!(info::Family as "Family"),
        shared_enum!(kernel::Tag as "Tag"),
        shared_enum!(program::BuildKind as "BuildKind"),
    ]
}

/// Lets a struct stand for several arguments in a row, one for each field.
macro_rules! arguments {
    ($(#[$meta:meta])* struct $name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        struct $name $(<$life>)? { $($field: $type),* }

        impl<'a> FromArgs<'a> for $name $(<$life>)? {
            const WIDTH: usize = 0 $(+ <$type>::WIDTH)*;

            #[inline(always)]
            fn from_args(args: &mut Args<'a>) -> Result<Self> {
                Ok(Self { $($field: FromArgs::from_args(args)?),* })
            }

            fn declare(_: &'static str) -> Vec<Parameter> {
                [$(<$type>::declare(stringify!($field))),*].into_iter().flatten().collect()
            }

            fn ids(&self, into: &mut Vec<u64>) {
                $(FromArgs::ids(&self.$field, into);)*
            }
        }
    };
}
use arguments;

/// The three arguments that every command starts with: its queue, its wait list, and the handle for its event.
#[apply(arguments)]
struct On<'a> {
    queue: Id,
    waits: Option<Vec<Id>>,
    event: Option<Value<'a>>,
    may_wait: MayWait,
}

impl<'a> On<'a> {
    #[inline(always)]
    fn resolve(&self, engine: &mut Engine, needed: Features) -> Result<Target<'a>> {
        engine.wait_if_many_commands_pend(self.may_wait);
        engine.settle_before_command(self.queue);
        let target = engine.target(self.queue, self.waits.as_deref().unwrap_or_default(), self.event)?;
        engine[target.queue].features.require(needed)?;
        Ok(target)
    }

    /// For a command that may hold a host array.
    fn resolve_transfer(&self, engine: &mut Engine, needed: Features) -> Result<Target<'a>> {
        engine.wait_if_many_bytes_pend(self.may_wait);
        self.resolve(engine, needed)
    }
}

const ANY: Features = Features::empty();

/// A live entry whose device has the features that the call needs.
#[inline(always)]
fn capable(engine: &Engine, id: Id, kind: Kind, needed: Features) -> Result<Slot> {
    let slot = engine.require_live(id, kind)?;
    engine[slot].features.require(needed)?;
    Ok(slot)
}

/// A live device, which must be one of the context of `near`.
fn device_in(engine: &Engine, id: Id, near: Slot) -> Result<Slot> {
    let device = engine.require_live(id, Kind::Device)?;
    // PoCL answers queries about a sub-device's context with the root device, so that must do as well.
    let known = engine.context_of(near).devices.iter().any(|&it| engine.lineage(it).any(|slot| slot == device));
    ensure!(known, CL_INVALID_DEVICE, "the device is not one of those that the context was made with");
    Ok(device)
}

fn devices_in(engine: &Engine, ids: &[Id], near: Slot) -> Result<Vec<Slot>> {
    let devices = ids.iter().map(|&id| device_in(engine, id, near)).collect::<Result<Vec<_>>>()?;
    let repeated = devices.iter().enumerate().any(|(index, device)| devices[..index].contains(device));
    ensure!(!repeated, CL_INVALID_DEVICE, "a device is listed twice");
    Ok(devices)
}

/// Undoes a create whose object could not be described.
fn or_release<T>(object: Owned, describe: impl FnOnce(Raw) -> Result<T>) -> Result<(Owned, T)> {
    match describe(object.raw()) {
        Ok(description) => Ok((object, description)),
        Err(error) => object.release().and(Err(error)),
    }
}
