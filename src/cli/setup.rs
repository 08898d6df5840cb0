//! `init`, `completions` and `man`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::catalog::prose::count;
use crate::error::{Error, Invalid, Result};
use crate::records::too_large;
use crate::sources::web::Address;
use crate::sources::{Input, listed_in_opml};

use super::args;
use super::session::Session;

const STARTER: &str = include_str!("starter.toml");

/// The lines of the starter that a list of feeds takes the place of.
const FEED_EXAMPLE: &str = "# [[source]]\n# kind = \"feed\"\n# urls = [\"https://example.org/feed.xml\"]\n# every = \"15m\"\n";

impl Session {
    /// The source that follows the feeds in an OPML `list`.
    fn feeds_in(&mut self, list: &Path) -> Result<String> {
        let mistake = |cause| Invalid::BadDefinition { place: list.display().to_string(), cause };
        let bytes = Input::open(list)?.all_bytes()?.ok_or_else(|| mistake(too_large()))?;
        let mut lines = String::new();
        for listed in listed_in_opml(&bytes) {
            // Some readers give the addresses a scheme of their own.
            match Address::try_from(listed.replacen("feed://", "http://", 1)) {
                Ok(address) => {
                    lines += &format!("    {},\n", toml::Value::from(address.0.as_str()))
                }
                Err(cause) => self.terminal.note(format_args!("Left out {listed:?}: {cause}.")),
            }
        }
        if lines.is_empty() {
            return Err(
                mistake("it lists no feed; an OPML file gives each as `xmlUrl`".into()).into()
            );
        }
        self.terminal.note(format_args!(
            "Following {}. Sites need a way to reach you: fill in `contact` under [web].",
            count(lines.lines().count(), "feed")
        ));
        Ok(format!("[[source]]\nkind = \"feed\"\nevery = \"15m\"\nurls = [\n{lines}]\n"))
    }

    pub fn init(&mut self, file: &Path, opml: Option<&Path>) -> Result<()> {
        // Running a definition adds to the store, and discovery would swamp a chosen watchlist.
        let watched = self.stored_watchlist()?;
        let mut starter: String = if watched.entities.is_empty() && watched.pairs.is_empty() {
            STARTER.into()
        } else {
            STARTER.replace("\ndiscover =", "\n# discover =")
        };
        if let Some(list) = opml {
            starter = starter.replace(FEED_EXAMPLE, &self.feeds_in(list)?);
        }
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

    pub fn manual(&mut self, folder: Option<&Path>) -> Result<()> {
        if let Some(folder) = folder {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(args::definition(), folder));
            return written.map_err(Error::at(folder));
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(args::definition())
            .render(&mut page)
            .map_err(Error::at("the manual"))?;
        self.terminal.line(String::from_utf8_lossy(&page).trim_end())
    }

    pub fn completions(&mut self, shell: clap_complete::Shell) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut args::definition(), "relflow", &mut script);
        self.terminal.line(String::from_utf8_lossy(&script).trim_end())
    }
}
