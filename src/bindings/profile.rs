//! Profiles.

use super::*;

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

#[apply(record)]
struct Track {
    serial: u64,
    label: Option<String>,
    device: usize,
}

#[apply(record)]
struct Recording {
    totals: Vec<Total>,
    devices: Vec<String>,
    tracks: Vec<Track>,
    spans: Vec<(usize, u64, (u64, u64), u64)>,
    dropped: u64,
    failed: u64,
    unfinished: u64,
    untimed: u64,
}

/// Ends a profile. A span has the index of its total, its track's serial, its start and length in nanoseconds, and its
/// bytes. Each device's first span starts at 0.
#[apply(native)]
fn take_profile(engine: &mut Engine, profile: u64, wants_spans: bool) -> Result<Recording> {
    let profile = engine.take_profile(profile).unwrap_or_default();
    let totals = profile.totals.iter().map(|it| Total {
        name: it.name.to_string(),
        is_kernel: it.is_kernel,
        calls: it.calls,
        nanoseconds: it.nanoseconds,
        bytes: it.bytes,
    });
    let tracks = profile.tracks.iter().map(|(&serial, it)| Track {
        serial,
        label: it.label.as_deref().map(String::from),
        device: it.device,
    });
    let spans = profile.spans.iter().filter(|_| wants_spans).filter_map(|it| {
        let origin = profile.clocks[profile.tracks.get(&it.track)?.device].origin;
        Some((it.total, it.track, (it.start - origin, it.nanoseconds), it.bytes))
    });
    Ok(Recording {
        totals: totals.collect(),
        devices: profile.clocks.iter().map(|clock| clock.device_name.trim().to_owned()).collect(),
        tracks: tracks.collect(),
        spans: spans.collect(),
        dropped: profile.dropped,
        failed: profile.failed,
        unfinished: profile.unfinished,
        untimed: profile.untimed,
    })
}
