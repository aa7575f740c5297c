//! Carries the driver's callbacks, which come on any thread and at any time, to the engine that asked for them.
//!
//! The driver is given a ticket, never a pointer. A callback that comes late finds no mailbox, and one that never
//! comes leaks nothing.

use super::Owned;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The mailbox's number above `TICKET_BITS`, and a serial number below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

impl Ticket {
    pub const MIN: Self = Self(0);
    pub const MAX: Self = Self(u64::MAX);

    /// The part that JavaScript sees, small enough for a number.
    pub fn serial(self) -> u64 {
        self.0 & ((1 << TICKET_BITS) - 1)
    }

    pub(super) fn as_pointer(self) -> *mut c_void {
        self.0 as *mut c_void
    }
}

const TICKET_BITS: u32 = 42;
const MAILBOX_NUMBERS: u64 = 1 << (u64::BITS - TICKET_BITS);

pub enum News {
    /// An event reached the status asked for, or an object was destroyed.
    Happened,
    ContextError(String),
    MemoryWanted(MemoryRequest),
    /// A build ended. A link brings its program, with one reference.
    Built {
        status: i32,
        linked: Option<Owned>,
    },
}

/// One thread's request for the memory that others can spare. Dropping a copy of it is the answer.
#[derive(Clone, Default)]
pub struct MemoryRequest(Arc<()>);

impl MemoryRequest {
    pub fn is_answered(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

struct Inbox {
    thread: std::thread::ThreadId,
    notices: Vec<(Ticket, News)>,
    wake: Box<dyn Fn() + Send>,
}

impl Inbox {
    fn receive(&mut self, ticket: Ticket, news: News) {
        self.notices.push((ticket, news));
        if self.notices.len() == 1 {
            (self.wake)();
        }
    }
}

struct Inboxes {
    open: BTreeMap<u64, Inbox>,
    last_number: u64,
}

fn inboxes() -> MutexGuard<'static, Inboxes> {
    static INBOXES: Mutex<Inboxes> = Mutex::new(Inboxes { open: BTreeMap::new(), last_number: 0 });
    INBOXES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One engine's address. Once it is closed, `wake` is never called again.
pub struct Mailbox {
    number: u64,
    issued: u64,
}

impl Mailbox {
    pub fn open(wake: impl Fn() + Send + 'static) -> Self {
        let mut inboxes = inboxes();
        let mut number = (inboxes.last_number + 1) % MAILBOX_NUMBERS;
        while inboxes.open.contains_key(&number) {
            number = (number + 1) % MAILBOX_NUMBERS;
        }
        inboxes.last_number = number;
        inboxes
            .open
            .insert(number, Inbox { thread: std::thread::current().id(), notices: Vec::new(), wake: Box::new(wake) });
        Self { number, issued: 0 }
    }

    pub fn ticket(&mut self) -> Ticket {
        self.issued += 1;
        Ticket(self.number << TICKET_BITS | self.issued)
    }

    pub fn take(&self) -> Vec<(Ticket, News)> {
        inboxes().open.get_mut(&self.number).map(|inbox| std::mem::take(&mut inbox.notices)).unwrap_or_default()
    }

    pub fn wake(&self) {
        if let Some(inbox) = inboxes().open.get(&self.number) {
            (inbox.wake)();
        }
    }

    pub fn ask_other_threads_for_memory(&self) -> MemoryRequest {
        let (request, this_thread) = (MemoryRequest::default(), std::thread::current().id());
        for inbox in inboxes().open.values_mut().filter(|inbox| inbox.thread != this_thread) {
            inbox.receive(Ticket::MIN, News::MemoryWanted(request.clone()));
        }
        request
    }

    pub fn close(&self) {
        inboxes().open.remove(&self.number);
    }
}

pub fn post(ticket: Ticket, news: News) {
    if let Some(inbox) = inboxes().open.get_mut(&(ticket.0 >> TICKET_BITS)) {
        inbox.receive(ticket, news);
    }
}

fn post_from_driver(ticket: *mut c_void, news: impl FnOnce() -> News + std::panic::UnwindSafe) {
    let _ = std::panic::catch_unwind(|| post(Ticket(ticket as u64), news()));
}

pub(super) extern "C" fn on_event(_event: *mut c_void, _status: i32, ticket: *mut c_void) {
    post_from_driver(ticket, || News::Happened);
}

pub(super) extern "C" fn on_destroyed(_object: *mut c_void, ticket: *mut c_void) {
    post_from_driver(ticket, || News::Happened);
}

pub(super) unsafe extern "C" fn on_context_error(text: *const c_char, _: *const c_void, _: usize, ticket: *mut c_void) {
    // SAFETY: the driver passes a NUL-terminated string that lives through the callback.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    post_from_driver(ticket, || News::ContextError(text.to_string_lossy().into_owned()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    #[test]
    fn a_batch_of_notices_wakes_its_own_mailbox_once_and_a_closed_one_never() {
        let wakes = Arc::new(AtomicU32::new(0));
        let counter = wakes.clone();
        let mut mine = Mailbox::open(move || _ = counter.fetch_add(1, Relaxed));
        let other = Mailbox::open(|| ());
        post(mine.ticket(), News::Happened);
        post(mine.ticket(), News::Happened);
        assert_eq!((mine.take().len(), other.take().len(), wakes.load(Relaxed)), (2, 0, 1));

        mine.close();
        post(mine.ticket(), News::Happened);
        assert_eq!((mine.take().len(), wakes.load(Relaxed)), (0, 1));
    }
}
