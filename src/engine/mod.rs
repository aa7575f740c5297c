//! Who owns each driver object, and when it may go.
//!
//! One [`Engine`] serves one JavaScript environment. Each of its parts is a struct whose fields only its own folder
//! can reach, and the operations that need several parts are methods of the engine. The bindings can read an entry,
//! as `engine[slot]`, and change one only through those methods. `objects/holds.rs` has the ownership rules.

pub mod commands;
pub mod memory;
pub mod notices;
pub mod objects;
pub mod programs;
mod teardown;

use crate::driver::features::Features;
use crate::driver::notice::Ticket;
use crate::driver::quirks::Quirks;
use crate::driver::wait::MayWait;
use crate::driver::{Kind, Owned, Raw};
use crate::error::{Error, Fault, Result, ensure, internal, refused};
use crate::js::{Realm, Scope, State, Value, Waker, Weak};
use objects::{Data, Entry, Id, New, Releaser, Slot};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

pub struct Engine {
    realm: Realm<Self>,
    objects: objects::Objects,
    commands: commands::Commands,
    memory: memory::Memory,
    builds: programs::Builds,
    notices: notices::Notices,
    ending: teardown::Ending,
}

impl std::ops::Index<Slot> for Engine {
    type Output = Entry;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Entry {
        &self.objects[slot]
    }
}

impl State for Engine {
    fn new(realm: Realm<Self>, waker: Waker) -> Self {
        Self {
            realm,
            objects: objects::Objects::new(),
            commands: Default::default(),
            memory: Default::default(),
            builds: Default::default(),
            notices: notices::Notices::new(waker),
            ending: Default::default(),
        }
    }

    #[inline(always)]
    fn after_call(&mut self) {
        self.memory.set_admitted(false);
        self.release_collected();
    }

    fn finalize(&mut self, id: u64) {
        self.on_finalized(Id(id));
    }

    fn suspend(&mut self, ids: &[u64]) {
        ids.iter().for_each(|&id| self.start_using(Id(id)));
    }

    /// Whatever becomes ready to release here waits for `after_call`, so the retry still finds its arguments.
    fn resume(&mut self, ids: &[u64], retry: bool) {
        ids.iter().for_each(|&id| self.stop_using(Id(id)));
        self.memory.set_admitted(retry);
    }

    fn close(&mut self, may_wait: MayWait) {
        self.tear_down(may_wait);
    }
}
