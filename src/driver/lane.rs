//! One thread's way to the device: a queue and two pinned chunks, of which it copies one while the other moves.

use super::command::{self, Command, Direction};
use super::wait::{self, MayWait};
use super::*;
use opencl_sys::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};

pub const CHUNK_BYTES: usize = 2 << 20;
pub const LANE_BYTES: usize = 2 * CHUNK_BYTES;

/// At most a chunk of host memory, and its offset in the buffer.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub host: Span<'a>,
    pub offset: usize,
}

struct Pinned {
    buffer: Owned,
    mapping: Raw,
}

pub(super) struct Lane {
    queue: Owned,
    /// Without it, the driver is given the host's memory as it is.
    pinned: Option<Pinned>,
    may_wait: MayWait,
}

impl Lane {
    pub fn open(context: Raw, device: Raw, may_wait: MayWait) -> Result<Self> {
        let queue = context::create_queue(context, device, 0)?;
        Ok(Self { pinned: pin(context, queue.raw(), may_wait).ok(), queue, may_wait })
    }

    /// Moves pieces until `next` has no more. Nothing is running when it returns, even after a failure.
    pub fn carry<'a>(&self, way: Direction, buffer: Raw, mut next: impl FnMut() -> Option<Piece<'a>>) -> Result<()> {
        let Some(pinned) = &self.pinned else {
            return std::iter::from_fn(next).try_for_each(|Piece { host, offset }| {
                Command::new(self.queue.raw(), &[], Some(self.may_wait), false).transfer(
                    way,
                    buffer,
                    offset,
                    host.len(),
                    host,
                )
            });
        };
        // SAFETY: the mapping holds two chunks, and lasts as long as the lane.
        let chunks = [0, CHUNK_BYTES].map(|at| unsafe { Span::new(pinned.mapping.0.byte_add(at), CHUNK_BYTES) });
        let mut moving: [Option<(Owned, Piece)>; 2] = [None, None];
        let mut run = || {
            for side in [0, 1].into_iter().cycle() {
                if let Some((event, piece)) = moving[side].take() {
                    self.land(way, event, piece, chunks[side])?;
                }
                match next() {
                    Some(piece) => moving[side] = Some((self.send(way, buffer, piece, chunks[side])?, piece)),
                    None if moving[1 - side].is_none() => break,
                    None => {}
                }
                command::flush(self.queue.raw())?;
            }
            Ok(())
        };
        let result: Result<()> = run();
        if result.is_err() {
            let _ = wait::wait_for_queue(self.may_wait, self.queue.raw());
        }
        moving.into_iter().flatten().for_each(|(event, _)| drop(event.release()));
        result
    }

    fn send(&self, way: Direction, buffer: Raw, piece: Piece, chunk: Span) -> Result<Owned> {
        if way == Direction::Write {
            copy(piece.host, chunk, piece.host.len())?;
        }
        let mut command = Command::new(self.queue.raw(), &[], None, true);
        command.transfer(way, buffer, piece.offset, piece.host.len(), chunk)?;
        command.into_event().ok_or_else(|| CL_INVALID_EVENT.into())
    }

    fn land(&self, way: Direction, event: Owned, piece: Piece, chunk: Span) -> Result<()> {
        let waited = wait::wait_for_events(self.may_wait, &[event.raw()]);
        let _ = event.release();
        waited?;
        if way == Direction::Read { copy(chunk, piece.host, piece.host.len()) } else { Ok(()) }
    }

    pub fn close(self) {
        if let Some(Pinned { buffer, mapping }) = self.pinned {
            let _ = Command::new(self.queue.raw(), &[], None, false).unmap(buffer.raw(), mapping);
            let _ = wait::wait_for_queue(self.may_wait, self.queue.raw());
            let _ = buffer.release();
        }
        let _ = self.queue.release();
    }
}

fn pin(context: Raw, queue: Raw, may_wait: MayWait) -> Result<Pinned> {
    let buffer = memory::create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, LANE_BYTES, None, false)?;
    let mut command = Command::new(queue, &[], Some(may_wait), false);
    match command.map_buffer(buffer.raw(), CL_MAP_READ | CL_MAP_WRITE, 0, LANE_BYTES) {
        Ok(mapped) => Ok(Pinned { buffer, mapping: mapped.mapping.raw() }),
        Err(error) => buffer.release().and(Err(error)),
    }
}

fn copy(from: Span, to: Span, bytes: usize) -> Result<()> {
    let (from, to) = (from.holding(bytes)?, to.holding(bytes)?);
    // SAFETY: the module's promises; both hold the bytes, and one is a chunk that only this thread can reach.
    unsafe { ptr::copy_nonoverlapping(from.cast::<u8>(), to.cast::<u8>(), bytes) };
    Ok(())
}
