//! A hub on the loopback interface, which serves one folder as every model.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use relflow_models::Hub;
use ring::digest::{SHA256, digest};
use tempfile::TempDir;

use crate::tiny::{self, Family};

/// Where every branch stands.
pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Sound,
    /// Changes a byte of the weights.
    Damages,
    /// Hangs up halfway through the weights, and gives no checksum.
    HangsUp,
    /// Gives neither commits nor checksums.
    PlainFiles,
    /// Answers for weights with a redirect to another server, which has tags of its own and
    /// redirects once more.
    Redirects,
}

pub struct MockHub {
    /// Leads to this hub and to empty caches.
    pub settings: Hub,
    pub model: TempDir,
    requests: Arc<Mutex<Vec<String>>>,
    _caches: TempDir,
}

impl MockHub {
    pub fn new(family: Family, behaviour: Behaviour) -> Self {
        let model = tiny::model(family);
        let requests = Arc::default();
        let storage = serve(model.path(), Behaviour::PlainFiles, String::new(), &requests);
        let caches = tempfile::tempdir().unwrap();
        let settings = Hub {
            endpoint: serve(model.path(), behaviour, storage, &requests),
            token: None,
            cache: caches.path().join("hub"),
            offline: false,
            progress: None,
        };
        Self { settings, model, requests, _caches: caches }
    }

    /// The heads of the requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// Starts a server, and gives its address.
fn serve(
    folder: &Path,
    behaviour: Behaviour,
    storage: String,
    requests: &Arc<Mutex<Vec<String>>>,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let folder = folder.to_owned();
    let requests = Arc::clone(requests);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request = read_head(&stream);
            requests.lock().unwrap().push(request.clone());
            _ = stream.write_all(&answer(&request, &folder, behaviour, &storage));
        }
    });
    address
}

fn read_head(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn answer(request: &str, folder: &Path, behaviour: Behaviour, storage: &str) -> Vec<u8> {
    let head = |status: &str, length: usize, more: &str| {
        format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n{more}\r\n")
    };
    let path = request.split(' ').nth(1).unwrap();
    let file = path.rsplit('/').next().unwrap();
    if path.starts_with("/moved/") {
        return head("302 Found", 0, &format!("location: /{file}\r\n")).into();
    }
    let Ok(mut body) = std::fs::read(folder.join(file)) else {
        return head("404 Not Found", 0, "").into();
    };
    let length = body.len();
    let sha256: String =
        digest(&SHA256, &body).as_ref().iter().map(|b| format!("{b:02x}")).collect();
    let mut headers = format!("x-repo-commit: {COMMIT}\r\nx-linked-etag: \"{sha256}\"\r\n");
    match (behaviour, file) {
        (Behaviour::PlainFiles, _) if storage.is_empty() => {
            headers = format!("etag: \"{}\"\r\n", "f".repeat(64));
        }
        (Behaviour::PlainFiles, _) => headers.clear(),
        (Behaviour::Damages, "model.safetensors") => body[length - 1] ^= 1,
        (Behaviour::HangsUp, "model.safetensors") => {
            headers.clear();
            body.truncate(length / 2);
        }
        (Behaviour::Redirects, "model.safetensors") => {
            return head("302 Found", 0, &format!("{headers}location: {storage}/moved/{file}\r\n"))
                .into();
        }
        _ => {}
    }
    if request.starts_with("HEAD") {
        body.clear();
    }
    [head("200 OK", length, &headers).into(), body].concat()
}
