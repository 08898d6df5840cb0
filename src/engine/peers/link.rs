//! The connection to one other process, as timely's transport is given it.
//!
//! Timely panics when a peer dies and hangs when one freezes. So a link carries its bytes in
//! frames, with heartbeats between them.
//!
//! Invariant: timely sees whole messages only, and never an error. When any link of a process
//! fails, all of them end as if their peers had closed them, and the [`Alarm`] says why.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use super::tls::Channel;
use crate::error::Crash;
use crate::platform::{locked, spawn};

/// The pause between heartbeats.
const HEARTBEAT_PAUSE: Duration = Duration::from_millis(500);

/// A peer that sends nothing for this long is frozen, or cut off.
pub const SILENCE: Duration = Duration::from_secs(5);

/// The most bytes in a frame. A frame starts with its length, which is 0 for a heartbeat.
const MOST_FRAME_BYTES: usize = 1 << 20;

/// In place of a length, this plus a process's number says that the sender has lost that process.
const LOST_PROCESS: u32 = 1 << 31;

/// Timely's last message: a header of six zeros.
const END_OF_STREAM: [u8; 48] = [0; 48];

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
    connections: Mutex<Vec<Weak<Connection>>>,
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
        match self.crash.get() {
            Some(crash) => Err(crash.clone()),
            None => Ok(()),
        }
    }

    /// Notes a worker's panic, and cuts every link, so that the peers see this process as lost.
    pub fn raise_crash(&self, crash: Crash) {
        self.crash.set(crash).ok();
        for connection in locked(&self.connections).iter().filter_map(Weak::upgrade) {
            connection.channel.socket.shutdown(Shutdown::Both).ok();
        }
    }

    /// Ends every link. The other peers are told which process is lost, or they would name this one.
    pub fn raise(&self, loss: Loss) {
        let lost = loss.process;
        // Ending the links makes them fail too, and only the first loss is the cause.
        if self.loss.set(loss).is_err() {
            return;
        }
        let mut connections: Vec<_> =
            locked(&self.connections).iter().filter_map(Weak::upgrade).collect();
        // The lost process is cut off last: if it is alive, it will name this one to the others.
        connections.sort_by_key(|connection| connection.peer == lost);
        for connection in connections {
            if connection.peer != lost {
                connection.send(LOST_PROCESS + lost as u32, &[]).ok();
            }
            connection.channel.socket.shutdown(Shutdown::Both).ok();
        }
    }
}

/// The channel that a link's reader, its writer and its heartbeat share.
struct Connection {
    peer: usize,
    channel: Channel,
}

impl Connection {
    fn send(&self, head: u32, body: &[u8]) -> io::Result<()> {
        self.channel.send(&[&head.to_le_bytes(), body])
    }

    fn send_heartbeat(&self) -> io::Result<()> {
        self.send(0, &[])
    }
}

/// One end of a connection.
pub struct Link {
    connection: Arc<Connection>,
    alarm: Arc<Alarm>,
    received: Vec<u8>,
    /// How much of `received` timely has read.
    read: usize,
    /// Where the last whole message in `received` ends.
    whole: usize,
    /// Whether that message is the end of the stream.
    has_ended: bool,
}

impl Link {
    /// Starts the heartbeat on a channel whose other end has proved to be `peer`.
    pub fn new(channel: Channel, peer: usize, alarm: &Arc<Alarm>) -> io::Result<Self> {
        channel.socket.set_read_timeout(Some(SILENCE))?;
        channel.socket.set_write_timeout(Some(4 * SILENCE))?;
        let connection = Arc::new(Connection { peer, channel });
        // Weak, so that the socket closes and the heartbeat stops when the link is dropped.
        let weak = Arc::downgrade(&connection);
        locked(&alarm.connections).push(weak.clone());
        spawn("heartbeat", move || {
            while weak.upgrade().is_some_and(|connection| connection.send_heartbeat().is_ok()) {
                std::thread::sleep(HEARTBEAT_PAUSE);
            }
        });
        Ok(Self::on(connection, alarm.clone()))
    }

    fn on(connection: Arc<Connection>, alarm: Arc<Alarm>) -> Self {
        Self { connection, alarm, received: Vec::new(), read: 0, whole: 0, has_ended: false }
    }

    /// Whether the peer still takes heartbeats.
    pub fn is_open(&self) -> bool {
        self.connection.send_heartbeat().is_ok()
    }

    /// The next frame, before timely has the link. It is empty for a heartbeat.
    pub fn frame(&mut self) -> Result<Vec<u8>, Loss> {
        self.receive()?;
        Ok(std::mem::take(&mut self.received))
    }

    /// Waits for a frame, and adds its bytes to `received`.
    fn receive(&mut self) -> Result<(), Loss> {
        let mut channel = &self.connection.channel;
        let process = self.connection.peer;
        let lost = |error: io::Error| {
            let cause = match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                    format!("it has been silent for {} seconds", SILENCE.as_secs())
                }
                _ => "its connection closed".into(),
            };
            Loss { process, cause }
        };
        let mut head = [0; 4];
        channel.read_exact(&mut head).map_err(lost)?;
        match u32::from_le_bytes(head) {
            notice @ LOST_PROCESS.. => Err(Loss {
                process: (notice - LOST_PROCESS) as usize,
                cause: format!("process {process} cannot reach it"),
            }),
            length if length as usize > MOST_FRAME_BYTES => {
                Err(lost(ErrorKind::InvalidData.into()))
            }
            length => {
                let start = self.received.len();
                self.received.resize(start + length as usize, 0);
                channel.read_exact(&mut self.received[start..]).map_err(lost)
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
                self.read = 0;
                self.whole = 0;
                return Ok(0);
            }
            self.received.drain(..self.read);
            self.read = 0;
            self.whole = 0;
            if let Err(loss) = self.receive() {
                self.alarm.raise(loss);
                // Half a message may be waiting, which timely must not see.
                self.received = END_OF_STREAM.into();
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
    /// A failure is left to the reading end, which may yet learn which process is lost.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let frame = &bytes[..bytes.len().min(MOST_FRAME_BYTES)];
        if self.connection.send(frame.len() as u32, frame).is_err() {
            self.connection.channel.socket.shutdown(Shutdown::Both).ok();
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::on(self.connection.clone(), self.alarm.clone()))
    }

    /// A link always blocks, because its timeouts are how silence is noticed.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        // A heartbeat that was cut in half would look like a loss to the peer.
        let _writing = locked(&self.connection.channel.writing);
        // The alarm may have closed the socket already, and timely panics on an error.
        self.connection.channel.socket.shutdown(how).ok();
        Ok(())
    }
}
