//! `init` and `completions`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use relflow::internal::error::{Error, Invalid, Result};

use crate::args;
use crate::session::Session;

const STARTER: &str = include_str!("starter.toml");

impl Session {
    pub fn init(&mut self, file: &Path) -> Result<()> {
        // Running a definition adds to the store, and discovery would swamp a chosen watchlist.
        let watched = self.stored_watchlist()?;
        let starter = if watched.entities.is_empty() && watched.pairs.is_empty() {
            STARTER.into()
        } else {
            STARTER.replace("\ndiscover =", "\n# discover =")
        };
        let written = File::create_new(file).and_then(|mut new| new.write_all(starter.as_bytes()));
        written.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Invalid::FileExists(file.into()).into(),
            _ => Error::at(file)(error),
        })?;
        let inbox = file.with_file_name("inbox");
        std::fs::create_dir_all(&inbox).map_err(Error::at(&inbox))?;
        self.terminal.note(format_args!(
            "Wrote {0}. Put documents in {1}, and start with:\n  relflow run {0}",
            file.display(),
            inbox.display()
        ));
        Ok(())
    }

    pub fn completions(&mut self, shell: clap_complete::Shell) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut args::definition(), "relflow", &mut script);
        self.terminal.line(String::from_utf8_lossy(&script).trim_end())
    }
}
