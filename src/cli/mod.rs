//! The command line: a thin face over the engine and the query layer.

mod args;
mod chronicle;
mod clicks;
mod demo;
mod digest;
mod door;
mod drift;
mod eval;
mod ingest;
mod options;
mod peers;
mod render;
mod run;
mod setup;
mod teach;
mod terminal;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command, Global};
use self::options::{Names, Watch, paired};
use self::terminal::Terminal;
use crate::engine::Write;
use crate::query::Query;
use crate::sources::{Definition, Input, Parsed, read_pairs};
use crate::store::Store;
use crate::{Error, Options, Period, Result};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let mut session = Session { terminal: Terminal::new(global.json), global };
    let result = session.execute(command).and_then(|()| session.terminal.flush());
    match result {
        Ok(()) => ExitCode::from(if session.terminal.rejections > 0 { 3 } else { 0 }),
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            session.terminal.note(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Ends the process as clap does for wrong usage.
fn misuse(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

/// One command's options and output.
struct Session {
    global: Global,
    terminal: Terminal,
}

impl Session {
    fn store(&self) -> PathBuf {
        self.global.store.clone().unwrap_or_else(|| ".relflow".into())
    }

    fn options(&self) -> Options {
        match self.global.workers {
            Some(workers) => Options::default().workers(workers.into()),
            None => Options::default(),
        }
    }

    fn require_store(&self) -> Result<()> {
        if Store::exists(&self.store()) { Ok(()) } else { Err(Error::NoStore(self.store())) }
    }

    fn ask(&mut self, query: Query) -> Result<()> {
        let answer = self.window()?.answer(query)?;
        self.terminal.answer(&answer)
    }

    /// `rows`, with an empty one for each that is unreadable, so that answers line up with them.
    fn in_place<T: Default>(&mut self, rows: Vec<Parsed<T>>) -> Vec<T> {
        let place =
            |row: Parsed<T>| row.inspect_err(|bad| self.terminal.reject(bad)).unwrap_or_default();
        rows.into_iter().map(place).collect()
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        let pair = |Names { a, b }| (a, b);
        match command {
            Command::Drift(arguments) => self.drift(arguments),
            Command::Timeline { pair, every, csv } => self.timeline(pair, every, csv),
            Command::Digest { filter } => self.digest(&filter),
            Command::Eval(what) => self.eval(what),
            Command::Clicks(command) => self.clicks(command),
            Command::Demo { serve: false, .. } => self.demo(),
            Command::Demo { listen, .. } => {
                let mut definition = Definition::serving(listen);
                definition.alerts.quiet = true;
                self.load_demo().and_then(|_| self.run(definition, None))
            }
            Command::Init { file } => self.init(&file),
            Command::Completions { shell } => self.completions(shell),
            Command::Ingest(arguments) => self.ingest(&arguments),
            Command::Label(arguments) => self.label(arguments),
            Command::Run { definition, peers } => {
                self.run(Definition::read(&definition)?, peers.leading(None)?)
            }
            Command::Worker { peers, process } => peers.serve(process),
            Command::Serve { listen } => self.run(Definition::serving(listen), None),
            Command::Fetch { pair, search, contact } => self.fetch(pair, &search, contact),
            Command::Backup { folder } => {
                Store::for_reading(&self.store())?.back_up(&folder)?;
                self.terminal.note(format_args!("Copied the store to {}.", folder.display()));
                Ok(())
            }
            Command::Watch(Watch::Add { what, alias, exclude, group }) => {
                self.watch(&what, alias, exclude, group)
            }
            Command::Watch(Watch::Remove(what)) => self.unwatch(&what),
            Command::Watch(Watch::List) => self.ask(Query::Watchlist),
            Command::Refit { tuning } => {
                self.require_store()?;
                let door = self.door(self.options(), &tuning.settings)?;
                let spinner = self.terminal.spinner("refitting");
                door.refit()?;
                spinner.finish_and_clear();
                self.finish(door).map(drop)
            }
            Command::Forget { id } => {
                self.require_store()?;
                let door = self.door(self.options(), &[])?;
                let erased = door.write(Write::Forget(id))?.changed;
                self.terminal.note(format_args!("Erased {}.", render::count(erased, "version")));
                self.finish(door).map(drop)
            }
            Command::Settings { changes } => {
                if !changes.is_empty() {
                    self.door(self.options(), &changes)?.close()?;
                }
                self.terminal.settings(&Store::for_reading(&self.store())?.get()?)
            }
            Command::Export { what } => {
                let reader = self.reader()?;
                self.terminal.export(what, |each| reader.export(what, each))
            }
            Command::Sim { pair: one, c, d, period } => {
                self.ask(Query::Sim { pairs: [pair(one), (c, d)], period })
            }
            Command::Like { pair: first, also, top, period } => {
                let examples = std::iter::once(pair(first)).chain(paired(&also)).collect();
                self.ask(Query::Like { examples, top: top.top, period })
            }
            Command::Classify { pair, from, dialect, period } => {
                let mut pairs: Vec<_> = paired(&pair).collect();
                if let Some(file) = from {
                    pairs.extend(self.in_place(read_pairs(
                        Input::open(&file)?,
                        &dialect,
                        |_, _| Ok(()),
                    )?));
                }
                self.ask(Query::Classify { pairs, period })
            }
            Command::Analogy { pair: example, c, top, period } => {
                self.ask(Query::Analogy { example: pair(example), c, top: top.top, period })
            }
            Command::Explain { pair: one, top, period, compare, versus } => {
                let split = |at| {
                    [Period::between(period.since, Some(at)), Period::new(Some(at), period.at)]
                };
                self.ask(match compare.map(split).or(versus.map(|other| [period, other])) {
                    Some(periods) => Query::Compare { pair: pair(one), top: top.top, periods },
                    None => Query::Explain { pair: pair(one), top: top.top, period },
                })
            }
            Command::Clusters { number, top } => self.ask(Query::Clusters { number, top: top.top }),
            Command::Entity { name, top } => self.ask(Query::Entity { name, top: top.top }),
            Command::Status => self.ask(Query::Status),
            Command::Rejected => self.ask(Query::Rejected(None)),
        }
    }
}
