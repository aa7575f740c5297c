//! The weight of all live handles, and the point at which the policy in `lib/` wants to be asked again.

use crate::driver::Kind;
use std::time::{Duration, Instant};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

/// What an object weighs beyond its bytes of device memory: a stand-in for the driver memory that nobody can measure.
#[inline(always)]
pub fn weight_of(kind: Kind) -> u64 {
    match kind {
        Kind::Context => 24 * MIB,
        Kind::Program => 3 * MIB,
        Kind::Queue | Kind::Device => MIB,
        Kind::Mapping => 256 * KIB,
        Kind::Event | Kind::Kernel | Kind::Sampler | Kind::Mem | Kind::Svm | Kind::Platform => 20 * KIB,
    }
}

/// The policy is due once the weight has risen by `step` from its lowest since the last time, though not before
/// `not_before` unless the weight has reached `ceiling`. At first it is due at once.
#[derive(Default)]
pub struct Gauge {
    pub weight: u64,
    pub floor: u64,
    /// Counts as a rise, though it weighs nothing.
    pub head_start: u64,
    step: u64,
    ceiling: u64,
    not_before: Option<Instant>,
}

impl Gauge {
    #[inline(always)]
    pub fn add(&mut self, weight: u64) {
        self.weight += weight;
    }

    #[inline(always)]
    pub fn remove(&mut self, weight: u64) {
        self.weight -= weight;
        self.floor = self.floor.min(self.weight);
    }

    /// Brings the next young collection nearer, since that is cheap beside a build and dropped programs fragment the
    /// driver's heap. More weight would do so too, but a cache of live programs would then excuse as much garbage.
    pub fn note_build(&mut self) {
        self.head_start += 16 * MIB;
    }

    pub fn arm(&mut self, step: u64, ceiling: u64, delay: Duration) {
        (self.floor, self.head_start) = (self.weight, 0);
        (self.step, self.ceiling, self.not_before) = (step, ceiling, Instant::now().checked_add(delay));
    }

    #[inline(always)]
    pub fn is_due(&mut self) -> bool {
        self.weight - self.floor + self.head_start >= self.step && self.is_due_by(Instant::now())
    }

    #[cold]
    fn is_due_by(&mut self, now: Instant) -> bool {
        let due = self.weight >= self.ceiling || self.not_before.is_none_or(|time| now >= time);
        if !due {
            // Reading the clock at every create would show, so look again a little further on.
            let rise = self.step.saturating_sub(MIB);
            (self.floor, self.head_start) = (self.weight.saturating_sub(rise), rise.saturating_sub(self.weight));
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn explicit_releases_keep_it_from_falling_due() {
        let mut gauge = Gauge::default();
        gauge.arm(32 * MIB, 0, Duration::ZERO);
        for _ in 0..10 {
            assert!(!gauge.is_due());
            gauge.add(64 * MIB);
            gauge.remove(64 * MIB);
        }
        gauge.add(64 * MIB);
        assert!(gauge.is_due());
    }

    #[test]
    fn two_builds_make_it_fall_due_and_weigh_nothing() {
        let mut gauge = Gauge::default();
        gauge.arm(32 * MIB, 0, Duration::ZERO);
        gauge.note_build();
        assert!(!gauge.is_due());
        gauge.note_build();
        assert!(gauge.is_due() && gauge.weight == 0);
    }

    #[test]
    fn a_delay_holds_only_below_the_ceiling() {
        let mut gauge = Gauge::default();
        gauge.arm(32 * MIB, 100 * MIB, Duration::from_secs(3600));
        gauge.add(64 * MIB);
        assert!(!gauge.is_due());
        gauge.add(64 * MIB);
        assert!(gauge.is_due());
    }
}
