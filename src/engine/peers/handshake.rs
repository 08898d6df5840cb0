//! Two processes prove to each other that they hold the secret and belong together.
//!
//! Each sends a greeting with a fresh nonce. The caller then sends an HMAC of both greetings, and
//! only if that holds does the other send its own. The two then start TLS, and prove the secret once
//! more, for that connection. The greetings come first so that any two releases can name each other.
//!
//! Invariant: the secret never travels, and nothing in a greeting is trusted before its proof.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

use super::link::SILENCE;
use super::tls::Channel;

/// How every greeting starts.
const MAGIC: [u8; 8] = *b"relflow\n";

/// The length of an HMAC-SHA256.
const PROOF_BYTES: usize = 32;

/// What a process says of itself. Its shape stays the same in every release.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Greeting {
    magic: [u8; 8],
    nonce: [u8; 32],
    version: [u8; 64],
    hosts: [u8; 8],
    process: [u8; 8],
    session: [u8; 8],
}

/// Who this process is.
#[derive(Clone)]
pub struct Credentials {
    pub secret: String,
    pub version: String,
    /// Identifies the list of hosts.
    pub hosts: u64,
    pub process: usize,
    /// Identifies one start of the workers; 0 before the leader has named it.
    pub session: u64,
}

/// Why a connection is of no use.
#[derive(Debug, PartialEq, Eq)]
pub enum HandshakeFailure {
    /// It broke off or is out of date, and another may do better.
    Temporary,
    /// The two processes do not belong together.
    Permanent(String),
}

impl From<io::Error> for HandshakeFailure {
    fn from(_: io::Error) -> Self {
        Self::Temporary
    }
}

impl Credentials {
    fn greeting(&self) -> Result<Greeting, HandshakeFailure> {
        let mut greeting = Greeting {
            magic: MAGIC,
            hosts: self.hosts.to_le_bytes(),
            process: (self.process as u64).to_le_bytes(),
            session: self.session.to_le_bytes(),
            ..Greeting::zeroed()
        };
        for (slot, byte) in greeting.version.iter_mut().zip(self.version.bytes()) {
            *slot = byte;
        }
        SystemRandom::new().fill(&mut greeting.nonce).map_err(|_| HandshakeFailure::Temporary)?;
        Ok(greeting)
    }

    /// Runs the handshake. Gives the number of the process at the other end of `socket`, and the
    /// encrypted channel to it.
    pub fn handshake(
        &self,
        socket: TcpStream,
        is_caller: bool,
    ) -> Result<(usize, Channel), HandshakeFailure> {
        socket.set_nodelay(true)?;
        let process = self.greet(&socket, is_caller)?;
        let channel = Channel::open(socket, is_caller)?;
        let binding = channel.binding()?;
        let claim = |by_caller: bool| [&[u8::from(by_caller)], &binding[..]].concat();
        channel.send(&[hmac::sign(&self.key(), &claim(is_caller)).as_ref()])?;
        let mut proof = [0; PROOF_BYTES];
        (&channel).read_exact(&mut proof)?;
        hmac::verify(&self.key(), &claim(!is_caller), &proof).map_err(|_| {
            HandshakeFailure::Permanent("something in between reads the connection".into())
        })?;
        Ok((process, channel))
    }

    fn key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.secret.as_bytes())
    }

    /// Exchanges greetings and their proofs, and gives the other process's number.
    fn greet(&self, mut socket: &TcpStream, is_caller: bool) -> Result<usize, HandshakeFailure> {
        let refuse = |why: &str| Err(HandshakeFailure::Permanent(why.into()));
        // An accepted socket may have inherited the listener's mode.
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(SILENCE))?;

        let ours = self.greeting()?;
        socket.write_all(bytes_of(&ours))?;
        let mut theirs = Greeting::zeroed();
        // Another program may never send as much as a whole greeting, so the start is read alone.
        socket.read_exact(&mut theirs.magic)?;
        if theirs.magic != MAGIC {
            return refuse("it is not a relflow process");
        }
        socket.read_exact(&mut bytes_of_mut(&mut theirs)[MAGIC.len()..])?;

        if !self.exchange_proofs(socket, is_caller, &ours, &theirs)? {
            return refuse("its RELFLOW_CLUSTER_SECRET differs");
        }
        if theirs.version != ours.version {
            let version = String::from_utf8_lossy(&theirs.version).replace('\0', "");
            return refuse(&format!("it runs relflow {version}, and this is {}", self.version));
        }
        if theirs.hosts != ours.hosts {
            return refuse("its --hosts differ");
        }
        // One of the two has yet to learn that the workers were started again.
        if theirs.session != ours.session {
            return Err(HandshakeFailure::Temporary);
        }
        Ok(u64::from_le_bytes(theirs.process) as usize)
    }

    /// Proves that this process holds the secret, and says whether the other does.
    fn exchange_proofs(
        &self,
        mut socket: &TcpStream,
        is_caller: bool,
        ours: &Greeting,
        theirs: &Greeting,
    ) -> io::Result<bool> {
        let key = self.key();
        // The role is signed too, so that a proof cannot be sent back to the one who made it.
        let claim = |is_caller: bool, by: &Greeting, to: &Greeting| {
            [&[u8::from(is_caller)], bytes_of(by), bytes_of(to)].concat()
        };
        let proof = hmac::sign(&key, &claim(is_caller, ours, theirs));
        if is_caller {
            socket.write_all(proof.as_ref())?;
        }
        let mut their_proof = [0; PROOF_BYTES];
        socket.read_exact(&mut their_proof)?;
        let holds = hmac::verify(&key, &claim(!is_caller, theirs, ours), &their_proof).is_ok();
        if !is_caller {
            // Zeros tell a caller that its secret is wrong, and give it nothing to guess from.
            socket.write_all(if holds { proof.as_ref() } else { &[0; PROOF_BYTES] })?;
        }
        Ok(holds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credentials(process: usize) -> Credentials {
        Credentials { secret: "s".into(), version: "1.0".into(), hosts: 7, process, session: 0 }
    }

    /// What the leader and then `caller` conclude.
    fn meet(caller: Credentials) -> [Result<usize, HandshakeFailure>; 2] {
        let (socket, leader) = pair();
        let call = std::thread::spawn(move || caller.handshake(socket, true));
        let answer = credentials(0).handshake(leader, false);
        [answer, call.join().unwrap()].map(|outcome| outcome.map(|(process, _)| process))
    }

    fn pair() -> (TcpStream, TcpStream) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        (socket, listener.accept().unwrap().0)
    }

    #[test]
    fn what_is_sent_travels_encrypted() {
        let (caller, leader) = pair();
        let call = std::thread::spawn(move || credentials(1).handshake(caller, true).unwrap().1);
        let (_, leader) = credentials(0).handshake(leader, false).unwrap();
        call.join().unwrap().send(&[b"Acme bought ", b"Birch"]).unwrap();

        let mut wire = [0; 256];
        let length = leader.socket.peek(&mut wire).unwrap();
        assert!(!wire[..length].windows(4).any(|window| window == b"Acme"));
        assert_eq!(io::read_to_string(&leader).unwrap(), "Acme bought Birch");
    }

    #[test]
    fn one_who_passes_the_greetings_on_and_then_speaks_tls_with_each_end_is_refused() {
        let ((caller, to_caller), (to_leader, leader)) = (pair(), pair());
        let ends = [(1, caller), (0, leader)].map(|(process, socket)| {
            std::thread::spawn(move || credentials(process).handshake(socket, process == 1).err())
        });
        for length in [size_of::<Greeting>(), PROOF_BYTES] {
            for (from, mut to) in [(&to_caller, &to_leader), (&to_leader, &to_caller)] {
                io::copy(&mut from.take(length as u64), &mut to).unwrap();
            }
        }
        let [one, other] = [(to_caller, false), (to_leader, true)]
            .map(|(socket, is_caller)| Channel::open(socket, is_caller).unwrap());
        for (mut from, to) in [(&one, &other), (&other, &one)] {
            let mut proof = [0; PROOF_BYTES];
            from.read_exact(&mut proof).unwrap();
            to.send(&[&proof]).unwrap();
        }
        for end in ends {
            assert!(
                matches!(end.join().unwrap(), Some(HandshakeFailure::Permanent(why)) if why.contains("between"))
            );
        }
    }

    #[test]
    fn both_ends_learn_the_other_or_what_differs() {
        assert_eq!(meet(credentials(2)), [Ok(2), Ok(0)]);
        for (caller, cause) in [
            (Credentials { secret: "t".into(), ..credentials(1) }, "SECRET differs"),
            (Credentials { version: "1.1".into(), ..credentials(1) }, "it runs relflow 1."),
            (Credentials { hosts: 8, ..credentials(1) }, "--hosts differ"),
        ] {
            for outcome in meet(caller) {
                assert!(
                    matches!(outcome, Err(HandshakeFailure::Permanent(why)) if why.contains(cause))
                );
            }
        }
    }
}
