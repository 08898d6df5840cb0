//! `label`.

use std::path::Path;

use crate::RelationReport;
use crate::catalog::prose::count;
use crate::catalog::queries::Top;
use crate::catalog::queries::relations::{RelationsQuery, UnmatchedPhrases};
use crate::catalog::queries::similarity::Suggest;
use crate::catalog::queries::status::UnseenPairs;
use crate::error::Result;
use crate::records::{Label, LabelSet, Rejected};
use crate::sources::{Dialect, Input, read_label_set};
use crate::store::Store;
use crate::writes::documents::Append;
use crate::writes::lessons::{Teach, Unteach};
use clap::Args;
use relflow_core::time::Time;
use tracing::warn;

use super::flags::{DialectFlags, at_least_one};
use super::session::Session;
use super::usage::misuse;

#[derive(Args)]
pub struct LabelArguments {
    /// A table of a,b,relation or a,b,c,d,similar; or a pair and its relation, which may be `none`
    #[arg(required_unless_present_any = ["suggest", "starter"], num_args = 1..=3, value_name = "FILE | A B RELATION")]
    pub words: Vec<String>,
    /// Keep the other relations of these pairs
    #[arg(long, conflicts_with = "remove")]
    pub add: bool,
    /// Teach RELATION by a wording such as "X agreed to buy Y", with no example pair
    #[arg(long, value_name = "PHRASE", conflicts_with_all = ["from", "until"])]
    pub phrase: Vec<String>,
    /// Switch on relations that need no labels: the sets business, people and world, single relations, or all
    #[arg(long, value_name = "NAME", num_args = 0.., conflicts_with_all = ["words", "phrase", "from", "until"])]
    pub starter: Option<Vec<String>>,
    /// Only list the pairs whose labels would teach most
    #[arg(long, conflicts_with_all = ["words", "remove", "add", "phrase", "starter"])]
    pub suggest: bool,
    /// Suggest only sentences that may state this relation
    #[arg(long, value_name = "RELATION", requires = "suggest")]
    pub relation: Option<String>,
    /// How many to suggest [default: 10]
    #[arg(long, value_name = "K", requires = "suggest", value_parser = at_least_one())]
    pub top: Option<usize>,
    /// Remove these labels; with A B alone, all of that pair's
    #[arg(long)]
    pub remove: bool,
    /// When the relation began
    #[arg(long, value_name = "DATE")]
    pub from: Option<Time>,
    /// When the relation ended
    #[arg(long, value_name = "DATE")]
    pub until: Option<Time>,
    /// Store the labels without learning from them yet
    #[arg(long)]
    pub no_refit: bool,
    #[command(flatten)]
    pub dialect: DialectFlags,
}

impl Session {
    pub fn label(&mut self, arguments: &LabelArguments) -> Result<()> {
        if arguments.suggest {
            let top = Top { top: arguments.top.unwrap_or(Top::usual()) };
            return self.ask(&Suggest { top, relation: arguments.relation.clone() });
        }
        let (label_set, rejected) = self.given_labels(arguments)?;
        if arguments.remove {
            self.require_store()?;
        }
        let connection = self.connect_with(self.options().refits(!arguments.no_refit), &[])?;
        connection.write(Append::rejecting(rejected))?;
        let noun = match arguments {
            LabelArguments { starter: Some(_), .. } => "starter relation",
            _ if label_set.phrases.is_empty() => "label",
            _ => "phrase",
        };
        if arguments.remove {
            let removed = connection.write(Unteach { lessons: label_set })?.changed;
            self.terminal.note(format_args!("Removed {}.", count(removed, noun)));
            return self.finish(connection).map(drop);
        }

        let replaced = if arguments.add { String::new() } else { self.replaced_by(&label_set)? };
        let pairs = label_set.pairs().map(|(a, b)| (a.clone(), b.clone())).collect();
        let receipt = connection.write(Teach { lessons: label_set, add: arguments.add })?;
        let stored = receipt.changed;
        self.terminal.replaced = receipt.replaced;
        self.terminal.note(format_args!("Stored {}{replaced}.", count(stored, noun)));
        let connection = self.finish(connection)?;
        for warning in connection.rows::<String>(&UnseenPairs { pairs })? {
            warn!("{warning}");
        }
        let phrases = UnmatchedPhrases { phrase: arguments.phrase.clone() };
        for phrase in connection.rows::<String>(&phrases)? {
            warn!("the phrase {phrase:?} matches no sentence in the store");
        }
        let facts: usize = connection
            .rows::<RelationReport>(&RelationsQuery::default())?
            .iter()
            .map(|relation| relation.facts)
            .sum();
        if facts > 0 {
            self.terminal.note(format_args!("`relflow facts` lists {}.", count(facts, "fact")));
        }
        Ok(())
    }

    /// The labels that the command gives, and the unreadable rows of its file.
    fn given_labels(&mut self, arguments: &LabelArguments) -> Result<(LabelSet, Vec<Rejected>)> {
        if let Some(names) = &arguments.starter {
            return Ok((LabelSet::of_starters(names)?, Vec::new()));
        }
        if !arguments.phrase.is_empty() {
            let [relation] = &arguments.words[..] else {
                misuse("give one RELATION after --phrase, and put quotes around the phrase")
            };
            let mut lessons = LabelSet::default();
            for phrase in &arguments.phrase {
                lessons.phrases.extend(LabelSet::of_phrase(phrase, relation).phrases);
            }
            return Ok((lessons, Vec::new()));
        }
        let label = match &arguments.words[..] {
            [_] if arguments.from.or(arguments.until).is_some() => {
                misuse("--from and --until go with A B RELATION; in a file they are columns")
            }
            [file] => return self.read_labels(file.as_ref(), &arguments.dialect.dialect()),
            [a, b] if arguments.remove => Label::new(a, b, ""),
            [a, b, relation] => Label::new(a, b, relation),
            _ => misuse("give a FILE, or A B RELATION; put quotes around names with spaces"),
        };
        Ok((LabelSet::of([label.during(arguments.from, arguments.until)]), Vec::new()))
    }

    /// The labels in `file`, and its unreadable rows, which are reported.
    pub fn read_labels(
        &mut self,
        file: &Path,
        dialect: &Dialect,
    ) -> Result<(LabelSet, Vec<Rejected>)> {
        let (label_set, rejected) = read_label_set(Input::open(file)?, dialect)?;
        for record in &rejected {
            self.terminal.reject(record);
        }
        Ok((label_set, rejected))
    }

    /// Says which stored labels `label_set` overrules, if any.
    fn replaced_by(&self, label_set: &LabelSet) -> Result<String> {
        let store = Store::for_reading(&self.store())?;
        let known: LabelSet = store.get()?;
        let overruled = known.overruled_by(label_set, &store.names()?);
        let [Label { a, b, relation, .. }, more @ ..] = &overruled[..] else {
            return Ok(String::new());
        };
        let rest =
            if more.is_empty() { String::new() } else { format!(", and {} more", more.len()) };
        Ok(format!(", in place of {relation:?} for {a} : {b}{rest}"))
    }
}
