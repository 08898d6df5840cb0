//! Which user of this machine is at the other end of a connection on loopback.

use std::net::SocketAddr;

/// Whether the connection from `client` to `server` is held by this process's user, or by root.
#[cfg(target_os = "linux")]
pub fn is_from_this_user(client: SocketAddr, server: SocketAddr) -> bool {
    use std::io::{BufRead, BufReader};

    /// The kernel's list changes while it is read, and a line can be missed.
    const ATTEMPTS: usize = 3;

    let owner_in = |list: &str| {
        let lines = BufReader::new(std::fs::File::open(list).ok()?).lines();
        lines.map_while(Result::ok).find_map(|line| owner(&line, client, server))
    };
    let mut lists = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().cycle().take(2 * ATTEMPTS);
    lists
        .find_map(owner_in)
        .is_some_and(|user| user == 0 || user == rustix::process::geteuid().as_raw())
}

/// The user in a `line` of the kernel's list of sockets, if it is the client's end.
#[cfg(target_os = "linux")]
fn owner(line: &str, client: SocketAddr, server: SocketAddr) -> Option<u32> {
    use std::net::IpAddr;

    // An address is written as 32-bit words in this machine's order.
    let is = |field: &str, wanted: SocketAddr| {
        let (words, port) = field.split_once(':')?;
        (u16::from_str_radix(port, 16) == Ok(wanted.port())).then_some(())?;
        let word = |start| {
            u32::from_str_radix(words.get(start..start + 8)?, 16).ok().map(u32::to_ne_bytes)
        };
        let bytes = (0..words.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
        let short = <[u8; 4]>::try_from(&*bytes).map(IpAddr::from);
        let address = short.or_else(|_| <[u8; 16]>::try_from(&*bytes).map(IpAddr::from)).ok()?;
        (address.to_canonical() == wanted.ip().to_canonical()).then_some(())
    };
    let fields: Vec<_> = line.split_whitespace().collect();
    let [_, local, remote, _, _, _, _, user, _, inode, ..] = fields[..] else { return None };
    is(local, client).and(is(remote, server))?;
    // A socket that its process has closed has no inode, and is listed as root's.
    user.parse().ok().filter(|_| inode != "0")
}

/// Whether the connection from `client` to `server` is held by this process's user. Without `lsof`,
/// which macOS has, nobody's is.
#[cfg(not(target_os = "linux"))]
pub fn is_from_this_user(client: SocketAddr, server: SocketAddr) -> bool {
    let Ok(user) = std::env::var("USER") else { return false };
    let arguments = ["-nP", "-Fn", "-a", "-u", &user, &format!("-iTCP:{}", client.port())];
    let listed = std::process::Command::new("/usr/sbin/lsof").args(arguments).output();
    let wanted = format!("n{client}->{server}");
    listed.is_ok_and(|listed| {
        String::from_utf8_lossy(&listed.stdout).lines().any(|line| line == wanted)
    })
}

#[cfg(all(test, target_os = "linux", target_endian = "little"))]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_socket_at_the_clients_end_has_an_owner() {
        let [client, server] =
            ["127.0.0.1:50000", "127.0.0.1:7474"].map(|text| text.parse().unwrap());
        let line = |ends: &str, user: u32, inode: u32| {
            format!("3: {ends} 01 0:0 00:0 0 {user} 0 {inode} 1")
        };
        let mapped = "0000000000000000FFFF00000100007F";
        let owner = |line: String| owner(&line, client, server);
        assert_eq!(owner(line("0100007F:C350 0100007F:1D32", 1000, 77)), Some(1000));
        assert_eq!(owner(line(&format!("{mapped}:C350 {mapped}:1D32"), 1000, 77)), Some(1000));
        assert_eq!(owner(line("0100007F:1D32 0100007F:C350", 1000, 77)), None);
        assert_eq!(owner(line("0200007F:C350 0100007F:1D32", 1000, 77)), None);
        assert_eq!(owner(line("0100007F:C350 0100007F:1D32", 0, 0)), None);
    }
}
