//! Programs and kernels: builds, the states in which they may be used, and kernels' arguments.

mod arguments;
mod builds;
mod checks;

pub use arguments::{Argument, KernelData};
pub use builds::{Build, Builds, Parts};

use super::*;
