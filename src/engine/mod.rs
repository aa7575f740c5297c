//! Who owns each driver object, and when it may go.
//!
//! One [`Engine`] serves one JavaScript environment. Its parts are one file each; [`entry::Entry`] explains the
//! ownership rules that they share.

#[path = "memory/accounts.rs"]
pub mod accounts;
#[path = "programs/arguments.rs"]
pub mod arguments;
#[path = "programs/builds.rs"]
pub mod builds;
#[path = "objects/create.rs"]
pub mod create;
#[path = "commands/enqueue.rs"]
pub mod enqueue;
#[path = "objects/entry.rs"]
pub mod entry;
#[path = "commands/fences.rs"]
mod fences;
#[path = "commands/user_events.rs"]
mod gates;
#[path = "memory/gauge.rs"]
pub mod gauge;
#[path = "objects/intern.rs"]
mod intern;
pub mod notices;
#[path = "commands/tracking.rs"]
mod pending;
#[path = "memory/pool.rs"]
mod pool;
#[path = "programs/checks.rs"]
mod programs;
#[path = "memory/regions.rs"]
mod regions;
#[path = "objects/release.rs"]
pub mod release;
#[path = "objects/sweep.rs"]
mod sweep;
#[path = "objects/table.rs"]
pub mod table;
mod teardown;

use crate::driver::notice::{Mailbox, Ticket};
use crate::driver::{Kind, Raw};
use crate::error::{Error, Fault, Result, ensure, internal, refused};
use crate::js::{Env, FromJs, Realm, Scratch, State, ToJs, Value, Waker, Weak};
use entry::Entry;
use std::collections::{BTreeMap, BTreeSet};
use table::{Id, Slot, Table};

pub struct Engine {
    realm: Realm<Self>,
    pub scratch: Scratch,
    pub table: Table<Entry>,
    /// Counts up at every new entry and tracked command, and so orders them.
    pub serial: u64,
    pub counts: [release::Counts; Kind::COUNT],

    /// Collected entries that nothing holds any more. They are released, in order, before the call returns.
    ripe: Vec<Id>,
    /// The serial at each of the last sweeps. Handles older than the last of these are out of a young collection's reach.
    swept_at: [u64; 3],
    /// An object that `lib/` has dropped, to see whether a collection finds anything at all.
    pub canary: Option<Weak>,
    /// The ids that the collector has released, kept only while `lib/` is tracing.
    pub journal: Option<Vec<Id>>,
    /// While set, releases go to the backlog and not to the driver.
    pub withholding: bool,
    backlog: Vec<release::Owed>,

    pub accounts: accounts::Accounts,
    pub gauge: gauge::Gauge,
    /// The memory policy has seen the running call.
    admitted: bool,
    pool_limit: u64,

    pending: pending::Pending,
    /// Mappings and SVM allocations, by the address of their ArrayBuffer.
    regions: BTreeSet<(usize, Slot)>,
    /// The live mappings, by their memory object.
    mappings: BTreeSet<(Slot, Slot)>,
    mailbox: Mailbox,
    expected: BTreeMap<Ticket, notices::Expected>,
    outbox: Vec<notices::Delivery>,
    /// `lib/` is polling on a timer, or has been asked to.
    polling: bool,
    /// A user event has failed since the last look at the watched events.
    failed_lately: bool,
    ending: teardown::Ending,
}

impl Engine {
    pub fn env(&self) -> Env {
        self.realm.env
    }

    /// The entry behind a live handle of this kind.
    #[inline(always)]
    pub fn live(&self, id: Id, kind: Kind) -> Result<Slot> {
        match self.table.find(id) {
            Some((slot, entry)) if entry.kind == kind && entry.references > 0 => Ok(slot),
            _ => Err(dead(id, kind, "")),
        }
    }

    /// Like `live`, for an object that must share the context of `other`.
    #[inline(always)]
    pub fn live_beside(&self, id: Id, kind: Kind, other: Slot) -> Result<Slot> {
        let slot = self.live(id, kind)?;
        self.check_same_context(slot, other)?;
        Ok(slot)
    }

    #[inline(always)]
    pub fn check_same_context(&self, slot: Slot, other: Slot) -> Result<()> {
        let (entry, other) = (&self.table[slot], &self.table[other]);
        ensure!(
            entry.context == other.context,
            opencl_sys::CL_INVALID_CONTEXT,
            "{entry} and {other} belong to different contexts; make both in the same one"
        );
        Ok(())
    }

    /// The entry behind a live handle of any kind.
    #[inline(always)]
    pub fn alive(&self, id: Id) -> Option<Slot> {
        self.table.find(id).filter(|(_, entry)| entry.references > 0).map(|(slot, _)| slot)
    }

    #[inline(always)]
    pub fn raw(&self, slot: Slot) -> Raw {
        self.table[slot].raw
    }

    pub fn raws(&self, slots: &[Slot]) -> Vec<Raw> {
        slots.iter().map(|&slot| self.raw(slot)).collect()
    }

    /// The entries that this one keeps: its parent, a context's devices, and a kernel's arguments.
    pub fn held_by(&self, slot: Slot) -> Vec<Slot> {
        let entry = &self.table[slot];
        let others = match &entry.data {
            entry::Data::Context(context) => context.devices.clone(),
            entry::Data::Kernel(kernel) => kernel.objects().filter_map(|id| self.alive(id)).collect(),
            _ => Vec::new(),
        };
        entry.parent.into_iter().chain(others).collect()
    }

    /// Every entry of a kind, live or not, newest first.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Slot> {
        self.table.newest_first(kind as usize)
    }
}

#[cold]
fn dead(id: Id, kind: Kind, role: &str) -> Error {
    let why = format!("the {}{role} has been released", kind.name());
    Fault::Refused { status: kind.invalid(), why, subject: Some(id.0) }.into()
}

impl State for Engine {
    fn new(realm: Realm<Self>, scratch: Scratch, waker: Waker) -> Self {
        Self {
            realm,
            scratch,
            table: Table::new(Kind::COUNT),
            serial: 0,
            counts: Default::default(),
            ripe: Vec::new(),
            swept_at: [0; 3],
            canary: None,
            journal: None,
            withholding: false,
            backlog: Vec::new(),
            accounts: Default::default(),
            gauge: Default::default(),
            admitted: false,
            pool_limit: 0,
            pending: Default::default(),
            regions: BTreeSet::new(),
            mappings: BTreeSet::new(),
            mailbox: Mailbox::open(move || waker.wake()),
            expected: BTreeMap::new(),
            outbox: Vec::new(),
            polling: false,
            failed_lately: false,
            ending: Default::default(),
        }
    }

    #[inline(always)]
    fn after_call(&mut self) {
        self.admitted = false;
        if !self.ripe.is_empty() {
            self.release_ripe();
        }
    }

    fn finalize(&mut self, id: u64) {
        self.on_finalized(Id(id));
    }

    fn suspend(&mut self, ids: &[u64]) {
        ids.iter().for_each(|&id| self.start_using(Id(id)));
    }

    /// Whatever ripens here waits for `after_call`, so the retry still finds its arguments.
    fn resume(&mut self, ids: &[u64], retry: bool) {
        ids.iter().for_each(|&id| self.stop_using(Id(id)));
        self.admitted = retry;
    }

    fn close(&mut self) {
        self.tear_down();
    }
}

impl FromJs for Id {
    #[inline(always)]
    fn from_js(env: Env, value: Value) -> Result<Self> {
        Ok(Self(f64::from_js(env, value)? as i64 as u64))
    }

    fn ids(&self, into: &mut Vec<u64>) {
        into.push(self.0);
    }
}

impl ToJs for Id {
    #[inline(always)]
    fn to_js(self, env: Env) -> Result<Value> {
        (self.0 as i64 as f64).to_js(env)
    }
}
