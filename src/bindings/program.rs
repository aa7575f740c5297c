//! Programs and builds.

use super::*;
use crate::driver::info::Query;
use crate::driver::notice;
use crate::driver::program::{self, Job, Step};
use crate::js::Bytes;
use crate::lifetime::builds::{Build, Parts};
use crate::lifetime::entry::{Origin, ProgramData};
use std::ffi::{CStr, CString};

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"programFromSource", from_source)?;
    exports.add(c"programFromBinaries", from_binaries)?;
    exports.add(c"programFromBuiltIns", from_built_ins)?;
    exports.add(c"programFromIL", from_il)?;
    exports.add(c"setSpecializationConstant", set_specialization_constant)?;
    exports.add(c"programBinaries", binaries)?;
    exports.add(c"isBuilding", is_building)?;
    exports.add(c"build", build)?;
    exports.add(c"buildInBackground", build_in_background)
}

fn new_program(
    engine: &mut Engine,
    handle: Value,
    context: Slot,
    origin: Origin,
    make: impl FnOnce(Raw) -> Result<Raw>,
) -> Result<Id> {
    let raw = engine.raw(context);
    engine.create(
        handle,
        New::of(Kind::Program, context, Data::Program(ProgramData { origin, ..Default::default() })),
        || make(raw),
    )
}

fn from_source(engine: &mut Engine, handle: Value, context: Id, source: CString) -> Result<Id> {
    let context = engine.live(context, Kind::Context)?;
    new_program(engine, handle, context, Origin::Source, |context| program::create_with_source(context, &source))
}

fn from_binaries(engine: &mut Engine, handle: Value, context: Id, devices: Vec<Id>, binaries: Vec<Host>) -> Result<Id> {
    let context = engine.live(context, Kind::Context)?;
    let devices = engine.raws(&devices_in(engine, &devices, context)?);
    let complete = !devices.is_empty() && devices.len() == binaries.len() && binaries.iter().all(|it| it.span.len > 0);
    ensure!(complete, CL_INVALID_VALUE, "there must be devices, and for each a binary that is not empty");
    let pairs: Vec<_> = devices.into_iter().zip(binaries.iter().map(|binary| binary.span)).collect();
    new_program(engine, handle, context, Origin::Binary, |context| program::create_with_binaries(context, &pairs))
}

fn from_built_ins(engine: &mut Engine, handle: Value, context: Id, devices: Vec<Id>, names: CString) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::V1_2)?;
    let devices = engine.raws(&devices_in(engine, &devices, context)?);
    ensure!(!devices.is_empty() && !names.is_empty(), CL_INVALID_VALUE, "there must be devices and kernel names");
    // Intel's CPU runtime crashes on a name that it lacks.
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

fn from_il(engine: &mut Engine, handle: Value, context: Id, il: Host) -> Result<Id> {
    let context = capable(engine, context, Kind::Context, Features::IL)?;
    ensure!(il.span.len >= 20, CL_INVALID_VALUE, "the IL is shorter than a SPIR-V header");
    new_program(engine, handle, context, Origin::Other, |context| program::create_with_il(context, il.span))
}

fn set_specialization_constant(engine: &mut Engine, program: Id, constant: u32, value: Host) -> Result<()> {
    let program = capable(engine, program, Kind::Program, Features::V2_2 | Features::IL)?;
    engine.check_not_building(program, CL_INVALID_OPERATION)?;
    ensure!(value.span.len > 0, CL_INVALID_VALUE, "the value is empty");
    program::set_specialization_constant(engine.raw(program), constant, value.span)
}

fn binaries(engine: &mut Engine, program: Id) -> Result<Vec<Bytes>> {
    let program = engine.live(program, Kind::Program)?;
    engine.check_not_building(program, CL_INVALID_PROGRAM_EXECUTABLE)?;
    Ok(program::binaries(engine.raw(program))?.into_iter().map(Bytes).collect())
}

fn is_building(engine: &mut Engine, program: Id) -> Result<bool> {
    engine.settle();
    Ok(engine.table[engine.live(program, Kind::Program)?].as_program().building)
}

/// A build (0) or compile (1) of the program `subject`, or a link (2) in the context `subject`.
struct Request {
    step: u32,
    subject: Id,
    devices: Vec<Id>,
    options: Option<CString>,
    inputs: Vec<Id>,
    header_names: Vec<CString>,
}

impl FromArgs for Request {
    const WIDTH: usize = 6;

    fn from_args(args: &mut Args) -> Result<Self> {
        Ok(Self {
            step: FromArgs::from_args(args)?,
            subject: FromArgs::from_args(args)?,
            devices: FromArgs::from_args(args)?,
            options: FromArgs::from_args(args)?,
            inputs: FromArgs::from_args(args)?,
            header_names: FromArgs::from_args(args)?,
        })
    }

    fn ids(&self, into: &mut Vec<u64>) {
        into.extend(self.devices.iter().chain(&self.inputs).chain([&self.subject]).map(|id| id.0));
    }
}

impl Request {
    fn resolve(self, engine: &mut Engine) -> Result<Build> {
        engine.settle();
        let links = self.step == 2;
        let kind = if links { Kind::Context } else { Kind::Program };
        let subject = capable(engine, self.subject, kind, if self.step == 0 { ANY } else { Features::V1_2 })?;
        let devices = devices_in(engine, &self.devices, subject)?;
        let inputs =
            self.inputs.iter().map(|&id| engine.live_beside(id, Kind::Program, subject)).collect::<Result<Vec<_>>>()?;
        // PoCL crashes on an option that lacks its value.
        let options = self.options.as_deref().map(CStr::to_string_lossy).unwrap_or_default();
        let dangling = matches!(options.split_whitespace().next_back(), Some("-I" | "-D"));
        let status =
            [CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS, CL_INVALID_LINKER_OPTIONS][self.step as usize];
        ensure!(!dangling, status, "the options end in -I or -D, with nothing after it");
        let (raw, raw_inputs) = (engine.raw(subject), engine.raws(&inputs));
        let step = match self.step {
            0 => Step::Build { program: raw },
            1 => {
                ensure!(inputs.len() == self.header_names.len(), CL_INVALID_VALUE, "each header needs one name");
                ensure!(!inputs.contains(&subject), CL_INVALID_VALUE, "a program cannot be its own header");
                for header in inputs.iter().map(|&input| &engine.table[input]) {
                    let usable = header.as_program().origin == Origin::Source || header.shared;
                    ensure!(usable, CL_INVALID_VALUE, "{header} is no header, since it was not made from source");
                }
                Step::Compile { program: raw, headers: raw_inputs.into_iter().zip(self.header_names).collect() }
            }
            _ => {
                ensure!(!inputs.is_empty(), CL_INVALID_VALUE, "the list of programs is empty");
                Step::Link { context: raw, inputs: raw_inputs }
            }
        };
        let job = Job { step, devices: engine.raws(&devices), options: self.options };
        let context = engine.table[subject].context_slot();
        Ok(Build { job, parts: Parts { context, output: (!links).then_some(subject), inputs, devices } })
    }
}

fn build(engine: &mut Engine, request: Request) -> Result<(i32, Option<Id>)> {
    let build = request.resolve(engine)?;
    engine.build_here(&build)
}

fn build_in_background(engine: &mut Engine, request: Request) -> Result<u64> {
    let build = request.resolve(engine)?;
    engine.build_in_background(build).map(notice::serial)
}
