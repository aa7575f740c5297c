//! The pages of host memory: those that a transfer is about to fill, and those that a driver has freed.

use super::Span;

/// Asks for huge pages. A fresh array then fills with few page faults, and freeing it, which V8's collector waits
/// for, takes a fraction of the time.
#[cfg(target_os = "linux")]
pub fn prefer_huge(span: Span) {
    const HUGE: usize = 2 << 20;
    let skipped = span.start().addr().wrapping_neg() % HUGE;
    let len = span.len().saturating_sub(skipped) / HUGE * HUGE;
    // SAFETY: the range lies within the span, and this advice changes no contents. A refusal does no harm.
    unsafe { libc::madvise(span.start().wrapping_byte_add(skipped), len, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge(_: Span) {}

/// Gives the system the pages that glibc keeps of freed memory. By itself it returns only the top of its heap.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn trim_heap() {
    // SAFETY: it takes the allocator's own locks, and touches only free memory.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn trim_heap() {}
