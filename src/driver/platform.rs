//! Platforms and devices.

use super::*;

pub fn platforms() -> Result<Vec<Raw>> {
    // The loader and the drivers set themselves up in the first call, and some cannot do that on two threads at once.
    let _one_at_a_time = DISCOVERY.lock();
    library::functions()?;
    Ok(opencl3::platform::platform::get_platform_ids()?.into_iter().map(Raw).collect())
}

pub fn devices(platform: Raw, device_type: u64) -> Result<Vec<Raw>> {
    let _one_at_a_time = DISCOVERY.lock();
    // SAFETY: the module's promises; `listed` passes room for `length` items.
    listed(|length, items, found| Ok(unsafe { cl!(clGetDeviceIDs(platform.0, device_type, length, items, found)) }))
}

static DISCOVERY: std::sync::Mutex<()> = std::sync::Mutex::new(());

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
