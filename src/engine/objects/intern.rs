//! Finds the entry of an address that the driver or foreign code gave, and makes one if there is none.

use super::*;
use crate::driver::info::Query;
use crate::driver::layout::ImageShape;
use crate::engine::programs::KernelData;
use opencl_sys::*;

impl Engine {
    /// `near` is an entry that the object is likely to be an ancestor of. A new entry is dead unless it is
    /// immortal, and the caller gives it a reference or a child.
    pub fn intern(&mut self, kind: Kind, raw: Raw, near: Option<Slot>) -> Result<Slot> {
        let ancestors = near.into_iter().flat_map(|slot| self.lineage(slot));
        let known = ancestors.chain(self.all(kind)).find(|&slot| self[slot].kind() == kind && self.raw(slot) == raw);
        known.map_or_else(|| self.enter_foreign(kind, raw), Ok)
    }

    fn enter_foreign(&mut self, kind: Kind, raw: Raw) -> Result<Slot> {
        let query = Query::of(kind, raw);
        let (parent, data) = match kind {
            Kind::Platform => {
                let (features, quirks) = (Features::of_platform(raw)?, Quirks::of_platform(raw)?);
                return Ok(self.enter_immortal(
                    Owned::none(kind, raw),
                    New::without_parent(Data::None),
                    features,
                    quirks,
                ));
            }
            Kind::Device => return self.enter_foreign_device(raw),
            Kind::Context => (None, self.describe_context(raw)?),
            Kind::Queue => {
                let bits = query.scalar(CL_QUEUE_PROPERTIES, 8)?;
                (self.related(query, CL_QUEUE_CONTEXT, Kind::Context)?, Data::Queue(QueueData::with(bits)))
            }
            Kind::Mem => {
                let data = Data::Mem(describe_mem(raw)?);
                (self.parent_of(query, (CL_MEM_ASSOCIATED_MEMOBJECT, Kind::Mem), CL_MEM_CONTEXT)?, data)
            }
            Kind::Sampler => (self.related(query, CL_SAMPLER_CONTEXT, Kind::Context)?, Data::None),
            Kind::Program => {
                (self.related(query, CL_PROGRAM_CONTEXT, Kind::Context)?, Data::Program(Default::default()))
            }
            Kind::Kernel => {
                let data = Data::Kernel(KernelData::foreign(raw)?);
                (self.related(query, CL_KERNEL_PROGRAM, Kind::Program)?, data)
            }
            Kind::Event => (
                self.parent_of(query, (CL_EVENT_COMMAND_QUEUE, Kind::Queue), CL_EVENT_CONTEXT)?,
                Data::Event(Default::default()),
            ),
            Kind::Mapping | Kind::Svm => {
                return Err(refused(CL_INVALID_VALUE, "an SVM allocation has no count to share"));
            }
        };
        ensure!(parent.is_some() || kind == Kind::Context, kind.invalid(), "the driver names no owner for the object");
        let slot = self.enter(Owned::none(kind, raw), New { parent, bytes: 0, data }, 0);
        self.objects[slot].shared = true;
        Ok(slot)
    }

    fn related(&mut self, query: Query, name: u32, kind: Kind) -> Result<Option<Slot>> {
        query.objects(name)?.first().map(|&raw| self.intern(kind, raw, None)).transpose()
    }

    fn parent_of(&mut self, query: Query, (name, kind): (u32, Kind), context_name: u32) -> Result<Option<Slot>> {
        match self.related(query, name, kind)? {
            None => self.related(query, context_name, Kind::Context),
            parent => Ok(parent),
        }
    }

    fn enter_immortal(&mut self, object: Owned, new: New, features: Features, quirks: Quirks) -> Slot {
        let slot = self.enter(object, new, 1);
        let entry = &mut self.objects[slot];
        entry.immortal = true;
        entry.features = features;
        entry.quirks = quirks;
        slot
    }

    fn enter_foreign_device(&mut self, raw: Raw) -> Result<Slot> {
        let query = Query::of(Kind::Device, raw);
        let platform = self.related(query, CL_DEVICE_PLATFORM, Kind::Platform)?.ok_or(CL_INVALID_DEVICE)?;
        let features = Features::of_device(raw, self[platform].features)?;
        if features.contains(Features::V1_2)
            && let Some(parent) = self.related(query, CL_DEVICE_PARENT_DEVICE, Kind::Device)?
        {
            return Ok(self.enter(Owned::none(Kind::Device, raw), self.sub_device_of(parent), 0));
        }
        // NVIDIA 580 allocates well past the largest size that it declares, so only the device's whole memory is certain.
        let largest = query.scalar(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8)?.max(query.scalar(CL_DEVICE_GLOBAL_MEM_SIZE, 8)?);
        let quirks = self[platform].quirks.of_device(raw)?;
        let new = New::child_of(platform, Data::Device(self.accounts_mut().open(raw, largest)));
        Ok(self.enter_immortal(Owned::none(Kind::Device, raw), new, features, quirks))
    }

    /// A sub-device shares its root's memory, and so its account.
    pub fn sub_device_of(&self, parent: Slot) -> New {
        New::child_of(parent, Data::Device(self[parent].account()))
    }

    pub fn describe_context(&mut self, raw: Raw) -> Result<Data> {
        let devices = Query::of(Kind::Context, raw).objects(CL_CONTEXT_DEVICES)?;
        let devices =
            devices.into_iter().map(|device| self.intern(Kind::Device, device, None)).collect::<Result<_>>()?;
        Ok(Data::Context(Box::new(ContextData { devices, ..Default::default() })))
    }
}

impl QueueData {
    pub fn with(bits: u64) -> Box<Self> {
        let (out_of_order, on_device) =
            (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0, bits & CL_QUEUE_ON_DEVICE != 0);
        Box::new(Self { out_of_order, on_device, ..Default::default() })
    }
}

fn describe_mem(raw: Raw) -> Result<MemData> {
    let query = Query::of(Kind::Mem, raw);
    let side = |name| Query::Image(raw).scalar(name, 8).map(|value| value as usize);
    let form = match query.scalar(CL_MEM_TYPE, 4)? as u32 {
        CL_MEM_OBJECT_BUFFER => Form::Buffer,
        CL_MEM_OBJECT_PIPE => Form::Pipe,
        image_type => {
            let sides = [side(CL_IMAGE_WIDTH)?, side(CL_IMAGE_HEIGHT)?, side(CL_IMAGE_DEPTH)?];
            Form::Image(Box::new(ImageShape::new(
                image_type,
                side(CL_IMAGE_ELEMENT_SIZE)?,
                sides,
                side(CL_IMAGE_ARRAY_SIZE)?,
            )?))
        }
    };
    Ok(MemData { size: query.scalar(CL_MEM_SIZE, 8)? as usize, form, ..Default::default() })
}
