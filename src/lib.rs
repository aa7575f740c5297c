//! The native half of opencl-napi. It owns the truth about references and keeps every call memory-safe.
//!
//! `unsafe` is allowed only in the two modules that face C: `driver` (OpenCL) and `js` (Node-API).

// Node-API registration is compiled out of test builds, and with it every path into the bindings.
#![cfg_attr(test, allow(dead_code))]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("opencl-napi needs a 64-bit target: ids and tickets travel in pointers");

mod bindings;
#[allow(unsafe_code)]
mod driver;
mod error;
#[allow(unsafe_code)]
mod js;
#[path = "engine/mod.rs"]
mod lifetime;
