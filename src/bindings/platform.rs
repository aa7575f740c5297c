//! Platforms and devices. The ids that these return await `handleFor`.

use super::*;
use crate::driver::info::Query;
use crate::driver::platform;
use crate::js::U64;

list_exports!(
    platforms,
    devices,
    has_doubles,
    checks_bounds,
    cuts_loops,
    create_sub_devices,
    device_and_host_timer,
    host_timer,
    unload_compiler
);

pub fn intern_all(engine: &mut Engine, kind: Kind, raws: Vec<Raw>, near: Option<Slot>) -> Result<Vec<Id>> {
    raws.into_iter().map(|raw| engine.intern(kind, raw, near).map(|slot| engine.id(slot))).collect()
}

#[apply(native)]
fn platforms(engine: &mut Engine) -> Result<Vec<Id>> {
    intern_all(engine, Kind::Platform, platform::platforms()?, None)
}

#[apply(native)]
fn devices(engine: &mut Engine, platform: Id, device_type: u64) -> Result<Vec<Id>> {
    let platform = engine.raw(engine.require_live(platform, Kind::Platform)?);
    intern_all(engine, Kind::Device, platform::devices(platform, device_type)?, None)
}

/// Whether the device can compute in doubles. Its compiler may define `cl_khr_fp64` even if it cannot.
#[apply(native)]
fn has_doubles(engine: &mut Engine, device_id: Id) -> Result<bool> {
    let device = &engine[engine.require_live(device_id, Kind::Device)?];
    let extensions = Query::of(Kind::Device, device.raw()).text(CL_DEVICE_EXTENSIONS)?;
    let is_declared = extensions.split_whitespace().any(|name| name == "cl_khr_fp64");
    Ok(is_declared && !device.quirks.contains(Quirks::FEIGNS_DOUBLES))
}

/// Whether the driver reports a kernel that goes outside a buffer.
#[apply(native)]
fn checks_bounds(engine: &mut Engine, device_id: Id) -> Result<bool> {
    Ok(engine[engine.require_live(device_id, Kind::Device)?].quirks.contains(Quirks::CHECKS_BOUNDS))
}

/// Whether the driver, if the device is a CPU, ends a work-item's loops early.
#[apply(native)]
fn cuts_loops(engine: &mut Engine, device_id: Id) -> Result<bool> {
    Ok(engine[engine.require_live(device_id, Kind::Device)?].quirks.contains(Quirks::CUTS_LOOPS))
}

#[apply(native)]
fn create_sub_devices(engine: &mut Engine, device: Id, properties: Vec<u64>) -> Result<Vec<Id>> {
    let parent = capable(engine, device, Kind::Device, Features::V1_2)?;
    let raw = engine.raw(parent);
    if engine[parent].quirks.contains(Quirks::CRASHES_ON_PARTITION) {
        let most = Query::of(Kind::Device, raw).scalar(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 4)?;
        ensure!(most > 0, CL_INVALID_VALUE, "this device cannot be split; see DEVICE_PARTITION_PROPERTIES");
    }
    let devices = engine.allocate(None, 0, || platform::create_sub_devices(raw, &properties))?;
    let enter = |device| {
        let slot = engine.enter_created(device, engine.sub_device_of(parent));
        engine.id(slot)
    };
    Ok(devices.into_iter().map(enter).collect())
}

#[apply(native)]
fn device_and_host_timer(engine: &mut Engine, device: Id) -> Result<(U64, U64)> {
    let device = capable(engine, device, Kind::Device, Features::HOST_TIMER)?;
    let [on_device, on_host] = platform::device_and_host_timer(engine.raw(device))?;
    Ok((U64(on_device), U64(on_host)))
}

#[apply(native)]
fn host_timer(engine: &mut Engine, device: Id) -> Result<U64> {
    platform::host_timer(engine.raw(capable(engine, device, Kind::Device, Features::HOST_TIMER)?)).map(U64)
}

#[apply(native)]
fn unload_compiler(engine: &mut Engine, platform: Id) -> Result<()> {
    platform::unload_compiler(engine.raw(capable(engine, platform, Kind::Platform, Features::V1_2)?))
}
