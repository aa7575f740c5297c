//! What the table knows of one driver object.

use super::holds::Holds;
use super::*;
use crate::driver::layout::ImageShape;
use crate::driver::ring::Outcome;
use crate::engine::commands::{Fence, Position, QueueCommands};
use crate::engine::memory::{Pool, RegionData};
use crate::engine::programs::KernelData;
use std::fmt;

pub struct Entry {
    /// The handle's references and the internal one, and for a pool's block the pool's too.
    pub(super) owned: Owned,
    pub(super) holds: Holds,
    /// Who released the handle's last reference.
    pub last_releaser: Releaser,
    /// That reference became the internal one, so that its release is counted as theirs.
    pub(super) keeps_last_reference: bool,
    /// It counts in the gauge.
    pub(super) is_weighed: bool,
    /// Its bytes count as pending, though the entry is still here.
    pub is_pending: bool,
    pub(super) handle: Option<Weak>,
    pub features: Features,
    pub quirks: Quirks,
    pub serial: u64,
    /// A platform or a root device.
    pub immortal: bool,
    /// Foreign code knows the object's address, and may have enqueued on it or behind it.
    pub shared: bool,
    pub parent: Option<Slot>,
    /// A context's is itself.
    pub context: Option<Slot>,
    /// The device memory that this object owns: none for one that shares another's.
    pub bytes: u64,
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
    pub accounts: std::rc::Rc<[usize]>,
    pub largest_allocation: u64,
    /// The live ones.
    pub queues: Vec<Slot>,
    /// A second queue has been made at some time.
    pub has_had_second_queue: bool,
    /// Streams of the compute layer share the pool, and do not count as a second queue.
    pub has_streams: bool,
    pub unset_user_events: u32,
    pub error_ticket: Option<Ticket>,
}

#[derive(Default)]
pub struct QueueData {
    pub out_of_order: bool,
    pub on_device: bool,
    /// Whether it times its commands now, if it does so only while a profile is open.
    pub is_timing: Option<bool>,
    pub commands: QueueCommands,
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
    /// Behind the last command of each queue that has used it.
    pub users: Fence,
    /// The users that the block had when it was lent, if there are streams. A command on another queue waits for them.
    pub earlier_users: Fence,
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
    /// The root devices of the last build, compile or link that was started here. PoCL always answers all.
    pub targets: Vec<Raw>,
    /// The background build that it is the output of.
    pub build: Option<Ticket>,
    /// The compute layer is building it, and has no use for the build once it has released the program.
    pub is_cancellable: bool,
    /// Background jobs that read it as a header or an input.
    pub readers: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum UserEvent {
    /// A command's event, or one that foreign code made.
    #[default]
    No,
    Unset,
    /// Nobody can set it any more, and it will be failed shortly.
    Abandoned,
    Set,
}

#[derive(Default)]
pub struct EventData {
    pub user: UserEvent,
    /// Negative once a user event that it explicitly waited for has failed. Some drivers report success then.
    pub failure: i32,
    /// It is complete and has been waited for, so the driver need not be asked again.
    pub is_synchronized: std::cell::Cell<bool>,
    /// It is a marker of the library's own, on a queue that is in order.
    pub is_own_marker: bool,
    /// Where its command stands in its queue.
    pub position: Position,
    /// Set if it marks the end of a staged transfer, of whose failure the driver knows nothing.
    pub staged: Option<Outcome>,
    /// The address of the mapping that its command unmaps, or else 0.
    pub unmaps: usize,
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
    pub fn raw(&self) -> Raw {
        self.owned.raw()
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.owned.kind()
    }

    /// The references that the handle owns.
    #[inline(always)]
    pub fn references(&self) -> u32 {
        self.holds.references
    }

    #[inline(always)]
    pub fn is_live(&self) -> bool {
        self.holds.references > 0
    }

    /// Whether this library has a reference at the driver, and so may still pass the object to it.
    pub fn has_any_reference(&self) -> bool {
        self.is_live() || self.holds.has_internal_ref
    }

    pub fn children(&self) -> u32 {
        self.holds.children
    }

    #[inline(always)]
    pub fn in_flight_holds(&self) -> u32 {
        self.holds.in_flight
    }

    #[inline(always)]
    pub fn is_unset_user_event(&self) -> bool {
        matches!(&self.data, Data::Event(event) if event.user == UserEvent::Unset)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {}", self.kind().name())?;
        self.label.as_ref().map_or(Ok(()), |label| write!(out, " {label:?}"))
    }
}
