//! Kernels, their arguments, and launches.

use super::svm::allocation;
use super::*;
use crate::driver::command::Range;
use crate::driver::{Span, kernel};
use crate::engine::programs::{Argument, KernelData};
use crate::js::KeepAlive;
use std::ffi::CString;

list_exports!(
    create_kernel,
    create_kernels,
    clone_kernel,
    set_value_argument,
    set_bytes_argument,
    set_mem_argument,
    set_argument,
    set_svm_argument,
    set_indirect_svm,
    set_system_svm,
    launch,
    task,
    invoke
);

fn built(engine: &mut Engine, program: Id) -> Result<Slot> {
    let program = engine.require_live(program, Kind::Program)?;
    if engine[program].as_program().build.is_some() {
        engine.settle();
    }
    engine.check_has_kernels(program).map(|()| program)
}

fn enter_kernels(engine: &mut Engine, program: Slot, kernels: Vec<Owned>) -> Result<Vec<Slot>> {
    let described: Result<Vec<_>> = kernels.iter().map(|kernel| KernelData::new(kernel.raw())).collect();
    match described {
        Ok(described) => {
            let enter = |(kernel, data)| engine.enter_created(kernel, New::child_of(program, Data::Kernel(data)));
            Ok(kernels.into_iter().zip(described).map(enter).collect())
        }
        Err(error) => {
            kernels.into_iter().for_each(|kernel| drop(kernel.release()));
            Err(error)
        }
    }
}

#[apply(native)]
fn create_kernel(engine: &mut Engine, handle: Value, program: Id, name: CString) -> Result<Id> {
    let program = built(engine, program)?;
    let raw = engine.raw(program);
    let kernel = engine.allocate(Some(program), 0, || kernel::create(raw, &name))?;
    let slots = enter_kernels(engine, program, vec![kernel])?;
    engine.attach(slots[0], handle)
}

/// The ids await `handleFor`.
#[apply(native)]
fn create_kernels(engine: &mut Engine, program: Id) -> Result<Vec<Id>> {
    let program = built(engine, program)?;
    let raw = engine.raw(program);
    let kernels = engine.allocate(Some(program), 0, || kernel::create_all(raw))?;
    Ok(enter_kernels(engine, program, kernels)?.into_iter().map(|slot| engine.id(slot)).collect())
}

#[apply(native)]
fn clone_kernel(engine: &mut Engine, handle: Value, id: Id) -> Result<Id> {
    let source = capable(engine, id, Kind::Kernel, Features::V2_1)?;
    engine.check_arguments(source, false)?;
    let entry = &engine[source];
    let new = New { parent: entry.parent, bytes: 0, data: Data::Kernel(Box::new(entry.as_kernel().clone())) };
    let raw = entry.raw();
    let clone = engine.allocate(Some(source), 0, || kernel::clone(raw))?;
    let (clone, ()) = or_release(clone, |raw| engine[source].as_kernel().repeat_nulls(raw))?;
    let slot = engine.enter_created(clone, new);
    engine.use_arguments(slot);
    engine.attach(slot, handle)
}

#[inline(always)]
fn set(engine: &mut Engine, kernel: Id, index: u32, argument: Argument) -> Result<()> {
    engine.set_argument(engine.require_live(kernel, Kind::Kernel)?, index, argument)
}

/// The value is in the exchange array.
#[apply(quick)]
fn set_value_argument(engine: &mut Engine, kernel: Id, index: u32, size: usize, exchange: Exchange) -> Result<()> {
    set(engine, kernel, index, Argument::Value(exchange.value(size)?))
}

#[apply(native)]
fn set_bytes_argument(engine: &mut Engine, kernel: Id, index: u32, bytes: Host) -> Result<()> {
    ensure!(bytes.span.len() > 0, CL_INVALID_ARG_SIZE, "the value is empty");
    set(engine, kernel, index, Argument::Value(bytes.span))
}

#[apply(quick)]
fn set_mem_argument(engine: &mut Engine, kernel: Id, index: u32, object: Id) -> Result<()> {
    set(engine, kernel, index, Argument::Object(object, Kind::Mem))
}

/// What an argument is, and so what the number beside it means: a size in bytes, nothing, or an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Tag {
    Value,
    Local,
    Null,
    Mem,
    Sampler,
    Queue,
    Svm,
}

/// `value` finds the bytes of a value of a given size.
#[inline(always)]
fn argument<'a>(
    engine: &Engine,
    tag: Tag,
    number: u64,
    value: impl FnOnce(usize) -> Result<Span<'a>>,
) -> Result<Argument<'a>> {
    Ok(match tag {
        Tag::Value => Argument::Value(value(number as usize)?),
        Tag::Local => Argument::Local(number as usize),
        Tag::Null => Argument::Null,
        Tag::Mem => Argument::Object(Id(number), Kind::Mem),
        Tag::Sampler => Argument::Object(Id(number), Kind::Sampler),
        Tag::Queue => Argument::Object(Id(number), Kind::Queue),
        Tag::Svm => Argument::Svm(engine.require_live(Id(number), Kind::Svm)?, None),
    })
}

#[apply(native)]
fn set_argument(engine: &mut Engine, kernel: Id, index: u32, tag: Tag, number: u64, exchange: Exchange) -> Result<()> {
    set(engine, kernel, index, argument(engine, tag, number, |size| exchange.value(size))?)
}

#[apply(native)]
fn set_svm_argument(engine: &mut Engine, kernel: Id, index: u32, pointer: Host) -> Result<()> {
    let kernel = capable(engine, kernel, Kind::Kernel, Features::SVM)?;
    engine.set_argument(kernel, index, Argument::Svm(allocation(engine, &pointer, kernel)?, Some(pointer.span)))
}

#[apply(native)]
fn set_indirect_svm(engine: &mut Engine, kernel: Id, pointers: Vec<Host>) -> Result<()> {
    let kernel = capable(engine, kernel, Kind::Kernel, Features::SVM)?;
    let ids = pointers.iter().map(|host| Ok(engine.id(allocation(engine, host, kernel)?))).collect::<Result<_>>()?;
    if pointers.is_empty() {
        if !engine[kernel].quirks.contains(Quirks::KEEPS_SVM_POINTERS) {
            crate::driver::memory::clear_indirect_svm(engine.raw(kernel))?;
        }
    } else {
        kernel::set_indirect_svm(engine.raw(kernel), &pointers.iter().map(|host| host.span).collect::<Vec<_>>())?;
    }
    engine.set_indirect(kernel, ids);
    Ok(())
}

#[apply(native)]
fn set_system_svm(engine: &mut Engine, kernel: Id, used: bool) -> Result<()> {
    kernel::set_system_svm(engine.raw(capable(engine, kernel, Kind::Kernel, Features::SVM)?), used)
}

/// The range of a launch, from the exchange array.
#[inline(always)]
fn range(engine: &Engine, queue: Slot, exchange: Exchange) -> Result<Range> {
    let [global, local, offset] = exchange.sizes()?;
    let global = global.ok_or(CL_INVALID_GLOBAL_WORK_SIZE)?;
    let items = global.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
    ensure!(
        items.is_some(),
        CL_INVALID_GLOBAL_WORK_SIZE,
        "the global size {global:?} has more items than can be counted"
    );
    if items > Some(u32::MAX as usize) && engine[queue].quirks.contains(Quirks::COUNTS_GROUPS_IN_32_BITS) {
        // Left to itself, the driver finds at least the factors of two.
        let group = local.map_or(1 << global[0].trailing_zeros().min(12), |local| {
            local.iter().fold(1, |all: usize, &size| all.saturating_mul(size))
        });
        ensure!(
            items.unwrap_or(0) / group.max(1) <= u32::MAX as usize,
            CL_INVALID_GLOBAL_WORK_SIZE,
            "this driver runs fewer than 2^32 work-groups in a launch"
        );
    }
    Ok(Range { dimensions: exchange.dimensions()?, global, local, offset })
}

#[apply(native)]
fn launch(engine: &mut Engine, on: On, kernel: Id, exchange: Exchange) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let range = range(engine, target.queue, exchange)?;
    let kernel = engine.require_live_beside(kernel, Kind::Kernel, target.queue)?;
    engine.launch(target, kernel, &engine.check_arguments(kernel, true)?, |command, kernel| {
        command.launch(kernel, &range)
    })
}

#[apply(native)]
fn task(engine: &mut Engine, on: On, kernel: Id) -> Result<Option<Id>> {
    let target = on.resolve(engine, ANY)?;
    let kernel = engine.require_live_beside(kernel, Kind::Kernel, target.queue)?;
    engine.launch(target, kernel, &engine.check_arguments(kernel, true)?, |command, kernel| command.task(kernel))
}

/// Sets every argument from the exchange array and launches, and leaves them all unset. `keepAlive` is not read: being
/// an argument keeps the handles in it from a collection during the call.
#[apply(native)]
fn invoke(
    engine: &mut Engine,
    queue: Id,
    kernel: Id,
    _keep_alive: KeepAlive,
    exchange: Exchange,
    may_wait: MayWait,
) -> Result<()> {
    engine.wait_if_many_commands_pend(may_wait);
    engine.settle_before_command(queue);
    let target = engine.target(queue, &[], None)?;
    let range = range(engine, target.queue, exchange)?;
    let kernel = engine.require_live_beside(kernel, Kind::Kernel, target.queue)?;
    let (mut operands, mut offset) = (Operands::new(), 0);
    let result = (|| {
        for index in 0..engine[kernel].as_kernel().count() {
            let [tag, number] = exchange.argument(index)?;
            let tag = *Tag::VARIANTS.get(tag as usize).ok_or(CL_INVALID_ARG_VALUE)?;
            let given = argument(engine, tag, number, |size| exchange.argument_value(offset, size));
            offset += if tag == Tag::Value { number as usize } else { 0 };
            let passed = given.and_then(|it| engine.pass_argument_for_launch(kernel, index, it));
            if let Some(operand) = passed.inspect_err(|_| exchange.report_refused(index))? {
                operands.push(operand);
            }
        }
        engine.check_indirect(kernel)?;
        engine.launch(target, kernel, &operands, |command, kernel| command.launch(kernel, &range))
    })();
    engine.end_launch(kernel);
    result.map(drop)
}
