//! Copies a store.
//!
//! Invariant: the copy's log gets its name last, once it is checked and on the disk. A backup that
//! was cut short is therefore no store.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::OpenFlags;
use rusqlite::backup::Backup;

use super::checkpoint::with_manifest;
use super::embeddings::EMBEDDINGS;
use super::feeds::FEED_KEYS;
use super::log::Store;
use super::pages;
use super::private::{self, DATABASE};
use super::table_file::Custody;
use crate::error::{Error, Invalid, Result};
use crate::view::Position;

impl Store {
    /// Copies the store, as of one moment, to a new `folder`. A writer need not pause. A damaged
    /// log is refused.
    pub fn back_up(&self, folder: &Path) -> Result<()> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Invalid::FolderNotEmpty(folder.into()).into());
        }
        folder.to_str().ok_or(Invalid::FolderNotUnicode)?;
        private::make_folder(folder).map_err(Error::at(folder))?;
        let outcome = self.copy_to(folder);
        if outcome.is_err() {
            // The folder was empty, and is left so for the next attempt.
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                fs::remove_file(entry.path()).ok();
            }
        }
        outcome
    }

    fn copy_to(&self, folder: &Path) -> Result<()> {
        self.check_not_behind()?;
        // The checkpoint goes first, so that it is no newer than the log.
        self.copy_checkpoint(folder, self.get()?).map_err(Error::at(folder))?;
        for name in
            [EMBEDDINGS, FEED_KEYS].into_iter().filter(|name| self.folder.join(name).is_file())
        {
            let copy = fs::read(self.folder.join(name))
                .and_then(|bytes| private::write(&folder.join(name), &bytes));
            copy.map_err(Error::at(folder.join(name)))?;
        }
        let draft = folder.join("log.new");
        self.copy_log(&draft)?;

        let finish = || {
            for entry in folder.read_dir()? {
                File::options().write(true).open(entry?.path())?.sync_all()?;
            }
            fs::rename(&draft, folder.join(DATABASE))?;
            let folder = folder.canonicalize()?;
            folder.ancestors().take(2).try_for_each(sync_folder)
        };
        finish().map_err(Error::at(folder))
    }

    /// Copies the checkpoint if it is whole, and has no text that the `log` has erased. A missing
    /// one is rebuilt.
    fn copy_checkpoint(&self, folder: &Path, log: Position) -> std::io::Result<()> {
        let custody = Custody::of(Some(&self.folder));
        let copy = with_manifest(&self.folder, |manifest| {
            if manifest.position.erasures < log.erasures {
                return None;
            }
            // Once they are mapped, the files stay readable whatever a writer removes.
            let files = manifest.open_files(&custody, |_| true).ok()?;
            let mut listed = manifest.files.iter().zip(files.iter().flatten());
            let copied = listed.try_for_each(|(listing, file)| {
                private::write(&folder.join(&listing.name), file.content()).map(drop)
            });
            Some(copied.and_then(|()| manifest.write(folder)))
        });
        copy.unwrap_or(Ok(()))
    }

    /// Copies the log page by page, so that checking the copy checks the original too.
    fn copy_log(&self, draft: &Path) -> Result<()> {
        private::write(draft, &[]).map_err(Error::at(draft))?;
        let mut copy = pages::open(draft, OpenFlags::default())?;
        if pages::are_sealed(&self.database) {
            // Its first page is written last, and only that tells that the others are to be sealed.
            let page_size: i64 =
                self.database.pragma_query_value(None, "page_size", |row| row.get(0))?;
            copy.pragma_update(None, "page_size", page_size)?;
            pages::ask_for_seals(&copy);
            copy.pragma_update(None, "user_version", 0)?;
        }
        // One step copies everything, as of one moment.
        Backup::new(&self.database, &mut copy)?.run_to_completion(
            i32::MAX,
            Duration::ZERO,
            None,
        )?;
        // The copy is then one file, which can be renamed.
        copy.pragma_update(None, "journal_mode", "DELETE")?;
        Self { folder: draft.into(), database: copy }.check_log()?.verdict()
    }
}

/// Makes the names in `folder` last. Only Unix can, or needs to.
fn sync_folder(folder: &Path) -> std::io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
