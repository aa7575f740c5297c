//! What each kernel argument is set to. Most drivers do not retain an argument, so the kernel uses it here, and a
//! launch checks that none has been released.

use super::*;
use crate::driver::Span;
use crate::driver::command::Command;
use crate::driver::info::Query;
use crate::driver::kernel::{self, Takes};
use crate::engine::commands::{Needs, Operands, Target};
use crate::engine::objects::{Form, dead};
use opencl_sys::*;

#[derive(Clone)]
pub struct KernelData {
    parameters: Vec<Parameter>,
    /// SVM allocations that the kernel reaches through pointers.
    indirect: Vec<Id>,
    /// Those that were in that list, and that the driver cannot forget. They are held until the kernel dies.
    remembered: Vec<Slot>,
    /// The queue whose device is known to be able to run the kernel, with the local memory that it now needs.
    fits_on: Option<Id>,
}

#[derive(Clone, Copy)]
struct Parameter {
    /// Asked of the driver when first needed.
    takes: Option<Takes>,
    /// What the memory behind a pointer must be aligned to, where the driver would crash otherwise.
    alignment: u8,
    local_bytes: usize,
    bound: Bound,
}

#[derive(Clone, Copy)]
enum Bound {
    Nothing,
    Plain,
    Null,
    Object(Id, Kind),
}

pub enum Argument<'a> {
    Value(Span<'a>),
    Local(usize),
    Null,
    Object(Id, Kind),
    /// A pointer into an allocation, or else to its start.
    Svm(Slot, Option<Span<'a>>),
}

impl KernelData {
    pub fn new(kernel: Raw) -> Result<Box<Self>> {
        Self::with(kernel, Bound::Nothing)
    }

    /// Foreign code may have set any argument, so whether one is missing is left to the driver.
    pub fn foreign(kernel: Raw) -> Result<Box<Self>> {
        Self::with(kernel, Bound::Plain)
    }

    fn with(kernel: Raw, bound: Bound) -> Result<Box<Self>> {
        let count = Query::of(Kind::Kernel, kernel).scalar(CL_KERNEL_NUM_ARGS, 4)? as usize;
        Ok(Box::new(Self {
            parameters: vec![Parameter { takes: None, alignment: 1, local_bytes: 0, bound }; count],
            indirect: Vec::new(),
            remembered: Vec::new(),
            fits_on: None,
        }))
    }

    pub fn count(&self) -> u32 {
        self.parameters.len() as u32
    }

    /// The local memory that the arguments ask for.
    pub(super) fn local_bytes(&self) -> u64 {
        self.parameters.iter().fold(0, |sum, parameter| sum.saturating_add(parameter.local_bytes as u64))
    }

    /// PoCL's clone crashes on a null pointer that it has inherited.
    pub fn repeat_nulls(&self, clone: Raw) -> Result<()> {
        let mut nulls = self.parameters.iter().zip(0..).filter(|(parameter, _)| matches!(parameter.bound, Bound::Null));
        nulls.try_for_each(|(_, index)| kernel::set_null(clone, index))
    }

    /// Sets the chosen buffer arguments to null in the driver. No launch sees that, since each would be refused.
    #[cold]
    fn clear_buffers(&self, kernel: Raw, is_chosen: impl Fn(Bound) -> bool) {
        for (parameter, index) in self.parameters.iter().zip(0..) {
            if matches!(parameter.takes, Some(Takes::Buffer | Takes::Pointer)) && is_chosen(parameter.bound) {
                // If this fails, the memory only stays until the kernel goes.
                let _ = kernel::set_null(kernel, index);
            }
        }
    }

    pub(in crate::engine) fn objects(&self) -> impl Iterator<Item = Id> {
        let bound = self.parameters.iter().filter_map(|parameter| match parameter.bound {
            Bound::Object(id, _) => Some(id),
            _ => None,
        });
        bound.chain(self.indirect.iter().copied())
    }
}

#[cold]
fn mismatch(index: u32, takes: Takes, given: Takes) -> Error {
    let words = |takes| match takes {
        Takes::Value => "a value",
        Takes::Buffer => "a buffer, SVM or null",
        Takes::Local => "a size of local memory",
        Takes::Image => "an image",
        Takes::Pipe => "a pipe",
        Takes::Sampler => "a sampler",
        Takes::Queue => "an on-device queue",
        Takes::Pointer => "a buffer or a size of local memory",
        Takes::Word => "an image, a sampler or a 64-bit value",
        Takes::Alias => "a value (for anything else, declare it without the typedef)",
    };
    let status = match takes {
        Takes::Buffer | Takes::Pointer | Takes::Image | Takes::Pipe if given != Takes::Local => CL_INVALID_MEM_OBJECT,
        Takes::Sampler => CL_INVALID_SAMPLER,
        _ => CL_INVALID_ARG_VALUE,
    };
    refused(status, format!("argument {index} takes {}, not {}", words(takes), words(given)))
}

impl Engine {
    #[inline(always)]
    pub fn set_argument(&mut self, slot: Slot, index: u32, argument: Argument) -> Result<()> {
        let bound = self.pass_argument(slot, index, argument)?;
        self.bind(slot, index as usize, bound);
        Ok(())
    }

    /// Sets an argument for a launch in this same call, so nothing need hold it. Returns it if it is an operand.
    #[inline(always)]
    pub fn pass_argument_for_launch(&mut self, slot: Slot, index: u32, argument: Argument) -> Result<Option<Slot>> {
        Ok(match self.pass_argument(slot, index, argument)? {
            Bound::Object(id, Kind::Sampler | Kind::Mem) => self.find_live(id),
            _ => None,
        })
    }

    #[inline(always)]
    fn pass_argument(&mut self, slot: Slot, index: u32, argument: Argument) -> Result<Bound> {
        let raw = self.raw(slot);
        let takes = match self[slot].as_kernel().parameters.get(index as usize) {
            Some(&Parameter { takes: Some(takes), .. }) => takes,
            _ => self.learn_parameter(slot, index)?,
        };
        let quirks = self[slot].quirks;
        let accept = |given: Takes| match (takes, given) {
            _ if takes == given => Ok(()),
            (Takes::Pointer, Takes::Buffer | Takes::Local) => Ok(()),
            (Takes::Word, Takes::Value | Takes::Image | Takes::Pipe | Takes::Sampler | Takes::Queue) => Ok(()),
            (Takes::Alias, Takes::Value) => Ok(()),
            (Takes::Alias, Takes::Sampler | Takes::Queue) if !quirks.contains(Quirks::CRASHES_ON_ALIASED_SAMPLER) => {
                Ok(())
            }
            _ => Err(mismatch(index, takes, given)),
        };
        match argument {
            Argument::Value(value) => {
                accept(Takes::Value).and_then(|()| kernel::set_value(raw, index, value)).map(|()| Bound::Plain)
            }
            Argument::Local(bytes) => {
                accept(Takes::Local).and_then(|()| kernel::set_local(raw, index, bytes))?;
                let data = self.objects[slot].as_kernel_mut();
                data.fits_on = None;
                data.parameters[index as usize].local_bytes = bytes;
                Ok(Bound::Plain)
            }
            Argument::Null => accept(Takes::Buffer).and_then(|()| kernel::set_null(raw, index)).map(|()| Bound::Null),
            Argument::Object(id, kind) => {
                let object = &self[self.require_live_beside(id, kind, slot)?];
                accept(match kind {
                    Kind::Mem => match object.as_mem().form {
                        Form::Buffer => Takes::Buffer,
                        Form::Image(_) => Takes::Image,
                        Form::Pipe => Takes::Pipe,
                    },
                    Kind::Sampler => Takes::Sampler,
                    Kind::Queue => Takes::Queue,
                    Kind::Mapping
                    | Kind::Event
                    | Kind::Kernel
                    | Kind::Program
                    | Kind::Svm
                    | Kind::Context
                    | Kind::Device
                    | Kind::Platform => return Err(internal("no argument is of this kind")),
                })?;
                if kind == Kind::Mem && object.as_mem().lent_at != 0 {
                    self.check_alignment(slot, index, object.as_mem().lent_at)?;
                }
                kernel::set_object(raw, index, object.raw()).map(|()| Bound::Object(id, kind))
            }
            Argument::Svm(region, pointer) => {
                self.check_same_context(region, slot)?;
                accept(Takes::Buffer)?;
                self.check_alignment(slot, index, pointer.map_or(self.raw(region).address(), |it| it.start().addr()))?;
                match pointer {
                    Some(pointer) => kernel::set_svm_pointer(raw, index, pointer),
                    None => kernel::set_svm_allocation(raw, index, self.raw(region)),
                }
                .map(|()| Bound::Object(self.id(region), Kind::Svm))
            }
        }
    }

    #[cold]
    fn learn_parameter(&mut self, slot: Slot, index: u32) -> Result<Takes> {
        self.check_index(slot, index)?;
        let takes = kernel::parameter(self.raw(slot), index)?;
        self.bind(slot, index as usize, Bound::Nothing);
        let entry = &mut self.objects[slot];
        let matters = takes == Takes::Buffer && entry.quirks.contains(Quirks::NEEDS_ALIGNED_VECTORS);
        let alignment = if matters { kernel::vector_alignment(entry.raw(), index) as u8 } else { 1 };
        entry.as_kernel_mut().parameters[index as usize] =
            Parameter { takes: Some(takes), alignment, local_bytes: 0, bound: Bound::Nothing };
        Ok(takes)
    }

    fn check_alignment(&self, slot: Slot, index: u32, address: usize) -> Result<()> {
        let needed = self[slot].as_kernel().parameters[index as usize].alignment;
        ensure!(
            address.is_multiple_of(needed.into()),
            CL_INVALID_ARG_VALUE,
            "argument {index} points to vectors that need an address divisible by {needed}, which this host memory \
             lacks; copy it with MEM_COPY_HOST_PTR, or take a scalar pointer and use vload"
        );
        Ok(())
    }

    pub fn check_index(&self, slot: Slot, index: u32) -> Result<()> {
        let (entry, count) = (&self[slot], self[slot].as_kernel().parameters.len());
        ensure!(
            (index as usize) < count,
            CL_INVALID_ARG_INDEX,
            "{entry} has {count} arguments, so there is none at index {index}"
        );
        Ok(())
    }

    #[inline(always)]
    fn bind(&mut self, slot: Slot, index: usize, bound: Bound) {
        let before = std::mem::replace(&mut self.objects[slot].as_kernel_mut().parameters[index].bound, bound);
        if let Bound::Object(id, _) = bound {
            self.start_using(id);
        }
        if let Bound::Object(id, _) = before {
            self.stop_using(id);
        }
    }

    pub fn set_indirect(&mut self, slot: Slot, mut regions: Vec<Id>) {
        if regions.is_empty() && self[slot].is_live() && self[slot].quirks.contains(Quirks::KEEPS_SVM_POINTERS) {
            for id in self[slot].as_kernel().indirect.clone() {
                match self.find_live(id) {
                    Some(region) if self[slot].as_kernel().remembered.contains(&region) => {}
                    Some(region) => {
                        self.hold(region);
                        self.objects[slot].as_kernel_mut().remembered.push(region);
                    }
                    // It has been freed, so launches must still be refused.
                    None => regions.push(id),
                }
            }
        }
        regions.iter().for_each(|&id| self.start_using(id));
        let before = std::mem::replace(&mut self.objects[slot].as_kernel_mut().indirect, regions);
        before.into_iter().for_each(|id| self.stop_using(id));
    }

    /// Lets go of every argument. The next launch must set them all again.
    #[inline(always)]
    fn unbind_all(&mut self, slot: Slot) {
        let KernelData { parameters, indirect, .. } = self[slot].as_kernel();
        if !indirect.is_empty() || parameters.iter().any(|parameter| !matches!(parameter.bound, Bound::Nothing)) {
            (0..parameters.len()).for_each(|index| self.bind(slot, index, Bound::Nothing));
            self.set_indirect(slot, Vec::new());
        }
    }

    /// The same after a launch that passed its own arguments, where the driver must let go of those too.
    #[inline(always)]
    pub fn end_launch(&mut self, slot: Slot) {
        self.unbind_all(slot);
        if self[slot].quirks.contains(Quirks::KEEPS_ARGUMENTS) {
            self[slot].as_kernel().clear_buffers(self.raw(slot), |_| true);
        }
    }

    /// Takes a buffer that is being released from the kernels that would keep its memory.
    #[cold]
    pub(in crate::engine) fn take_from_kernels(&self, buffer: Slot) {
        let is_it = |bound| matches!(bound, Bound::Object(id, _) if id == self.id(buffer));
        self.all(Kind::Kernel).for_each(|kernel| self[kernel].as_kernel().clear_buffers(self.raw(kernel), is_it));
    }

    /// Lets go of all that a dead kernel held.
    pub fn end_arguments(&mut self, slot: Slot) {
        self.unbind_all(slot);
        for region in std::mem::take(&mut self.objects[slot].as_kernel_mut().remembered) {
            self.end_hold(region);
        }
    }

    /// Makes a clone use the arguments that it was born with.
    pub fn use_arguments(&mut self, slot: Slot) {
        self[slot].as_kernel().objects().collect::<Vec<_>>().into_iter().for_each(|id| self.start_using(id));
        self[slot].as_kernel().remembered.clone().into_iter().for_each(|region| self.hold(region));
    }

    #[inline(always)]
    pub fn check_indirect(&self, slot: Slot) -> Result<()> {
        match self[slot].as_kernel().indirect.iter().find(|&&id| self.find_live(id).is_none()) {
            Some(&id) => Err(dead(id, Kind::Svm, " given to setKernelExecInfo")),
            None => Ok(()),
        }
    }

    /// Fails if the driver's copy of an argument points at a released object. Returns the operands.
    #[inline(always)]
    pub fn check_arguments(&self, slot: Slot, must_be_set: bool) -> Result<Operands> {
        let entry = &self[slot];
        let mut operands = Operands::new();
        for (index, parameter) in entry.as_kernel().parameters.iter().enumerate() {
            match parameter.bound {
                Bound::Plain | Bound::Null => {}
                Bound::Nothing => {
                    ensure!(
                        !must_be_set,
                        CL_INVALID_KERNEL_ARGS,
                        "argument {index} of {entry} is not set; call setKernelArg"
                    );
                }
                Bound::Object(id, kind) => {
                    let object =
                        self.find_live(id).ok_or_else(|| dead(id, kind, &format!(" set as argument {index}")))?;
                    if matches!(kind, Kind::Sampler | Kind::Mem) {
                        operands.push(object);
                    }
                }
            }
        }
        self.check_indirect(slot).map(|()| operands)
    }

    /// A command keeps its memory objects in the driver, but PoCL reads a sampler only when the kernel runs.
    #[inline(always)]
    pub fn launch(
        &mut self,
        target: Target,
        kernel: Slot,
        operands: &[Slot],
        call: impl FnOnce(&mut Command, Raw) -> Result<()>,
    ) -> Result<Option<Id>> {
        let queue = Some(self.id(target.queue));
        if self[kernel].as_kernel().fits_on != queue {
            self.check_can_run(kernel, target.queue)?;
            self.objects[kernel].as_kernel_mut().fits_on = queue;
        }
        let raw = self.raw(kernel);
        Ok(self.enqueue(target, Needs::on(operands), |command| call(command, raw))?.id)
    }
}
