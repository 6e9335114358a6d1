//! HTTP servers on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crate::stream::Entry;

pub(super) fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

pub(super) fn whole(body: &[u8]) -> Vec<u8> {
    reply("200 OK", body.len(), body)
}

pub(super) fn request_line(connection: &TcpStream) -> String {
    let lines = BufReader::new(connection).lines().map(Result::unwrap);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().remove(0)
}

pub(super) fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    (listener, address)
}

/// Starts a server that gives each path its reply, and any other a 404. Returns its base URL.
pub(super) fn serve<P: ToString>(replies: impl IntoIterator<Item = (P, Vec<u8>)>) -> String {
    let replies = BTreeMap::from_iter(replies.into_iter().map(|(at, it)| (at.to_string(), it)));
    let not_found = reply("404 Not Found", 0, b"");
    let (listener, address) = listen();
    thread::spawn(move || {
        for mut connection in listener.incoming().map(Result::unwrap) {
            let line = request_line(&connection);
            let path = line.split(' ').nth(1).unwrap();
            connection.write_all(replies.get(path).unwrap_or(&not_found)).unwrap();
        }
    });
    address
}

/// The path under which a server on loopback stands in for a URL of the catalogue.
pub(super) fn path_of(url: &str) -> String {
    url.replacen("https://", "/", 1)
}

/// Moves every address of `entry` to `server`. The first `dead` of them get paths that it lacks.
pub(super) fn moved(entry: &Entry, server: &str, dead: usize) -> Entry {
    let mut entry = entry.clone();
    let addresses = entry.files.iter_mut().flat_map(|file| &mut file.addresses);
    for (position, address) in addresses.enumerate() {
        let folder = if position < dead { "/gone" } else { "" };
        for url in &mut address.urls {
            *url = format!("{server}{folder}{}", path_of(url));
        }
    }
    entry
}
