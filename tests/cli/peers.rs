//! Clusters of real processes on loopback.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::{Place, eventually};

const SECRET: &str = "RELFLOW_CLUSTER_SECRET";

fn hosts(count: usize) -> String {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    listeners.iter().map(|l| l.local_addr().unwrap().to_string()).collect::<Vec<_>>().join(",")
}

/// Dropping it kills the process.
struct Process(Child, std::path::PathBuf);

impl Process {
    fn start(place: &Place, line: &str, secret: &str) -> Self {
        let log = tempfile::NamedTempFile::new_in(place.path("")).unwrap().keep().unwrap();
        let mut command = place.command(line);
        command.env(SECRET, secret).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.0);
        Self(command.spawn().unwrap(), log.1)
    }

    fn worker(place: &Place, hosts: &str, process: usize) -> Self {
        Self::start(place, &format!("worker --hosts {hosts} --process {process}"), "s")
    }

    #[track_caller]
    fn says(&self, part: &str) {
        eventually(|| std::fs::read_to_string(&self.1).unwrap().contains(part).then_some(()));
    }

    fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap();
    }

    fn send(&mut self, text: &str) {
        self.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    fn ends(mut self, code: i32) {
        drop(self.0.stdin.take());
        let status = eventually(|| self.0.try_wait().unwrap());
        let log = std::fs::read_to_string(&self.1).unwrap();
        assert!(status.code() == Some(code) && !log.contains("panicked"), "{status}: {log}");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Lots overlap in their ids, so each edits some documents of the one before.
fn lot(number: usize) -> String {
    let record = |id: usize| {
        let (pair, word) = (id % 97, (id * id + number) % 211);
        let text = format!("A{pair} r{} w{word} B{pair} in w{}.", pair % 3, id % 53);
        format!("{{\"id\":{id},\"a\":\"A{pair}\",\"b\":\"B{pair}\",\"text\":\"{text}\"}}\n")
    };
    (number * 1000..number * 1000 + 1500).map(record).collect()
}

#[track_caller]
fn assert_single_worker_result(place: &Place, lots: usize) {
    let alone = Place::new();
    alone.write("all.jsonl", (0..lots).map(lot).collect::<String>());
    alone.ok("ingest all.jsonl --workers 1");
    assert_eq!(place.ok("export counts").out, alone.ok("export counts").out);
    place.ok("refit --workers 3");
    let scores = |place: &Place| {
        let rows = place.json("like A1 B1 --top 40").into_iter();
        rows.map(|row| [row["a"].clone(), row["similarity"].clone()]).collect::<Vec<_>>()
    };
    assert_eq!(scores(place), scores(&alone));
}

#[test]
fn a_run_outlives_a_killed_and_a_frozen_worker() {
    let (place, hosts) = (Place::new(), hosts(3));
    let name =
        |process: usize| format!("process {process} ({})", hosts.split(',').nth(process).unwrap());
    place.write("flow.toml", "[[source]]\nkind = \"stdin\"\n");
    let mut leader =
        Process::start(&place, &format!("run flow.toml --workers 2 --hosts {hosts}"), "s");
    let [first, second] = [1, 2].map(|process| Process::worker(&place, &hosts, process));
    leader.says("Running");
    leader.send(&lot(0));
    place.await_documents(1500);

    leader.send(&lot(1));
    drop(first);
    leader.says(&format!("lost {}", name(1)));
    eventually(|| place.status("warnings").to_string().contains(&name(1)).then_some(()));
    let first = Process::worker(&place, &hosts, 1);
    place.await_documents(2500);

    // These are ordered from the workers before the leader knows that one is frozen.
    second.signal("STOP");
    leader.send(&lot(2));
    leader.says(&format!("lost {}", name(2)));
    second.signal("CONT");
    [leader, first, second].into_iter().for_each(|process| process.ends(0));
    assert_single_worker_result(&place, 3);
}

#[test]
fn workers_outlive_a_killed_leader_and_a_store_changes_its_workers() {
    let (place, hosts) = (Place::new(), hosts(2));
    (0..3).for_each(|number| place.write(&format!("{number}.jsonl"), lot(number)));
    place.ok("ingest 0.jsonl --workers 5");
    let worker = Process::worker(&place, &hosts, 1);
    let leader = Process::start(&place, &format!("ingest - --hosts {hosts}"), "s");
    worker.says("joined");
    drop(leader);
    worker.says("lost process 0");
    Process::start(&place, &format!("ingest 1.jsonl --workers 1 --hosts {hosts}"), "s").ends(0);
    worker.ends(0);
    place.ok("ingest 2.jsonl --workers 2");
    assert_single_worker_result(&place, 3);
}

#[test]
fn strangers_are_turned_away_and_hold_nobody_up() {
    let (place, hosts) = (Place::new(), hosts(2));
    place.write("0.jsonl", lot(0));
    let leader = Process::start(&place, &format!("ingest 0.jsonl --hosts {hosts}"), "s");
    leader.says("waiting for process 1");
    let [_silent, mut browser] =
        [(); 2].map(|()| TcpStream::connect(hosts.split(',').next().unwrap()).unwrap());
    browser.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    leader.says("it is not a relflow process");
    let impostor = Process::start(&place, &format!("worker --hosts {hosts} --process 1"), "guess");
    [&leader, &impostor].into_iter().for_each(|process| process.says("SECRET differs"));
    impostor.ends(1);
    Process::worker(&place, &hosts, 1).ends(0);
    leader.ends(0);
    assert_eq!(place.status("documents"), 1500);
}

#[test]
fn a_wrong_cluster_is_refused_before_it_starts() {
    let place = Place::filled();
    place.fails("worker --hosts 127.0.0.1:1,127.0.0.1:2 --process 2", 2, "no process 2");
    place.fails("worker --hosts 127.0.0.1:1,127.0.0.1:1 --process 1", 2, "twice");
    place.fails("ingest news.csv --hosts alpha,beta", 2, "beta:7475");
    place.fails("ingest news.csv --hosts 127.0.0.1:1,127.0.0.1:2", 1, SECRET);
}

#[test]
fn without_its_workers_a_run_still_answers_refuses_in_time_and_stops() {
    let (place, hosts) = (Place::filled(), hosts(2));
    place.write("flow.toml", "listen = \"127.0.0.1:0\"\n");
    let mut command = place.command(&format!("run flow.toml --hosts {hosts}"));
    command.env(SECRET, "s");
    let server = place.launch(command);
    eventually(|| {
        server.send("GET /metrics", "", "").1.contains("relflow_stalled 1").then_some(())
    });
    assert_eq!(server.send("GET /healthz", "", "").0, 503);
    let post =
        |id| server.send("POST /v1/documents", "", &format!("{{\"text\": \"Number {id}.\"}}"));
    let (status, why) = (0..20).map(post).find(|reply| reply.0 != 200).unwrap();
    assert!(status == 503 && why.contains("process 1"), "{why}");
    assert_eq!(place.json("like Google YouTube")[0]["a"], "Adobe");
    assert!(place.ok("export counts").out.contains("X agreed to buy Y"));
    place.fails("refit", 1, "waiting for process 1");
    server.stop();
    assert!(place.status("documents").as_u64() > Some(4));
}
