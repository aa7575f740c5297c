//! The only code that calls Node-API.
//!
//! napi-rs registers the module. The calls themselves go through `napi::sys`, because its argument conversion costs
//! more than the OpenCL calls behind it and truncates numbers silently.
//!
//! An environment and its references are used only on their own thread, since they are not `Send`. A [`Value`] is used
//! only within the handle scope that produced it, since it carries that scope's lifetime. "The module's rules" in a
//! `SAFETY` comment means these two.

mod convert;
mod exchange;
mod export;
mod reference;
pub mod typescript;
mod waker;

pub use convert::{Args, ArrayBuffer, Blocking, Bytes, FromArgs, FromJs, Host, KeepAlive, ToJs, U64};
pub(crate) use convert::{record, shared_enum};
pub use exchange::Exchange;
pub use export::{Export, Native, Realm, State, open};
pub(crate) use export::{define_native, native, quick};
pub use reference::{Strong, Weak};
pub use waker::Waker;

use crate::driver::{DriverMemory, Span};
use crate::error::{Result, internal};
use napi::sys;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;
use std::sync::OnceLock;

/// An open handle scope. Values that are made in it last as long as it does.
#[derive(Clone, Copy)]
pub struct Scope<'a>(sys::napi_env, PhantomData<&'a ()>);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value<'a>(sys::napi_value, PhantomData<&'a ()>);

impl Value<'_> {
    /// Returned from a callback, this is `undefined`.
    const NONE: Self = Self(ptr::null_mut(), PhantomData);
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

/// Like `ask`, for a function that takes the environment first and gives a value.
macro_rules! make {
    ($scope:expr, $function:ident($($argument:expr),*)) => {
        ask!(ptr::null_mut(), $function($scope.0 $(, $argument)*)).map(|made| $scope.value(made))
    };
}
use make;

/// Runs `work` in a handle scope of its own, so that the values it looks at do not pile up or stay alive.
fn in_new_scope<T>(env: sys::napi_env, work: impl for<'a> FnOnce(Scope<'a>) -> T) -> T {
    let scope = ask!(ptr::null_mut(), napi_open_handle_scope(env));
    let result = work(Scope(env, PhantomData));
    if let Ok(scope) = scope {
        // SAFETY: the module's rules; scopes close in the order they opened.
        unsafe { sys::napi_close_handle_scope(env, scope) };
    }
    result
}

impl<'a> Scope<'a> {
    #[inline(always)]
    fn value(self, value: sys::napi_value) -> Value<'a> {
        Value(value, PhantomData)
    }

    /// Electron, for one, makes no ArrayBuffer over memory that is not its own.
    pub fn allows_external_buffers(self) -> bool {
        const NO_EXTERNAL_BUFFERS_ALLOWED: sys::napi_status = 22;
        static ANSWER: OnceLock<bool> = OnceLock::new();
        *ANSWER.get_or_init(|| {
            let (start, mut made) = (ptr::from_ref(&ANSWER).cast_mut().cast(), ptr::null_mut());
            // SAFETY: the module's rules; a buffer of no bytes reaches no memory.
            let status =
                unsafe { sys::napi_create_external_arraybuffer(self.0, start, 0, None, ptr::null_mut(), &mut made) };
            status != NO_EXTERNAL_BUFFERS_ALLOWED
        })
    }

    /// An ArrayBuffer over driver memory.
    ///
    /// # Safety
    /// The memory stays until the ArrayBuffer has been detached or collected.
    pub unsafe fn external_buffer(self, memory: &DriverMemory) -> Result<ArrayBuffer<'a>> {
        let (start, len) = (memory.span().start(), memory.span().len());
        make!(self, napi_create_external_arraybuffer(start, len, None, ptr::null_mut()))
            .map(ArrayBuffer)
            .map_err(|error| internal(format!("this runtime made no ArrayBuffer over {len} driver bytes: {error}")))
    }

    /// Has V8 start to mark the whole heap, in small steps and on other threads. It does so when it hears that memory
    /// outside the heap has grown by 64 MiB, and goes on when that is taken back at once.
    pub fn start_incremental_collection(self) -> Result<()> {
        const BYTES: i64 = 80 << 20;
        [BYTES, -BYTES]
            .into_iter()
            .try_for_each(|change| ask!(0, napi_adjust_external_memory(self.0, change)).map(drop))
    }

    pub fn symbol(self) -> Result<Value<'a>> {
        make!(self, napi_create_symbol(ptr::null_mut()))
    }

    pub fn object(self, fields: &[(&CStr, Value)]) -> Result<Value<'a>> {
        let object = make!(self, napi_create_object())?;
        for (name, value) in fields {
            // SAFETY: the module's rules.
            check(unsafe { sys::napi_set_named_property(self.0, object.0, name.as_ptr(), value.0) })?;
        }
        Ok(object)
    }

    fn call(self, function: Value, arguments: &[Value]) -> Result<Value<'a>> {
        let this = make!(self, napi_get_undefined())?;
        make!(self, napi_call_function(this.0, function.0, arguments.len(), arguments.as_ptr().cast()))
    }

    fn property(self, object: Value, name: &CStr) -> Result<Value<'a>> {
        make!(self, napi_get_named_property(object.0, name.as_ptr()))
    }
}
