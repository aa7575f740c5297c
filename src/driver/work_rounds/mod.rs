//! Work-rounds that reach past OpenCL, into the driver's code or the process's state. Each says when it can go.

pub mod guard_overlapping_launches;
#[cfg(target_os = "linux")]
mod redirect_imports;
pub mod restore_signal_handlers;
