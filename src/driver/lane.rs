//! One thread's way to the device: a queue and two pinned chunks, of which it copies one while the other moves.

use super::command::{self, Command, Direction};
use super::quirks::Quirks;
use super::spin::{EAGER, lock, spin_for};
use super::wait::{self, MayWait};
use super::*;
use opencl_sys::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use std::sync::Mutex;
use std::time::Duration;

pub const CHUNK_BYTES: usize = 2 << 20;
pub const LANE_BYTES: usize = 2 * CHUNK_BYTES;
/// Pinning holds up every other call to the driver. This pause after it lets the program's own calls through.
const PAUSE_AFTER_PINNING: Duration = Duration::from_micros(300);

/// At most a chunk of host memory, and its offset in the buffer.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub host: Span<'a>,
    pub offset: usize,
}

/// The piece that a chunk is carrying, with its event.
type Moving<'a> = Option<(Owned, Piece<'a>)>;

struct Pinned {
    buffer: Owned,
    mapping: Raw,
}

pub(super) struct Lane<'r> {
    queue: Owned,
    quirks: Quirks,
    /// Without both, the driver is given the host's memory as it is.
    chunks: [Option<Pinned>; 2],
    /// The lanes call the driver in turn, since they would otherwise fall asleep on its own lock.
    turn: &'r Mutex<()>,
    may_wait: MayWait,
}

impl<'r> Lane<'r> {
    pub fn open(context: Raw, queue: Owned, quirks: Quirks, turn: &'r Mutex<()>, may_wait: MayWait) -> Self {
        let chunks = [(); 2].map(|()| {
            let _turn = lock(turn);
            let pinned = pin(context, queue.raw(), may_wait).ok();
            wait::wait_out(may_wait, PAUSE_AFTER_PINNING);
            pinned
        });
        Self { queue, quirks, chunks, turn, may_wait }
    }

    /// Moves pieces until `next` has no more. Nothing is running when it returns, even after a failure.
    pub fn carry<'a>(&self, way: Direction, buffer: Raw, mut next: impl FnMut() -> Option<Piece<'a>>) -> Result<()> {
        let [Some(first), Some(second)] = &self.chunks else {
            let moved = std::iter::from_fn(next).try_for_each(|Piece { host, offset }| {
                let mut command = Command::new(self.queue.raw(), &[], Some(self.may_wait), false);
                command.transfer(way, buffer, offset, host.len(), host)
            });
            // A blocking write may return before it has run, and only this queue's commands would wait for it.
            return moved.and(wait::wait_for_queue(self.may_wait, self.queue.raw(), self.quirks));
        };
        // SAFETY: each mapping holds a chunk, and lasts as long as the lane.
        let chunks = [first, second].map(|pinned| unsafe { Span::new(pinned.mapping.0, CHUNK_BYTES) });
        let mut moving: [Moving; 2] = [None, None];
        let mut run = || {
            for side in [0, 1].into_iter().cycle() {
                if let Some((event, piece)) = moving[side].take() {
                    self.land(way, event, piece, chunks[side])?;
                }
                match next() {
                    Some(piece) => self.send(way, buffer, piece, chunks[side], &mut moving[side])?,
                    None if moving[1 - side].is_none() => break,
                    None => {}
                }
            }
            Ok(())
        };
        let result: Result<()> = run();
        if result.is_err() {
            let _ = wait::wait_for_queue(self.may_wait, self.queue.raw(), self.quirks);
        }
        moving.into_iter().flatten().for_each(|(event, _)| drop(event.release()));
        result
    }

    fn send<'a>(
        &self,
        way: Direction,
        buffer: Raw,
        piece: Piece<'a>,
        chunk: Span,
        moving: &mut Moving<'a>,
    ) -> Result<()> {
        if way == Direction::Write {
            copy(piece.host, chunk, piece.host.len())?;
        }
        let _turn = lock(self.turn);
        let mut command = Command::new(self.queue.raw(), &[], None, true);
        command.transfer(way, buffer, piece.offset, piece.host.len(), chunk)?;
        *moving = Some((command.into_event().ok_or(CL_INVALID_EVENT)?, piece));
        command::flush(self.queue.raw())
    }

    fn land(&self, way: Direction, event: Owned, piece: Piece, chunk: Span) -> Result<()> {
        // Only a wait makes the device's writes visible. It takes a turn if it will return at once.
        let turn = spin_for(EAGER, || Some(lock(self.turn)).filter(|_| !matches!(event::status(event.raw()), Ok(1..))));
        let waited = wait::wait_for_events(self.may_wait, &[event.raw()]);
        let _ = event.release();
        drop(turn);
        waited?;
        if way == Direction::Read { copy(chunk, piece.host, piece.host.len()) } else { Ok(()) }
    }

    pub fn close(self) {
        for Pinned { buffer, mapping } in self.chunks.into_iter().flatten() {
            let _ = Command::new(self.queue.raw(), &[], None, false).unmap(buffer.raw(), mapping);
            let _ = wait::wait_for_queue(self.may_wait, self.queue.raw(), self.quirks);
            let _ = buffer.release();
        }
        let _ = self.queue.release();
    }
}

fn pin(context: Raw, queue: Raw, may_wait: MayWait) -> Result<Pinned> {
    let buffer = memory::create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, CHUNK_BYTES, None, false)?;
    let mut command = Command::new(queue, &[], Some(may_wait), false);
    match command.map_buffer(buffer.raw(), CL_MAP_READ | CL_MAP_WRITE, 0, CHUNK_BYTES) {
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
