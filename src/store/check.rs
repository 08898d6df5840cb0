//! Reads a whole store, and says what in it is damaged.

use serde::Serialize;

use super::checkpoint::{Checkpoint, with_manifest};
use super::checksums::{self, SummedTable};
use super::embeddings::EmbeddingsFile;
use super::log::Store;
use super::manifest::{CHECKPOINT, Manifest};
use super::schema;
use crate::error::{Error, Result};

/// This many faults are listed for each kind of check.
const MOST_LISTED: usize = 20;

/// What a check has found.
#[derive(Debug, Default, Serialize)]
pub struct Checked {
    /// How many records were read.
    pub records: u64,
    /// What is wrong with the log, which nothing can rebuild.
    pub damage: Vec<String>,
    /// What is wrong with files that follow from the log.
    pub rebuildable: Vec<String>,
}

impl Checked {
    /// Fails if the log is damaged.
    pub fn verdict(&self) -> Result<()> {
        self.damage.first().map_or(Ok(()), |first| Err(Error::Corrupt(first.clone())))
    }

    /// Notes the damage that ended a check. Any other failure is passed on.
    fn note(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(Error::Corrupt(cause)) => {
                self.damage.push(cause);
                Ok(())
            }
            other => other,
        }
    }
}

impl Store {
    /// Checks every file of the store. A writer need not pause.
    pub fn check(&self) -> Result<Checked> {
        let mut checked = self.check_log()?;
        if checked.damage.is_empty() {
            checked.note(self.check_not_behind())?;
            checked.note(self.added_feeds().map(drop))?;
            checked.rebuildable.extend(self.checkpoint_fault()?);
        }
        let embeddings = EmbeddingsFile::of(&self.folder);
        if embeddings.modified().is_some() {
            checked.rebuildable.extend(embeddings.open().err().map(|error| error.with_hint()));
        }
        Ok(checked)
    }

    /// Checks the log's structure, and every record that has a checksum.
    pub(super) fn check_log(&self) -> Result<Checked> {
        let mut checked = Checked::default();
        for summed in checksums::ALL {
            let outcome = self.check_records(summed, &mut checked);
            checked.note(outcome)?;
        }
        let outcome = self.check_structure(&mut checked);
        checked.note(outcome)?;
        Ok(checked)
    }

    fn check_records(&self, summed: SummedTable, checked: &mut Checked) -> Result<()> {
        // A store of an earlier format lacks some tables.
        if !self.database.table_exists(None, summed.table)? {
            return Ok(());
        }
        let mut select = self.database.prepare(&format!("SELECT * FROM {}", summed.table))?;
        let mut rows = select.query([])?;
        let most = checked.damage.len() + MOST_LISTED;
        while let Some(row) = rows.next()? {
            checked.records += 1;
            if checked.damage.len() < most {
                checked.note(summed.verify(row))?;
            }
        }
        Ok(())
    }

    /// SQLite's own check finds rows that are lost, since their indexes still have them.
    fn check_structure(&self, checked: &mut Checked) -> Result<()> {
        let mut check = self.database.prepare(&format!("PRAGMA integrity_check({MOST_LISTED})"))?;
        for fault in check.query_map([], |row| row.get::<_, String>(0))? {
            checked.damage.extend(Some(fault?.replace('\n', " ")).filter(|fault| fault != "ok"));
        }
        Ok(())
    }

    /// What is wrong with the checkpoint. Having none, or an outdated one, is no fault.
    fn checkpoint_fault(&self) -> Result<Option<String>> {
        let checkpoint = Checkpoint::of(self)?;
        let is_unreadable = schema::is_current(&self.database)?
            && self.folder.join(CHECKPOINT).exists()
            && Manifest::read(&self.folder).is_none();
        let mut fault = is_unreadable.then(|| CHECKPOINT.to_owned());
        with_manifest(&self.folder, |manifest| {
            let opened = manifest.open_files(&checkpoint.custody, |_| checkpoint.is_own(manifest));
            fault = opened.err().map(String::from);
            fault.is_none().then_some(())
        });
        Ok(fault.map(|file| format!("{file} is missing or damaged; it is rebuilt from the log")))
    }
}
