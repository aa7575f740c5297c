//! Programs and builds.

use super::info::Query;
use super::quirks::Quirks;
use super::work_rounds::restore_signal_handlers::preserving;
use super::*;
use opencl_sys::*;
use std::ffi::{CStr, CString};
use std::sync::Mutex;

pub fn create_with_source(context: Raw, source: &CStr) -> Result<Owned> {
    let mut text = source.as_ptr();
    created(Kind::Program, |status| {
        // SAFETY: the module's promises; one NUL-terminated string.
        Ok(unsafe { cl!(clCreateProgramWithSource(context.0, 1, &raw mut text, ptr::null(), status)) })
    })
}

pub fn create_with_binaries(context: Raw, binaries: &[(Raw, Span)]) -> Result<Owned> {
    let devices: Vec<Raw> = binaries.iter().map(|&(device, _)| device).collect();
    let sizes: Vec<usize> = binaries.iter().map(|(_, span)| span.len()).collect();
    let mut starts: Vec<*const u8> = binaries.iter().map(|(_, span)| span.start().cast_const().cast()).collect();
    let (length, starts) = (count(&devices), starts.as_mut_ptr());
    created(Kind::Program, |status| {
        // SAFETY: the module's promises; the three lists have one length.
        Ok(unsafe {
            cl!(clCreateProgramWithBinary(
                context.0,
                length,
                objects(&devices),
                first(&sizes),
                starts,
                ptr::null_mut(),
                status
            ))
        })
    })
}

pub fn create_with_built_in_kernels(context: Raw, devices: &[Raw], names: &CStr) -> Result<Owned> {
    let (length, devices) = (count(devices), pointers(devices));
    created(Kind::Program, |status| {
        // SAFETY: the module's promises.
        Ok(unsafe {
            cl!(clCreateProgramWithBuiltInKernels(context.0, length, first(&devices), names.as_ptr(), status))
        })
    })
}

pub fn create_with_il(context: Raw, il: Span) -> Result<Owned> {
    // SAFETY: the module's promises.
    created(Kind::Program, |status| Ok(unsafe { cl!(clCreateProgramWithIL(context.0, il.start(), il.len(), status)) }))
}

pub fn set_specialization_constant(program: Raw, id: u32, value: Span) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clSetProgramSpecializationConstant(program.0, id, value.len(), value.start())) })
}

/// One binary for each of the program's devices.
pub fn binaries(program: Raw) -> Result<Vec<Vec<u8>>> {
    let sizes = Query::of(Kind::Program, program).words(CL_PROGRAM_BINARY_SIZES)?;
    let mut binaries: Vec<Vec<u8>> = sizes.iter().map(|&size| vec![0; size]).collect();
    if sizes.iter().any(|&size| size > 0) {
        let mut targets: Vec<*mut u8> = binaries
            .iter_mut()
            .map(|bytes| if bytes.is_empty() { ptr::null_mut() } else { bytes.as_mut_ptr() })
            .collect();
        let (room, out) = (size_of_val(targets.as_slice()), targets.as_mut_ptr().cast());
        // SAFETY: the module's promises; each target has the size that the driver gave, and no build runs meanwhile.
        check(unsafe { cl!(clGetProgramInfo(program.0, CL_PROGRAM_BINARIES, room, out, ptr::null_mut())) })?;
    }
    Ok(binaries)
}

pub fn devices(program: Raw) -> Result<Vec<Raw>> {
    Query::of(Kind::Program, program).objects(CL_PROGRAM_DEVICES)
}

/// The devices for which the last build, compile or link succeeded.
pub fn built_for(program: Raw) -> Result<Vec<Raw>> {
    let mut built = Vec::new();
    for device in devices(program)? {
        let status = Query::Build { program, device }.scalar(CL_PROGRAM_BUILD_STATUS, 4)?;
        built.extend((status as i32 == CL_BUILD_SUCCESS).then_some(device));
    }
    Ok(built)
}

pub fn is_executable(program: Raw) -> Result<bool> {
    let binary_type = |device| Query::Build { program, device }.scalar(CL_PROGRAM_BINARY_TYPE, 4);
    let types = built_for(program)?.into_iter().map(binary_type).collect::<Result<Vec<_>>>()?;
    Ok(types.contains(&CL_PROGRAM_BINARY_TYPE_EXECUTABLE.into()))
}

pub enum Step {
    Build { program: Raw },
    Compile { program: Raw, headers: Vec<(Raw, CString)> },
    Link { context: Raw, inputs: Vec<Raw> },
}

/// A run of the compiler.
pub struct Job {
    pub step: Step,
    pub devices: Vec<Raw>,
    pub options: Option<CString>,
    pub quirks: Quirks,
}

impl Job {
    /// The status and, from a link, the new program. A failed link may give one too, which holds the log.
    pub fn run(&self) -> (i32, Option<Owned>) {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = self.quirks.contains(Quirks::CRASHES_BESIDE_BUILDS).then(|| TURN.lock());
        let takes_signals = self.quirks.contains(Quirks::TAKES_SIGNALS_IN_BUILDS);
        let call = |options| self.call(options).unwrap_or((CL_INVALID_OPERATION, None));
        let attempt = |options| if takes_signals { preserving(|| call(options)) } else { call(options) };
        let outcome = attempt(self.options.as_deref());
        let plain = self.options.as_ref().and_then(|all| all.as_bytes_with_nul().strip_prefix(b"-cl-kernel-arg-info"));
        match plain.and_then(|rest| CStr::from_bytes_with_nul(rest).ok()) {
            Some(plain) if outcome.0 == CL_BUILD_PROGRAM_FAILURE && self.failed_for_argument_info() => {
                attempt(Some(plain))
            }
            _ => outcome,
        }
    }

    fn failed_for_argument_info(&self) -> bool {
        let Step::Build { program } = self.step else { return false };
        let log = |device| Query::Build { program, device }.text(CL_PROGRAM_BUILD_LOG);
        devices(program)
            .unwrap_or_default()
            .into_iter()
            .any(|device| log(device).is_ok_and(|log| quirks::may_be_due_to_argument_info(&log)))
    }

    fn call(&self, options: Option<&CStr>) -> Result<(i32, Option<Owned>)> {
        let (n, devices) = (count(&self.devices), objects(&self.devices));
        let options = options.map_or(ptr::null(), CStr::as_ptr);
        let none = ptr::null_mut();
        Ok(match &self.step {
            Step::Build { program } => {
                // SAFETY: the module's promises.
                (unsafe { cl!(clBuildProgram(program.0, n, devices, options, None, none)) }, None)
            }
            Step::Compile { program, headers } => {
                let sources: Vec<Raw> = headers.iter().map(|&(source, _)| source).collect();
                let names: Vec<_> = headers.iter().map(|(_, name)| name.as_ptr()).collect();
                let (length, sources, names) = (count(headers), objects(&sources), first(&names).cast_mut());
                let status =
// SAFETY: the module's promises; both lists have `length` items.
unsafe { cl!(clCompileProgram(program.0, n, devices, options, length, sources, names, None, none)) };
                (status, None)
            }
            Step::Link { context, inputs } => {
                let (mut status, length, inputs) = (CL_SUCCESS, count(inputs), objects(inputs));
                // SAFETY: the module's promises.
                let linked = unsafe {
                    cl!(clLinkProgram(context.0, n, devices, options, length, inputs, None, none, &mut status))
                };
                (status, (!linked.is_null()).then(|| Owned::created(Kind::Program, Raw(linked))))
            }
        })
    }
}
