//! An engine that runs in a process of its own.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::Place;

/// Waits up to two minutes for `check` to give something.
#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let attempt = |_| {
        check().or_else(|| {
            std::thread::sleep(Duration::from_millis(40));
            None
        })
    };
    (0..3000).find_map(attempt).expect("it never happened")
}

/// Dropping it kills the process.
pub struct Running {
    child: Child,
    address: String,
}

impl Place {
    /// Runs a definition that listens on a free port, with `rest` as the rest of it.
    pub fn start(&self, rest: &str) -> Running {
        self.write("flow.toml", format!("listen = \"127.0.0.1:0\"\n{rest}"));
        self.launch(self.command("run flow.toml"))
    }

    pub fn launch(&self, mut command: Command) -> Running {
        let (log, note) = (self.path("log"), self.path(".relflow/server.json"));
        std::fs::remove_file(&note).ok();
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log).unwrap())
            .spawn();
        let mut running = Running { child: child.unwrap(), address: String::new() };
        running.address = eventually(|| {
            assert!(
                running.child.try_wait().unwrap().is_none(),
                "{:?}",
                std::fs::read_to_string(&log)
            );
            Some(
                serde_json::from_slice::<Value>(&std::fs::read(&note).ok()?).ok()?["address"]
                    .as_str()?
                    .into(),
            )
        });
        running
    }

    /// Waits until the store has this many current documents.
    #[track_caller]
    pub fn await_documents(&self, count: u64) {
        eventually(|| (self.status("documents") == count).then_some(()));
    }

    /// Waits until `status` shows a failure that holds `part`.
    #[track_caller]
    pub fn await_failure(&self, part: &str) {
        eventually(|| self.status("sources").to_string().contains(part).then_some(()));
    }

    /// The texts of the current documents, sorted.
    pub fn texts(&self) -> Vec<String> {
        let mut texts: Vec<_> = self
            .json("export documents")
            .iter()
            .map(|row| row["text"].as_str().unwrap_or("").to_owned())
            .collect();
        texts.sort();
        texts
    }
}

impl Running {
    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream
    }

    /// Sends the start of a request such as `GET /healthz`.
    pub fn open(&self, request: &str, headers: &str) -> TcpStream {
        let mut stream = self.connect();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        let headers: String = headers.lines().map(|line| format!("{line}\r\n")).collect();
        stream.write_all(format!("{request} HTTP/1.0\r\n{host}{headers}\r\n").as_bytes()).unwrap();
        stream
    }

    /// The status and body of the reply to a request.
    pub fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = self.open(request, &format!("Content-Length: {}\n{headers}", body.len()));
        let mut reply = String::new();
        stream.write_all(body.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    #[track_caller]
    pub fn json(&self, request: &str, body: &str) -> Value {
        let (status, reply) = self.send(request, "", body);
        assert_eq!(status, 200, "{request}: {reply}");
        serde_json::from_str(&reply).unwrap()
    }

    /// Sends SIGTERM, and requires a clean end.
    pub fn stop(mut self) {
        Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap();
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
