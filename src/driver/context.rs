//! Contexts, and the queues and samplers made in them.

use super::notice::{Ticket, on_context_error, on_destroyed};
use super::*;
use crate::error::ensure;
use opencl_sys::*;

/// The context properties of core OpenCL. Those of extensions hold pointers, which cannot be checked.
pub struct Properties {
    pub platform: Option<Raw>,
    pub interop_user_sync: Option<bool>,
}

pub enum Devices<'a> {
    These(&'a [Raw]),
    OfType(u64),
}

pub fn create(properties: &Properties, devices: Devices, errors: Option<Ticket>) -> Result<Owned> {
    let mut list = Vec::new();
    if let Some(platform) = properties.platform {
        list.extend([CL_CONTEXT_PLATFORM, platform.address() as isize]);
    }
    if let Some(sync) = properties.interop_user_sync {
        list.extend([CL_CONTEXT_INTEROP_USER_SYNC, sync.into()]);
    }
    if !list.is_empty() {
        list.push(0);
    }
    let notify = errors.map(|_| on_context_error as _);
    let ticket = errors.map_or(ptr::null_mut(), Ticket::as_pointer);
    // What a driver returns beside an error is never released: PoCL's is a dummy, whose release corrupts it.
    work_rounds::restore_signal_handlers::preserving(|| {
        created(Kind::Context, |status| {
            // SAFETY: the module's promises; the properties are terminated or null; the ticket is never read as a pointer.
            Ok(unsafe {
                match devices {
                    Devices::These(these) => {
                        let pointers = pointers(these);
                        cl!(clCreateContext(first(&list), count(these), first(&pointers), notify, ticket, status))
                    }
                    Devices::OfType(bits) => cl!(clCreateContextFromType(first(&list), bits, notify, ticket, status)),
                }
            })
        })
    })
}

/// Asks for a notice when the driver destroys a context, a memory object or a program.
pub fn on_destruction(kind: Kind, object: Raw, ticket: Ticket) -> Result<()> {
    let ticket = ticket.as_pointer();
    // SAFETY: the module's promises; the ticket is never read as a pointer.
    check(unsafe {
        match kind {
            Kind::Context => cl!(clSetContextDestructorCallback(object.0, Some(on_destroyed), ticket)),
            Kind::Mem => cl!(clSetMemObjectDestructorCallback(object.0, Some(on_destroyed), ticket)),
            Kind::Program => cl!(clSetProgramReleaseCallback(object.0, Some(on_destroyed), ticket)),
            Kind::Mapping
            | Kind::Event
            | Kind::Kernel
            | Kind::Sampler
            | Kind::Svm
            | Kind::Queue
            | Kind::Device
            | Kind::Platform => CL_INVALID_OPERATION,
        }
    })
}

pub fn create_queue(context: Raw, device: Raw, bits: u64) -> Result<Owned> {
    // SAFETY: the module's promises.
    created(Kind::Queue, |status| Ok(unsafe { cl!(clCreateCommandQueue(context.0, device.0, bits, status)) }))
}

pub fn create_queue_with_properties(context: Raw, device: Raw, pairs: &[u64]) -> Result<Owned> {
    let list = if pairs.is_empty() { Vec::new() } else { terminated(pairs) };
    created(Kind::Queue, |status| {
        // SAFETY: the module's promises; the properties are terminated or null.
        Ok(unsafe { cl!(clCreateCommandQueueWithProperties(context.0, device.0, first(&list), status)) })
    })
}

/// Only OpenCL 1.0 has this call, and few drivers still answer it.
pub fn switch_profiling(queue: Raw, is_on: bool) -> Result<()> {
    let bit = opencl_sys::CL_QUEUE_PROFILING_ENABLE;
    // SAFETY: the module's promises; the old properties need not be asked for.
    check(unsafe { cl!(clSetCommandQueueProperty(queue.0, bit, is_on.into(), ptr::null_mut())) })
}

pub fn set_default_device_queue(context: Raw, device: Raw, queue: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clSetDefaultDeviceCommandQueue(context.0, device.0, queue.0)) })
}

pub fn create_sampler(context: Raw, normalized: bool, addressing: u32, filter: u32) -> Result<Owned> {
    created(Kind::Sampler, |status| {
        // SAFETY: the module's promises.
        Ok(unsafe { cl!(clCreateSampler(context.0, normalized.into(), addressing, filter, status)) })
    })
}

pub fn create_sampler_with_properties(context: Raw, pairs: &[u64]) -> Result<Owned> {
    // NVIDIA 580 crashes on a mode that it does not know.
    for pair in pairs.chunks_exact(2) {
        let (rule, known) = match u32::try_from(pair[0]) {
            Ok(CL_SAMPLER_NORMALIZED_COORDS) => ("SAMPLER_NORMALIZED_COORDS must be a boolean", CL_FALSE..=CL_TRUE),
            Ok(CL_SAMPLER_ADDRESSING_MODE) => {
                ("SAMPLER_ADDRESSING_MODE must be an ADDRESS_* constant", CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT)
            }
            Ok(CL_SAMPLER_FILTER_MODE) => {
                ("SAMPLER_FILTER_MODE must be a FILTER_* constant", CL_FILTER_NEAREST..=CL_FILTER_LINEAR)
            }
            _ => continue,
        };
        ensure!(
            u32::try_from(pair[1]).is_ok_and(|it| known.contains(&it)),
            CL_INVALID_VALUE,
            "{rule}, got {}",
            pair[1]
        );
    }
    let list = terminated(pairs);
    // SAFETY: the module's promises; the properties are terminated.
    created(Kind::Sampler, |status| Ok(unsafe { cl!(clCreateSamplerWithProperties(context.0, list.as_ptr(), status)) }))
}
