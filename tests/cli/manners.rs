//! Long pauses, errors as services word them, and certificates.

use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::web::{WEB, site, source};
use crate::{Mock, Place, Reply, Running};

#[test]
fn a_long_crawl_delay_holds_up_no_other_site_and_is_no_failure() {
    let slow = Mock::start(|request, _| match &*request.target {
        "/robots.txt" => Reply::ok("User-agent: *\nCrawl-delay: 120\nDisallow:"),
        page => Reply::ok(page),
    });
    let quick = site(|_, _| Reply::ok("Quick."));
    let urls = [format!("{}/a", slow.url), format!("{}/b", slow.url), quick.url.clone()];
    let place = Place::new();
    let _run = place.start(&format!("{WEB}[[source]]\nkind = \"pages\"\nurls = {urls:?}"));
    place.await_documents(2);
    assert_eq!(place.texts(), ["/a", "Quick."]);
    assert!(slow.requests("/b").is_empty() && !place.ok("status").out.contains("failing"));
}

#[test]
fn status_keeps_a_services_own_words_while_it_backs_off() {
    let site = site(|_, _| {
        Reply::with(
            503,
            "Retry-After: 600",
            r#"{"error": {"message": "Down for repairs; key hunter22 is fine"}}"#,
        )
    });
    let place = Place::new();
    let _run = place
        .start(&format!("{WEB}{}", source("pages", &format!("{}/a?api_key=hunter22", site.url))));
    place.await_failure("Down for repairs; key … is fine; the server gets no request for");
}

/// Serves one page through TLS. Gives its address, and its certificate in PEM.
fn secure_site() -> (String, String) {
    let certified = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(certified.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(relflow::probes::tls_provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certified.cert.der().clone()], key.into());
    let config = Arc::new(config.unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://localhost:{}/a", listener.local_addr().unwrap().port());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            let reply = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 7\r\n\r\nSecure.";
            stream.write_all(reply.as_bytes()).and_then(|()| stream.flush()).ok();
        }
    });
    (url, certified.cert.pem())
}

/// Follows `sources` on a machine whose only authorities are in `trusted`.
fn trusting(place: &Place, trusted: &str, sources: &str) -> Running {
    place.write("authorities/all.pem", trusted);
    place.write("flow.toml", format!("{WEB}{sources}"));
    let mut command = place.command("run flow.toml");
    command
        .env("SSL_CERT_FILE", place.path("authorities/all.pem"))
        .env("SSL_CERT_DIR", place.path("authorities"));
    place.launch(command)
}

#[test]
#[cfg(target_os = "linux")]
fn https_needs_a_known_authority_and_plain_http_none() {
    let (url, certificate) = secure_site();
    let plain = site(|_, _| Reply::ok("Plain."));
    let sources = source("pages", &url) + &source("pages", &plain.url);
    let bare = Place::new();
    let _run = trusting(&bare, "", &sources);
    bare.await_failure("SSL_CERT_FILE");
    bare.await_documents(1);
    assert_eq!(bare.texts(), ["Plain."]);

    let equipped = Place::new();
    let _run = trusting(&equipped, &certificate, &sources);
    equipped.await_documents(2);
    assert_eq!(equipped.texts(), ["Plain.", "Secure."]);
}
