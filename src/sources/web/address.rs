//! Web addresses, and which of them are private.
//!
//! An address holds no password. It may hold a key, so it is only ever [shown](Address::shown).

use std::net::{IpAddr, Ipv4Addr, ToSocketAddrs};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use serde::Deserialize;
use url::{Host, Url};

use crate::records::address;

/// Why a link or redirect is not followed.
pub const PRIVATE: &str =
    "a link or redirect leads to a private address; set allow_private under [web] to follow it";

/// An http or https address without a password.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Url::parse(text.trim()) {
            Ok(url) if url.password().is_some() => {
                Err("an address must hold no password; keys come from the environment".into())
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err("an address must start with http:// or https://".into()),
        }
    }
}

impl Address {
    /// The address for a message, without anything that may be a key.
    pub fn shown(&self) -> String {
        address::shown(&self.0)
    }

    /// Stands for the address in the store.
    pub fn key(&self) -> String {
        address::key(&self.0)
    }

    /// As much of it as is a link without a key.
    pub fn link(&self) -> String {
        address::link(&self.0)
    }

    /// Where `link` leads from here.
    pub fn join(&self, link: &str) -> Result<Self, String> {
        let url = self.0.join(link).map_err(|cause| format!("a link is no address: {cause}"))?;
        // A link may name another scheme or a password, so it is checked like any address.
        Self::try_from(String::from(url))
    }

    /// This address with more of a path.
    pub fn under(&self, segment: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{segment}", self.0.path().trim_end_matches('/')));
        Self(url)
    }

    /// This address with more parameters.
    pub fn with(&self, parameters: &[(&str, &str)]) -> Self {
        let mut url = self.0.clone();
        url.query_pairs_mut().extend_pairs(parameters);
        Self(url)
    }

    /// Whether its host is private by its spelling alone.
    pub fn is_private(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(ip)) => is_private(ip.into()),
            Some(Host::Ipv6(ip)) => is_private(ip.into()),
            Some(Host::Domain(name)) => name == "localhost",
            None => true,
        }
    }
}

/// Whether `ip` is anything but a public unicast address.
fn is_private(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => match ip.octets() {
            // Private networks, and the carriers' shared one.
            [10, ..] | [172, 16..32, ..] | [192, 168, ..] | [100, 64..128, ..] => true,
            // This machine and its link.
            [0 | 127, ..] | [169, 254, ..] => true,
            // Multicast, and ranges that are reserved for protocols and benchmarks.
            [224..=255, ..] | [192, 0, 0, _] | [198, 18..20, ..] => true,
            _ => false,
        },
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            // All public addresses are in 2000::/3.
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    }
}

/// Resolves names to public addresses only. The connection uses these very addresses, so a name
/// cannot answer one way when it is checked and another when it is used.
pub struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            // The system's resolver blocks, which the client's own thread must not.
            let lookup = tokio::task::spawn_blocking(move || (name.as_str(), 0).to_socket_addrs());
            let found = lookup.await??;
            let public: Vec<_> = found.filter(|address| !is_private(address.ip())).collect();
            if public.is_empty() {
                Err(PRIVATE.into())
            } else {
                Ok(Box::new(public.into_iter()) as Addrs)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_hosts_are_known_in_any_spelling() {
        let is_private =
            |host: &str| Address::try_from(format!("http://{host}/")).unwrap().is_private();
        let private = "localhost 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 \
                       100.64.0.1 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::]";
        for host in private.split_whitespace() {
            assert!(is_private(host), "{host}");
        }
        for host in ["example.org", "203.0.113.9", "172.32.0.1", "[2001:db8::1]"] {
            assert!(!is_private(host), "{host}");
        }
    }
}
