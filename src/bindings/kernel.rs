//! Kernels, their arguments, and launches.

use super::svm::allocation;
use super::*;
use crate::driver::command::Range;
use crate::driver::kernel;
use crate::error::internal;
use crate::lifetime::arguments::{Argument, KernelData};
use std::ffi::CString;

pub fn register(exports: &Exports<Engine>) -> Result<()> {
    exports.add(c"createKernel", create_kernel)?;
    exports.add(c"createKernels", create_kernels)?;
    exports.add(c"cloneKernel", clone_kernel)?;
    exports.add(c"setValueArgument", set_value)?;
    exports.add(c"setBytesArgument", set_bytes)?;
    exports.add(c"setMemArgument", set_mem)?;
    exports.add(c"setArgument", set_any)?;
    exports.add(c"setSvmArgument", set_svm)?;
    exports.add(c"setIndirectSvm", set_indirect_svm)?;
    exports.add(c"setSystemSvm", set_system_svm)?;
    exports.add(c"launch", launch)?;
    exports.add(c"task", task)?;
    exports.add(c"invoke", invoke)
}

fn built(engine: &mut Engine, program: Id) -> Result<Slot> {
    let program = engine.live(program, Kind::Program)?;
    if engine.table[program].as_program().building {
        engine.settle();
    }
    engine.check_has_kernels(program).map(|()| program)
}

fn enter_kernels(engine: &mut Engine, program: Slot, raws: &[Raw]) -> Result<Vec<Slot>> {
    let described =
        or_release(Kind::Kernel, raws, raws.iter().map(|&raw| KernelData::new(raw)).collect::<Result<Vec<_>>>())?;
    let enter = |(&raw, data)| engine.enter_created(raw, New::of(Kind::Kernel, program, Data::Kernel(data)));
    Ok(raws.iter().zip(described).map(enter).collect())
}

fn create_kernel(engine: &mut Engine, handle: Value, program: Id, name: CString) -> Result<Id> {
    let program = built(engine, program)?;
    let raw = engine.raw(program);
    let raw = engine.allocate(Some(program), 0, || kernel::create(raw, &name))?;
    let slots = enter_kernels(engine, program, &[raw])?;
    engine.attach(slots[0], handle)
}

/// The ids await `handleFor`.
fn create_kernels(engine: &mut Engine, program: Id) -> Result<Vec<Id>> {
    let program = built(engine, program)?;
    let raw = engine.raw(program);
    let raws = engine.allocate(Some(program), 0, || kernel::create_all(raw))?;
    Ok(enter_kernels(engine, program, &raws)?.into_iter().map(|slot| engine.table.id(slot)).collect())
}

fn clone_kernel(engine: &mut Engine, handle: Value, id: Id) -> Result<Id> {
    let source = capable(engine, id, Kind::Kernel, Features::V2_1)?;
    engine.check_arguments(source, false)?;
    let entry = &engine.table[source];
    let new = New {
        kind: Kind::Kernel,
        parent: entry.parent,
        bytes: 0,
        data: Data::Kernel(Box::new(entry.as_kernel().clone())),
    };
    let raw = entry.raw;
    let raw = engine.allocate(Some(source), 0, || kernel::clone(raw))?;
    or_release(Kind::Kernel, &[raw], engine.table[source].as_kernel().repeat_nulls(raw))?;
    let slot = engine.enter_created(raw, new);
    engine.use_arguments(slot);
    engine.attach(slot, handle)
}

#[inline(always)]
fn set(engine: &mut Engine, kernel: Id, index: u32, argument: Argument) -> Result<()> {
    engine.set_argument(engine.live(kernel, Kind::Kernel)?, index, argument)
}

/// In registers: the kernel, the index and the size. The value is at the start of the scratch array.
fn set_value(engine: &mut Engine) -> Result<()> {
    let [kernel, index, size] = engine.scratch.registers()?;
    set(engine, Id(kernel), index as u32, Argument::Value(engine.scratch.span(0, size as usize)?))
}

fn set_bytes(engine: &mut Engine, kernel: Id, index: u32, bytes: Host) -> Result<()> {
    ensure!(bytes.span.len > 0, CL_INVALID_ARG_SIZE, "the value is empty");
    set(engine, kernel, index, Argument::Value(bytes.span))
}

/// In registers: the kernel, the index and the memory object.
fn set_mem(engine: &mut Engine) -> Result<()> {
    let [kernel, index, mem] = engine.scratch.registers()?;
    set(engine, Id(kernel), index as u32, Argument::Object(Id(mem), Kind::Mem))
}

/// Reads an argument as `lib/api/arguments.ts` describes it: a tag and a number.
#[inline(always)]
fn argument(engine: &Engine, tag: i32, number: u64) -> Result<Argument> {
    Ok(match tag {
        // A value of `tag` bytes, at this offset in the scratch array.
        1.. => Argument::Value(engine.scratch.span(number as usize, tag as usize)?),
        0 => Argument::Null,
        -1 => Argument::Object(Id(number), Kind::Mem),
        -2 => Argument::Local(number as usize),
        -3 => Argument::Object(Id(number), Kind::Sampler),
        -4 => Argument::Object(Id(number), Kind::Queue),
        -5 => {
            let slot = engine.live(Id(number), Kind::Svm)?;
            Argument::Svm(slot, crate::driver::Span { start: engine.raw(slot).address() as _, len: 0 })
        }
        _ => return Err(internal("no such tag")),
    })
}

fn set_any(engine: &mut Engine, kernel: Id, index: u32, tag: i32, number: u64) -> Result<()> {
    set(engine, kernel, index, argument(engine, tag, number)?)
}

fn set_svm(engine: &mut Engine, kernel: Id, index: u32, pointer: Host) -> Result<()> {
    let kernel = capable(engine, kernel, Kind::Kernel, Features::SVM)?;
    engine.set_argument(kernel, index, Argument::Svm(allocation(engine, &pointer, kernel)?, pointer.span))
}

fn set_indirect_svm(engine: &mut Engine, kernel: Id, pointers: Vec<Host>) -> Result<()> {
    let kernel = capable(engine, kernel, Kind::Kernel, Features::SVM)?;
    ensure!(!pointers.is_empty(), CL_INVALID_VALUE, "the list of pointers is empty");
    let ids =
        pointers.iter().map(|host| Ok(engine.table.id(allocation(engine, host, kernel)?))).collect::<Result<_>>()?;
    kernel::set_indirect_svm(engine.raw(kernel), &pointers.iter().map(|host| host.span).collect::<Vec<_>>())?;
    engine.set_indirect(kernel, ids);
    Ok(())
}

fn set_system_svm(engine: &mut Engine, kernel: Id, used: bool) -> Result<()> {
    kernel::set_system_svm(engine.raw(capable(engine, kernel, Kind::Kernel, Features::SVM)?), used)
}

/// The numbers that a launch has at the start of the scratch array: the dimensions, then the global size, the local
/// size and the offset, each as three numbers of which the first is negative if it is left out.
const RANGE_NUMBERS: usize = 10;

#[inline(always)]
fn range(engine: &Engine, queue: Slot) -> Result<Range> {
    let sizes = |at: usize| -> Result<Option<Triple>> {
        let numbers = [engine.scratch.number(at)?, engine.scratch.number(at + 1)?, engine.scratch.number(at + 2)?];
        Ok((numbers[0] >= 0.0).then(|| numbers.map(|number| number as usize)))
    };
    let global = sizes(1)?.ok_or(CL_INVALID_GLOBAL_WORK_SIZE)?;
    let items = global.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
    ensure!(
        items.is_some(),
        CL_INVALID_GLOBAL_WORK_SIZE,
        "the global size {global:?} has more items than can be counted"
    );
    let local = sizes(4)?;
    if items > Some(u32::MAX as usize) && engine.table[queue].features.contains(Features::BRITTLE) {
        // Left to itself, PoCL finds at least the factors of two.
        let group = local.map_or(1 << global[0].trailing_zeros().min(12), |local| {
            local.iter().fold(1, |all: usize, &size| all.saturating_mul(size))
        });
        ensure!(
            items.unwrap_or(0) / group.max(1) <= u32::MAX as usize,
            CL_INVALID_GLOBAL_WORK_SIZE,
            "this driver runs fewer than 2^32 work-groups in a launch"
        );
    }
    Ok(Range { dimensions: engine.scratch.number(0)? as u32, global, local, offset: sizes(7)? })
}

fn launch(engine: &mut Engine, on: On, kernel: Id) -> Event {
    let target = on.resolve(engine, ANY)?;
    let range = range(engine, target.queue)?;
    let kernel = engine.live_beside(kernel, Kind::Kernel, target.queue)?;
    engine.launch(target, kernel, &engine.check_arguments(kernel, true)?, |command, kernel| {
        command.launch(kernel, &range)
    })
}

fn task(engine: &mut Engine, on: On, kernel: Id) -> Event {
    let target = on.resolve(engine, ANY)?;
    let kernel = engine.live_beside(kernel, Kind::Kernel, target.queue)?;
    engine.launch(target, kernel, &engine.check_arguments(kernel, true)?, |command, kernel| command.task(kernel))
}

/// Sets every argument and launches, and leaves them all unset. Their tags and numbers follow the range in the scratch
/// array. An error about one of them leaves -1 less its index at the start of that array.
fn invoke(engine: &mut Engine, queue: Id, kernel: Id) -> Result<()> {
    engine.settle_some(queue);
    let target = engine.target(queue, &[], None)?;
    let range = range(engine, target.queue)?;
    let kernel = engine.live_beside(kernel, Kind::Kernel, target.queue)?;
    let mut samplers = Vec::new();
    let result = (|| {
        for index in 0..engine.table[kernel].as_kernel().count() {
            let at = RANGE_NUMBERS + 2 * index as usize;
            let (tag, number) = (engine.scratch.number(at)? as i32, engine.scratch.number(at + 1)? as i64 as u64);
            let lent = argument(engine, tag, number).and_then(|it| engine.lend_argument(kernel, index, it));
            if let Some(sampler) = lent.inspect_err(|_| engine.scratch.report(0, -1.0 - f64::from(index)))? {
                samplers.push(sampler);
            }
        }
        engine.check_indirect(kernel)?;
        engine.launch(target, kernel, &samplers, |command, kernel| command.launch(kernel, &range))
    })();
    engine.unbind_all(kernel);
    result.map(drop)
}
