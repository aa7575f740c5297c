//! Platforms and devices.

use super::*;
use std::sync::{Mutex, PoisonError};

pub fn platforms() -> Result<Vec<Raw>> {
    discovering(Raw::NULL, || {
        // SAFETY: `listed` passes room for `length` items.
        listed(|length, items, found| Ok(unsafe { cl!(clGetPlatformIDs(length, items, found)) }))
    })
}

pub fn devices(platform: Raw, device_type: u64) -> Result<Vec<Raw>> {
    discovering(platform, || {
        // SAFETY: the module's promises; `listed` passes room for `length` items.
        listed(|length, items, found| Ok(unsafe { cl!(clGetDeviceIDs(platform.0, device_type, length, items, found)) }))
    })
}

/// Lists a platform's devices, or the platforms if it is null. The loader and the drivers set themselves up in the
/// first such call that succeeds, and some cannot do that on two threads at once.
fn discovering(platform: Raw, list: impl FnOnce() -> Result<Vec<Raw>>) -> Result<Vec<Raw>> {
    static STARTED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    if started.contains(&platform.address()) {
        return list();
    }
    work_rounds::restore_signal_handlers::preserving(list).inspect(|_| started.push(platform.address()))
}

pub fn create_sub_devices(device: Raw, properties: &[u64]) -> Result<Vec<Owned>> {
    // Enough zeros to end a scheme that lacks its value, a list of counts, and the properties.
    let properties: Vec<isize> = properties.iter().map(|&value| value as isize).chain([0; 3]).collect();
    let devices = listed(|length, items, found| {
        // SAFETY: the module's promises; the properties are terminated; `listed` passes room for `length` items.
        Ok(unsafe { cl!(clCreateSubDevices(device.0, properties.as_ptr(), length, items, found)) })
    })?;
    Ok(devices.into_iter().map(|device| Owned::created(Kind::Device, device)).collect())
}

pub fn device_and_host_timer(device: Raw) -> Result<[u64; 2]> {
    let [mut on_device, mut on_host] = [0; 2];
    // SAFETY: the module's promises.
    check(unsafe { cl!(clGetDeviceAndHostTimer(device.0, &mut on_device, &mut on_host)) })?;
    Ok([on_device, on_host])
}

pub fn host_timer(device: Raw) -> Result<u64> {
    let mut time = 0;
    // SAFETY: the module's promises.
    check(unsafe { cl!(clGetHostTimer(device.0, &mut time)) })?;
    Ok(time)
}

pub fn unload_compiler(platform: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clUnloadPlatformCompiler(platform.0)) })
}

/// The device itself, or the one that it was split from.
pub fn root_of(device: Raw) -> Result<Raw> {
    let parent = info::Query::of(Kind::Device, device).objects(opencl_sys::CL_DEVICE_PARENT_DEVICE)?;
    parent.first().map_or(Ok(device), |&parent| root_of(parent))
}
