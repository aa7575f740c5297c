//! Profiles.

use super::*;
use crate::engine::commands::{MOST_SPANS, Taken, TimeSpan};

list_exports!(open_profile, close_profile, take_profile, time_on_demand);

/// Says that only profiles ask for the times of a queue's commands.
#[apply(native)]
fn time_on_demand(engine: &mut Engine, queue: Id) -> Result<()> {
    engine.time_on_demand(engine.require_live(queue, Kind::Queue)?);
    Ok(())
}

/// Opens a profile of the context of `queue`, or else of every context, and returns its number.
#[apply(native)]
fn open_profile(engine: &mut Engine, queue: Option<Id>) -> Result<u64> {
    let queue = queue.map(|id| engine.require_live(id, Kind::Queue)).transpose()?;
    Ok(engine.open_profile(queue.map(|queue| engine[queue].context_slot())))
}

/// Makes a profile take no more commands, and returns whether one that it has is still running.
#[apply(native)]
fn close_profile(engine: &mut Engine, profile: u64) -> Result<bool> {
    Ok(engine.close_profile(profile))
}

#[apply(record)]
struct Total {
    name: String,
    is_kernel: bool,
    calls: u64,
    nanoseconds: u64,
    bytes: u64,
}

/// A command's number; the index of its total, and its bytes; its queue's serial, label and device; and its start and
/// length in nanoseconds.
type Span = (u64, (usize, u64), (u64, Option<String>, usize), (f64, u64));

#[apply(record)]
struct Recording {
    first: u64,
    /// The end of the numbers whose spans are kept.
    end_of_spans: u64,
    totals: Vec<Total>,
    devices: Vec<String>,
    pages: Vec<(u64, Vec<Span>)>,
    dropped_pages: Vec<u64>,
    failed: u64,
    unfinished: u64,
    untimed: u64,
}

/// Ends a profile. Profiles that overlap share pages of spans, so each page comes with its id and with only the spans
/// that no earlier call gave. The caller keeps a page until it is among the `droppedPages`.
#[apply(native)]
fn take_profile(engine: &mut Engine, profile: u64, wants_result: bool) -> Result<Recording> {
    let Taken { numbers, sums, names, devices, pages, dropped_pages } =
        engine.take_profile(profile, wants_result).unwrap_or_default();
    let totals = names.iter().zip(&sums.totals).map(|((name, is_kernel), it)| Total {
        name: name.to_string(),
        is_kernel: *is_kernel,
        calls: it.calls,
        nanoseconds: it.nanoseconds,
        bytes: it.bytes,
    });
    let span = |it: TimeSpan| {
        let track = (it.queue_serial, it.label.map(String::from), it.clock);
        (it.number, (it.name, it.bytes), track, (it.start as f64, it.nanoseconds))
    };
    Ok(Recording {
        first: numbers.start,
        end_of_spans: numbers.end.min(numbers.start + MOST_SPANS),
        totals: totals.collect(),
        devices,
        pages: pages.into_iter().map(|page| (page.id, page.new_spans.into_iter().map(span).collect())).collect(),
        dropped_pages,
        failed: sums.failed,
        unfinished: numbers.end - numbers.start - sums.commands(),
        untimed: sums.untimed,
    })
}
