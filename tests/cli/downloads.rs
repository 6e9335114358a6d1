//! Certificates and proxies. The mirror and the proxy are on loopback, and the tests make their own
//! certificate authority. No mirror serves the pinned file, so a checksum error shows that a
//! download succeeded.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::{Ran, Sandbox};

const DOWNLOADED: &str = "its checksum is";
const TABLE: &str = "HTTP/1.0 200 OK\r\nContent-Length: 4\r\nConnection: close\r\n\r\n1,a\n";

/// Starts a server on loopback, and returns its host and port.
fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().for_each(|client| _ = client.and_then(&serve)));
    address
}

fn head(client: impl Read) -> io::Result<Vec<String>> {
    let lines = BufReader::new(client).lines();
    lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect()
}

fn answer(mut client: impl Read + Write, reply: &str) -> io::Result<()> {
    head(&mut client)?;
    client.write_all(reply.as_bytes())
}

/// Starts an HTTPS mirror, and returns its host and port. Its authority's certificate is written to
/// `authority/own.pem`.
fn https_mirror(sandbox: &Sandbox) -> String {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    sandbox.write("authority/own.pem", authority.pem());
    let (key, own) = (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]));
    let chain = vec![own.unwrap().signed_by(&key, &authority).unwrap().into()];
    #[expect(deprecated, reason = "the server uses the ciphers that the client has")]
    let ciphers = rustls::crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(ciphers.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key.into());
    let config = Arc::new(config.unwrap());
    listen(move |client| {
        answer(StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), client), TABLE)
    })
}

/// Starts a proxy. Returns its host and port, and a channel with the target of each tunnel that it
/// opens.
fn proxy() -> (String, Receiver<String>) {
    let (note, tunnels) = channel();
    let address = listen(move |mut client| {
        let target = head(&client)?[0].split(' ').nth(1).unwrap().to_owned();
        assert!(target.starts_with("127.0.0.1:"));
        let mut server = TcpStream::connect(&target)?;
        note.send(target).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut server, &mut client).map(drop)
    });
    (address, tunnels)
}

fn fetch(sandbox: &Sandbox, mirror: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = sandbox.command(&["data", "fetch", "electricity", "--mirror", mirror]);
    for name in "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR".split(' ') {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    Ran::of(command.env("SMILE_OFFLINE", "0").envs(variables.iter().copied()))
}

#[test]
fn an_authority_is_trusted_once_the_environment_names_it() {
    let sandbox = Sandbox::new();
    let mirror = format!("https://{}", https_mirror(&sandbox));
    fetch(&sandbox, &mirror, &[]).says("invalid peer certificate").says("set SSL_CERT_FILE");
    fetch(&sandbox, &mirror, &[("SSL_CERT_FILE", "authority/own.pem")]).says(DOWNLOADED);
    fetch(&sandbox, &mirror, &[("SSL_CERT_DIR", "authority")]).says(DOWNLOADED);
}

#[test]
fn each_address_goes_through_the_proxy_of_its_scheme() {
    let sandbox = Sandbox::new();
    let (secure, (proxy, tunnels)) = (https_mirror(&sandbox), proxy());
    let redirect = format!(
        "HTTP/1.1 302 Found\r\nLocation: https://{secure}/file\r\nContent-Length: 0\r\n\r\n"
    );
    let plain = listen(move |client| answer(client, &redirect));
    let (proxy, plain, secure) = (&*proxy, &*plain, &*secure);
    let cases: [(&[_], &[_]); 7] = [
        (&[("https_proxy", proxy)], &[secure]),
        (&[("HTTPS_PROXY", proxy)], &[secure]),
        (&[("http_proxy", proxy)], &[plain]),
        (&[("HTTP_PROXY", proxy)], &[plain]),
        (&[("ALL_PROXY", proxy)], &[plain, secure]),
        (&[("all_proxy", proxy), ("NO_PROXY", "example.test, 127.0.0.0/8")], &[]),
        (
            &[("all_proxy", proxy), ("NO_PROXY", "*"), ("no_proxy", "example.test")],
            &[plain, secure],
        ),
    ];
    for (variables, expected) in cases {
        let all = [variables, &[("SSL_CERT_FILE", "authority/own.pem")]].concat();
        fetch(&sandbox, &format!("http://{plain}"), &all).says(DOWNLOADED);
        assert_eq!(Vec::from_iter(tunnels.try_iter()), expected, "{variables:?}");
    }
}
