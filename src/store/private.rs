//! Keeps a store's files from other users.
//!
//! A new store is its owner's alone. Later files get the permissions of the log, so a store that
//! its owner has opened to a group stays so.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The log's name in the store.
pub const DATABASE: &str = "log.sqlite";

/// Makes `folder` if need be, and closes it to others if it is empty.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    if folder.read_dir()?.next().is_none() {
        // A mounted volume may belong to somebody else. The files in it are closed all the same.
        fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
    }
    Ok(())
}

/// The options with which to create the file at `path` in a store.
#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
pub fn options(path: &Path) -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        let log = path.with_file_name(DATABASE).metadata();
        options.mode(log.map_or(0o600, |log| log.mode() & 0o666 | 0o600));
    }
    options
}

/// Writes the file at `path` in a store.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = options(path).write(true).create(true).truncate(true).open(path)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Replaces the file at `path` at one stroke, once `bytes` are on the disk.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{:x}.new", rand::random::<u64>()));
    let outcome = write(&draft, bytes)
        .and_then(|file| file.sync_all())
        .and_then(|()| fs::rename(&draft, path));
    if outcome.is_err() {
        fs::remove_file(&draft).ok();
    }
    outcome
}
