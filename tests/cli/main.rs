//! The real binary, run as users run it.

mod drift;
mod files;
mod queries;
mod running;
mod store;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// A scratch folder with a store in it.
struct Place(tempfile::TempDir);

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

/// Splits at spaces; `_` stands for a space within a word.
fn words(line: &str) -> impl Iterator<Item = String> {
    line.split(' ')
        .map(|word| if word.contains('=') { word.into() } else { word.replace('_', " ") })
}

impl Place {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A store with two acquisitions and two birthplaces.
    fn filled() -> Self {
        let place = Self::new();
        place.write(
            "names.txt",
            "Google\nYouTube\nAdobe\nMacromedia\nEinstein\nUlm\nMozart\nSalzburg\n",
        );
        place.write(
            "news.csv",
            "id,time,text,url\n1,2006-10-09,Google agreed to buy YouTube.,https://example.org/1\n\
             2,2005-04-18,Adobe agreed to buy Macromedia.,\n3,,Einstein was born in Ulm.,\n4,,Mozart was born in Salzburg.,\n",
        );
        place.ok("ingest news.csv --entities names.txt");
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relflow"));
        command.current_dir(&self.0).env_remove("RELFLOW_STORE").args(words(line));
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.code, 0, "{line}: {}", outcome.err);
        outcome
    }

    #[track_caller]
    fn fails(&self, line: &str, code: i32, message: &str) {
        let outcome = self.run(line);
        assert!(
            outcome.code == code && outcome.err.contains(message),
            "{line}: {} {}",
            outcome.code,
            outcome.err
        );
    }

    #[track_caller]
    fn json(&self, line: &str) -> Vec<Value> {
        self.ok(&format!("{line} --json"))
            .out
            .lines()
            .map(|row| serde_json::from_str(row).unwrap())
            .collect()
    }

    #[track_caller]
    fn status(&self, key: &str) -> Value {
        self.json("status")[0][key].clone()
    }
}
