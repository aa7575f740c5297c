//! What `lib/api/probe.ts` needs to build a program again. A kernel may have outlived the handles of its program and
//! its context, so these go through the kernel.

use super::program::new_program;
use super::*;
use crate::driver::info::Query;
use crate::driver::program;
use std::ffi::CString;

list_exports!(build_of, program_beside);

/// How a kernel's program was built. The source is empty if it was not built from one.
#[apply(record)]
pub struct LastBuild {
    program: Id,
    source: String,
    options: String,
    device: Id,
}

#[apply(native)]
fn build_of(engine: &mut Engine, kernel: Id) -> Result<LastBuild> {
    let program = engine[engine.require_live(kernel, Kind::Kernel)?].parent.expect("a kernel has a program");
    let (raw, targets) = (engine.raw(program), &engine[program].as_program().targets);
    let devices = &engine.context_of(program).devices;
    let device = *devices.iter().find(|&&device| targets.contains(&engine.raw(device))).unwrap_or(&devices[0]);
    Ok(LastBuild {
        program: engine.id(program),
        source: Query::of(Kind::Program, raw).text(CL_PROGRAM_SOURCE).unwrap_or_default(),
        options: Query::Build { program: raw, device: engine.raw(device) }.text(CL_PROGRAM_BUILD_OPTIONS)?,
        device: engine.id(device),
    })
}

/// Makes a program in the context that `near` is, or belongs to.
#[apply(native)]
fn program_beside(engine: &mut Engine, handle: Value, near: Id, source: CString) -> Result<Id> {
    let context = match engine.find_live(near) {
        Some(kernel) if engine[kernel].kind() == Kind::Kernel => engine[kernel].context_slot(),
        _ => engine.require_live(near, Kind::Context)?,
    };
    new_program(engine, handle, context, Origin::Source, |context| program::create_with_source(context, &source))
}
