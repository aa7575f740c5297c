//! The only code that calls OpenCL. Plain Rust types go in and out.
//!
//! Soundness rests on two promises, which `lifetime` keeps for every function here:
//!
//! 1. A [`Raw`] names a driver object of the kind the parameter asks for, and the object lives through the call.
//! 2. Memory behind a [`Span`] stays valid until the driver has finished with it.
//!
//! Everything else (lengths, terminators, out-parameters) is checked or made here. "The module's promises" in a
//! `SAFETY` comment means these two.

#[macro_use]
mod library;

pub mod command;
pub mod context;
pub mod event;
pub mod exit;
pub mod features;
pub mod info;
pub mod kernel;
pub mod layout;
pub mod memory;
pub mod notice;
pub mod pages;
pub mod platform;
pub mod poller;
pub mod program;

use crate::error::{Error, Result, out_of_range};
use opencl3::error_codes::*;
use std::ffi::c_void;
use std::ptr;

/// The address of a driver object. It owns nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Raw(*mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The one exception, setting a kernel's arguments, stays on the
// thread that owns the kernel.
unsafe impl Send for Raw {}

impl Raw {
    pub const NULL: Self = Self(ptr::null_mut());

    pub fn from_address(address: usize) -> Self {
        Self(address as *mut c_void)
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }
}

/// A run of host memory.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: *mut c_void,
    pub len: usize,
}

impl Span {
    /// The start of the span, if it holds `bytes`.
    fn holding(self, bytes: usize) -> Result<*mut c_void> {
        if bytes > self.len {
            return Err(out_of_range(format!("the host data has {} bytes, but the call needs {bytes}", self.len)));
        }
        Ok(self.start)
    }
}

/// The kinds of object, declared in the order of every automatic release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Mapping,
    Event,
    Kernel,
    Program,
    Sampler,
    Mem,
    Svm,
    Queue,
    Context,
    Device,
    Platform,
}

impl Kind {
    pub const COUNT: usize = Self::Platform as usize + 1;
    pub const ALL: [Self; Self::COUNT] = {
        use Kind::*;
        [Mapping, Event, Kernel, Program, Sampler, Mem, Svm, Queue, Context, Device, Platform]
    };

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The status for a handle that should be of this kind and is not, or is dead.
    pub fn invalid(self) -> i32 {
        match self {
            Self::Event => CL_INVALID_EVENT,
            Self::Kernel => CL_INVALID_KERNEL,
            Self::Program => CL_INVALID_PROGRAM,
            Self::Sampler => CL_INVALID_SAMPLER,
            Self::Mem => CL_INVALID_MEM_OBJECT,
            Self::Mapping | Self::Svm => CL_INVALID_VALUE,
            Self::Queue => CL_INVALID_COMMAND_QUEUE,
            Self::Context => CL_INVALID_CONTEXT,
            Self::Device => CL_INVALID_DEVICE,
            Self::Platform => CL_INVALID_PLATFORM,
        }
    }
}

/// One `clRetain*`. Kinds that the driver does not count succeed without a call.
#[inline]
pub fn retain(kind: Kind, object: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe {
        match kind {
            Kind::Event => cl!(clRetainEvent(object.0)),
            Kind::Kernel => cl!(clRetainKernel(object.0)),
            Kind::Program => cl!(clRetainProgram(object.0)),
            Kind::Sampler => cl!(clRetainSampler(object.0)),
            Kind::Mem => cl!(clRetainMemObject(object.0)),
            Kind::Queue => cl!(clRetainCommandQueue(object.0)),
            Kind::Context => cl!(clRetainContext(object.0)),
            Kind::Device => cl!(clRetainDevice(object.0)),
            Kind::Mapping | Kind::Svm | Kind::Platform => CL_SUCCESS,
        }
    })
}

/// One `clRelease*`, of a reference that the caller owns.
#[inline]
pub fn release(kind: Kind, object: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe {
        match kind {
            Kind::Event => cl!(clReleaseEvent(object.0)),
            Kind::Kernel => cl!(clReleaseKernel(object.0)),
            Kind::Program => cl!(clReleaseProgram(object.0)),
            Kind::Sampler => cl!(clReleaseSampler(object.0)),
            Kind::Mem => cl!(clReleaseMemObject(object.0)),
            Kind::Queue => cl!(clReleaseCommandQueue(object.0)),
            Kind::Context => cl!(clReleaseContext(object.0)),
            Kind::Device => cl!(clReleaseDevice(object.0)),
            Kind::Mapping | Kind::Svm | Kind::Platform => CL_SUCCESS,
        }
    })
}

#[inline]
fn check(status: i32) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(status.into()) }
}

/// Runs a call that returns an object and reports its status through a pointer.
#[inline]
fn created(call: impl FnOnce(*mut i32) -> Result<*mut c_void>) -> Result<Raw> {
    let mut status = CL_SUCCESS;
    let object = call(&mut status)?;
    check(status)?;
    if object.is_null() { Err(Error::from(CL_INVALID_OPERATION)) } else { Ok(Raw(object)) }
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
