//! The only code that calls OpenCL. Plain Rust types go in and out.
//!
//! The types rule out a made-up address, a made-up run of memory, and a release of what is not owned. Two promises
//! are about time, which types cannot follow across calls, and `engine` keeps them for every function here:
//!
//! 1. A [`Raw`] names an object of the kind the parameter asks for, and the object lives through the call.
//! 2. Memory behind a [`Span`] that a command or an object goes on using stays valid until the driver has done so.
//!
//! Everything else (lengths, terminators, out-parameters) is checked or made here. "The module's promises" in a
//! `SAFETY` comment means these two.

#[macro_use]
mod library;

pub mod address_space;
pub mod command;
pub mod context;
pub mod event;
pub mod exit;
pub mod features;
pub mod info;
pub mod kernel;
pub mod lane;
pub mod layout;
pub mod memory;
pub mod notice;
mod object;
pub mod pages;
pub mod platform;
pub mod poller;
pub mod program;
pub mod quirks;
pub mod ring;
mod span;
mod spin;
pub mod wait;
pub mod work_rounds;

pub use object::{Kind, Owned, Raw};
pub use span::{DriverMemory, Span};

use crate::error::{Error, Result};
use opencl3::error_codes::*;
use std::ffi::c_void;
use std::ptr;

#[inline]
fn check(status: i32) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(status.into()) }
}

/// Runs a call that returns an object and reports its status through a pointer.
#[inline]
fn created(kind: Kind, call: impl FnOnce(*mut i32) -> Result<*mut c_void>) -> Result<Owned> {
    let mut status = CL_SUCCESS;
    let object = call(&mut status)?;
    check(status)?;
    if object.is_null() { Err(CL_INVALID_OPERATION.into()) } else { Ok(Owned::created(kind, Raw(object))) }
}

fn pointers(list: &[Raw]) -> Vec<*mut c_void> {
    list.iter().map(|object| object.0).collect()
}

/// A list's length as OpenCL counts it. Too small a count is harmless, so it saturates.
fn count<T>(list: &[T]) -> u32 {
    u32::try_from(list.len()).unwrap_or(u32::MAX)
}

/// OpenCL wants null for an empty list, where Rust has a dangling pointer.
fn first<T>(list: &[T]) -> *const T {
    if list.is_empty() { ptr::null() } else { list.as_ptr() }
}

fn objects(list: &[Raw]) -> *const *mut c_void {
    first(list).cast()
}

/// Runs a call that fills a list of objects: once for the length, then for the items.
fn listed(call: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<i32>) -> Result<Vec<Raw>> {
    let mut length = 0;
    check(call(0, ptr::null_mut(), &mut length)?)?;
    let mut list = vec![Raw::NULL; length as usize];
    if length > 0 {
        check(call(length, list.as_mut_ptr().cast(), &mut length)?)?;
    }
    list.truncate(length as usize);
    Ok(list)
}

/// Key and value pairs with their terminator.
fn terminated(pairs: &[u64]) -> Vec<u64> {
    pairs.chunks_exact(2).flatten().copied().chain([0]).collect()
}
