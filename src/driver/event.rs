//! Events.

use super::notice::{Ticket, on_event};
use super::*;
use opencl_sys::CL_EVENT_COMMAND_EXECUTION_STATUS;

#[inline]
pub fn create_user(context: Raw) -> Result<Owned> {
    // SAFETY: the module's promises.
    created(Kind::Event, |status| Ok(unsafe { cl!(clCreateUserEvent(context.0, status)) }))
}

pub fn set_user_status(event: Raw, status: i32) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clSetUserEventStatus(event.0, status)) })
}

/// OpenCL promises nothing about memory from this answer. See [`synchronize_ended`].
pub fn status(event: Raw) -> Result<i32> {
    Ok(info::Query::of(Kind::Event, event).scalar(CL_EVENT_COMMAND_EXECUTION_STATUS, size_of::<i32>())? as i32)
}

/// Makes what a command has written visible to the host and to other queues, which only a wait does. The event has
/// been seen to be complete, so this returns at once, and needs no leave to sleep.
pub fn synchronize_ended(event: Raw) -> Result<()> {
    // SAFETY: the module's promises; the list has one event.
    check(unsafe { cl!(clWaitForEvents(1, &event.0)) })
}

pub fn on_status(event: Raw, status: i32, ticket: Ticket) -> Result<()> {
    // SAFETY: the module's promises; the ticket is never read as a pointer.
    check(unsafe { cl!(clSetEventCallback(event.0, status, Some(on_event), ticket.as_pointer())) })
}
