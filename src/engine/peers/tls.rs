//! Encrypts the connection between two processes, with TLS 1.3.
//!
//! There are no certificates to hand out: the answering process makes a key for each connection,
//! and the caller takes any. What shows who is at the other end is a proof of the shared secret
//! over this connection's own [keying material](Channel::binding), which nobody in between shares.
//!
//! Invariant: nothing but that proof is sent before it holds.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::{Arc, Mutex};

use ring::rand::SystemRandom;
use ring::signature::Ed25519KeyPair;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::ring::sign::any_eddsa_type;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::TLS13;
use rustls::{
    ClientConfig, ClientConnection, Connection, DigitallySignedStruct, Error, ServerConfig,
    ServerConnection, SignatureScheme,
};

use crate::platform::{locked, tls_provider};

/// The most bytes that are taken from the socket at once.
const READ_BYTES: usize = 64 << 10;

/// An encrypted connection, which one thread may read while others write.
pub struct Channel {
    pub socket: TcpStream,
    /// Never held while the socket is waited on.
    session: Mutex<Connection>,
    /// Held while records are written, so that they travel in order.
    pub writing: Mutex<()>,
    /// What has been decrypted and not yet read.
    received: Mutex<io::Cursor<Vec<u8>>>,
}

impl Channel {
    /// Runs the TLS handshake on `socket`.
    pub fn open(mut socket: TcpStream, is_caller: bool) -> io::Result<Self> {
        let mut session =
            if is_caller { caller() } else { answerer() }.map_err(io::Error::other)?;
        session.set_buffer_limit(None);
        while session.is_handshaking() {
            session.complete_io(&mut socket)?;
        }
        // The other end may have spoken right after its part of the handshake.
        let mut received = Vec::new();
        drain(&mut session, &mut received);
        let received = io::Cursor::new(received).into();
        Ok(Self { socket, session: session.into(), writing: Mutex::default(), received })
    }

    /// Bytes that the two ends of this connection share, and nobody else.
    pub fn binding(&self) -> io::Result<[u8; 32]> {
        let material =
            locked(&self.session).export_keying_material([0; 32], b"EXPERIMENTAL relflow", None);
        material.map_err(io::Error::other)
    }

    /// Sends `parts`, with nothing between them.
    pub fn send(&self, parts: &[&[u8]]) -> io::Result<()> {
        let _writing = locked(&self.writing);
        let mut records = Vec::new();
        let mut session = locked(&self.session);
        session.writer().write_all(&parts.concat())?;
        while session.wants_write() {
            session.write_tls(&mut records)?;
        }
        drop(session);
        (&self.socket).write_all(&records)
    }
}

impl Read for &Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut received = locked(&self.received);
        while received.position() == received.get_ref().len() as u64 {
            let mut records = vec![0; READ_BYTES];
            let length = (&self.socket).read(&mut records)?;
            if length == 0 {
                return Ok(0);
            }
            let mut rest = &records[..length];
            let mut plain = Vec::new();
            let mut session = locked(&self.session);
            while !rest.is_empty() {
                if session.read_tls(&mut rest)? == 0 {
                    return Ok(0);
                }
                session.process_new_packets().map_err(io::Error::other)?;
                drain(&mut session, &mut plain);
            }
            *received = io::Cursor::new(plain);
        }
        received.read(buffer)
    }
}

/// Appends what `session` has decrypted to `plain`.
fn drain(session: &mut Connection, plain: &mut Vec<u8>) {
    // Running out is the usual end, and is reported as an error.
    session.reader().read_to_end(plain).ok();
}

fn caller() -> Result<Connection, Error> {
    let config = ClientConfig::builder_with_provider(tls_provider())
        .with_protocol_versions(&[&TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyKey))
        .with_no_client_auth();
    Ok(ClientConnection::new(config.into(), ServerName::from(Ipv4Addr::UNSPECIFIED))?.into())
}

fn answerer() -> Result<Connection, Error> {
    let encoded = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new());
    let key = any_eddsa_type(&encoded.map_err(|_| Error::FailedToGetRandomBytes)?.as_ref().into())?;
    let public = key.public_key().map(|bytes| bytes.to_vec()).unwrap_or_default();
    let certified = SingleCertAndKey::from(CertifiedKey::new(vec![public.into()], key));
    let mut config = ServerConfig::builder_with_provider(tls_provider())
        .with_protocol_versions(&[&TLS13])?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(certified));
    config.send_tls13_tickets = 0;
    Ok(ServerConnection::new(config.into())?.into())
}

/// Takes any key, since the proof that follows is what counts.
#[derive(Debug)]
struct AnyKey;

impl ServerCertVerifier for AnyKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(Error::General("only TLS 1.3 is spoken".into()))
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }
}
