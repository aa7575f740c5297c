//! The limits of `ulimit -v` and `ulimit -d`. A driver that works in the host's memory may abort when it meets one.

#[cfg(unix)]
pub fn is_limited() -> bool {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes one `rlimit`.
        unsafe { libc::getrlimit(resource, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
    })
}

/// Whether the process could map this many more bytes. No page is touched.
#[cfg(unix)]
pub fn has_room(bytes: u64) -> bool {
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
    // SAFETY: the mapping is a new one at an address of the system's choice, and only that is unmapped.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes as usize, access, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes as usize) == 0
    }
}

#[cfg(not(unix))]
pub fn is_limited() -> bool {
    false
}

#[cfg(not(unix))]
pub fn has_room(_: u64) -> bool {
    true
}
