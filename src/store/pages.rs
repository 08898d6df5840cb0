//! A checksum on every page of the log, which covers what no row's checksum can: indexes, the links
//! between pages, and rows that have gone missing.
//!
//! SQLite leaves the last eight bytes of each page alone, and a thin layer over its access to files
//! seals them. Only the database file is sealed. A page in the cache or the write-ahead log has
//! zeros there, so one that another program moves into the file is unsealed, and not damaged.

#![expect(unsafe_code, reason = "SQLite's interface to files is in C")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::sync::OnceLock;

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};
use rusqlite::{Connection, OpenFlags};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::Result;

/// The name of this layer, which SQLite calls a VFS.
const NAME: &CStr = c"relflow";

/// The bytes at the end of a page that hold its checksum.
const SEAL: usize = 8;

/// The length of the file's header, and where that gives the size of a page and of its reserve.
const HEADER: usize = 100;
const PAGE_SIZE_AT: usize = 16;
const RESERVE_AT: usize = 20;

/// The header's counters and format number. Without them in the checksum, a later format is told
/// from damage whatever it does to its pages.
const UNSEALED_FIELDS: [std::ops::Range<usize>; 3] = [24..28, 60..64, 92..100];

/// Opens the database at `path`, and has its pages sealed and verified if they have room for that.
pub fn open(path: &Path, flags: OpenFlags) -> Result<Connection> {
    static REGISTERED: OnceLock<()> = OnceLock::new();
    // SAFETY: SQLite always has a default VFS, and keeps the copy, which is never freed.
    REGISTERED.get_or_init(|| unsafe {
        let system = ffi::sqlite3_vfs_find(std::ptr::null());
        let layer = sqlite3_vfs {
            szOsFile: (state_offset(system) + size_of::<FileState>()) as c_int,
            zName: NAME.as_ptr(),
            xOpen: Some(open_file),
            ..*system
        };
        ffi::sqlite3_vfs_register(&raw mut Box::leak(Box::new(Layer { layer, system })).layer, 0);
    });
    Ok(Connection::open_with_flags_and_vfs(path, flags, NAME)?)
}

/// Whether the pages of `database`, which must have been read, have room for a checksum.
pub fn are_sealed(database: &Connection) -> bool {
    reserve(database, -1) == SEAL as c_int
}

/// Has a new database, or one that is vacuumed next, make that room.
pub fn ask_for_seals(database: &Connection) {
    reserve(database, SEAL as c_int);
}

/// Asks for this many reserved `bytes` unless that is negative, and gives the earlier number.
fn reserve(database: &Connection, mut bytes: c_int) -> c_int {
    let operation = ffi::SQLITE_FCNTL_RESERVE_BYTES;
    // SAFETY: the connection is open, and this operation takes a pointer to one integer.
    unsafe {
        ffi::sqlite3_file_control(
            database.handle(),
            c"main".as_ptr(),
            operation,
            (&raw mut bytes).cast(),
        );
    }
    bytes
}

/// The checksum of the `page` at `offset`. It is never zero, which stands for none.
fn checksum(page: &[u8], offset: i64) -> [u8; SEAL] {
    let mut content = &page[..page.len() - SEAL];
    let mut seed = offset as u64;
    if offset == 0 {
        let mut header = content.split_off(..HEADER).unwrap_or_default().to_vec();
        UNSEALED_FIELDS.into_iter().for_each(|field| header[field].fill(0));
        seed = xxh3_64_with_seed(&header, 0);
    }
    // Two bits are set, so that no single flip makes it zero.
    (xxh3_64_with_seed(content, seed) | 0b11).to_le_bytes()
}

/// The size of the pages that a file with this `header` has, if they are sealed.
fn sealed_page_size(header: &[u8]) -> Option<usize> {
    let size = u16::from_be_bytes([header[PAGE_SIZE_AT], header[PAGE_SIZE_AT + 1]]);
    (usize::from(header[RESERVE_AT]) == SEAL && size >= 512).then_some(size.into())
}

/// The registered VFS, and the system's that it builds on.
#[repr(C)]
struct Layer {
    layer: sqlite3_vfs,
    system: *mut sqlite3_vfs,
}

/// What follows the system's own state of an open database file. The file's methods point here.
#[repr(C)]
struct FileState {
    methods: sqlite3_io_methods,
    system: sqlite3_io_methods,
    page_size: Option<usize>,
}

unsafe fn state_offset(system: *mut sqlite3_vfs) -> usize {
    // SAFETY: the caller gives a registered VFS.
    (unsafe { (*system).szOsFile } as usize).next_multiple_of(align_of::<FileState>())
}

/// SQLite uses a file from one thread at a time, so nothing else refers to its state meanwhile.
unsafe fn state_of<'a>(file: *mut sqlite3_file) -> &'a mut FileState {
    // SAFETY: only files that `open_file` has prepared have these methods.
    unsafe { &mut *(*file).pMethods.cast_mut().cast() }
}

unsafe extern "C" fn open_file(
    layer: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `layer` is the first field of a `Layer`, and `file` has the room that it asked for.
    unsafe {
        let system = (*layer.cast::<Layer>()).system;
        let code = (*system)
            .xOpen
            .map_or(ffi::SQLITE_CANTOPEN, |open| open(system, name, file, flags, granted));
        if code == ffi::SQLITE_OK && flags & ffi::SQLITE_OPEN_MAIN_DB != 0 {
            let state = file.byte_add(state_offset(system)).cast::<FileState>();
            let system = *(*file).pMethods;
            let methods = sqlite3_io_methods {
                xRead: Some(read),
                xWrite: Some(write),
                xDeviceCharacteristics: Some(characteristics),
                ..system
            };
            state.write(FileState { methods, system, page_size: None });
            (*file).pMethods = state.cast();
        }
        code
    }
}

unsafe extern "C" fn read(
    file: *mut sqlite3_file,
    buffer: *mut c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: SQLite gives an open file, and a buffer of that length.
    let (state, code, bytes) = unsafe {
        let system = state_of(file).system;
        let code =
            system.xRead.map_or(ffi::SQLITE_IOERR_READ, |read| read(file, buffer, length, offset));
        (state_of(file), code, std::slice::from_raw_parts_mut(buffer.cast::<u8>(), length as usize))
    };
    if code != ffi::SQLITE_OK {
        return code;
    }
    if offset == 0 && bytes.len() >= HEADER {
        state.page_size = sealed_page_size(bytes);
    }
    if state.page_size == Some(bytes.len()) {
        let expected = checksum(bytes, offset);
        let seal = &mut bytes[length as usize - SEAL..];
        if *seal != expected && *seal != [0; SEAL] {
            return ffi::SQLITE_IOERR_DATA;
        }
        seal.fill(0);
    }
    code
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    buffer: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: SQLite gives an open file, and a buffer of that length.
    let (state, mut bytes) = unsafe {
        (state_of(file), std::slice::from_raw_parts(buffer.cast::<u8>(), length as usize))
    };
    if offset == 0 && bytes.len() >= HEADER {
        state.page_size = sealed_page_size(bytes);
    }
    let sealed;
    if state.page_size == Some(bytes.len()) {
        sealed = [&bytes[..bytes.len() - SEAL], &checksum(bytes, offset)].concat();
        bytes = &sealed;
    }
    // SAFETY: the bytes have the same length, sealed or not.
    state.system.xWrite.map_or(ffi::SQLITE_IOERR_WRITE, |write| unsafe {
        write(file, bytes.as_ptr().cast(), length, offset)
    })
}

/// Has SQLite read whole pages only, since a part of one cannot be verified.
unsafe extern "C" fn characteristics(file: *mut sqlite3_file) -> c_int {
    // SAFETY: SQLite gives an open file.
    let all = unsafe { state_of(file).system.xDeviceCharacteristics.map_or(0, |ask| ask(file)) };
    all & !ffi::SQLITE_IOCAP_SUBPAGE_READ
}
