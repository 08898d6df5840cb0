//! Keeps a mapped file that is cut short from ending the process.
//!
//! Reading past the new end raises SIGBUS. Zeros are then mapped in the file's place, the read goes
//! on, and whoever owns the file is told to trust nothing that came of it.

use std::ops::Range;

/// Is given the address of a failed read, and gives those of the file there if it is the caller's.
/// It runs on the thread that read, which is in the midst of no lock or allocation.
pub type Owner = fn(usize) -> Option<Range<usize>>;

/// Has `owner` asked about each such read from now on. Only the first call counts.
#[cfg(unix)]
#[expect(unsafe_code, reason = "handling a signal")]
pub fn survive_truncation(owner: Owner) {
    use std::sync::OnceLock;

    static INSTALLED: OnceLock<(Owner, libc::sigaction)> = OnceLock::new();

    extern "C" fn handle(_: libc::c_int, about: *mut libc::siginfo_t, _: *mut libc::c_void) {
        let Some((owner, earlier)) = INSTALLED.get() else { return };
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the system describes the fault, and the range is a whole mapping that is only read.
        unsafe {
            let is_mended = owner((*about).si_addr().addr()).is_some_and(|file| {
                let start = std::ptr::without_provenance_mut(file.start);
                libc::mmap(start, file.len(), libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
            });
            if !is_mended {
                // The read is repeated, and then fails as it would have without this handler.
                libc::sigaction(libc::SIGBUS, earlier, std::ptr::null_mut());
            }
        }
    }

    // SAFETY: all zeros are a valid action, and the handler has the type that the flag announces.
    INSTALLED.get_or_init(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        let mut earlier = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, &mut earlier);
        (owner, earlier)
    });
}

/// Windows lets nobody cut a mapped file short.
#[cfg(not(unix))]
pub fn survive_truncation(_: Owner) {}
