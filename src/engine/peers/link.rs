//! The connection to one other process, as timely's transport is given it.
//!
//! Timely panics when a peer dies and hangs when one freezes. So a link carries its bytes in
//! frames, with a heartbeat between them, and hands timely whole messages only. When any link of a
//! process fails, all of them end as if their peers had said goodbye, and the [`Alarm`] says why.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use crate::error::Crash;
use crate::platform::{locked, spawn};

/// The pause between heartbeats.
const BEAT: Duration = Duration::from_millis(500);

/// A peer that sends nothing for this long is frozen, or cut off.
pub const SILENCE: Duration = Duration::from_secs(5);

/// The most bytes in a frame. A frame starts with its length, which is 0 for a heartbeat.
const FRAME: usize = 1 << 20;

/// In place of a length, this plus a process's number says that the sender has lost that process.
const BLAME: u32 = 1 << 31;

/// Timely's last message: a header of six zeros.
const GOODBYE: [u8; 48] = [0; 48];

/// A process that is gone, and how that showed.
#[derive(Clone, Debug)]
pub struct Loss {
    pub process: usize,
    pub cause: String,
}

/// Why the workers of one process must end early: the first loss among its links, or a panic.
#[derive(Default)]
pub struct Alarm {
    loss: OnceLock<Loss>,
    crash: OnceLock<Crash>,
    lines: Mutex<Vec<Weak<Line>>>,
}

impl Alarm {
    /// The loss, if there has been one.
    pub fn loss(&self) -> Option<&Loss> {
        self.loss.get()
    }

    /// Whether the workers must end.
    pub fn is_raised(&self) -> bool {
        self.loss.get().is_some() || self.crash.get().is_some()
    }

    /// Fails if a worker of this process has panicked.
    pub fn check_crash(&self) -> Result<(), Crash> {
        self.crash.get().cloned().map_or(Ok(()), Err)
    }

    /// Notes a worker's panic, and cuts every link, so that the peers see this process as lost.
    pub fn raise_crash(&self, crash: Crash) {
        self.crash.set(crash).ok();
        for line in locked(&self.lines).iter().filter_map(Weak::upgrade) {
            line.socket.shutdown(Shutdown::Both).ok();
        }
    }

    /// Ends every link. The other peers are told who is to blame, lest they blame this process.
    pub fn raise(&self, loss: Loss) {
        let blame = BLAME + loss.process as u32;
        if self.loss.set(loss).is_ok() {
            let mut lines: Vec<_> = locked(&self.lines).iter().filter_map(Weak::upgrade).collect();
            lines.sort_by_key(|line| BLAME + line.peer as u32 == blame);
            for line in lines {
                if BLAME + line.peer as u32 != blame {
                    line.send(blame, &[]).ok();
                }
                line.socket.shutdown(Shutdown::Both).ok();
            }
        }
    }
}

struct Line {
    peer: usize,
    socket: TcpStream,
    /// Held while a frame is written.
    turn: Mutex<()>,
}

impl Line {
    fn send(&self, head: u32, body: &[u8]) -> io::Result<()> {
        let _turn = locked(&self.turn);
        (&self.socket).write_all(&[&head.to_le_bytes(), body].concat())
    }
}

/// One end of a connection.
pub struct Link {
    line: Arc<Line>,
    alarm: Arc<Alarm>,
    received: Vec<u8>,
    /// How much of `received` timely has read, and where its whole messages end.
    read: usize,
    whole: usize,
    has_ended: bool,
}

impl Link {
    /// Starts the heartbeat on a socket whose other end has proved to be `peer`.
    pub fn new(socket: TcpStream, peer: usize, alarm: &Arc<Alarm>) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(SILENCE))?;
        socket.set_write_timeout(Some(4 * SILENCE))?;
        let line = Arc::new(Line { peer, socket, turn: Mutex::default() });
        let heart = Arc::downgrade(&line);
        locked(&alarm.lines).push(heart.clone());
        spawn("heartbeat", move || {
            while heart.upgrade().is_some_and(|line| line.send(0, &[]).is_ok()) {
                std::thread::sleep(BEAT);
            }
        });
        Ok(Self::on(line, alarm.clone()))
    }

    fn on(line: Arc<Line>, alarm: Arc<Alarm>) -> Self {
        Self { line, alarm, received: Vec::new(), read: 0, whole: 0, has_ended: false }
    }

    /// Whether the peer's heartbeats are still coming, while it has nothing else to send.
    pub fn is_open(&self) -> bool {
        self.line.send(0, &[]).is_ok()
    }

    /// The next frame, before timely has the link. It is empty for a heartbeat.
    pub fn frame(&mut self) -> Result<Vec<u8>, Loss> {
        self.receive().map(|()| std::mem::take(&mut self.received))
    }

    fn receive(&mut self) -> Result<(), Loss> {
        let (mut socket, process, mut head) = (&self.line.socket, self.line.peer, [0; 4]);
        let lost = |error: io::Error| {
            let cause = match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                    format!("it has been silent for {} seconds", SILENCE.as_secs())
                }
                _ => "its connection closed".into(),
            };
            Loss { process, cause }
        };
        socket.read_exact(&mut head).map_err(lost)?;
        match u32::from_le_bytes(head) {
            blame @ BLAME.. => Err(Loss {
                process: (blame - BLAME) as usize,
                cause: format!("process {process} cannot reach it"),
            }),
            length if length as usize > FRAME => Err(lost(ErrorKind::InvalidData.into())),
            length => {
                let start = self.received.len();
                self.received.resize(start + length as usize, 0);
                socket.read_exact(&mut self.received[start..]).map_err(lost)
            }
        }
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.read == self.whole {
            if self.has_ended {
                // Closing a socket with unread heartbeats could destroy what was last written.
                while self.alarm.loss().is_none() && self.frame().is_ok() {}
                (self.read, self.whole) = (0, 0);
                return Ok(0);
            }
            self.received.drain(..self.read);
            (self.read, self.whole) = (0, 0);
            if let Err(loss) = self.receive() {
                self.alarm.raise(loss);
                self.received = GOODBYE.into();
            }
            while let Some(header) = MessageHeader::try_read(&self.received[self.whole..]) {
                self.whole += header.required_bytes();
                self.has_ended = header.length == 0;
            }
        }
        let length = (&self.received[self.read..self.whole]).read(buffer)?;
        self.read += length;
        Ok(length)
    }
}

impl Write for Link {
    /// A failure is left to the reading end, which may yet learn who is to blame.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let frame = &bytes[..bytes.len().min(FRAME)];
        if self.line.send(frame.len() as u32, frame).is_err() {
            self.line.socket.shutdown(Shutdown::Both).ok();
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::on(self.line.clone(), self.alarm.clone()))
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _turn = locked(&self.line.turn);
        self.line.socket.shutdown(how).or(Ok(()))
    }
}
