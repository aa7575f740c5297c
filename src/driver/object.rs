//! Driver objects, and the references to them that this library owns.

use super::*;
use strum::VariantArray;

/// The address of a driver object. It owns nothing, and safe code gets one only from the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Raw(pub(super) *mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The one exception, setting a kernel's arguments, stays on the
// thread that owns the kernel.
unsafe impl Send for Raw {}

impl Raw {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    /// # Safety
    /// A driver object lives at the address.
    pub unsafe fn from_address(address: usize) -> Self {
        Self(address as *mut c_void)
    }

    /// For tests that never reach a driver.
    #[cfg(test)]
    pub fn made_up(address: usize) -> Self {
        Self(address as *mut c_void)
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }
}

/// The references that its holder owns to one object. Only a create or a retain adds to them, and a release consumes
/// them, so the driver never gets more releases than it is due.
#[must_use]
pub struct Owned {
    raw: Raw,
    kind: Kind,
    count: u32,
}

impl Owned {
    /// An object that the driver has just made.
    #[inline(always)]
    pub(super) fn created(kind: Kind, raw: Raw) -> Self {
        Self { raw, kind, count: 1 }
    }

    /// No reference yet, to an object that something else keeps.
    pub fn none(kind: Kind, raw: Raw) -> Self {
        Self { raw, kind, count: 0 }
    }

    #[inline(always)]
    pub fn raw(&self) -> Raw {
        self.raw
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn retain(&mut self) -> Result<()> {
        retain(self.kind, self.raw).map(|()| self.count += 1)
    }

    /// Moves one reference out, if there is one.
    #[inline(always)]
    pub fn take_one(&mut self) -> Self {
        let count = self.count.min(1);
        self.count -= count;
        Self { count, ..*self }
    }

    #[inline(always)]
    pub fn release(self) -> Result<()> {
        for _ in 0..self.count {
            release(self.kind, self.raw)?;
        }
        Ok(())
    }

    /// `clSVMFree`, which stands for the last release of an allocation. No command may still use it.
    pub fn free_svm(self, context: Raw) -> Result<()> {
        if self.kind == Kind::Svm && self.count > 0 {
            // SAFETY: the module's promises; this is the allocation's only owner.
            unsafe { cl!(clSVMFree(context.0, self.raw.0)) };
        }
        Ok(())
    }
}

/// The kinds of object, declared in the order of every automatic release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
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
    pub const COUNT: usize = Self::VARIANTS.len();

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// A mapping or an SVM allocation: driver memory that JavaScript sees, for which the driver keeps no count.
    #[inline(always)]
    pub fn is_region(self) -> bool {
        use Kind::*;
        match self {
            Mapping | Svm => true,
            Event | Kernel | Program | Sampler | Mem | Queue | Context | Device | Platform => false,
        }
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
#[inline(always)]
fn retain(kind: Kind, object: Raw) -> Result<()> {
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
#[inline(always)]
fn release(kind: Kind, object: Raw) -> Result<()> {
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
