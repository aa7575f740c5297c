//! Kernels and their arguments.

use super::command::Range;
use super::info::Query;
use super::*;
use crate::error::{Error, refused};
use opencl_sys::*;
use std::ffi::CStr;

pub fn create(program: Raw, name: &CStr) -> Result<Owned> {
    // SAFETY: the module's promises.
    created(Kind::Kernel, |status| Ok(unsafe { cl!(clCreateKernel(program.0, name.as_ptr(), status)) }))
}

pub fn create_all(program: Raw) -> Result<Vec<Owned>> {
    // SAFETY: the module's promises; `listed` passes room for `length` items.
    let kernels =
        listed(|length, items, found| Ok(unsafe { cl!(clCreateKernelsInProgram(program.0, length, items, found)) }))?;
    Ok(kernels.into_iter().map(|kernel| Owned::created(Kind::Kernel, kernel)).collect())
}

/// The objects that are set as the kernel's arguments must still live.
pub fn clone(kernel: Raw) -> Result<Owned> {
    // SAFETY: the module's promises.
    created(Kind::Kernel, |status| Ok(unsafe { cl!(clCloneKernel(kernel.0, status)) }))
}

/// What a parameter takes. A driver reads the bytes given for an object as its address, so a number must never
/// reach a parameter that takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Value,
    Buffer,
    Local,
    Image,
    Pipe,
    Sampler,
    Queue,
    /// The driver says neither what the parameter is nor what it is not: a buffer or local memory.
    Pointer,
    /// Likewise: an image, a sampler, or a value of a pointer's size.
    Word,
    /// A value of a pointer's size, or a sampler or queue that the driver does not see behind its typedef.
    Alias,
}

pub fn parameter(kernel: Raw, index: u32) -> Result<Takes> {
    let query = Query::Argument { kernel, index };
    let described = || -> Result<Takes> {
        let space = query.scalar(CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4)? as u32;
        let access = query.scalar(CL_KERNEL_ARG_ACCESS_QUALIFIER, 4)? as u32;
        let qualifiers = query.scalar(CL_KERNEL_ARG_TYPE_QUALIFIER, 8)?;
        Ok(match query.text(CL_KERNEL_ARG_TYPE_NAME)?.as_str() {
            _ if qualifiers & u64::from(CL_KERNEL_ARG_TYPE_PIPE) != 0 => Takes::Pipe,
            _ if space == CL_KERNEL_ARG_ADDRESS_LOCAL => Takes::Local,
            name if name.ends_with('*') || quirks::is_made_up_pointer_type(name) => Takes::Buffer,
            "sampler_t" => Takes::Sampler,
            "queue_t" => Takes::Queue,
            _ if access != CL_KERNEL_ARG_ACCESS_NONE => Takes::Image,
            _ if space != CL_KERNEL_ARG_ADDRESS_PRIVATE => Takes::Buffer,
            name if split_type(name).0.is_some() => Takes::Value,
            // The driver reports a typedef by its alias, which may hide a sampler.
            _ => match set_null(kernel, index).map_err(|error| error.status()) {
                Ok(()) => Takes::Alias,
                Err(Some(CL_INVALID_SAMPLER)) => Takes::Sampler,
                Err(_) => Takes::Value,
            },
        })
    };
    match described() {
        Err(error) if error.status() == Some(CL_KERNEL_ARG_INFO_NOT_AVAILABLE) => probe(kernel, index),
        answer => answer,
    }
}

/// The alignment of the vector that a parameter points to. It is 1 below 16 bytes, where a processor insists on none.
pub fn vector_alignment(kernel: Raw, index: u32) -> usize {
    let name = Query::Argument { kernel, index }.text(CL_KERNEL_ARG_TYPE_NAME).unwrap_or_default();
    let Some((scalar, lanes)) = name.strip_suffix('*').map(split_type) else { return 1 };
    scalar
        .zip(lanes)
        .map(|(scalar, lanes)| scalar * lanes.next_power_of_two())
        .filter(|&bytes| bytes >= 16)
        .unwrap_or(1)
}

/// The size of a built-in type's scalar, and the number of its lanes if it is a vector.
fn split_type(name: &str) -> (Option<usize>, Option<usize>) {
    let scalar = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let size = match scalar.strip_prefix('u').unwrap_or(scalar) {
        "char" => Some(1),
        "short" | "half" => Some(2),
        "int" | "float" => Some(4),
        "long" | "double" => Some(8),
        _ => None,
    };
    (size, name[scalar.len()..].parse().ok().filter(|lanes| (2..=16).contains(lanes)))
}

pub fn device_of(queue: Raw) -> Result<Raw> {
    Ok(Raw(Query::of(Kind::Queue, queue).scalar(CL_QUEUE_DEVICE, 8)? as _))
}

/// Puts the numbers into a driver's refusal of a local size, where they show what is wrong.
#[cold]
pub fn explain_refusal(error: Error, kernel: Raw, queue: Raw, range: &Range) -> Error {
    let Some(status @ (CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE)) = error.status() else { return error };
    fault_of_local_size(kernel, queue, range).map_or(error, |why| refused(status, why))
}

fn fault_of_local_size(kernel: Raw, queue: Raw, range: &Range) -> Option<String> {
    let query = Query::WorkGroup { kernel, device: device_of(queue).ok()? };
    let required = query.words(CL_KERNEL_COMPILE_WORK_GROUP_SIZE).ok()?;
    if required.first() > Some(&0) && range.local.is_none_or(|local| local[..] != required) {
        return Some(format!("the kernel's reqd_work_group_size is {required:?}; give that as the local size"));
    }
    let [global, local] = [&range.global, range.local.as_ref()?].map(|it| &it[..range.dimensions.min(3) as usize]);
    let items = local.iter().fold(1u64, |items, &size| items.saturating_mul(size as u64));
    let most = query.scalar(CL_KERNEL_WORK_GROUP_SIZE, 8).ok()?;
    if items > most {
        return Some(format!(
            "the local size {local:?} has {items} work-items, and this kernel can have {most}; make it smaller"
        ));
    }
    let uneven = global.iter().zip(local).any(|(all, &group)| !all.is_multiple_of(group));
    let fix = "round that up, and check the id in the kernel";
    uneven.then(|| format!("the local size {local:?} does not divide the global size {global:?}; {fix}"))
}

/// The local memory that the kernel needs with its arguments as they are, and what the device has.
pub fn local_memory(kernel: Raw, device: Raw) -> Result<(u64, u64)> {
    let needed = Query::WorkGroup { kernel, device }.scalar(CL_KERNEL_LOCAL_MEM_SIZE, 8)?;
    Ok((needed, Query::of(Kind::Device, device).scalar(CL_DEVICE_LOCAL_MEM_SIZE, 8)?))
}

/// Tells parameters apart by which null values the driver accepts. This overwrites the argument.
fn probe(kernel: Raw, index: u32) -> Result<Takes> {
    // A driver may have the qualifiers without the type's name, and may accept anything for a parameter that is unused.
    let access = Query::Argument { kernel, index }.scalar(CL_KERNEL_ARG_ACCESS_QUALIFIER, 4);
    let has_access = access.is_ok_and(|access| access != u64::from(CL_KERNEL_ARG_ACCESS_NONE));
    // Rusticl reads through the pointer that it is given for an object, so a null one is tried only for the rest.
    let zero = set_null(kernel, index).map_err(|error| error.status());
    match zero {
        Err(Some(CL_INVALID_MEM_OBJECT)) => return Ok(Takes::Image),
        Err(Some(CL_INVALID_SAMPLER)) => return Ok(Takes::Sampler),
        Ok(()) if has_access => return Ok(Takes::Image),
        _ => {}
    }
    Ok(match (set(kernel, index, size_of::<Raw>(), ptr::null()), zero) {
        (Ok(()), Ok(())) => Takes::Pointer,
        (Ok(()), Err(_)) => Takes::Local,
        (Err(_), Ok(())) => Takes::Word,
        (Err(_), Err(Some(CL_INVALID_ARG_SIZE))) => Takes::Value,
        (Err(error), Err(_)) => return Err(error),
    })
}

#[inline]
fn set(kernel: Raw, index: u32, size: usize, value: *const c_void) -> Result<()> {
    // SAFETY: the module's promises; `value` is null or has `size` bytes, and fits what the parameter takes.
    check(unsafe { cl!(clSetKernelArg(kernel.0, index, size, value)) })
}

#[inline]
pub fn set_value(kernel: Raw, index: u32, value: Span) -> Result<()> {
    set(kernel, index, value.len(), value.start())
}

#[inline]
pub fn set_object(kernel: Raw, index: u32, object: Raw) -> Result<()> {
    set(kernel, index, size_of::<Raw>(), (&raw const object).cast())
}

pub fn set_null(kernel: Raw, index: u32) -> Result<()> {
    set_object(kernel, index, Raw::NULL)
}

pub fn set_local(kernel: Raw, index: u32, bytes: usize) -> Result<()> {
    set(kernel, index, bytes, ptr::null())
}

pub fn set_svm_pointer(kernel: Raw, index: u32, pointer: Span) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clSetKernelArgSVMPointer(kernel.0, index, pointer.start())) })
}

/// Points an argument at the start of an allocation.
pub fn set_svm_allocation(kernel: Raw, index: u32, allocation: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clSetKernelArgSVMPointer(kernel.0, index, allocation.0)) })
}

pub fn set_indirect_svm(kernel: Raw, spans: &[Span]) -> Result<()> {
    let pointers: Vec<_> = spans.iter().map(|span| span.start()).collect();
    set_exec_info(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, &pointers)
}

pub fn set_system_svm(kernel: Raw, used: bool) -> Result<()> {
    set_exec_info(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, &[cl_bool::from(used)])
}

fn set_exec_info<T>(kernel: Raw, name: u32, values: &[T]) -> Result<()> {
    // SAFETY: the module's promises; the size is that of `values`.
    check(unsafe { cl!(clSetKernelExecInfo(kernel.0, name, size_of_val(values), first(values).cast())) })
}
