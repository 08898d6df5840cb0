//! The migration to format 5 of what earlier ones stored of sources' addresses, keys and all.
//!
//! The documents get the ids that their sources give them now, so that none is stored twice.

use std::collections::BTreeMap;

use url::{Position, Url};

use super::log::Store;
use crate::error::Result;
use crate::records::address;

impl Store {
    pub(super) fn take_keys_out_of_addresses(&self) -> Result<()> {
        for old in self.added_feed_ids()? {
            let key = format!("added feed {old}");
            let contact = self.cursor(&key)?.unwrap_or_default();
            if let Ok(url) = Url::parse(&old) {
                self.set_cursor(&key, None)?;
                self.add_feed(&url, &contact)?;
            }
        }

        let sources = self.old_sources()?;
        let mut links = BTreeMap::new();
        self.rewrite_web_versions(|document| {
            let id = document.id.as_deref().unwrap_or_default();
            let old = id.split(' ').next().unwrap_or_default();
            let Some((source, new)) = sources.get(old) else { return };
            document.id = Some(id.replacen(old, new, 1));
            let Some(Ok(url)) = document.url.as_deref().map(Url::parse) else { return };
            // A feed's query is known only by its hash, but a link to the feed itself has all of it.
            let is_source = url[..Position::AfterPath] == source[..Position::AfterPath];
            let link = if is_source {
                address::link(&url)
            } else {
                address::without(&url, &address::secrets(source))
            };
            if link != url.as_str() {
                links.extend(document.url.replace(link.clone()).map(|old| (old, link)));
            }
        })?;

        for (old, (source, new)) in sources.iter().filter(|(old, (_, new))| *old != new) {
            for (key, value) in self.cursors_with(old)? {
                self.set_cursor(&key, None)?;
                self.set_cursor(&key.replace(old, new), Some(&value.replace(old, new)))?;
            }
            self.replace_in_alerts(
                &format!("\"document\":\"{old}"),
                &format!("\"document\":\"{new}"),
            )?;
            let sql = "UPDATE OR REPLACE rejected SET place = replace(place, ?1, ?2), cause = replace(cause, ?1, ?2),
                record = replace(record, ?3, ?4), document = replace(document, ?3, ?4) WHERE instr(place, ?1)";
            self.database
                .execute(sql, (&source[..Position::AfterPath], address::shown(source), old, new))?;
        }
        links.iter().try_for_each(|(old, new)| {
            self.replace_in_alerts(&format!("\"{old}\""), &format!("\"{new}\""))
        })
    }

    /// What stood for each source in the keys of cursors, with its address and what does now.
    fn old_sources(&self) -> Result<BTreeMap<String, (Url, String)>> {
        let mut sources = BTreeMap::new();
        for key in self.cursors_under("")?.iter().filter(|key| !key.starts_with("added feed ")) {
            let Some(old) = key.split(' ').find(|word| word.starts_with("http")) else { continue };
            let Ok(url) = Url::parse(old) else { continue };
            let new = if key.starts_with("page ") {
                address::id(&url)
            } else {
                address::with_hidden_stem(&url, old.into())
            };
            sources.insert(old.to_owned(), (url, new));
        }
        Ok(sources)
    }

    /// The cursors whose keys have `word`, with their values.
    fn cursors_with(&self, word: &str) -> Result<Vec<(String, String)>> {
        let mut select = self
            .database
            .prepare("SELECT key, value FROM cursors WHERE instr(key || ' ', ? || ' ')")?;
        Ok(select
            .query_map([word], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?)
    }

    fn replace_in_alerts(&self, old: &str, new: &str) -> Result<()> {
        let sql = "UPDATE alerts SET alert = replace(alert, ?1, ?2),
            checksum = checksum(number, id, time, replace(alert, ?1, ?2)) WHERE instr(alert, ?1)";
        self.database.execute(sql, (old, new))?;
        Ok(())
    }
}
