//! One record of commands, which any number of profiles share. There is no driver in here.
//!
//! Commands are numbered as they are enqueued, so a profile is the range between two *bounds*. The bounds cut the record
//! into *parts*, and a command is added to one part only. A profile's sums are the difference of two running sums.

use std::collections::BTreeMap;
use std::ops::Range;

/// How many commands a profile keeps one by one. The rest count only in its sums.
pub const MOST_SPANS: u64 = 100_000;
const SPANS_IN_PAGE: u64 = 1024;

/// All the commands of one name.
#[derive(Clone, Copy, Default)]
pub struct Total {
    pub calls: u64,
    pub nanoseconds: u64,
    pub bytes: u64,
}

#[derive(Clone, Default)]
pub struct Sums {
    /// By the index of the name.
    pub totals: Vec<Total>,
    pub failed: u64,
    /// Commands for which the driver keeps no times.
    pub untimed: u64,
}

impl Sums {
    pub fn commands(&self) -> u64 {
        self.totals.iter().map(|total| total.calls).sum::<u64>() + self.failed + self.untimed
    }

    pub fn add_command(&mut self, name: usize, nanoseconds: u64, bytes: u64) {
        self.combine_total(name, Total { calls: 1, nanoseconds, bytes }, u64::wrapping_add);
    }

    fn combine_total(&mut self, name: usize, other: Total, combine: fn(u64, u64) -> u64) {
        self.totals.resize(self.totals.len().max(name + 1), Total::default());
        let total = &mut self.totals[name];
        total.calls = combine(total.calls, other.calls);
        total.nanoseconds = combine(total.nanoseconds, other.nanoseconds);
        total.bytes = combine(total.bytes, other.bytes);
    }

    fn combine(&mut self, other: &Self, combine: fn(u64, u64) -> u64) {
        other.totals.iter().enumerate().for_each(|(name, &total)| self.combine_total(name, total, combine));
        self.failed = combine(self.failed, other.failed);
        self.untimed = combine(self.untimed, other.untimed);
    }
}

/// The commands from one bound to the next.
#[derive(Default)]
struct Part {
    /// How many profiles begin or end at its bound.
    users: usize,
    own: Sums,
    /// The running sum of the parts before it.
    before: Sums,
}

/// The spans of some consecutive commands.
pub struct Page<S> {
    pub id: u64,
    /// Those that have not been taken yet.
    pub new_spans: Vec<S>,
}

pub struct Recording<S> {
    issued: u64,
    /// By their bounds.
    parts: BTreeMap<u64, Part>,
    /// The running sums are right for the bounds below this, and for the first.
    summed_below: u64,
    pages: BTreeMap<u64, Page<S>>,
}

impl<S> Default for Recording<S> {
    fn default() -> Self {
        Self { issued: 0, parts: BTreeMap::new(), summed_below: 0, pages: BTreeMap::new() }
    }
}

impl<S> Recording<S> {
    pub fn is_unused(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn issue(&mut self) -> u64 {
        self.issued += 1;
        self.issued - 1
    }

    /// Puts a bound before the next command, and returns it.
    pub fn add_bound(&mut self) -> u64 {
        self.parts.entry(self.issued).or_default().users += 1;
        self.summed_below = self.summed_below.min(self.issued);
        self.issued
    }

    /// Returns the ids of the pages that no profile can need any more.
    pub fn remove_bound(&mut self, bound: u64) -> Vec<u64> {
        if let Some(Part { users: users @ 2.., .. }) = self.parts.get_mut(&bound) {
            *users -= 1;
            return Vec::new();
        }
        let Some(part) = self.parts.remove(&bound) else { return Vec::new() };
        let unwanted_from = self.parts.range_mut(..bound).next_back().map_or(0, |(&earlier_bound, earlier)| {
            earlier.own.combine(&part.own, u64::wrapping_add);
            earlier_bound + MOST_SPANS
        });
        let next_bound = self.parts.range(bound..).next().map_or(u64::MAX, |(&next, _)| next);
        let unwanted = self.pages.range(unwanted_from.div_ceil(SPANS_IN_PAGE)..).map(|(&index, _)| index);
        let unwanted: Vec<u64> = unwanted.take_while(|&index| index < next_bound / SPANS_IN_PAGE).collect();
        unwanted.iter().filter_map(|index| self.pages.remove(index)).map(|page| page.id).collect()
    }

    /// The sums to add a command to, unless every profile that had it has ended.
    pub fn sums_for(&mut self, number: u64) -> Option<&mut Sums> {
        let (&bound, part) = self.parts.range_mut(..=number).next_back()?;
        self.summed_below = self.summed_below.min(bound + 1);
        Some(&mut part.own)
    }

    /// Keeps a command's span if a profile may want it. A new page takes the id after `last_id`.
    pub fn keep_span(&mut self, number: u64, span: S, last_id: &mut u64) {
        if self.parts.range(..=number).next_back().is_some_and(|(bound, _)| number - bound < MOST_SPANS) {
            let page = self.pages.entry(number / SPANS_IN_PAGE).or_insert_with(|| {
                *last_id += 1;
                Page { id: *last_id, new_spans: Vec::new() }
            });
            page.new_spans.push(span);
        }
    }

    /// The sums between two bounds.
    pub fn sums(&mut self, Range { start, end }: Range<u64>) -> Sums {
        if self.summed_below <= end {
            let last_right = self.parts.range(..self.summed_below).next_back().map_or(0, |(&bound, _)| bound);
            let mut running: Option<Sums> = None;
            for (_, part) in self.parts.range_mut(last_right..=end) {
                let running = running.get_or_insert_with(|| part.before.clone());
                part.before.clone_from(running);
                running.combine(&part.own, u64::wrapping_add);
            }
            self.summed_below = end + 1;
        }
        let mut sums = self.parts[&end].before.clone();
        sums.combine(&self.parts[&start].before, u64::wrapping_sub);
        sums
    }

    /// The pages that have the spans of a profile, each with the spans that are new since it was last taken.
    pub fn take_pages(&mut self, Range { start, end }: Range<u64>) -> Vec<Page<S>> {
        let pages = self.pages.range_mut(start / SPANS_IN_PAGE..end.min(start + MOST_SPANS).div_ceil(SPANS_IN_PAGE));
        pages.map(|(_, page)| Page { id: page.id, new_spans: std::mem::take(&mut page.new_spans) }).collect()
    }
}
