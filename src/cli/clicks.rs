//! `clicks`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::Session;
use super::door::Door;
use super::options::{Top, paired};
use super::render::{count, score, table};
use crate::clicks::{Recipe, normalised};
use crate::document::Batch;
use crate::engine::Write;
use crate::notice::printable;
use crate::query::{Alias, Answer, NearWord, Query, Scored, SimilarQuery};
use crate::sources::{Dialect, Input, logs_in, read_clicks, read_query_pairs};
use crate::{Entity, Error, Result, Watchlist};

/// A running engine is sent at most about this many bytes of clicks at a time.
const MOST_SENT: usize = 8 << 20;

/// Of one command's bad rows, so many are kept for `rejected`.
const MOST_REJECTED: usize = 10_000;

#[derive(Subcommand)]
pub enum Clicks {
    /// Add clicks, or take them back with negative counts
    #[command(after_help = "Counts add up, so a file that is ingested twice counts twice.\n\n\
        Example:\n  relflow clicks ingest clicks.tsv.gz")]
    Ingest {
        /// Tables of query,document,clicks; folders; - for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        dialect: Dialect,
    },
    /// Learn word embeddings anew from all clicks
    #[command(after_help = "Example:\n  relflow clicks train --dimensions 128 --passes 3")]
    Train(Recipe),
    /// Logged queries that mean what this one does
    #[command(after_help = "Example:\n  relflow clicks similar \"how far is a marathon\"")]
    Similar {
        /// Any query, logged or not
        #[arg(required = true)]
        query: Vec<String>,
        /// Divide the score by both lengths, which keeps short, common queries from leading
        #[arg(long)]
        cosine: bool,
        #[command(flatten)]
        top: Top,
    },
    /// Words that mean what this one does, and how well each is known
    #[command(
        visible_alias = "neighbors",
        after_help = "Example:\n  relflow clicks neighbours distance --cosine"
    )]
    Neighbours {
        /// One word
        word: String,
        /// Rank by cosine, not inner product, which keeps very common words out
        #[arg(long)]
        cosine: bool,
        #[command(flatten)]
        top: Top,
    },
    /// How alike are two queries?
    #[command(after_help = "Examples:\n  relflow clicks score \"lost card\" \"card stolen\"\n  \
        relflow clicks score --from pairs.tsv --json")]
    Score {
        /// The two queries
        #[arg(num_args = 2, value_names = ["LEFT", "RIGHT"], required_unless_present = "from", conflicts_with = "from", action = clap::ArgAction::Set)]
        pair: Vec<String>,
        /// A table with columns left and right
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        dialect: Dialect,
    },
    /// Queries that may be other names for watched things
    #[command(after_help = "Example:\n  relflow clicks aliases --accept \"big blue\"")]
    Aliases {
        /// Watch these suggestions as aliases; with none named, all of them
        #[arg(long, value_name = "ALIAS", num_args = 0..)]
        accept: Option<Vec<String>>,
    },
    /// Write the words' means in word2vec's text format
    #[command(after_help = "Example:\n  relflow clicks export > vectors.txt")]
    Export,
}

impl Session {
    pub(super) fn clicks(&mut self, command: Clicks) -> Result<()> {
        match command {
            Clicks::Ingest { files, dialect } => self.ingest_clicks(&files, &dialect),
            Clicks::Train(recipe) => self.train(recipe),
            Clicks::Similar { query, cosine, top } => {
                self.ask(Query::SimilarQueries { query: query.join(" "), top: top.top, cosine })
            }
            Clicks::Neighbours { word, cosine, top } => {
                self.ask(Query::NearWords { word, top: top.top, cosine })
            }
            Clicks::Score { pair, from, dialect } => {
                let mut pairs: Vec<_> = paired(&pair).collect();
                if let Some(file) = from {
                    pairs.extend(self.in_place(read_query_pairs(Input::open(&file)?, &dialect)?));
                }
                self.ask(Query::Scores(pairs))
            }
            Clicks::Aliases { accept: None } => self.ask(Query::Aliases),
            Clicks::Aliases { accept: Some(wanted) } => self.accept(&wanted),
            Clicks::Export => self
                .reader()?
                .embeddings()?
                .word2vec()
                .try_for_each(|line| self.terminal.line(line)),
        }
    }

    /// All rows are read first and stored together, so that a failed run can be repeated.
    fn ingest_clicks(&mut self, paths: &[PathBuf], dialect: &Dialect) -> Result<()> {
        let (mut clicks, mut rejected) = (Vec::new(), Vec::new());
        for path in paths {
            for file in logs_in(path)? {
                read_clicks(Input::open(&file)?, dialect, |row| {
                    let row = row.inspect_err(|record| self.terminal.reject(record));
                    row.map_or_else(
                        |bad| rejected.extend((rejected.len() < MOST_REJECTED).then_some(bad)),
                        |good| clicks.push(good),
                    );
                    Ok(())
                })?;
            }
        }
        let (door, mut bytes, read) = (self.door(self.options(), &[])?, 0, clicks.len());
        door.write(Write::rejecting(rejected))?;
        let mut batch = Batch::default();
        for click in clicks {
            bytes += click.query.len() + click.document.len() + 50;
            batch.clicks.push(click);
            if bytes > MOST_SENT && matches!(door, Door::Running(..)) {
                door.write(Write::Documents(std::mem::take(&mut batch)))?;
                bytes = 0;
            }
        }
        door.write(Write::Documents(batch))?;
        let hint = if matches!(door, Door::Own(_)) {
            "; `relflow clicks train` learns from them"
        } else {
            ""
        };
        self.terminal.note(format_args!("Stored {} of clicks{hint}.", count(read, "row")));
        self.finish(door).map(drop)
    }

    fn train(&mut self, recipe: Recipe) -> Result<()> {
        let (reader, bar) = (self.reader()?, self.terminal.steps("training"));
        let trained = reader.train(recipe, |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        let trained = trained?;
        if self.terminal.json {
            return self.terminal.line(json!(trained));
        }
        let (words, triples) = (count(trained.words, "word"), count(trained.triples, "triple"));
        self.terminal.line(format_args!(
            "Learned {words} in {} dimensions from {triples}.",
            trained.dimensions
        ))
    }

    fn accept(&mut self, wanted: &[String]) -> Result<()> {
        let Answer::Aliases(offered) = self.window()?.answer(Query::Aliases)? else {
            return Ok(());
        };
        let find = |wanted: &String| {
            let found = offered.iter().find(|offer| offer.alias == normalised(wanted));
            found.map(|offer| (offer, wanted.clone())).ok_or_else(|| {
                Error::NotFound(format!(
                    "{wanted:?} is not suggested; `relflow watch add NAME --alias` adds any alias"
                ))
            })
        };
        let mut chosen = wanted.iter().map(find).collect::<Result<Vec<_>>>()?;
        chosen.extend(
            offered.iter().filter(|_| wanted.is_empty()).map(|offer| (offer, offer.alias.clone())),
        );
        let entity = |(offer, alias): &(&Alias, String)| Entity {
            aliases: vec![alias.clone()],
            ..Entity::new(&offer.name)
        };
        let door = self.door(self.options(), &[])?;
        door.write(Write::Watch(Watchlist {
            entities: chosen.iter().map(entity).collect(),
            ..Watchlist::default()
        }))?;
        for (offer, alias) in &chosen {
            self.terminal.note(format_args!("{alias:?} now names {}.", offer.name));
        }
        self.finish(door).map(drop)
    }
}

pub fn queries(rows: &[SimilarQuery]) -> String {
    let rows = rows
        .iter()
        .map(|row| [row.query.clone(), score(Some(row.score)), row.documents.join("\n")]);
    table(["query", "score", "leads to"], rows, "")
}

pub fn words(rows: &[NearWord]) -> String {
    let own = score(rows.first().map(|row| row.own_variance));
    let rows = rows
        .iter()
        .map(|row| [row.word.clone(), score(Some(row.score)), score(Some(row.variance))]);
    let table = table(["word", "score", "variance"], rows, "There is no other word.");
    printable(&format!("{table}\n\nIts own variance is {own}; at 1.00 nothing is known of a word."))
}

pub fn scores(rows: &[Scored]) -> String {
    let shown =
        |row: &Scored| row.score.map_or("no evidence".into(), |score| format!("{score:.3}"));
    let rows = rows.iter().map(|row| [row.left.clone(), row.right.clone(), shown(row)]);
    table(["left", "right", "score"], rows, "No pair was asked.")
}

pub fn aliases(rows: &[Alias]) -> String {
    let rows = rows.iter().map(|r| {
        [
            r.name.clone(),
            r.alias.clone(),
            score(Some(r.overlap)),
            r.clicks.to_string(),
            r.documents.join("\n"),
        ]
    });
    let none = "No short query leads mostly where a watched name does.";
    table(["name", "alias", "overlap", "clicks", "both lead to"], rows, none)
}
