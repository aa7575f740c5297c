//! The only code that calls Node-API.
//!
//! napi-rs registers the module. The calls themselves go through `napi::sys`, because its argument conversion costs
//! more than the OpenCL calls behind it and truncates numbers silently.
//!
//! An [`Env`] and its references are used only on their own thread (they are not `Send`), and a [`Value`] only
//! during the call that produced it (none is stored). "The module's rules" in a `SAFETY` comment means these two.

mod convert;
mod export;
mod reference;
mod waker;

pub use convert::{Args, Bytes, FromArgs, FromJs, Host, ToJs, U64};
pub use export::{Exports, Realm, State};
pub use reference::{Scratch, Strong, Weak};
pub use waker::Waker;

use crate::driver::Span;
use crate::error::{Result, internal};
use napi::sys;
use std::ptr;

#[derive(Clone, Copy)]
pub struct Env(sys::napi_env);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value(sys::napi_value);

impl Value {
    /// Returned from a callback, this is `undefined`.
    const NONE: Self = Self(ptr::null_mut());
}

#[inline]
fn check(status: sys::napi_status) -> Result<()> {
    if status == sys::Status::napi_ok { Ok(()) } else { Err(failed(status)) }
}

#[cold]
fn failed(status: sys::napi_status) -> crate::error::Error {
    internal(format!("a Node-API call failed with {}", napi::Status::from(status).as_ref()))
}

/// Calls a Node-API function whose last parameter receives the result, which starts as `$initial`.
macro_rules! ask {
    ($initial:expr, $function:ident($($argument:expr),*)) => {{
        let mut result = $initial;
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the module's rules; the result has the type that the function writes.
        $crate::js::check(unsafe { napi::sys::$function($($argument,)* &mut result) }).map(|()| result)
    }};
}
use ask;

impl Env {
    pub fn is_same(self, a: Value, b: Value) -> bool {
        ask!(false, napi_strict_equals(self.0, a.0, b.0)).unwrap_or(false)
    }

    /// An ArrayBuffer over driver memory. The caller detaches it before that memory goes. Where the runtime bans
    /// external buffers this fails, since a copy would silently lose every write.
    pub fn external_buffer(self, span: Span) -> Result<Value> {
        ask!(ptr::null_mut(), napi_create_external_arraybuffer(self.0, span.start, span.len, None, ptr::null_mut()))
            .map(Value)
            .map_err(|error| {
                internal(format!("this runtime made no ArrayBuffer over {} driver bytes: {error}", span.len))
            })
    }

    /// Detaches an ArrayBuffer. False if it had been detached before, or cannot be: something else then has its memory.
    pub fn detach(self, buffer: Value) -> bool {
        let detached = ask!(false, napi_is_detached_arraybuffer(self.0, buffer.0));
        // SAFETY: the module's rules.
        matches!(detached, Ok(false)) && check(unsafe { sys::napi_detach_arraybuffer(self.0, buffer.0) }).is_ok()
    }

    /// Runs `work` in a handle scope of its own, so that the values it looks at do not pile up or stay alive.
    pub fn scoped<T: Copy>(self, work: impl FnOnce() -> T) -> T {
        let scope = ask!(ptr::null_mut(), napi_open_handle_scope(self.0));
        let result = work();
        if let Ok(scope) = scope {
            // SAFETY: the module's rules; scopes close in the order they opened.
            unsafe { sys::napi_close_handle_scope(self.0, scope) };
        }
        result
    }

    fn call(self, function: Value, arguments: &[Value]) -> Result<Value> {
        let this = ask!(ptr::null_mut(), napi_get_undefined(self.0))?;
        let (count, arguments) = (arguments.len(), arguments.as_ptr().cast());
        ask!(ptr::null_mut(), napi_call_function(self.0, this, function.0, count, arguments)).map(Value)
    }

    fn property(self, object: Value, name: &std::ffi::CStr) -> Result<Value> {
        ask!(ptr::null_mut(), napi_get_named_property(self.0, object.0, name.as_ptr())).map(Value)
    }
}

/// The addon's one export. Each call makes an independent engine and returns its functions.
#[napi_derive::napi(catch_unwind)]
#[allow(dead_code, reason = "called from JavaScript")]
fn open<'env>(env: &'env napi::Env, hooks: napi::Unknown<'env>) -> napi::Result<napi::Unknown<'env>> {
    use napi::JsValue;
    // Node unloads an addon that only workers had loaded, while threads and late callbacks may still run its code.
    napi::bindgen_prelude::retain_current_module_for_unload_safety();
    let exports = export::open(Env(env.raw()), Value(hooks.raw()), crate::bindings::register)
        .map_err(|error| napi::Error::from_reason(error.to_string()))?;
    // SAFETY: the object was made in this environment, during this call.
    Ok(unsafe { napi::Unknown::from_raw_unchecked(env.raw(), exports.0) })
}
