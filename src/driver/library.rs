//! OpenCL's functions, found on first use as a C program's would be: in a tool that is preloaded, or else in the library
//! that opencl3 loads. Its own wrappers look only there, and so would go round such a tool.

use crate::error::{Error, Result, refused};
use opencl_sys::cl_function_types::*;
use opencl3::error_codes::{CL_INVALID_OPERATION, CL_PLATFORM_NOT_FOUND_KHR};
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

#[cfg(unix)]
use libloading::os::unix::Library;
#[cfg(windows)]
use libloading::os::windows::Library;

/// Calls an OpenCL function, or returns an error from the enclosing function if the library lacks it.
macro_rules! cl {
    ($name:ident($($argument:expr),* $(,)?)) => {
        ($crate::driver::library::functions()?.$name.ok_or_else(|| $crate::driver::library::missing(stringify!($name)))?)
            ($($argument),*)
    };
}

macro_rules! table {
    ($($name:ident: $signature:ty,)*) => {
        #[allow(non_snake_case)]
        pub struct Functions {
            $(pub $name: $signature,)*
        }

        #[cfg(target_os = "linux")]
        impl Functions {
            fn has_any(&self) -> bool {
                $(self.$name.is_some())||*
            }
        }

        fn read(libraries: &[&Library]) -> Functions {
            Functions {
                // SAFETY: each type is the C signature of the symbol it is paired with, as an optional pointer.
                $($name: libraries.iter().find_map(|it| *unsafe { it.get::<$signature>(stringify!($name)) }.ok()?),)*
            }
        }
    };
}

#[inline]
pub fn functions() -> Result<&'static Functions> {
    static FUNCTIONS: OnceLock<Option<Functions>> = OnceLock::new();
    FUNCTIONS
        .get_or_init(load)
        .as_ref()
        .ok_or_else(|| refused(CL_PLATFORM_NOT_FOUND_KHR, "no OpenCL library was found"))
}

fn load() -> Option<Functions> {
    // SAFETY: cl3 keeps the library open for the life of the process, and `ManuallyDrop` never closes it.
    let library = cl3::load_library()
        .as_ref()
        .ok()
        .map(|runtime| ManuallyDrop::new(unsafe { Library::from_raw(runtime.into_raw() as _) }));
    #[cfg(target_os = "linux")]
    {
        let process = Library::this();
        if read(&[&process]).has_any() {
            // A tool passes calls on to the next library that the whole process can see.
            // SAFETY: this only finds a library that is open already, and so runs no code of it.
            unsafe { libc::dlopen(c"libOpenCL.so.1".as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL) };
            return Some(read(&[&process].into_iter().chain(library.as_deref()).collect::<Vec<_>>()));
        }
    }
    Some(read(&[&*library?]))
}

#[cold]
pub fn missing(name: &str) -> Error {
    refused(CL_INVALID_OPERATION, format!("this system's OpenCL library has no {name}; install a newer one"))
}

table! {
    clBuildProgram: clBuildProgram_t,
    clCloneKernel: clCloneKernel_t,
    clCompileProgram: clCompileProgram_t,
    clCreateBuffer: clCreateBuffer_t,
    clCreateBufferWithProperties: clCreateBufferWithProperties_t,
    clCreateCommandQueue: clCreateCommandQueue_t,
    clCreateCommandQueueWithProperties: clCreateCommandQueueWithProperties_t,
    clCreateContext: clCreateContext_t,
    clCreateContextFromType: clCreateContextFromType_t,
    clCreateImage: clCreateImage_t,
    clCreateImageWithProperties: clCreateImageWithProperties_t,
    clCreateKernel: clCreateKernel_t,
    clCreateKernelsInProgram: clCreateKernelsInProgram_t,
    clCreatePipe: clCreatePipe_t,
    clCreateProgramWithBinary: clCreateProgramWithBinary_t,
    clCreateProgramWithBuiltInKernels: clCreateProgramWithBuiltInKernels_t,
    clCreateProgramWithIL: clCreateProgramWithIL_t,
    clCreateProgramWithSource: clCreateProgramWithSource_t,
    clCreateSampler: clCreateSampler_t,
    clCreateSamplerWithProperties: clCreateSamplerWithProperties_t,
    clCreateSubBuffer: clCreateSubBuffer_t,
    clCreateSubDevices: clCreateSubDevices_t,
    clCreateUserEvent: clCreateUserEvent_t,
    clEnqueueBarrierWithWaitList: clEnqueueBarrierWithWaitList_t,
    clEnqueueCopyBuffer: clEnqueueCopyBuffer_t,
    clEnqueueCopyBufferRect: clEnqueueCopyBufferRect_t,
    clEnqueueCopyBufferToImage: clEnqueueCopyBufferToImage_t,
    clEnqueueCopyImage: clEnqueueCopyImage_t,
    clEnqueueCopyImageToBuffer: clEnqueueCopyImageToBuffer_t,
    clEnqueueFillBuffer: clEnqueueFillBuffer_t,
    clEnqueueFillImage: clEnqueueFillImage_t,
    clEnqueueMapBuffer: clEnqueueMapBuffer_t,
    clEnqueueMapImage: clEnqueueMapImage_t,
    clEnqueueMarkerWithWaitList: clEnqueueMarkerWithWaitList_t,
    clEnqueueMigrateMemObjects: clEnqueueMigrateMemObjects_t,
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
    clEnqueueReadBuffer: clEnqueueReadBuffer_t,
    clEnqueueReadBufferRect: clEnqueueReadBufferRect_t,
    clEnqueueReadImage: clEnqueueReadImage_t,
    clEnqueueSVMMap: clEnqueueSVMMap_t,
    clEnqueueSVMMemFill: clEnqueueSVMMemFill_t,
    clEnqueueSVMMemcpy: clEnqueueSVMMemcpy_t,
    clEnqueueSVMMigrateMem: clEnqueueSVMMigrateMem_t,
    clEnqueueSVMUnmap: clEnqueueSVMUnmap_t,
    clEnqueueTask: clEnqueueTask_t,
    clEnqueueUnmapMemObject: clEnqueueUnmapMemObject_t,
    clEnqueueWriteBuffer: clEnqueueWriteBuffer_t,
    clEnqueueWriteBufferRect: clEnqueueWriteBufferRect_t,
    clEnqueueWriteImage: clEnqueueWriteImage_t,
    clFinish: clFinish_t,
    clFlush: clFlush_t,
    clGetCommandQueueInfo: clGetCommandQueueInfo_t,
    clGetContextInfo: clGetContextInfo_t,
    clGetDeviceAndHostTimer: clGetDeviceAndHostTimer_t,
    clGetDeviceIDs: clGetDeviceIDs_t,
    clGetDeviceInfo: clGetDeviceInfo_t,
    clGetEventInfo: clGetEventInfo_t,
    clGetEventProfilingInfo: clGetEventProfilingInfo_t,
    clGetHostTimer: clGetHostTimer_t,
    clGetImageInfo: clGetImageInfo_t,
    clGetKernelArgInfo: clGetKernelArgInfo_t,
    clGetKernelInfo: clGetKernelInfo_t,
    clGetKernelSubGroupInfo: clGetKernelSubGroupInfo_t,
    clGetKernelWorkGroupInfo: clGetKernelWorkGroupInfo_t,
    clGetMemObjectInfo: clGetMemObjectInfo_t,
    clGetPipeInfo: clGetPipeInfo_t,
    clGetPlatformIDs: clGetPlatformIDs_t,
    clGetPlatformInfo: clGetPlatformInfo_t,
    clGetProgramBuildInfo: clGetProgramBuildInfo_t,
    clGetProgramInfo: clGetProgramInfo_t,
    clGetSamplerInfo: clGetSamplerInfo_t,
    clGetSupportedImageFormats: clGetSupportedImageFormats_t,
    clLinkProgram: clLinkProgram_t,
    clReleaseCommandQueue: clReleaseCommandQueue_t,
    clReleaseContext: clReleaseContext_t,
    clReleaseDevice: clReleaseDevice_t,
    clReleaseEvent: clReleaseEvent_t,
    clReleaseKernel: clReleaseKernel_t,
    clReleaseMemObject: clReleaseMemObject_t,
    clReleaseProgram: clReleaseProgram_t,
    clReleaseSampler: clReleaseSampler_t,
    clRetainCommandQueue: clRetainCommandQueue_t,
    clRetainContext: clRetainContext_t,
    clRetainDevice: clRetainDevice_t,
    clRetainEvent: clRetainEvent_t,
    clRetainKernel: clRetainKernel_t,
    clRetainMemObject: clRetainMemObject_t,
    clRetainProgram: clRetainProgram_t,
    clRetainSampler: clRetainSampler_t,
    clSVMAlloc: clSVMAlloc_t,
    clSVMFree: clSVMFree_t,
    clSetCommandQueueProperty: Option<unsafe extern "C" fn(*mut std::ffi::c_void, u64, u32, *mut u64) -> i32>,
    clSetContextDestructorCallback: clSetContextDestructorCallback_t,
    clSetDefaultDeviceCommandQueue: clSetDefaultDeviceCommandQueue_t,
    clSetEventCallback: clSetEventCallback_t,
    clSetKernelArg: clSetKernelArg_t,
    clSetKernelArgSVMPointer: clSetKernelArgSVMPointer_t,
    clSetKernelExecInfo: clSetKernelExecInfo_t,
    clSetMemObjectDestructorCallback: clSetMemObjectDestructorCallback_t,
    clSetProgramReleaseCallback: clSetProgramReleaseCallback_t,
    clSetProgramSpecializationConstant: clSetProgramSpecializationConstant_t,
    clSetUserEventStatus: clSetUserEventStatus_t,
    clUnloadPlatformCompiler: clUnloadPlatformCompiler_t,
    clWaitForEvents: clWaitForEvents_t,
}
