//! `label` and `watch`.

use std::path::Path;

use super::options::{self, Lists, Watched, paired};
use super::render::count;
use super::{Session, misuse};
use crate::engine::Write;
use crate::label::Lessons;
use crate::notice::warn;
use crate::query::Query;
use crate::sources::{Dialect, Input, Parsed, read_entities, read_lessons, read_pairs};
use crate::store::{Rejected, Store};
use crate::text::{Matcher, check_pair};
use crate::{Entity, Label, Result, Watchlist};

impl Session {
    /// The watchlist that these files hold, and their unreadable rows, which are reported.
    pub(super) fn read_lists(
        &mut self,
        lists: &Lists,
        dialect: &Dialect,
    ) -> Result<(Watchlist, Vec<Rejected>)> {
        fn sort<T>(rows: Vec<Parsed<T>>, good: &mut Vec<T>, bad: &mut Vec<Rejected>) {
            rows.into_iter()
                .for_each(|row| row.map_or_else(|row| bad.push(row), |row| good.push(row)));
        }
        let mut watchlist = Watchlist { discover: lists.discover, ..Watchlist::default() };
        let mut rejected = Vec::new();
        for file in &lists.entities {
            sort(
                read_entities(Input::open(file)?, dialect)?,
                &mut watchlist.entities,
                &mut rejected,
            );
        }
        for file in &lists.pairs {
            sort(
                read_pairs(Input::open(file)?, dialect, check_pair)?,
                &mut watchlist.pairs,
                &mut rejected,
            );
        }
        rejected.iter().for_each(|record| self.terminal.reject(record));
        Ok((watchlist, rejected))
    }

    /// The labels in `file`, and its unreadable rows, which are reported.
    pub(super) fn read_labels(
        &mut self,
        file: &Path,
        dialect: &Dialect,
    ) -> Result<(Lessons, Vec<Rejected>)> {
        let (lessons, rejected) = read_lessons(Input::open(file)?, dialect)?;
        rejected.iter().for_each(|record| self.terminal.reject(record));
        Ok((lessons, rejected))
    }

    pub(super) fn label(&mut self, arguments: options::Label) -> Result<()> {
        let options::Label { words, suggest, top, remove, from, until, no_refit, dialect } =
            arguments;
        if suggest {
            return self.ask(Query::Suggest { top: top.unwrap_or(10) });
        }
        let one = |label| {
            (
                Lessons { labels: vec![Label { from, until, ..label }], judgements: Vec::new() },
                Vec::new(),
            )
        };
        let (lessons, rejected) = match &words[..] {
            [_] if from.or(until).is_some() => {
                misuse("--from and --until go with A B RELATION; in a file they are columns")
            }
            [file] => self.read_labels(file.as_ref(), &dialect)?,
            [a, b] if remove => one(Label::new(a, b, "")),
            [a, b, relation] => one(Label::new(a, b, relation)),
            _ => misuse("give a FILE, or A B RELATION; put quotes around names with spaces"),
        };
        if remove {
            self.require_store()?;
        }
        let door = self.door(self.options().refits(!no_refit), &[])?;
        door.write(Write::rejecting(rejected))?;
        if remove {
            let removed = door.write(Write::Unteach(lessons.clone()))?.changed;
            self.terminal.note(format_args!("Removed {}.", count(removed, "label")));
            return self.finish(door).map(drop);
        }
        let replaced = self.replaced_by(&lessons)?;
        let stored = door.write(Write::Teach(lessons.clone()))?.changed;
        self.terminal.note(format_args!("Stored {}{replaced}.", count(stored, "label")));
        let pairs = lessons.pairs().map(|(a, b)| (a.clone(), b.clone()));
        self.finish(door)?.answer(Query::Unseen(pairs.collect()))?.notes().iter().for_each(warn);
        Ok(())
    }

    /// Says which stored labels `lessons` overrule, if any.
    fn replaced_by(&self, lessons: &Lessons) -> Result<String> {
        let store = Store::for_reading(&self.store())?;
        let (known, names) = (store.get::<Lessons>()?, Matcher::new(store.get()?));
        Ok(match known.overruled_by(lessons, &names)[..] {
            [] => String::new(),
            [Label { a, b, relation, .. }, ref more @ ..] => {
                let rest = if more.is_empty() { "" } else { &format!(", and {} more", more.len()) };
                format!(", in place of {relation:?} for {a} : {b}{rest}")
            }
        })
    }

    pub(super) fn watch(
        &mut self,
        what: &Watched,
        aliases: Vec<String>,
        exclude: Vec<String>,
        group: Option<String>,
    ) -> Result<()> {
        if what.names.len() > 1 && aliases.len() + exclude.len() > 0 {
            misuse("--alias and --exclude go with one NAME");
        }
        self.rewatch(what, &Entity { name: String::new(), aliases, group, exclude }, Write::Watch)
    }

    pub(super) fn unwatch(&mut self, what: &Watched) -> Result<()> {
        self.require_store()?;
        self.rewatch(what, &Entity::default(), Write::Unwatch)
    }

    fn rewatch(
        &mut self,
        what: &Watched,
        details: &Entity,
        write: fn(Watchlist) -> Write,
    ) -> Result<()> {
        let (mut watchlist, rejected) = self.read_lists(&what.lists, &what.dialect)?;
        watchlist
            .entities
            .extend(what.names.iter().map(|name| Entity { name: name.clone(), ..details.clone() }));
        watchlist.pairs.extend(paired(&what.pair));
        let door = self.door(self.options(), &[])?;
        door.write(write(watchlist))?;
        door.write(Write::rejecting(rejected))?;
        self.finish(door).map(drop)
    }
}
