//! Info queries. `lib/` knows each parameter's type; this side only sees to it that the question is safe to ask.

use super::platform::intern_all;
use super::*;
use crate::driver::info::Query;
use crate::js::Bytes;

list_exports!(info_bytes, info_number, info_objects, sub_group_info);

/// Which of the `clGet*Info` functions to ask.
#[derive(Clone, Copy, Debug, VariantArray)]
pub enum Family {
    Platform,
    Device,
    Context,
    Queue,
    Mem,
    Sampler,
    Program,
    Kernel,
    Event,
    Image,
    Pipe,
    Profiling,
    Build,
    Argument,
    WorkGroup,
}

/// `extra` is a device's id, or 0 for none, or an argument's index.
#[inline(always)]
fn query(engine: &Engine, family: Family, id: Id, extra: u64) -> Result<Query<'static>> {
    let kind = match family {
        Family::Platform => Kind::Platform,
        Family::Device => Kind::Device,
        Family::Context => Kind::Context,
        Family::Queue => Kind::Queue,
        Family::Mem => Kind::Mem,
        Family::Sampler => Kind::Sampler,
        Family::Program => Kind::Program,
        Family::Kernel => Kind::Kernel,
        Family::Event => Kind::Event,
        _ => return special_query(engine, family, id, extra),
    };
    Ok(Query::of(kind, engine.raw(engine.require_live(id, kind)?)))
}

fn special_query(engine: &Engine, family: Family, id: Id, extra: u64) -> Result<Query<'static>> {
    let mem = |is_right: fn(&Form) -> bool, needed, what| {
        let entry = &engine[capable(engine, id, Kind::Mem, needed)?];
        ensure!(is_right(&entry.as_mem().form), CL_INVALID_MEM_OBJECT, "{entry} is not {what}");
        Ok(entry.raw())
    };
    Ok(match family {
        Family::Image => Query::Image(mem(|form| matches!(form, Form::Image(_)), ANY, "an image")?),
        Family::Pipe => Query::Pipe(mem(|form| matches!(form, Form::Pipe), Features::PIPES, "a pipe")?),
        Family::Profiling => Query::Profiling(engine.raw(engine.require_live(id, Kind::Event)?)),
        Family::Build => {
            let program = engine.require_live(id, Kind::Program)?;
            engine.check_not_building(program, CL_INVALID_OPERATION)?;
            Query::Build { program: engine.raw(program), device: device(engine, Id(extra), program)? }
        }
        Family::Argument => {
            let (kernel, index) =
                (capable(engine, id, Kind::Kernel, Features::V1_2)?, u32::try_from(extra).unwrap_or(u32::MAX));
            engine.check_index(kernel, index)?;
            Query::Argument { kernel: engine.raw(kernel), index }
        }
        _ => {
            let kernel = engine.require_live(id, Kind::Kernel)?;
            Query::WorkGroup { kernel: engine.raw(kernel), device: device(engine, Id(extra), kernel)? }
        }
    })
}

/// Drivers differ on a null device, so the context's only one is named instead.
fn device(engine: &Engine, id: Id, near: Slot) -> Result<Raw> {
    match (id, &engine.context_of(near).devices[..]) {
        (Id(0), &[only]) => Ok(engine.raw(only)),
        (Id(0), _) => Err(refused(CL_INVALID_DEVICE, "the context has several devices, so name one")),
        _ => Ok(engine.raw(device_in(engine, id, near)?)),
    }
}

#[apply(native)]
fn info_bytes(engine: &mut Engine, family: Family, id: Id, extra: u64, name: u32) -> Result<Bytes> {
    let query = query(engine, family, id, extra)?;
    match (query, name) {
        (Query::Object(Kind::Program, _), CL_PROGRAM_BINARY_SIZES) => {
            engine.check_not_building(engine.require_live(id, Kind::Program)?, CL_INVALID_PROGRAM_EXECUTABLE)?;
        }
        (Query::Object(Kind::Program, _), CL_PROGRAM_KERNEL_NAMES) => {
            engine.check_has_kernels(engine.require_live(id, Kind::Program)?)?
        }
        (Query::Profiling(_), _) => {
            return Ok(Bytes(engine.time_of(engine.require_live(id, Kind::Event)?, name)?.to_le_bytes().into()));
        }
        _ => {}
    }
    query.bytes(name).map(Bytes)
}

/// An unsigned answer of `size` bytes.
#[apply(quick)]
fn info_number(engine: &mut Engine, family: Family, id: Id, extra: u64, name: u32, size: usize) -> Result<u64> {
    let query = query(engine, family, id, extra)?;
    if let (Query::Object(Kind::Mem, _), CL_MEM_SIZE) = (query, name) {
        // A pool's block may be larger than the lease.
        let mem = engine[engine.require_live(id, Kind::Mem)?].as_mem();
        if mem.pool.is_some() {
            return Ok(mem.size as u64);
        }
    }
    if let (Query::Object(Kind::Program, _), CL_PROGRAM_NUM_KERNELS) = (query, name) {
        engine.check_has_kernels(engine.require_live(id, Kind::Program)?)?;
    }
    query.scalar(name, size)
}

/// The ids await `handleFor`. The kind is decided here, since an address must not be taken for the wrong thing.
#[apply(native)]
fn info_objects(engine: &mut Engine, family: Family, id: Id, name: u32) -> Result<Vec<Id>> {
    let kind = match name {
        CL_DEVICE_PLATFORM => Kind::Platform,
        CL_DEVICE_PARENT_DEVICE | CL_CONTEXT_DEVICES | CL_QUEUE_DEVICE | CL_PROGRAM_DEVICES => Kind::Device,
        CL_QUEUE_CONTEXT | CL_MEM_CONTEXT | CL_SAMPLER_CONTEXT | CL_PROGRAM_CONTEXT | CL_KERNEL_CONTEXT
        | CL_EVENT_CONTEXT => Kind::Context,
        CL_QUEUE_DEVICE_DEFAULT | CL_EVENT_COMMAND_QUEUE => Kind::Queue,
        CL_MEM_ASSOCIATED_MEMOBJECT | CL_IMAGE_BUFFER => Kind::Mem,
        CL_KERNEL_PROGRAM => Kind::Program,
        _ => return Err(CL_INVALID_VALUE.into()),
    };
    let raws = query(engine, family, id, 0)?.objects(name)?;
    intern_all(engine, kind, raws, engine.find_live(id))
}

/// Asks for `count` sizes.
#[apply(native)]
fn sub_group_info(
    engine: &mut Engine,
    kernel: Id,
    id: Id,
    name: u32,
    input: Vec<usize>,
    count: usize,
) -> Result<Bytes> {
    let kernel = capable(engine, kernel, Kind::Kernel, Features::SUB_GROUPS)?;
    let query = Query::SubGroup { kernel: engine.raw(kernel), device: device(engine, id, kernel)?, input: &input };
    let mut bytes = vec![0; count.min(3) * size_of::<usize>()];
    query.fill(name, &mut bytes).map(|_| Bytes(bytes))
}
