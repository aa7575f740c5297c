//! What the engine is waiting to hear from the driver, and what it passes on to `lib/`.

use super::commands::CommandHolds;
use super::*;
use crate::driver::notice::{self, Mailbox, MemoryRequest, News};
use crate::driver::{context, event, poller};
use crate::js::Host;

/// A held event that is to reach a status, or fail.
struct Watch {
    event: Slot,
    status: i32,
    /// The driver has agreed to call back, which not every OpenCL library can.
    has_callback: bool,
}

enum Callback {
    Destruction,
    /// Any number of errors in a context.
    ContextErrors,
}

/// A ticket, a status, a linked program, and a context's error message.
pub type Delivery = (Ticket, i32, Option<Id>, Option<String>);

/// What is left to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Outlook {
    Idle,
    /// Holds or callbacks that should not keep the process alive.
    Background,
    /// A watched command is running.
    Running,
}

pub struct Notices {
    mailbox: Mailbox,
    watches: BTreeMap<Ticket, Watch>,
    /// Each watch is in one of these two, by whether a user event blocks it.
    running: BTreeSet<Ticket>,
    blocked: BTreeSet<(Slot, Ticket)>,
    callbacks: BTreeMap<Ticket, Callback>,
    /// What each `USE_HOST_PTR` object holds until the driver destroys it.
    lent_memory: BTreeMap<Ticket, CommandHolds>,
    /// The tickets of those among them whose destruction the driver has refused to report.
    unreported_loans: BTreeMap<Slot, Ticket>,
    outbox: Vec<Delivery>,
    /// `lib/` is polling on a timer, or has been asked to.
    is_polling: bool,
    /// A user event has failed since the last look at the watched events.
    has_new_failure: bool,
}

impl Notices {
    pub fn new(waker: Waker) -> Self {
        Self {
            mailbox: Mailbox::open(move || waker.wake()),
            watches: BTreeMap::new(),
            running: BTreeSet::new(),
            blocked: BTreeSet::new(),
            callbacks: BTreeMap::new(),
            lent_memory: BTreeMap::new(),
            unreported_loans: BTreeMap::new(),
            outbox: Vec::new(),
            is_polling: false,
            has_new_failure: false,
        }
    }

    pub fn wake(&self) {
        self.mailbox.wake();
    }

    /// Has `lib/` start its timer, so that holds end even if the program makes no further call.
    #[inline(always)]
    pub fn keep_polling(&mut self) {
        if !self.is_polling {
            self.is_polling = true;
            self.wake();
        }
    }

    /// PoCL calls no callback of a failed command, so its watchers must be told from here.
    pub fn note_failure(&mut self) {
        self.has_new_failure = true;
        self.wake();
    }

    /// Tells `lib/` that a context will report no more errors.
    pub fn end_context_errors(&self, ticket: Ticket) {
        notice::post(ticket, News::Happened);
    }

    pub fn ask_other_threads_for_memory(&self) -> MemoryRequest {
        self.mailbox.ask_other_threads_for_memory()
    }

    pub fn has_lent_memory(&self) -> bool {
        !self.lent_memory.is_empty()
    }
}

/// The mailbox must close before Node destroys the waker, even if teardown panics.
impl Drop for Notices {
    fn drop(&mut self) {
        self.mailbox.close();
    }
}

impl Engine {
    pub fn new_ticket(&mut self) -> Ticket {
        self.notices.mailbox.ticket()
    }

    /// Asks to be told when `event` reaches `status` or fails.
    pub fn watch(&mut self, event: Slot, status: i32) -> Result<Ticket> {
        let ticket = self.new_ticket();
        let is_over = self.status(event)? <= status;
        let mut has_callback = false;
        if is_over {
            notice::post(ticket, News::Happened);
        } else {
            self.flush_for(event, None);
            has_callback = event::on_status(self.raw(event), status, ticket).is_ok();
        }
        self.hold(event);
        self.notices.watches.insert(ticket, Watch { event, status, has_callback });
        if is_over {
            self.notices.running.insert(ticket);
        } else if self.is_blocked(event) {
            self.notices.blocked.insert((event, ticket));
        } else {
            self.start_watch(ticket);
        }
        Ok(ticket)
    }

    fn start_watch(&mut self, ticket: Ticket) {
        self.notices.running.insert(ticket);
        let Watch { event, status, has_callback } = self.notices.watches[&ticket];
        if !has_callback || self[event].quirks.contains(Quirks::LATE_CALLBACKS) {
            poller::watch(ticket, self.raw(event), status, has_callback);
        }
    }

    /// An event that was blocked can now end, or has failed.
    pub(super) fn on_unblocked(&mut self, event: Slot) {
        while let Some(&key) = self.notices.blocked.range((event, Ticket::MIN)..=(event, Ticket::MAX)).next() {
            self.notices.blocked.remove(&key);
            self.start_watch(key.1);
        }
    }

    pub fn watch_destruction(&mut self, slot: Slot) -> Result<Ticket> {
        let ticket = self.new_ticket();
        context::on_destruction(self[slot].kind(), self.raw(slot), ticket)?;
        self.notices.callbacks.insert(ticket, Callback::Destruction);
        Ok(ticket)
    }

    /// Keeps the array of a new `USE_HOST_PTR` object until the driver destroys the object, which it does after its
    /// sub-buffers and commands. If the array cannot be kept, the object is released.
    pub fn hold_host(&mut self, id: Id, host: &Host) -> Result<()> {
        self.read_notices();
        let (slot, ticket, mut holds) = (self.require_live(id, Kind::Mem)?, self.new_ticket(), CommandHolds::default());
        if let Err(error) = holds.add_host(self, host, slot, false) {
            self.kill(slot, Releaser::Library);
            return Err(error);
        }
        if context::on_destruction(Kind::Mem, self.raw(slot), ticket).is_err() {
            self.notices.unreported_loans.insert(slot, ticket);
        }
        holds.objects.iter().for_each(|&slot| self.hold(slot));
        self.notices.lent_memory.insert(ticket, holds);
        Ok(())
    }

    /// Stands in for a destructor callback that the driver refused. The memory object is leaving the table, so its
    /// children have gone, and only the commands that are already enqueued can use its array.
    #[inline(always)]
    pub(super) fn end_unreported_loan(&mut self, slot: Slot) {
        if self.notices.unreported_loans.is_empty() {
            return;
        }
        if self[slot].shared {
            // Foreign code may have a reference, to this object and so to its parents, so their array is kept for good.
            for slot in self.lineage(slot).collect::<Vec<_>>() {
                self.notices.unreported_loans.remove(&slot);
            }
        } else if let Some(ticket) = self.notices.unreported_loans.remove(&slot) {
            self.post_when_work_ends(self[slot].context_slot(), ticket);
        }
    }

    pub fn expect_context_errors(&mut self, context: Slot, ticket: Ticket) {
        self.objects[context].as_context_mut().error_ticket = Some(ticket);
        self.notices.callbacks.insert(ticket, Callback::ContextErrors);
    }

    pub(super) fn read_notices(&mut self) {
        for (ticket, news) in self.notices.mailbox.take() {
            self.synchronize_announced(ticket);
            self.hear(ticket, news);
        }
    }

    /// A callback makes no write visible, and may come before the event shows as complete, when no poll would wait for it.
    fn synchronize_announced(&self, ticket: Ticket) {
        if let Some(&Watch { event, status: 0, .. }) = self.notices.watches.get(&ticket)
            && self.status(event).is_ok_and(|status| status > 0)
        {
            let _ = event::synchronize_ended(self.raw(event));
        }
    }

    /// Whoever posted the notice has woken `lib/`, which will fetch the delivery.
    fn hear(&mut self, ticket: Ticket, news: News) {
        let delivery = match news {
            News::Built { status, linked } => Some((ticket, status, self.end_build(ticket, linked), None)),
            News::ContextError(text) => {
                self.notices.callbacks.contains_key(&ticket).then_some((ticket, 0, None, Some(text)))
            }
            News::MemoryWanted(request) => return self.on_memory_request(request),
            News::Happened => {
                let lent = self.notices.lent_memory.remove(&ticket);
                lent.into_iter().flat_map(|holds| holds.objects).for_each(|slot| self.end_hold(slot));
                let status = self.end_watch(ticket).or(self.notices.callbacks.remove(&ticket).map(|_| 0));
                status.map(|status| (ticket, status, None, None))
            }
        };
        self.notices.outbox.extend(delivery);
    }

    /// Returns the status to report.
    fn end_watch(&mut self, ticket: Ticket) -> Option<i32> {
        let Watch { event, status: wanted, .. } = self.notices.watches.remove(&ticket)?;
        self.notices.running.remove(&ticket);
        self.notices.blocked.remove(&(event, ticket));
        poller::forget(ticket);
        let status = self.status(event).unwrap_or_else(|error| error.status().unwrap_or(-1));
        if status == 0 {
            self.note_complete(event);
        }
        self.end_hold(event);
        Some(if status < 0 { status } else { wanted })
    }

    /// Whether a watch's event has got there, or its status cannot be had even at the second try.
    fn is_over(&self, ticket: Ticket) -> bool {
        let Watch { event, status: wanted, .. } = self.notices.watches[&ticket];
        self.status(event).or_else(|_| self.status(event)).ok().is_none_or(|status| status <= wanted)
    }

    /// Looks at the oldest few watches. Returns whether there is anything to deliver.
    pub fn check_oldest_watches(&mut self) -> bool {
        for ticket in self.notices.running.iter().copied().take(4).filter(|&it| self.is_over(it)).collect::<Vec<_>>() {
            self.hear(ticket, News::Happened);
        }
        !self.notices.outbox.is_empty()
    }

    /// Ends the watches whose event has got there, since a callback may never come.
    pub(super) fn check_watches(&mut self) {
        for ticket in self.notices.running.iter().copied().filter(|&it| self.is_over(it)).collect::<Vec<_>>() {
            self.hear(ticket, News::Happened);
        }
    }

    pub(super) fn end_all_watches(&mut self) {
        while let Some((&ticket, _)) = self.notices.watches.first_key_value() {
            self.hear(ticket, News::Happened);
        }
    }

    /// Fetches the deliveries. A `thorough` look, from the timer, does not rely on the driver's callbacks.
    pub fn deliveries(&mut self, thorough: bool) -> Vec<Delivery> {
        self.read_notices();
        self.note_turn_of_event_loop();
        if thorough {
            self.age_pools();
            self.age_rings();
        }
        let thorough = std::mem::take(&mut self.notices.has_new_failure) || thorough;
        if thorough {
            self.check_watches();
            self.follow_awaited_queues();
            self.flush_tracked();
        }
        self.settle_every_context(thorough);
        self.read_notices();
        std::mem::take(&mut self.notices.outbox)
    }

    pub fn outlook(&mut self) -> Outlook {
        let outlook = if !self.notices.running.is_empty() || self.builds.is_any_awaited() {
            Outlook::Running
        } else if self.notices.watches.is_empty()
            && self.builds.is_empty()
            && self.commands.is_empty()
            && !self.has_pooled_blocks()
            && !self.commands.has_rings()
        {
            Outlook::Idle
        } else {
            Outlook::Background
        };
        self.notices.is_polling = outlook != Outlook::Idle;
        outlook
    }
}
