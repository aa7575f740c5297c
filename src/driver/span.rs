//! Runs of memory. Safe code can pass one on or shorten it, but cannot make one up.

use crate::error::{Result, out_of_range};
use std::ffi::c_void;
use std::marker::PhantomData;

/// A run of host memory.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    start: *mut c_void,
    len: usize,
    memory: PhantomData<&'a ()>,
}

impl Span<'_> {
    /// # Safety
    /// The `len` bytes at `start` can be read and written for the span's lifetime.
    #[inline(always)]
    pub unsafe fn new(start: *mut c_void, len: usize) -> Self {
        Self { start, len, memory: PhantomData }
    }

    #[inline(always)]
    pub fn start(self) -> *mut c_void {
        self.start
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    pub fn first(self, bytes: usize) -> Result<Self> {
        self.holding(bytes).map(|_| Self { len: bytes, ..self })
    }

    /// The start of the span, if it holds `bytes`.
    pub(super) fn holding(self, bytes: usize) -> Result<*mut c_void> {
        if bytes > self.len {
            return Err(out_of_range(format!("the host data has {} bytes, but the call needs {bytes}", self.len)));
        }
        Ok(self.start)
    }
}

/// Memory that the driver has just mapped or allocated for the host.
pub struct DriverMemory {
    pub(super) start: *mut c_void,
    pub(super) len: usize,
}

impl DriverMemory {
    pub fn span(&self) -> Span<'_> {
        Span { start: self.start, len: self.len, memory: PhantomData }
    }
}
