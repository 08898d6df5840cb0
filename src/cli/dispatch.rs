//! Leads each command to the code that does it. The shortest are done here.

use relflow::internal::catalog::prose::count;
use relflow::internal::engine::Write;
use relflow::internal::error::Result;
use relflow::internal::platform::printable;
use relflow::internal::store::Store;

use super::args::Invocation;
use super::commands::Command;
use super::definition::Definition;
use super::session::Session;

impl Session {
    pub fn execute(&mut self, invocation: Invocation) -> Result<()> {
        let command = match invocation {
            Invocation::Query(asked) => return self.answer(asked),
            Invocation::Command(command) => *command,
        };
        match command {
            Command::Demo { serve: false, .. } => self.demo(),
            Command::Demo { serve: true, listen } => self.serve_demo(listen),
            Command::Init { file, opml: None }
                if file.extension().is_some_and(|own| {
                    own.eq_ignore_ascii_case("opml") || own.eq_ignore_ascii_case("xml")
                }) =>
            {
                self.init("relflow.toml".as_ref(), Some(&file))
            }
            Command::Init { file, opml } => self.init(&file, opml.as_deref()),
            Command::Completions { shell } => self.completions(shell),
            Command::Man { folder } => self.manual(folder.as_deref()),
            #[cfg(feature = "mcp")]
            Command::Mcp { write } => super::mcp::serve(Self::new(self.global.clone()), write),
            #[cfg(not(feature = "mcp"))]
            Command::Mcp { .. } => {
                let task = "serving an agent".into();
                Err(relflow::internal::error::Invalid::FeatureMissing { feature: "mcp", task }
                    .into())
            }
            Command::Ingest(arguments) => self.ingest(&arguments),
            Command::Label(arguments) => self.label(&arguments),
            Command::Refit { settings } => self.refit(&settings.changes),
            Command::Facts { command } => self.decide(command),
            Command::Relations { command } => self.change_relation(command),
            Command::Names { command } => self.correct(command),
            Command::Drift { review } => self.review(review),
            Command::Clicks(command) => self.clicks(command),
            Command::Watch(command) => self.watch(command),
            Command::Settings { changes } => self.settings(&changes),
            Command::Forget { id } => {
                self.require_store()?;
                self.write_one(Write::Forget(id), |erased| {
                    format!("Erased {}.", count(erased, "version"))
                })
            }
            Command::Fetch(arguments) => self.fetch(arguments),
            Command::Serve { listen } => self.run(Definition::serving(listen), None),
            Command::Backup { folder } => {
                Store::for_reading(&self.store())?.back_up(&folder)?;
                self.terminal.note(format_args!("Copied the store to {}.", folder.display()));
                Ok(())
            }
            Command::Check => self.check(),
            Command::Run { definition, peers } => {
                self.run(Definition::read(&definition)?, peers.leading(None)?)
            }
            Command::Worker { peers, process } => peers.serve(process),
        }
    }

    fn refit(&mut self, changes: &[(String, String)]) -> Result<()> {
        self.require_store()?;
        let connection = self.connect_with(self.options(), changes)?;
        self.terminal.while_spinning("refitting", || connection.refit())?;
        self.finish(connection).map(drop)
    }

    fn check(&mut self) -> Result<()> {
        let store = Store::for_reading(&self.store())?;
        let checked = self.terminal.while_spinning("checking", || store.check())?;
        let mut lines: Vec<_> =
            checked.damage.iter().chain(&checked.rebuildable).cloned().collect();
        if checked.damage.is_empty() {
            lines.push(format!("The log is whole: {} checked.", count(checked.records, "record")));
        }
        self.terminal.result(serde_json::json!(checked), printable(&lines.join("\n")))?;
        self.terminal.flush()?;
        checked.verdict()
    }

    fn settings(&mut self, changes: &[(String, String)]) -> Result<()> {
        if !changes.is_empty() {
            self.connect_with(self.options(), changes)?.close()?;
        }
        self.terminal.settings(&Store::for_reading(&self.store())?.get()?)
    }
}
