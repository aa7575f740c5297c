//! Platforms and devices.

use super::*;
use std::sync::{Mutex, PoisonError};

pub fn platforms() -> Result<Vec<Raw>> {
    discovering(Raw::NULL, || {
        library::functions()?;
        Ok(opencl3::platform::platform::get_platform_ids()?.into_iter().map(Raw).collect())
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
    Ok(cl3::device::get_device_and_host_timer(device.0)?)
}

pub fn host_timer(device: Raw) -> Result<u64> {
    Ok(cl3::device::get_host_timer(device.0)?)
}

pub fn unload_compiler(platform: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    Ok(unsafe { opencl3::program::unload_platform_compiler(platform.0) }?)
}

/// The device itself, or the one that it was split from.
pub fn root_of(device: Raw) -> Result<Raw> {
    let parent = info::Query::of(Kind::Device, device).objects(opencl_sys::CL_DEVICE_PARENT_DEVICE)?;
    parent.first().map_or(Ok(device), |&parent| root_of(parent))
}
