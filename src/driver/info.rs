//! The `clGet*Info` family.

use super::*;
use crate::error::ensure;
use opencl_sys::CL_PROGRAM_BINARIES;

/// Which function to ask, with the arguments that come before the parameter's name.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    Object(Kind, Raw),
    Image(Raw),
    Pipe(Raw),
    Profiling(Raw),
    Build { program: Raw, device: Raw },
    Argument { kernel: Raw, index: u32 },
    WorkGroup { kernel: Raw, device: Raw },
    SubGroup { kernel: Raw, device: Raw, input: &'a [usize] },
}

impl Query<'_> {
    pub fn of(kind: Kind, object: Raw) -> Self {
        Self::Object(kind, object)
    }

    /// Writes the answer to `into`, if that is not empty, and returns the answer's size.
    #[inline]
    pub fn fill(self, name: u32, into: &mut [u8]) -> Result<usize> {
        // This one query reads its result buffer, as a list of pointers to write through.
        ensure!(name != CL_PROGRAM_BINARIES, CL_INVALID_VALUE, "PROGRAM_BINARIES is not a parameter of this query");
        let (room, mut size) = (into.len(), 0);
        let out: *mut c_void = if room == 0 { ptr::null_mut() } else { into.as_mut_ptr().cast() };
        let ret = &raw mut size;
        // SAFETY: the module's promises; `out` has `room` bytes.
        check(unsafe {
            match self {
                Self::Object(Kind::Platform, o) => cl!(clGetPlatformInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Device, o) => cl!(clGetDeviceInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Context, o) => cl!(clGetContextInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Queue, o) => cl!(clGetCommandQueueInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Mem, o) => cl!(clGetMemObjectInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Sampler, o) => cl!(clGetSamplerInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Program, o) => cl!(clGetProgramInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Kernel, o) => cl!(clGetKernelInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Event, o) => cl!(clGetEventInfo(o.0, name, room, out, ret)),
                Self::Object(Kind::Mapping | Kind::Svm, _) => CL_INVALID_VALUE,
                Self::Image(o) => cl!(clGetImageInfo(o.0, name, room, out, ret)),
                Self::Pipe(o) => cl!(clGetPipeInfo(o.0, name, room, out, ret)),
                Self::Profiling(o) => cl!(clGetEventProfilingInfo(o.0, name, room, out, ret)),
                Self::Build { program, device } => {
                    cl!(clGetProgramBuildInfo(program.0, device.0, name, room, out, ret))
                }
                Self::Argument { kernel, index } => cl!(clGetKernelArgInfo(kernel.0, index, name, room, out, ret)),
                Self::WorkGroup { kernel, device } => {
                    cl!(clGetKernelWorkGroupInfo(kernel.0, device.0, name, room, out, ret))
                }
                Self::SubGroup { kernel, device, input } => {
                    let (bytes, input) = (size_of_val(input), first(input).cast());
                    cl!(clGetKernelSubGroupInfo(kernel.0, device.0, name, bytes, input, room, out, ret))
                }
            }
        })?;
        Ok(size)
    }

    /// An unsigned answer of `size` bytes, at most eight.
    #[inline]
    pub fn scalar(self, name: u32, size: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        self.fill(name, &mut bytes[..size.min(8)])?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn bytes(self, name: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.fill(name, &mut [])?];
        if !bytes.is_empty() {
            self.fill(name, &mut bytes)?;
        }
        Ok(bytes)
    }

    pub fn text(self, name: u32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(name)?).trim_end_matches('\0').to_owned())
    }

    pub fn words(self, name: u32) -> Result<Vec<usize>> {
        Ok(self.bytes(name)?.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)).collect())
    }

    /// The objects in an answer, without nulls.
    pub fn objects(self, name: u32) -> Result<Vec<Raw>> {
        Ok(self.words(name)?.into_iter().filter(|&word| word != 0).map(|word| Raw(word as _)).collect())
    }
}
