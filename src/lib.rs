//! The native half of opencl-napi. It owns the truth about references and keeps every call memory-safe.
//!
//! `unsafe` is allowed only in the two modules that face C: `driver` (OpenCL) and `js` (Node-API). The engine
//! has two exceptions, where it promises them that memory stays.

// Node-API registration is compiled out of test builds, and with it every path into the bindings.
#![cfg_attr(test, allow(dead_code))]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("opencl-napi needs a 64-bit target: ids and tickets travel in pointers");

mod bindings;
#[allow(unsafe_code)]
mod driver;
mod engine;
mod error;
#[allow(unsafe_code)]
mod js;

/// Makes an independent engine and returns its functions.
#[napi_derive::napi(catch_unwind)]
#[allow(dead_code, reason = "called from JavaScript")]
fn open<'env>(env: &'env napi::Env, hooks: napi::Unknown<'env>) -> napi::Result<napi::Unknown<'env>> {
    js::open(env, hooks, &bindings::exports())
}

/// `lib/` refuses the binary of another release, whose functions may differ.
#[napi_derive::napi(catch_unwind)]
#[allow(dead_code, reason = "called from JavaScript")]
fn package_version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

/// The TypeScript side of the boundary, as pairs of a file's name and its text. The build writes them into `lib/`.
#[napi_derive::napi(catch_unwind)]
#[allow(dead_code, reason = "called from JavaScript")]
fn declarations() -> Vec<(String, String)> {
    js::typescript::files(&bindings::exports(), &bindings::shared_types())
}
