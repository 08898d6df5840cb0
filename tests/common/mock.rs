//! An HTTP server on loopback whose replies a test decides.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    /// The path and query, decoded.
    pub target: String,
    /// The header lines in lower case.
    pub headers: String,
    pub body: String,
    pub time: Instant,
}

pub enum Reply {
    /// Status, header lines and body.
    Whole(u16, String, Vec<u8>),
    /// Promises more than it sends.
    CutOff,
    /// Sends this many bytes a millisecond until the client gives up, or for half a minute.
    Endless(usize),
}

impl Reply {
    pub fn ok(body: impl ToString) -> Self {
        Self::with(200, "", body)
    }

    pub fn with(status: u16, headers: &str, body: impl ToString) -> Self {
        Self::Whole(
            status,
            headers.lines().map(|line| format!("{line}\r\n")).collect(),
            body.to_string().into(),
        )
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `answer` gets each request, and how often its target was asked for before.
    pub fn start(answer: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Self {
        let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
        let this = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let seen = this.seen.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, answer) = (seen.clone(), answer.clone());
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    let before = seen
                        .lock()
                        .unwrap()
                        .iter()
                        .filter(|earlier| earlier.target == request.target)
                        .count();
                    seen.lock().unwrap().push(request.clone());
                    write(stream, answer(&request, before)).ok()
                });
            }
        });
        this
    }

    /// The requests so far whose target holds `part`.
    pub fn requests(&self, part: &str) -> Vec<Request> {
        self.seen
            .lock()
            .unwrap()
            .iter()
            .filter(|request| request.target.contains(part))
            .cloned()
            .collect()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut stream = BufReader::new(stream);
    let lines: Vec<_> =
        (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let target = lines.first()?.split(' ').nth(1)?;
    let decoded: Vec<_> = url::form_urlencoded::parse(target.as_bytes())
        .map(|(name, value)| if value.is_empty() { name.into() } else { format!("{name}={value}") })
        .collect();
    let (headers, mut body) = (lines[1..].join("\n").to_lowercase(), String::new());
    let length =
        headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some(Request { target: decoded.join("&"), headers, body, time: Instant::now() })
}

fn write(mut stream: TcpStream, reply: Reply) -> std::io::Result<()> {
    match reply {
        Reply::Whole(status, headers, body) => {
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
                body.len()
            )?;
            stream.write_all(&body)
        }
        Reply::CutOff => {
            write!(stream, "HTTP/1.1 200 X\r\nContent-Length: 999\r\n\r\nAcme sued Globex.")
        }
        Reply::Endless(bytes) => {
            write!(stream, "HTTP/1.1 200 X\r\n\r\n")?;
            (0..30_000).try_for_each(|_| {
                std::thread::sleep(std::time::Duration::from_millis(1));
                stream.write_all(&vec![b' '; bytes])
            })
        }
    }
}
