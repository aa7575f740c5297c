//! The faults of particular drivers. This is the only file that branches on a vendor's name: the rest asks for a fault.
//!
//! A fault of "PoCL" with no version is assumed of every release.
//! Some work-arounds cost so little that every driver gets them, and so have no flag:
//!
//! | Driver | Fault | Work-round |
//! |---|---|---|
//! | PoCL | Aborts if a user event fails commands whose events nobody holds | Commands behind one are tracked |
//! | PoCL | Calls no callback of a failed command, and hangs behind one | Failures are spread here, and refused in wait lists |
//! | PoCL | Notifies a failed event of the commands that it waited for | It is held until those have ended |
//! | PoCL | Its blocking calls wait for the whole queue | One that passes a blocked command waits for its own event |
//! | PoCL | Keeps no sub-device, reads a sampler late, and loses a null argument in a clone | Holds; nulls are set again |
//! | PoCL | Crashes on an unmap of SVM that is not mapped, and on options that end in `-I` | A marker; a refusal |
//! | PoCL | Answers for a sub-device with its root, and names all devices as built for | Both are known here |
//! | PoCL | Renames a kernel that has a built-in function's name to `_cl_NAME` | The compute layer drops the prefix |
//! | PoCL, NVIDIA | Abort on too much local memory, or report it as a lack of device memory | It is checked first |
//! | NVIDIA | Copies ordinary memory inside the enqueue call, unless the command must wait | A private user event |
//! | NVIDIA | Releasing a buffer or a program waits for running work | Put off wherever a device has its own memory |
//! | NVIDIA | Counts mappings of one lent address as one, and crashes on an unknown sampler mode | A marker; a refusal |
//! | NVIDIA | A marker behind a migration may end before earlier commands | A staged write has memory allocated by a fill |
//! | NVIDIA | Allocates well past the largest size that it declares | Only the device's whole memory is a limit |
//! | PoCL, Intel CPU | Replace the process's signal handlers as they start | They are put back after each first call |
//! | Rusticl | Crashes on a null pointer for an image argument | A parameter is probed with a null object first |
//! | Rusticl | Leaves the arguments out of a kernel's local memory | They are added up here too |
//! | PoCL, Intel CPU, Rusticl, Oclgrind | Step through the host's layers of a 1D image array by the row pitch | A transfer's two pitches are made equal |
//! | Intel CPU | Crashes on an unknown built-in kernel, and wraps a pipe's size at 32 bits | Refusals |

use super::info::Query;
use super::*;
use opencl_sys::{CL_DEVICE_VENDOR, CL_DRIVER_VERSION, CL_PLATFORM_NAME, CL_PLATFORM_VERSION};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u64 {
        /// A released parent may be invalid while its children live. Intel's CPU runtime and Oclgrind.
        const INVALIDATES_RELEASED_PARENTS = 1;
        /// An out-of-order queue lets no command pass a blocked one. NVIDIA.
        const NEVER_REORDERS = 1 << 1;
        /// The release of a context never returns if one of its user events was released unset. NVIDIA.
        const HANGS_AFTER_UNSET_USER_EVENT = 1 << 2;
        /// Callbacks come about 20 ms after any command that is not over at once. NVIDIA.
        const LATE_CALLBACKS = 1 << 3;

        /// Crashes if a command is failed just as another that it waits for ends, which it shows as complete before
        /// it has told those that wait for it. PoCL.
        const FAILURE_RACES_COMPLETION = 1 << 4;
        /// Crashes at the launch if a sampler's type is behind a typedef. PoCL.
        const CRASHES_ON_ALIASED_SAMPLER = 1 << 5;
        /// Crashes if host memory behind a vector pointer is not aligned to the vector. PoCL.
        const NEEDS_ALIGNED_VECTORS = 1 << 6;
        /// Unmaps the oldest mapping at an address, and crashes if that one's map has yet to run. PoCL.
        const UNMAPS_OLDEST_MAPPING = 1 << 7;
        /// Crashes if the unmap of an SVM pointer overtakes its map. PoCL 7.
        const CRASHES_ON_EARLY_SVM_UNMAP = 1 << 8;
        /// Aborts on a launch of 2^32 work-groups. PoCL.
        const COUNTS_GROUPS_IN_32_BITS = 1 << 9;
        /// Crashes in a link for a device that an input was not compiled for. PoCL.
        const CRASHES_ON_UNCOMPILED_LINK = 1 << 10;

        /// Crashes in the second build of a binary. PoCL before 6, like the next five.
        const BUILDS_BINARY_ONCE = 1 << 11;
        /// Crashes in a link whose devices are not the first of its inputs'.
        const LINKS_ONLY_LEADING_DEVICES = 1 << 12;
        /// Aborts on a launch on a device that the program was not built for.
        const CRASHES_ON_UNBUILT_DEVICE = 1 << 13;
        /// Makes a file of a kernel's name and a suffix, and aborts if that is too long.
        const LIMITS_KERNEL_NAMES = 1 << 14;
        /// Crashes on a sub-buffer in the copy of a rectangle or an image.
        const CRASHES_ON_SUB_BUFFER_IN_SHAPED_COPY = 1 << 15;
        /// Crashes when a 1D buffer image is filled, or copied to a buffer.
        const CRASHES_ON_BUFFER_IMAGE = 1 << 16;

        /// Crashes if a command on an out-of-order queue is failed. Intel's CPU runtime.
        const CRASHES_ON_OUT_OF_ORDER_FAILURE = 1 << 17;
        /// Crashes when asked for the kernels of a program that is no executable. Intel's CPU runtime.
        const ASSUMES_EXECUTABLE = 1 << 18;
        /// Runs a queue's commands inside `clFlush`, which never returns if one is blocked. Oclgrind.
        const FLUSH_WAITS = 1 << 19;
        /// A queue runs nothing more once one of its commands has failed, and its waits return that command's status
        /// as their own. Rusticl.
        const FAILURE_ENDS_QUEUE = 1 << 20;
        /// Cannot empty a kernel's list of SVM pointers, and crashes at a launch after one of them is freed. NVIDIA.
        const KEEPS_SVM_POINTERS = 1 << 21;
        /// A queue that can time its commands is slower, but that can be switched off. NVIDIA, where it doubles the time of
        /// a short transfer, and AMD, which then times every command.
        const TIMES_ON_DEMAND = 1 << 22;

        /// Has no function behind `clCreateSubDevices`, so that the call crashes. Rusticl, like the next two.
        const CRASHES_ON_PARTITION = 1 << 23;
        /// Copies the wrong bytes from a sub-buffer to an image.
        const MISREADS_SUB_BUFFER_FOR_IMAGE = 1 << 24;
        /// Knows a mapping only once its map has run, and refuses to unmap it before.
        const REFUSES_EARLY_UNMAP = 1 << 25;
        /// Frees a mapping's memory when its unmap is failed, even if the map has yet to run. PoCL.
        const FAILED_UNMAP_FREES_MAPPING = 1 << 26;
        /// Aborts if launches of one kernel overlap, and one is wider or has an offset. PoCL before 6.
        const MISCOUNTS_OVERLAPPING_LAUNCHES = 1 << 27;
        /// A blocking write may return once it has copied the data, while it and earlier commands are still to run.
        /// OpenCL allows that, and Intel's CPU runtime does it.
        const BLOCKING_WRITE_RETURNS_EARLY = 1 << 28;

        /// Mangles a fill that is given no place for an event. Apple.
        const FILL_NEEDS_EVENT = 1 << 29;
        /// Declares doubles and builds a program that uses them, but makes no kernel of it. Apple's own GPUs.
        const FEIGNS_DOUBLES = 1 << 30;
        /// Gives a command's times in ticks of the system's clock, and not in nanoseconds. Apple's own GPUs.
        const TIMES_IN_TICKS = 1 << 31;

        /// No fault: several queues may write to distinct parts of a buffer at once, which OpenCL leaves undefined. NVIDIA.
        const ALLOWS_WRITES_FROM_MANY_QUEUES = 1 << 32;

        /// Takes the origin and the region of a command on a 1D buffer image for bytes. Rusticl in Mesa before 25.
        const MISPLACES_BUFFER_IMAGE = 1 << 33;
        /// Makes an image from host data as if that were tightly packed. Oclgrind.
        const IGNORES_PITCHES_AT_CREATION = 1 << 34;
        /// Makes a 1D image array from host data as if its layers lay a row pitch apart. PoCL.
        const TAKES_LAYERS_FOR_ROWS = 1 << 35;
        /// Makes an image from host data as if there were no gaps between its slices. NVIDIA.
        const IGNORES_SLICE_PITCH_AT_CREATION = 1 << 40;
        /// `clFinish` returns at once if every command has been flushed, although they are still to run. Rusticl.
        const FINISH_MISSES_FLUSHED_COMMANDS = 1 << 39;
        /// On a CPU, silently ends a work-item's loops after 65,535 rounds in all. Rusticl on llvmpipe.
        const CUTS_LOOPS = 1 << 42;
        /// A kernel keeps the memory of its arguments until they are set again, though no count shows it. Rusticl.
        const KEEPS_ARGUMENTS = 1 << 43;
        /// Can crash if another thread uses a context during one of its builds, even for another build. Oclgrind.
        const CRASHES_BESIDE_BUILDS = 1 << 41;
        /// Its compiler may replace the process's signal handlers in a build. PoCL, and any driver that has not been
        /// tried: most embed LLVM, and a lost handler costs more than the looks do.
        const TAKES_SIGNALS_IN_BUILDS = 1 << 36;
        /// No fault: a map that invalidates its region leaves the memory alone, so that is usable before the map has run.
        /// PoCL.
        const INVALIDATING_MAP_DOES_NOTHING = 1 << 37;
        /// No fault: it reports a kernel that goes outside a buffer, so no buffer should be larger than its array. Oclgrind.
        const CHECKS_BOUNDS = 1 << 38;
    }
}

impl Quirks {
    /// Assuming these does no harm, so a driver has them unless it is known not to.
    const ASSUMED: Self = Self::INVALIDATES_RELEASED_PARENTS
        .union(Self::NEVER_REORDERS)
        .union(Self::HANGS_AFTER_UNSET_USER_EVENT)
        .union(Self::BLOCKING_WRITE_RETURNS_EARLY);

    const UNTRIED: Self = Self::ASSUMED.union(Self::TAKES_SIGNALS_IN_BUILDS);

    pub fn of_platform(platform: Raw) -> Result<Self> {
        let query = Query::of(Kind::Platform, platform);
        Ok(Self::detect(&query.text(CL_PLATFORM_NAME)?, &query.text(CL_PLATFORM_VERSION)?))
    }

    /// The faults of one device of a platform that has these.
    pub fn of_device(self, device: Raw) -> Result<Self> {
        let query = Query::of(Kind::Device, device);
        Ok(self.on_device(&query.text(CL_DEVICE_VENDOR)?, &query.text(CL_DRIVER_VERSION)?))
    }

    /// A platform has the faults of all the devices that it may have, and this drops those of the others.
    fn on_device(mut self, vendor: &str, driver_version: &str) -> Self {
        if major_of(driver_version) >= Some(25) {
            self -= Self::MISPLACES_BUFFER_IMAGE;
        }
        if vendor != "Apple" {
            self -= Self::FEIGNS_DOUBLES | Self::TIMES_IN_TICKS;
        }
        self
    }

    /// A time that the driver gave for a command, in nanoseconds.
    pub fn nanoseconds(self, time: u64) -> u64 {
        // Apple silicon's clock ticks at 24 MHz, but once a nanosecond for a process that is translated from x64.
        let is_translated = cfg!(all(target_os = "macos", target_arch = "x86_64"));
        if self.contains(Self::TIMES_IN_TICKS) && !is_translated { (u128::from(time) * 125 / 3) as u64 } else { time }
    }

    /// The faults of the platform with this name and version.
    pub fn detect(name: &str, version: &str) -> Self {
        match name {
            "Portable Computing Language" => Self::of_pocl(version),
            "NVIDIA CUDA" => {
                (Self::ASSUMED - Self::INVALIDATES_RELEASED_PARENTS - Self::BLOCKING_WRITE_RETURNS_EARLY)
                    | Self::LATE_CALLBACKS
                    | Self::KEEPS_SVM_POINTERS
                    | Self::TIMES_ON_DEMAND
                    | Self::IGNORES_SLICE_PITCH_AT_CREATION
                    | Self::ALLOWS_WRITES_FROM_MANY_QUEUES
            }
            "Intel(R) OpenCL" => {
                (Self::ASSUMED - Self::NEVER_REORDERS)
                    | Self::CRASHES_ON_OUT_OF_ORDER_FAILURE
                    | Self::ASSUMES_EXECUTABLE
            }
            "AMD Accelerated Parallel Processing" => Self::UNTRIED | Self::TIMES_ON_DEMAND,
            "Apple" => Self::UNTRIED | Self::FILL_NEEDS_EVENT | Self::FEIGNS_DOUBLES | Self::TIMES_IN_TICKS,
            "Oclgrind" => {
                Self::ASSUMED
                    | Self::FLUSH_WAITS
                    | Self::IGNORES_PITCHES_AT_CREATION
                    | Self::CHECKS_BOUNDS
                    | Self::CRASHES_BESIDE_BUILDS
            }
            "rusticl" => {
                Self::ASSUMED
                    | Self::FAILURE_ENDS_QUEUE
                    | Self::CRASHES_ON_PARTITION
                    | Self::MISREADS_SUB_BUFFER_FOR_IMAGE
                    | Self::REFUSES_EARLY_UNMAP
                    | Self::MISPLACES_BUFFER_IMAGE
                    | Self::FINISH_MISSES_FLUSHED_COMMANDS
                    | Self::CUTS_LOOPS
                    | Self::KEEPS_ARGUMENTS
            }
            _ => Self::UNTRIED,
        }
    }

    fn of_pocl(version: &str) -> Self {
        let always = Self::FAILURE_RACES_COMPLETION
            | Self::CRASHES_ON_ALIASED_SAMPLER
            | Self::NEEDS_ALIGNED_VECTORS
            | Self::UNMAPS_OLDEST_MAPPING
            | Self::FAILED_UNMAP_FREES_MAPPING
            | Self::CRASHES_ON_EARLY_SVM_UNMAP
            | Self::COUNTS_GROUPS_IN_32_BITS
            | Self::CRASHES_ON_UNCOMPILED_LINK
            | Self::TAKES_LAYERS_FOR_ROWS
            | Self::INVALIDATING_MAP_DOES_NOTHING
            | Self::TAKES_SIGNALS_IN_BUILDS;
        let before_6 = Self::BUILDS_BINARY_ONCE
            | Self::LINKS_ONLY_LEADING_DEVICES
            | Self::CRASHES_ON_UNBUILT_DEVICE
            | Self::LIMITS_KERNEL_NAMES
            | Self::CRASHES_ON_SUB_BUFFER_IN_SHAPED_COPY
            | Self::CRASHES_ON_BUFFER_IMAGE
            | Self::MISCOUNTS_OVERLAPPING_LAUNCHES;
        // Early versions write their name in lower case.
        let version = version.to_ascii_lowercase();
        let major = version.split_once(" pocl ").and_then(|(_, rest)| major_of(rest));
        if major.is_some_and(|major| major < 6) { always | before_6 } else { always }
    }
}

fn major_of(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// The names behind `MISCOUNTS_OVERLAPPING_LAUNCHES`.
#[cfg(target_os = "linux")]
pub mod overlapping_launches {
    use std::ffi::CStr;

    /// A part of the path of each of the driver's modules.
    pub const MODULES: &str = "libpocl";
    pub const TAKE: &CStr = c"pocl_check_kernel_dlhandle_cache";
    pub const GIVE_BACK: &CStr = c"pocl_release_dlhandle_cache";
}

/// NVIDIA's assembler rejects what its compiler makes of a kernel without parameters under `-cl-kernel-arg-info`.
pub fn may_be_due_to_argument_info(build_log: &str) -> bool {
    build_log.contains("ptxas")
}

/// For a binary without argument information, Intel's GPU driver makes up type names such as `__opaque_ptr;8` and
/// `__opaque;4`. It may give such a pointer an access qualifier, as if it were an image.
pub fn is_made_up_pointer_type(type_name: &str) -> bool {
    type_name.starts_with("__opaque_ptr;")
}

#[cfg(test)]
mod tests {
    use super::*;

    const POCL: &str = "Portable Computing Language";

    #[test]
    fn pocl_loses_seven_faults_at_version_6() {
        let old =
            Quirks::detect(POCL, "OpenCL 3.0 PoCL 3.1+debian  Linux, None+Asserts, RELOC, SPIR, LLVM 15.0.6, SLEEF");
        let new =
            Quirks::detect(POCL, "OpenCL 3.0 PoCL 7.1  Linux, Release, RELOC, SPIR-V, LLVM 19.1.7, SLEEF, DISTRO");
        assert!(old.contains(new | Quirks::BUILDS_BINARY_ONCE) && new.contains(Quirks::UNMAPS_OLDEST_MAPPING));
        assert_eq!((old - new).iter().count(), 7);
        assert!(!old.intersects(Quirks::ASSUMED));
    }

    #[test]
    fn pocl_in_lower_case_is_an_old_one() {
        let old = Quirks::detect(POCL, "OpenCL 3.0 PoCL 3.1+debian  Linux");
        assert_eq!(Quirks::detect(POCL, "OpenCL 2.0 pocl 1.8  Linux, None+Asserts, RELOC, LLVM 11.1.0"), old);
        assert_eq!(Quirks::detect(POCL, "OpenCL 1.2 pocl 1.4, None+Asserts, LLVM 9.0.1"), old);
    }

    #[test]
    fn each_vendor_has_its_own_faults() {
        let extra = |name, version| Quirks::detect(name, version) - Quirks::ASSUMED;
        assert_eq!(
            extra("NVIDIA CUDA", "OpenCL 3.0 CUDA 13.0.97"),
            Quirks::LATE_CALLBACKS
                | Quirks::KEEPS_SVM_POINTERS
                | Quirks::TIMES_ON_DEMAND
                | Quirks::IGNORES_SLICE_PITCH_AT_CREATION
                | Quirks::ALLOWS_WRITES_FROM_MANY_QUEUES
        );
        assert_eq!(
            extra("Oclgrind", "OpenCL 1.2 (Oclgrind 21.10)"),
            Quirks::FLUSH_WAITS
                | Quirks::IGNORES_PITCHES_AT_CREATION
                | Quirks::CHECKS_BOUNDS
                | Quirks::CRASHES_BESIDE_BUILDS
        );
        assert_eq!(
            extra("rusticl", "OpenCL 3.0 "),
            Quirks::FAILURE_ENDS_QUEUE
                | Quirks::CRASHES_ON_PARTITION
                | Quirks::MISREADS_SUB_BUFFER_FOR_IMAGE
                | Quirks::REFUSES_EARLY_UNMAP
                | Quirks::MISPLACES_BUFFER_IMAGE
                | Quirks::FINISH_MISSES_FLUSHED_COMMANDS
                | Quirks::CUTS_LOOPS
                | Quirks::KEEPS_ARGUMENTS
        );
        assert!(extra("Intel(R) OpenCL", "OpenCL 3.0 LINUX").contains(Quirks::ASSUMES_EXECUTABLE));
    }

    #[test]
    fn a_driver_that_is_not_known_gets_the_harmless_work_arounds() {
        assert_eq!(Quirks::detect("Intel(R) OpenCL Graphics", "OpenCL 3.0 "), Quirks::UNTRIED);
    }

    #[test]
    fn rusticl_loses_a_fault_at_mesa_25() {
        let [old, new] =
            ["22.3.6", "25.0.7-2"].map(|it| Quirks::detect("rusticl", "OpenCL 3.0 ").on_device("Mesa", it));
        assert_eq!(old - new, Quirks::MISPLACES_BUFFER_IMAGE);
    }

    #[test]
    fn only_apples_own_gpus_feign_doubles_and_count_in_ticks() {
        let platform = Quirks::detect("Apple", "OpenCL 1.2 (Jul 20 2024 15:30:19)");
        assert_eq!(platform.on_device("AMD", "1.2"), Quirks::UNTRIED | Quirks::FILL_NEEDS_EVENT);
        assert!(platform.on_device("Apple", "1.2 1.0").contains(Quirks::FEIGNS_DOUBLES | Quirks::TIMES_IN_TICKS));
    }
}
