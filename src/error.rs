//! The one error type. `lib/` turns it into an `OpenCLError` or a `RangeError`.

use opencl3::error_codes::*;

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that a `Result` fits in registers on the hot paths.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub Box<Fault>);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The driver returned this status.
    #[error("")]
    Driver(i32),
    /// Refused before it reached the driver. `subject` is the id of the dead handle at fault, if there is one.
    #[error("{why}")]
    Refused { status: i32, why: String, subject: Option<u64> },
    #[error("{0}")]
    Range(String),
    /// A create or an enqueue has had no effect, and can be run again once `lib/` has freed memory. The status is
    /// the driver's, or 0 if the memory policy must see the request before the driver does.
    #[error("")]
    Memory { status: i32, context: u64, bytes: u64 },
    /// A defect in this package, or a Node-API call that failed.
    #[error("{0}")]
    Internal(String),
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Box::new(fault))
    }
}

impl From<i32> for Error {
    #[cold]
    fn from(status: i32) -> Self {
        Fault::Driver(status).into()
    }
}

/// Which JavaScript error a fault becomes.
#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub enum ErrorClass {
    Opencl,
    Range,
    Internal,
}

impl Error {
    pub fn class(&self) -> ErrorClass {
        match *self.0 {
            Fault::Driver(_) | Fault::Refused { .. } | Fault::Memory { .. } => ErrorClass::Opencl,
            Fault::Range(_) => ErrorClass::Range,
            Fault::Internal(_) => ErrorClass::Internal,
        }
    }

    pub fn subject(&self) -> Option<u64> {
        if let Fault::Refused { subject, .. } = *self.0 { subject } else { None }
    }

    pub fn status(&self) -> Option<i32> {
        match *self.0 {
            Fault::Driver(status) | Fault::Refused { status, .. } | Fault::Memory { status, .. } => Some(status),
            _ => None,
        }
    }

    /// Marks a driver's lack of memory as one that a retry may cure.
    #[cold]
    pub fn retryable(self, context: u64, bytes: u64) -> Self {
        match *self.0 {
            Fault::Driver(
                status @ (CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY),
            ) => Fault::Memory { status, context, bytes }.into(),
            _ => self,
        }
    }
}

#[cold]
pub fn refused(status: i32, why: impl Into<String>) -> Error {
    Fault::Refused { status, why: why.into(), subject: None }.into()
}

#[cold]
pub fn out_of_range(why: impl Into<String>) -> Error {
    Fault::Range(why.into()).into()
}

#[cold]
pub fn internal(why: impl Into<String>) -> Error {
    Fault::Internal(why.into()).into()
}

/// Refuses the call with an OpenCL status and a reason, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $status:expr, $($why:tt)+) => {
        if !$condition {
            return Err($crate::error::refused($status, format!($($why)+)));
        }
    };
}
pub(crate) use ensure;
