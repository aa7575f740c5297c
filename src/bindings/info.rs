//! Info queries. `lib/` knows each parameter's type; this side only sees to it that the question is safe to ask.

use super::platform::intern_all;
use super::*;
use crate::driver::info::Query;
use crate::js::Bytes;
use crate::lifetime::entry::Form;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"infoBytes", info_bytes)?;
    exports.add(c"infoNumber", info_number)?;
    exports.add(c"infoObjects", info_objects)?;
    exports.add(c"subGroupInfo", sub_group_info)
}

/// `family` is a kind, for the plain query of that kind, or one of those after them as `lib/api/info.ts` numbers
/// them. `extra` is a device, or 0 for none, or an argument's index.
#[inline(always)]
fn query(engine: &Engine, family: usize, id: Id, extra: Id) -> Result<Query<'static>> {
    if let Some(&kind) = Kind::ALL.get(family) {
        return Ok(Query::of(kind, engine.raw(engine.live(id, kind)?)));
    }
    let mem = |is_right: fn(&Form) -> bool, needed, what| {
        let entry = &engine.table[capable(engine, id, Kind::Mem, needed)?];
        ensure!(is_right(&entry.as_mem().form), CL_INVALID_MEM_OBJECT, "{entry} is not {what}");
        Ok(entry.raw)
    };
    Ok(match family - Kind::COUNT {
        0 => Query::Image(mem(|form| matches!(form, Form::Image(_)), ANY, "an image")?),
        1 => Query::Pipe(mem(|form| matches!(form, Form::Pipe), Features::PIPES, "a pipe")?),
        2 => Query::Profiling(engine.raw(engine.live(id, Kind::Event)?)),
        3 => {
            let program = engine.live(id, Kind::Program)?;
            engine.check_not_building(program, CL_INVALID_OPERATION)?;
            Query::Build { program: engine.raw(program), device: device(engine, extra, program)? }
        }
        4 => {
            let (kernel, index) =
                (capable(engine, id, Kind::Kernel, Features::V1_2)?, u32::try_from(extra.0).unwrap_or(u32::MAX));
            engine.check_index(kernel, index)?;
            Query::Argument { kernel: engine.raw(kernel), index }
        }
        _ => {
            let kernel = engine.live(id, Kind::Kernel)?;
            Query::WorkGroup { kernel: engine.raw(kernel), device: device(engine, extra, kernel)? }
        }
    })
}

/// Drivers differ on a null device, so the context's only one is named instead.
fn device(engine: &Engine, id: Id, near: Slot) -> Result<Raw> {
    match (id, &engine.context_of(near).devices[..]) {
        (Id(0), &[only]) => Ok(engine.raw(only)),
        (Id(0), _) => Err(crate::error::refused(CL_INVALID_DEVICE, "the context has several devices, so name one")),
        _ => Ok(engine.raw(device_in(engine, id, near)?)),
    }
}

fn info_bytes(engine: &mut Engine, family: usize, id: Id, extra: Id, name: u32) -> Result<Bytes> {
    let query = query(engine, family, id, extra)?;
    match (query, name) {
        (Query::Object(Kind::Program, _), CL_PROGRAM_BINARY_SIZES) => {
            engine.check_not_building(engine.live(id, Kind::Program)?, CL_INVALID_PROGRAM_EXECUTABLE)?;
        }
        (Query::Object(Kind::Program, _), CL_PROGRAM_KERNEL_NAMES) => {
            engine.check_has_kernels(engine.live(id, Kind::Program)?)?
        }
        _ => {}
    }
    query.bytes(name).map(Bytes)
}

/// In registers: the arguments of `number`. The answer is the number.
fn info_number(engine: &mut Engine) -> Result<()> {
    let [family, id, extra, name, size] = engine.scratch.registers()?;
    number(engine, family as usize, Id(id), Id(extra), name as u32, size as usize).map(|it| engine.scratch.answer(it))
}

#[inline(always)]
fn number(engine: &Engine, family: usize, id: Id, extra: Id, name: u32, size: usize) -> Result<u64> {
    let query = query(engine, family, id, extra)?;
    if let (Query::Object(Kind::Mem, _), CL_MEM_SIZE) = (query, name) {
        // A pool's block may be larger than the lease.
        let mem = engine.table[engine.live(id, Kind::Mem)?].as_mem();
        if mem.pool.is_some() {
            return Ok(mem.size as u64);
        }
    }
    if let (Query::Object(Kind::Program, _), CL_PROGRAM_NUM_KERNELS) = (query, name) {
        engine.check_has_kernels(engine.live(id, Kind::Program)?)?;
    }
    query.scalar(name, size)
}

/// The ids await `handleFor`. The kind is decided here, since an address must not be taken for the wrong thing.
fn info_objects(engine: &mut Engine, family: usize, id: Id, name: u32) -> Result<Vec<Id>> {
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
    let raws = query(engine, family, id, Id(0))?.objects(name)?;
    intern_all(engine, kind, raws, engine.alive(id))
}

/// Asks for `count` sizes.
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
