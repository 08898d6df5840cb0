//! Scratch stores, running engines and mock servers for tests of the real binary.

mod mock;
mod running;

use std::path::PathBuf;
use std::process::Command;

pub use mock::{Mock, Reply};
pub use running::{Running, eventually};
use serde_json::Value;

/// A scratch folder with a store in it.
pub struct Place(tempfile::TempDir);

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Splits at spaces; `_` stands for a space within a word.
fn words(line: &str) -> impl Iterator<Item = String> {
    line.split(' ')
        .map(|word| if word.contains('=') { word.into() } else { word.replace('_', " ") })
}

impl Place {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A store with two acquisitions and two birthplaces.
    pub fn filled() -> Self {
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

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relflow"));
        command
            .current_dir(&self.0)
            .env_remove("RELFLOW_STORE")
            .env_remove("RELFLOW_TOKEN")
            .env_remove("RELFLOW_CLUSTER_SECRET")
            .env_remove("RELFLOW_CONTACT")
            .args(words(line));
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.code, 0, "{line}: {}", outcome.err);
        outcome
    }

    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, message: &str) {
        let outcome = self.run(line);
        assert!(
            outcome.code == code && outcome.err.contains(message),
            "{line}: {} {}",
            outcome.code,
            outcome.err
        );
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Value> {
        self.ok(&format!("{line} --json"))
            .out
            .lines()
            .map(|row| serde_json::from_str(row).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn status(&self, key: &str) -> Value {
        self.json("status")[0][key].clone()
    }
}

/// What `run` writes to the terminal that it is given.
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests against real servers use no terminal")]
pub fn on_terminal(run: impl FnOnce(std::process::Stdio)) -> String {
    use std::io::Read;

    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    let terminal = unlockpt(&screen).and_then(|()| ioctl_tiocgptpeer(&screen, flags)).unwrap();
    let reader = std::thread::spawn(move || {
        let mut shown = String::new();
        // A terminal that is closed ends with an error.
        std::fs::File::from(screen).read_to_string(&mut shown).ok();
        shown
    });
    run(terminal.into());
    reader.join().unwrap()
}
