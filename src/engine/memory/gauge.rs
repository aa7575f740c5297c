//! The weight of all live handles, and the point at which the policy in `lib/` wants to be asked again.

use crate::driver::Kind;
use crate::js::record;
use macro_rules_attribute::apply;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

/// What dropping some objects without a collection would cost.
#[apply(record)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight {
    /// Their device memory.
    pub bytes: u64,
    /// A stand-in for the rest of what the driver spends on them, which nobody can measure.
    pub overhead: u64,
}

impl Weight {
    #[inline(always)]
    pub fn of(kind: Kind, bytes: u64) -> Self {
        let overhead = match kind {
            Kind::Context => 24 * MIB,
            Kind::Program => 3 * MIB,
            Kind::Queue | Kind::Device => MIB,
            Kind::Mapping => 256 * KIB,
            Kind::Event | Kind::Kernel | Kind::Sampler | Kind::Mem | Kind::Svm | Kind::Platform => 20 * KIB,
        };
        Self { bytes, overhead }
    }

    /// Combines the two measures of each.
    #[inline(always)]
    pub fn with(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self { bytes: combine(self.bytes, other.bytes), overhead: combine(self.overhead, other.overhead) }
    }
}

/// The policy is due once either measure has risen by its step, from its lowest since the gauge was last armed. At
/// first it is due at once.
#[derive(Default)]
pub struct Gauge {
    weight: Weight,
    /// Releases take this down again, so a program that releases for itself never reaches the step.
    rise: Weight,
    step: Weight,
}

impl Gauge {
    pub fn weight(&self) -> Weight {
        self.weight
    }

    pub fn rise(&self) -> Weight {
        self.rise
    }

    #[inline(always)]
    pub fn add(&mut self, weight: Weight) {
        self.weight = self.weight.with(weight, u64::wrapping_add);
        self.rise = self.rise.with(weight, u64::wrapping_add);
    }

    #[inline(always)]
    pub fn remove(&mut self, weight: Weight) {
        self.weight = self.weight.with(weight, u64::wrapping_sub);
        self.rise = self.rise.with(weight, u64::saturating_sub);
    }

    /// Brings the next young collection nearer, since that is cheap beside a build and dropped programs fragment the
    /// driver's heap. More weight would do so too, but a cache of live programs would then excuse as much garbage.
    pub fn note_build(&mut self) {
        self.rise.overhead += 16 * MIB;
    }

    pub fn arm(&mut self, step: Weight) {
        (self.rise, self.step) = (Weight::default(), step);
    }

    /// Keeps the rise so far. A step of nothing sends the next create to the policy.
    pub fn set_step(&mut self, step: Weight) {
        self.step = step;
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.rise.bytes >= self.step.bytes || self.rise.overhead >= self.step.overhead
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn armed() -> Gauge {
        let mut gauge = Gauge::default();
        gauge.arm(Weight { bytes: 32 * MIB, overhead: 32 * MIB });
        gauge
    }

    #[test]
    fn explicit_releases_keep_it_from_falling_due() {
        let (mut gauge, buffer) = (armed(), Weight::of(Kind::Mem, 64 * MIB));
        for _ in 0..10 {
            assert!(!gauge.is_due());
            gauge.add(buffer);
            gauge.remove(buffer);
        }
        gauge.add(buffer);
        assert!(gauge.is_due());
    }

    #[test]
    fn two_builds_make_it_fall_due_and_weigh_nothing() {
        let mut gauge = armed();
        gauge.note_build();
        assert!(!gauge.is_due());
        gauge.note_build();
        assert!(gauge.is_due() && gauge.weight() == Weight::default());
    }

    #[test]
    fn a_large_step_in_bytes_excuses_no_more_events() {
        let mut gauge = Gauge::default();
        gauge.arm(Weight { bytes: 4096 * MIB, overhead: 32 * MIB });
        (0..2000).for_each(|_| gauge.add(Weight::of(Kind::Event, 0)));
        assert!(gauge.is_due());
    }
}
