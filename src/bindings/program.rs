//! Programs and builds.

use super::*;
use crate::driver::info::Query;
use crate::driver::program::{self, Job, Step};
use crate::engine::programs::{Build, Parts};
use crate::js::Bytes;
use std::ffi::{CStr, CString};

list_exports!(
    program_from_source,
    program_from_binaries,
    program_from_built_ins,
    program_from_il,
    set_specialization_constant,
    program_binaries,
    is_building,
    make_cancellable,
    build,
    build_in_background,
    join_build
);

pub fn new_program(
    engine: &mut Engine,
    handle: Value,
    context: Slot,
    origin: Origin,
    make: impl FnOnce(Raw) -> Result<Owned>,
) -> Result<Id> {
    let raw = engine.raw(context);
    engine.create(handle, New::child_of(context, Data::Program(ProgramData { origin, ..Default::default() })), || {
        make(raw)
    })
}

#[apply(native)]
fn program_from_source(engine: &mut Engine, handle: Value, context: Id, source: CString) -> Result<Id> {
    let context = engine.require_live(context, Kind::Context)?;
    new_program(engine, handle, context, Origin::Source, |context| program::create_with_source(context, &source))
}

#[apply(native)]
fn program_from_binaries(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    devices: Vec<Id>,
    binaries: Vec<Host>,
) -> Result<Id> {
    let context = engine.require_live(context, Kind::Context)?;
    let devices = engine.raws(&devices_in(engine, &devices, context)?);
    let complete =
        !devices.is_empty() && devices.len() == binaries.len() && binaries.iter().all(|it| it.span.len() > 0);
    ensure!(complete, CL_INVALID_VALUE, "there must be devices, and for each a binary that is not empty");
    let pairs: Vec<_> = devices.into_iter().zip(binaries.iter().map(|binary| binary.span)).collect();
    new_program(engine, handle, context, Origin::Binary, |context| program::create_with_binaries(context, &pairs))
}

#[apply(native)]
fn program_from_built_ins(
    engine: &mut Engine,
    handle: Value,
    context: Id,
    devices: Vec<Id>,
    names: CString,
) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V1_2)?;
    let devices = engine.raws(&devices_in(engine, &devices, context)?);
    ensure!(!devices.is_empty() && !names.is_empty(), CL_INVALID_VALUE, "there must be devices and kernel names");
    // Intel's CPU runtime 2026.2 crashes on a name that it lacks.
    let offers = devices.iter().map(|&device| Query::of(Kind::Device, device).text(CL_DEVICE_BUILT_IN_KERNELS));
    let offered = offers.collect::<Result<Vec<_>>>()?.join(";");
    for name in names.to_string_lossy().split_terminator(';') {
        let known = !name.is_empty() && offered.split(';').any(|it| it == name);
        ensure!(known, CL_INVALID_VALUE, "no device has the built-in kernel {name:?}; see DEVICE_BUILT_IN_KERNELS");
    }
    new_program(engine, handle, context, Origin::Other, |context| {
        program::create_with_built_in_kernels(context, &devices, &names)
    })
}

#[apply(native)]
fn program_from_il(engine: &mut Engine, handle: Value, context: Id, il: Host) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::IL)?;
    ensure!(il.span.len() >= 20, CL_INVALID_VALUE, "the IL is shorter than a SPIR-V header");
    new_program(engine, handle, context, Origin::Other, |context| program::create_with_il(context, il.span))
}

#[apply(native)]
fn set_specialization_constant(engine: &mut Engine, program: Id, constant: u32, value: Host) -> Result<()> {
    let program = capable(engine, program, Kind::Program, Features::V2_2 | Features::IL)?;
    engine.check_not_building(program, CL_INVALID_OPERATION)?;
    ensure!(value.span.len() > 0, CL_INVALID_VALUE, "the value is empty");
    program::set_specialization_constant(engine.raw(program), constant, value.span)
}

#[apply(native)]
fn program_binaries(engine: &mut Engine, program: Id) -> Result<Vec<Bytes>> {
    let program = engine.require_live(program, Kind::Program)?;
    engine.check_not_building(program, CL_INVALID_PROGRAM_EXECUTABLE)?;
    Ok(program::binaries(engine.raw(program))?.into_iter().map(Bytes).collect())
}

/// Has the release of a program cancel its background build, if that has not started by then.
#[apply(native)]
fn make_cancellable(engine: &mut Engine, program: Id) -> Result<()> {
    engine.make_cancellable(engine.require_live(program, Kind::Program)?);
    Ok(())
}

#[apply(native)]
fn is_building(engine: &mut Engine, program: Id) -> Result<bool> {
    engine.settle();
    Ok(engine[engine.require_live(program, Kind::Program)?].as_program().build.is_some())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum BuildKind {
    Build,
    Compile,
    Link,
}

/// A build or compile of the program `subject`, or a link in the context `subject`.
#[apply(arguments)]
struct Request {
    build_kind: BuildKind,
    subject: Id,
    devices: Vec<Id>,
    options: Option<CString>,
    inputs: Vec<Id>,
    header_names: Vec<CString>,
}

impl Request {
    fn resolve(self, engine: &mut Engine) -> Result<Build> {
        engine.settle();
        let links = self.build_kind == BuildKind::Link;
        let kind = if links { Kind::Context } else { Kind::Program };
        let subject = capable(
            engine,
            self.subject,
            kind,
            if self.build_kind == BuildKind::Build { ANY } else { Features::V1_2 },
        )?;
        let devices = devices_in(engine, &self.devices, subject)?;
        let inputs = self
            .inputs
            .iter()
            .map(|&id| engine.require_live_beside(id, Kind::Program, subject))
            .collect::<Result<Vec<_>>>()?;
        // PoCL crashes on an option that lacks its value.
        let options = self.options.as_deref().map(CStr::to_string_lossy).unwrap_or_default();
        let dangling = matches!(options.split_whitespace().next_back(), Some("-I" | "-D"));
        let status = match self.build_kind {
            BuildKind::Build => CL_INVALID_BUILD_OPTIONS,
            BuildKind::Compile => CL_INVALID_COMPILER_OPTIONS,
            BuildKind::Link => CL_INVALID_LINKER_OPTIONS,
        };
        ensure!(!dangling, status, "the options end in -I or -D, with nothing after it");
        let (raw, raw_inputs) = (engine.raw(subject), engine.raws(&inputs));
        let step = match self.build_kind {
            BuildKind::Build => Step::Build { program: raw },
            BuildKind::Compile => {
                ensure!(inputs.len() == self.header_names.len(), CL_INVALID_VALUE, "each header needs one name");
                ensure!(!inputs.contains(&subject), CL_INVALID_VALUE, "a program cannot be its own header");
                for header in inputs.iter().map(|&input| &engine[input]) {
                    let usable = header.as_program().origin == Origin::Source || header.shared;
                    ensure!(usable, CL_INVALID_VALUE, "{header} is no header, since it was not made from source");
                }
                Step::Compile { program: raw, headers: raw_inputs.into_iter().zip(self.header_names).collect() }
            }
            BuildKind::Link => {
                ensure!(!inputs.is_empty(), CL_INVALID_VALUE, "the list of programs is empty");
                Step::Link { context: raw, inputs: raw_inputs }
            }
        };
        let job = Job { step, devices: engine.raws(&devices), options: self.options, quirks: engine[subject].quirks };
        let context = engine[subject].context_slot();
        Ok(Build { job, parts: Parts { context, output: (!links).then_some(subject), inputs, devices } })
    }
}

#[apply(native)]
fn build(engine: &mut Engine, request: Request, may_wait: MayWait) -> Result<(i32, Option<Id>)> {
    let build = request.resolve(engine)?;
    engine.wait_for_build(may_wait, build)
}

#[apply(native)]
fn build_in_background(engine: &mut Engine, request: Request, may_wait: MayWait) -> Result<Ticket> {
    let build = request.resolve(engine)?;
    engine.build_in_background(may_wait, build)
}

/// Waits up to `ms` for a program's background build, whose delivery is then due. Returns whether it has ended.
#[apply(native)]
fn join_build(engine: &mut Engine, program: Id, ms: f64, may_wait: MayWait) -> Result<bool> {
    let program = engine.require_live(program, Kind::Program)?;
    let patience = std::time::Duration::try_from_secs_f64(ms / 1000.0).ok();
    Ok(engine.join_build(may_wait, program, patience.and_then(|it| std::time::Instant::now().checked_add(it))))
}
