//! What the table knows of one driver object.

use super::arguments::KernelData;
use super::pool::Pool;
use super::release::Releaser;
use super::table::{Id, Slot};
use crate::driver::features::Features;
use crate::driver::layout::ImageShape;
use crate::driver::notice::Ticket;
use crate::driver::{Kind, Raw};
use crate::js::Weak;
use std::collections::BTreeSet;
use std::fmt;

/// An entry is *live* while its handle owns `references`. The program's release of the last one always reaches the
/// driver at once and kills the handle. Three kinds of hold decide what else may happen:
///
/// | Hold | Taken by | Delays the collector | Keeps the dead entry | Keeps the driver object |
/// |---|---|---|---|---|
/// | `uses` | a kernel's argument, a suspended call | yes | no | no |
/// | `children` | an object made from this one | yes | yes | the driver does, or else a loan |
/// | `guards` | a command, wait, build or mapping | yes | yes | a loan |
///
/// A *loan* is one reference of the library's own. It is taken only when a held entry dies, so a program that
/// releases things after their use never sees one.
pub struct Entry {
    pub raw: Raw,
    pub kind: Kind,
    pub features: Features,
    pub serial: u64,
    pub references: u32,
    pub uses: u32,
    pub children: u32,
    pub guards: u32,
    pub loan: bool,
    /// The handle is gone, and the references go as soon as nothing holds the entry.
    pub collected: bool,
    /// A platform or a root device.
    pub immortal: bool,
    /// Foreign code knows the object's address, and may have enqueued on it or behind it.
    pub shared: bool,
    pub parent: Option<Slot>,
    /// A context's is itself.
    pub context: Option<Slot>,
    /// The device memory that this object owns: none for one that shares another's.
    pub bytes: u64,
    /// What the entry adds to the gauge.
    pub weight: u64,
    pub handle: Option<Weak>,
    pub label: Option<Box<str>>,
    pub data: Data,
}

#[derive(Default)]
pub enum Data {
    #[default]
    None,
    /// The account of the root device.
    Device(usize),
    Context(Box<ContextData>),
    Queue(Box<QueueData>),
    Mem(MemData),
    Program(ProgramData),
    Kernel(Box<KernelData>),
    Event(EventData),
    Region(Box<RegionData>),
}

#[derive(Default)]
pub struct ContextData {
    pub devices: Vec<Slot>,
    pub accounts: Vec<usize>,
    pub largest_allocation: u64,
    /// The live ones.
    pub queues: Vec<Slot>,
    /// A second queue has been made at some time.
    pub has_had_company: bool,
    pub unset_user_events: u32,
    pub error_ticket: Option<Ticket>,
}

#[derive(Default)]
pub struct QueueData {
    pub out_of_order: bool,
    pub on_device: bool,
    /// It may have running commands that no tracked command follows.
    pub loose: bool,
    /// The serial of the last command's event, or 0 if it had none.
    pub last_event: u64,
    /// The commands that wait, however indirectly, for an unset user event.
    pub blocked: BTreeSet<Slot>,
    /// The blocked command that every later one waits for.
    pub stop: Option<Slot>,
    pub pool: Pool,
}

#[derive(Default)]
pub struct MemData {
    pub size: usize,
    pub form: Form,
    /// The queue whose pool lent the block.
    pub pool: Option<Id>,
    /// The address of the host memory that a `USE_HOST_PTR` buffer is made of, or else 0.
    pub lent_at: usize,
}

#[derive(Default)]
pub enum Form {
    #[default]
    Buffer,
    Image(Box<ImageShape>),
    Pipe,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    Source,
    Binary,
    /// IL, built-in kernels, a link, or foreign code.
    #[default]
    Other,
}

#[derive(Default)]
pub struct ProgramData {
    pub origin: Origin,
    /// The root devices of the last build, compile or link that was started here. PoCL's own answer is always all.
    pub targets: Vec<Raw>,
    pub building: bool,
    /// Background jobs that read it as a header or an input.
    pub readers: u32,
}

#[derive(Default)]
pub struct EventData {
    pub user: bool,
    /// How many blocked events it waits for. An unset user event counts itself.
    pub blockers: u32,
    /// Negative once a user event that it explicitly waited for has failed. Some drivers report success then.
    pub failure: i32,
    /// The commands that it blocks, and whether each named it in its wait list.
    pub dependants: Vec<(Slot, bool)>,
}

/// Driver memory that JavaScript sees: a mapping or an SVM allocation.
pub struct RegionData {
    pub array_buffer: Option<Weak>,
    /// The queue that mapped it.
    pub queue: Option<Slot>,
    /// It has been unmapped already, or must never be unmapped or freed.
    pub settled: bool,
    /// Who released it. The memory may go much later.
    pub releaser: Releaser,
    /// How often each address of an SVM allocation is mapped.
    pub maps: std::collections::BTreeMap<usize, u64>,
}

macro_rules! views {
    ($($variant:ident: $data:ty, $get:ident, $get_mut:ident;)*) => {$(
        #[inline(always)]
        pub fn $get(&self) -> &$data {
            let Data::$variant(data) = &self.data else { unreachable!("the entry's kind was checked") };
            data
        }

        #[inline(always)]
        pub fn $get_mut(&mut self) -> &mut $data {
            let Data::$variant(data) = &mut self.data else { unreachable!("the entry's kind was checked") };
            data
        }
    )*};
}

impl Entry {
    views! {
        Context: ContextData, as_context, as_context_mut;
        Queue: QueueData, as_queue, as_queue_mut;
        Mem: MemData, as_mem, as_mem_mut;
        Program: ProgramData, as_program, as_program_mut;
        Kernel: KernelData, as_kernel, as_kernel_mut;
        Event: EventData, as_event, as_event_mut;
        Region: RegionData, as_region, as_region_mut;
    }

    #[inline(always)]
    pub fn context_slot(&self) -> Slot {
        self.context.expect("the entry's kind lives in a context")
    }

    pub fn account(&self) -> usize {
        let Data::Device(account) = self.data else { unreachable!("the entry's kind was checked") };
        account
    }

    #[inline(always)]
    pub fn is_held(&self) -> bool {
        (self.uses | self.children | self.guards) != 0
    }

    #[inline(always)]
    pub fn needs_loan(&self) -> bool {
        // PoCL keeps every parent but a sub-device.
        let driver_keeps = || self.features.contains(Features::KEEPS_PARENTS) && self.kind != Kind::Device;
        self.guards > 0 || (self.children > 0 && !driver_keeps())
    }

    pub fn is_unset_user_event(&self) -> bool {
        matches!(&self.data, Data::Event(event) if event.user && event.blockers > 0)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {}", self.kind.name())?;
        self.label.as_ref().map_or(Ok(()), |label| write!(out, " {label:?}"))
    }
}
