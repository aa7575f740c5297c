//! The states in which a program may be used. Drivers should refuse the others themselves, and some crash instead.

use super::*;
use crate::driver::info::Query;
use crate::driver::{kernel, platform, program};
use crate::engine::objects::Origin;
use opencl_sys::*;

/// The longest name of a kernel, where the driver `LIMITS_KERNEL_NAMES`.
const LONGEST_NAME: usize = 252;

impl Engine {
    pub fn check_not_building(&self, program: Slot, status: i32) -> Result<()> {
        let entry = &self[program];
        ensure!(entry.as_program().build.is_none(), status, "{entry} is still being built; await that first");
        Ok(())
    }

    pub fn check_has_kernels(&self, program: Slot) -> Result<()> {
        self.check_not_building(program, CL_INVALID_PROGRAM_EXECUTABLE)?;
        let (entry, data) = (&self[program], self[program].as_program());
        let is_fresh_binary = data.origin == Origin::Binary && data.targets.is_empty() && !entry.shared;
        ensure!(
            !entry.quirks.contains(Quirks::ASSUMES_EXECUTABLE)
                || (!is_fresh_binary && program::is_executable(entry.raw())?),
            CL_INVALID_PROGRAM_EXECUTABLE,
            "{entry} has not been built; call buildProgram first, or linkProgram after a compile"
        );
        Ok(())
    }

    pub(in crate::engine) fn check_output(&self, program: Slot) -> Result<()> {
        let (entry, data) = (&self[program], self[program].as_program());
        ensure!(
            entry.children() == 0,
            CL_INVALID_OPERATION,
            "{entry} has kernels; release them before building it again"
        );
        ensure!(data.readers == 0, CL_INVALID_OPERATION, "{entry} is an input of a build that is running");
        ensure!(
            !(data.origin == Origin::Binary
                && !data.targets.is_empty()
                && entry.quirks.contains(Quirks::BUILDS_BINARY_ONCE)),
            CL_INVALID_OPERATION,
            "this driver builds a binary only once; make another program from it"
        );
        Ok(())
    }

    /// The root devices that a job is for.
    pub(in crate::engine) fn targets_of(&self, parts: &Parts) -> Vec<Raw> {
        let all = &self[parts.context].as_context().devices;
        let mut targets = Vec::new();
        for &device in if parts.devices.is_empty() { all } else { &parts.devices } {
            let root = self.accounts().device(self[device].account()).device;
            targets.extend((!targets.contains(&root)).then_some(root));
        }
        targets
    }

    pub(in crate::engine) fn check_link(&self, parts: &Parts) -> Result<()> {
        let targets = self.targets_of(parts);
        for entry in parts.inputs.iter().map(|&input| &self[input]) {
            let data = entry.as_program();
            let is_bare = data.origin == Origin::Source && program::built_for(entry.raw())?.is_empty();
            let ready = if data.targets.is_empty() { program::devices(entry.raw())? } else { data.targets.clone() };
            let is_strict = entry.quirks.contains(Quirks::CRASHES_ON_UNCOMPILED_LINK);
            ensure!(
                !is_bare && (!is_strict || targets.iter().all(|target| ready.contains(target))),
                CL_INVALID_OPERATION,
                "{entry} has not been compiled for the link's devices; call compileProgram first"
            );
            ensure!(
                ready.starts_with(&targets) || !entry.quirks.contains(Quirks::LINKS_ONLY_LEADING_DEVICES),
                CL_INVALID_OPERATION,
                "this driver needs {entry} to have been compiled for the link's devices, in the same order"
            );
        }
        Ok(())
    }

    /// What PoCL aborts on at a launch. NVIDIA 580's refusal of local memory would be taken for a lack of device memory.
    #[cold]
    pub(in crate::engine) fn check_can_run(&self, slot: Slot, queue: Slot) -> Result<()> {
        let (entry, device) = (&self[slot], kernel::device_of(self.raw(queue))?);
        if entry.quirks.contains(Quirks::CRASHES_ON_UNBUILT_DEVICE) {
            let targets = entry.parent.map_or(&[][..], |program| &self[program].as_program().targets);
            ensure!(
                targets.is_empty() || targets.contains(&platform::root_of(device)?),
                CL_INVALID_PROGRAM_EXECUTABLE,
                "the program of {entry} has not been built for the queue's device"
            );
        }
        if entry.quirks.contains(Quirks::LIMITS_KERNEL_NAMES) {
            ensure!(
                Query::of(Kind::Kernel, entry.raw()).text(CL_KERNEL_FUNCTION_NAME)?.len() <= LONGEST_NAME,
                CL_INVALID_KERNEL_NAME,
                "this driver cannot run a kernel whose name has more than {LONGEST_NAME} characters"
            );
        }
        let (reported, offered) = kernel::local_memory(entry.raw(), device)?;
        // Rusticl 22.3 leaves the arguments out of what it reports.
        let needed = reported.max(entry.as_kernel().local_bytes());
        ensure!(
            needed <= offered,
            CL_OUT_OF_RESOURCES,
            "{entry} needs {needed} bytes of local memory, and the device has {offered}"
        );
        Ok(())
    }
}
