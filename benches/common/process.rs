//! Runs the binary, and measures what it takes. Only Linux tells the heap and the CPU time.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The binary of this build.
pub const BINARY: &str = env!("CARGO_BIN_EXE_relflow");

/// The binary that `RELEASED` names, if it does, and then this build's.
pub fn binaries() -> impl Iterator<Item = String> {
    std::env::var("RELEASED").into_iter().chain([BINARY.into()])
}

/// The kernel counts CPU time in hundredths of a second.
const TICKS_A_SECOND: f64 = 100.0;

/// What a command took.
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The peak of its resident memory that no file backs.
    pub gibibytes: f64,
}

/// A silent command of `binary` on `store`.
pub fn command(binary: &str, store: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(binary);
    command.arg("--store").arg(store).args(words).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Runs this build's binary on `store`.
pub fn relflow(store: &Path, words: &[&str]) -> Cost {
    measure(command(BINARY, store, words))
}

/// Runs `command`, which must succeed.
pub fn measure(mut command: Command) -> Cost {
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    let mut cost = Cost { seconds: 0.0, cpu_seconds: f64::NAN, gibibytes: f64::NAN };
    // Both can be read only while the process lives.
    while child.try_wait().unwrap().is_none() {
        cost.gibibytes = cost.gibibytes.max(heap(&child).unwrap_or(f64::NAN));
        cost.cpu_seconds = cpu_seconds(&child).unwrap_or(cost.cpu_seconds);
        std::thread::sleep(
            (start.elapsed() / 500).clamp(Duration::from_millis(1), Duration::from_millis(20)),
        );
    }
    assert!(child.wait().unwrap().success(), "{command:?} failed");
    Cost { seconds: start.elapsed().as_secs_f64(), ..cost }
}

/// What each of `N` processes with one worker takes, if the first runs `leader`.
pub fn in_group<const N: usize>(mut leader: Command) -> [Cost; N] {
    let free_address = || std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let hosts = [(); N].map(|()| free_address().to_string()).join(",");
    leader.args(["--hosts", &hosts, "--workers", "1"]);
    let mut leader = Some(leader);
    let worker = |number: usize| {
        command(
            BINARY,
            ".".as_ref(),
            &["worker", "--hosts", &hosts, "--process", &number.to_string()],
        )
    };
    std::thread::scope(|scope| {
        let start = |number| {
            let mut process = leader.take().unwrap_or_else(|| worker(number));
            process.env("RELFLOW_CLUSTER_SECRET", "a secret for one benchmark");
            scope.spawn(|| measure(process))
        };
        std::array::from_fn(start).map(|running| running.join().unwrap())
    })
}

fn heap(child: &Child) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / f64::from(1 << 20))
}

fn cpu_seconds(child: &Child) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).ok()?;
    // The user's and the system's time are the 12th and 13th fields after the name.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_A_SECOND)
}
