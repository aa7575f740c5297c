//! What the engine is waiting to hear from the driver, and what it passes on to `lib/`.

use super::builds::Parts;
use super::pending::Holds;
use super::*;
use crate::driver::features::Features;
use crate::driver::notice::{self, News};
use crate::driver::{context, event, poller};
use crate::js::Host;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiter {
    Present,
    Gone,
}

pub enum Expected {
    /// A guarded event reaches this status, or fails.
    Status(Slot, i32),
    Build(Parts, Waiter),
    /// An object is destroyed, for a callback.
    Destruction,
    /// A `USE_HOST_PTR` object is destroyed, which ends these holds.
    HostFreed(Holds),
    /// Any number of errors in a context.
    ContextErrors,
}

/// The serial of the ticket, a status, a linked program, and a context's error message.
pub type Delivery = (u64, i32, Option<Id>, Option<String>);

/// What is left to wait for.
#[derive(Clone, Copy)]
pub enum Outlook {
    Idle,
    /// Holds or callbacks that should not keep the process alive.
    Background,
    /// A watched command is running.
    Running,
}

impl Engine {
    /// Asks to be told when `event` reaches `status` or fails.
    pub fn watch(&mut self, event: Slot, status: i32) -> Result<Ticket> {
        let ticket = self.mailbox.ticket();
        if self.status(event)? <= status {
            notice::post(ticket, News::Happened);
        } else {
            self.flush_for(event, None);
            event::on_status(self.raw(event), status, ticket)?;
            let entry = &self.table[event];
            if entry.features.contains(Features::LATE_CALLBACKS) && entry.as_event().blockers == 0 {
                poller::watch(ticket, entry.raw, status);
            }
        }
        self.guard(event);
        self.expected.insert(ticket, Expected::Status(event, status));
        Ok(ticket)
    }

    pub fn watch_destruction(&mut self, slot: Slot) -> Result<Ticket> {
        let ticket = self.mailbox.ticket();
        context::on_destruction(self.table[slot].kind, self.raw(slot), ticket)?;
        self.expected.insert(ticket, Expected::Destruction);
        Ok(ticket)
    }

    /// Keeps the array of a new `USE_HOST_PTR` object until the driver destroys the object, which it does after its
    /// sub-buffers and commands. If that cannot be arranged, the object is released.
    pub fn hold_host(&mut self, id: Id, host: &Host) -> Result<()> {
        self.read_notices();
        let (slot, ticket, mut holds) = (self.live(id, Kind::Mem)?, self.mailbox.ticket(), Holds::default());
        if let Err(error) =
            holds.add_host(self, host).and_then(|()| context::on_destruction(Kind::Mem, self.raw(slot), ticket))
        {
            self.kill(slot, release::Releaser::Library);
            return Err(error);
        }
        self.take_holds(&holds);
        self.expected.insert(ticket, Expected::HostFreed(holds));
        Ok(())
    }

    pub fn new_ticket(&mut self) -> Ticket {
        self.mailbox.ticket()
    }

    pub fn expect_context_errors(&mut self, context: Slot, ticket: Ticket) {
        self.table[context].as_context_mut().error_ticket = Some(ticket);
        self.expected.insert(ticket, Expected::ContextErrors);
    }

    /// Tells `lib/` that a context will report no more errors.
    pub(super) fn cancel(&mut self, ticket: Ticket) {
        notice::post(ticket, News::Happened);
    }

    pub(super) fn read_notices(&mut self) {
        for (ticket, news) in self.mailbox.take() {
            self.hear(ticket, news);
        }
    }

    /// Whoever posted the notice has woken `lib/`, which will fetch the delivery.
    pub(super) fn hear(&mut self, ticket: Ticket, news: News) {
        let serial = notice::serial(ticket);
        let Some(expected) = self.expected.remove(&ticket) else { return };
        let delivery = match (expected, news) {
            (Expected::HostFreed(holds), _) => return self.end_holds(holds),
            (Expected::Status(event, wanted), _) => {
                poller::forget(ticket);
                let status = self.status(event).unwrap_or_else(|error| error.status().unwrap_or(-1));
                if status == 0 {
                    self.note_complete(event);
                }
                self.unguard(event);
                (serial, if status < 0 { status } else { wanted }, None, None)
            }
            (Expected::Build(parts, waiter), News::Built { status, linked }) => {
                (serial, status, self.end_build(&parts, linked, waiter), None)
            }
            (Expected::ContextErrors, News::ContextError(text)) => {
                self.expected.insert(ticket, Expected::ContextErrors);
                (serial, 0, None, Some(text))
            }
            _ => (serial, 0, None, None),
        };
        self.outbox.push(delivery);
    }

    /// Ends the watches whose event has got there, since a callback may never come. With `force`, ends them all.
    pub(super) fn check_watches(&mut self, force: bool) {
        let is_over = |event, wanted| force || self.status(event).ok().is_none_or(|status| status <= wanted);
        let over = self
            .expected
            .iter()
            .filter(|(_, it)| matches!(**it, Expected::Status(event, wanted) if is_over(event, wanted)));
        for ticket in over.map(|(&ticket, _)| ticket).collect::<Vec<_>>() {
            self.hear(ticket, News::Happened);
        }
    }

    /// Has `lib/` start its timer, so that holds end even if the program makes no further call.
    #[inline(always)]
    pub(super) fn keep_polling(&mut self) {
        if !self.polling {
            self.polling = true;
            self.mailbox.wake();
        }
    }

    /// Fetches the deliveries. A `thorough` look, from the timer, does not rely on the driver's callbacks.
    pub fn deliveries(&mut self, thorough: bool) -> Vec<Delivery> {
        self.read_notices();
        if std::mem::take(&mut self.failed_lately) || thorough {
            self.check_watches(false);
            self.flush_tracked();
            self.settle();
        } else if self.pending.commands.len() <= 64 {
            self.settle();
        }
        std::mem::take(&mut self.outbox)
    }

    pub fn outlook(&mut self) -> Outlook {
        let mut watched = self.expected.values().filter_map(|expected| match *expected {
            Expected::Status(event, _) => Some(self.table[event].as_event().blockers == 0),
            Expected::Build(_, waiter) => Some(waiter == Waiter::Present),
            _ => None,
        });
        let outlook = match watched.clone().find(|&running| running).or(watched.next()) {
            Some(true) => Outlook::Running,
            None if self.pending.commands.is_empty() => Outlook::Idle,
            _ => Outlook::Background,
        };
        self.polling = !matches!(outlook, Outlook::Idle);
        outlook
    }
}
