//! Two processes prove to each other that they hold the secret and belong together.
//!
//! Each sends a greeting with a fresh nonce. The caller then sends an HMAC of both greetings, and
//! only if that holds does the other send its own. The secret itself never travels.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

use super::link::SILENCE;

const MAGIC: [u8; 8] = *b"relflow\n";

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
pub enum Refusal {
    /// It broke off or is out of date, and another may do better.
    Passing,
    /// The two processes do not belong together.
    Lasting(String),
}

impl From<io::Error> for Refusal {
    fn from(_: io::Error) -> Self {
        Self::Passing
    }
}

impl Credentials {
    fn greeting(&self) -> Result<Greeting, Refusal> {
        let mut greeting = Greeting {
            magic: MAGIC,
            hosts: self.hosts.to_le_bytes(),
            process: (self.process as u64).to_le_bytes(),
            session: self.session.to_le_bytes(),
            ..Greeting::zeroed()
        };
        greeting.version.iter_mut().zip(self.version.bytes()).for_each(|(to, from)| *to = from);
        SystemRandom::new().fill(&mut greeting.nonce).map_err(|_| Refusal::Passing)?;
        Ok(greeting)
    }

    /// Gives the number of the process at the other end of `socket`.
    pub fn shake(&self, mut socket: &TcpStream, is_caller: bool) -> Result<usize, Refusal> {
        let refuse = |why: &str| Err(Refusal::Lasting(why.into()));
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(SILENCE))?;
        let (own, mut theirs) = (self.greeting()?, Greeting::zeroed());
        socket.write_all(bytes_of(&own))?;
        socket.read_exact(&mut theirs.magic)?;
        if theirs.magic != MAGIC {
            return refuse("it is not a relflow process");
        }
        socket.read_exact(&mut bytes_of_mut(&mut theirs)[MAGIC.len()..])?;

        let key = hmac::Key::new(hmac::HMAC_SHA256, self.secret.as_bytes());
        let claim = |is_caller: bool, by: &Greeting, to: &Greeting| {
            [&[u8::from(is_caller)], bytes_of(by), bytes_of(to)].concat()
        };
        let proof = hmac::sign(&key, &claim(is_caller, &own, &theirs));
        let mut their_proof = [0; 32];
        if is_caller {
            socket.write_all(proof.as_ref())?;
        }
        socket.read_exact(&mut their_proof)?;
        let holds = hmac::verify(&key, &claim(!is_caller, &theirs, &own), &their_proof).is_ok();
        if !is_caller {
            socket.write_all(if holds { proof.as_ref() } else { &[0; 32] })?;
        }

        let version = String::from_utf8_lossy(&theirs.version).replace('\0', "");
        match () {
            () if !holds => refuse("its RELFLOW_CLUSTER_SECRET differs"),
            () if theirs.version != own.version => {
                refuse(&format!("it runs relflow {version}, and this is {}", self.version))
            }
            () if theirs.hosts != own.hosts => refuse("its --hosts differ"),
            () if theirs.session != own.session => Err(Refusal::Passing),
            () => Ok(u64::from_le_bytes(theirs.process) as usize),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credentials(process: usize) -> Credentials {
        Credentials { secret: "s".into(), version: "1.0".into(), hosts: 7, process, session: 0 }
    }

    /// What the leader and then `caller` conclude.
    fn meet(caller: Credentials) -> [Result<usize, Refusal>; 2] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let call = std::thread::spawn(move || caller.shake(&socket, true));
        [credentials(0).shake(&listener.accept().unwrap().0, false), call.join().unwrap()]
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
                assert!(matches!(outcome, Err(Refusal::Lasting(why)) if why.contains(cause)));
            }
        }
    }
}
