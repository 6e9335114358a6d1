//! Makes one HTTP request, with proxies, certificates and redirects.

use std::io;
use std::sync::Arc;

use fluent_uri::UriRef;
use ureq::http::{Response, Uri, header};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{DataCache, proxy};
use crate::stream::DataError;

const MAX_REDIRECTS: usize = 10;

/// Why an attempt at a download failed.
pub(super) enum DownloadError {
    /// Another attempt may succeed.
    Transient(String),
    Permanent(String),
    /// The problem is on this machine, or the user cancelled.
    Local(DataError),
}

impl DataCache {
    /// Requests `url`. Redirects are followed here, since each address may need another proxy.
    pub(super) fn request(&self, url: &str) -> Result<Response<Body>, DownloadError> {
        let malformed = || DownloadError::Permanent("an address is malformed; check it".to_owned());
        // An address of the catalogue may not redirect from HTTPS to HTTP, but a user's mirror may.
        let agent = self.agent(self.mirror.is_none() && url.starts_with("https:"));
        let mut url = url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let address: Uri = url.parse().map_err(|_| malformed())?;
            let proxy =
                proxy::for_address(&address, self.environment).map_err(DownloadError::Permanent)?;
            let response = agent.get(address).config().proxy(proxy).build().call();
            let response = response.map_err(|error| self.classify(error))?;
            let target = match response.headers().get(header::LOCATION) {
                Some(target) if response.status().is_redirection() => target,
                _ => return Ok(response),
            };
            url = target.to_str().ok().and_then(|to| resolve(&url, to)).ok_or_else(malformed)?;
        }
        Err(DownloadError::Permanent(
            "the server redirects without end; check the address".to_owned(),
        ))
    }

    fn agent(&self, https_only: bool) -> Agent {
        // The system's roots, or those of SSL_CERT_FILE, are joined by Mozilla's, since a bare
        // container has none.
        let own = rustls_native_certs::load_native_certs().certs;
        let roots = own.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
        let roots = RootCerts::from(roots.map(|root| Certificate::from_der(root).to_owned()));
        #[expect(deprecated, reason = "public downloads need no post-quantum key exchange")]
        let ciphers = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(ciphers);
        let timeout = Some(self.timeout);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .max_redirects(0)
            .https_only(https_only)
            .user_agent(concat!("smile-bench/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_write(timeout)
            .timeout_per_read(timeout);
        config.build().new_agent()
    }

    fn classify(&self, error: ureq::Error) -> DownloadError {
        use ureq::Error::{
            ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Timeout,
        };
        match error {
            ureq::Error::StatusCode(status @ (408 | 429 | 500..)) => {
                DownloadError::Transient(format!("the server answered with status {status}"))
            }
            ureq::Error::StatusCode(status) => {
                DownloadError::Permanent(format!("the server answered with status {status}"))
            }
            // A certificate that is refused arrives as invalid data, and will be refused again.
            Io(error) if error.kind() == io::ErrorKind::InvalidData => {
                DownloadError::Permanent(format!(
                    "{error}; set SSL_CERT_FILE to the PEM file of your network's certificate \
                     authority"
                ))
            }
            Timeout(_) => DownloadError::Transient("the server did not answer in time".to_owned()),
            Io(_) | Protocol(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => {
                DownloadError::Transient(format!("the connection failed ({error})"))
            }
            _ => DownloadError::Permanent(format!("{error}; check the address and the proxy")),
        }
    }
}

fn resolve(base: &str, target: &str) -> Option<String> {
    let base = fluent_uri::Uri::parse(base).ok()?;
    Some(UriRef::parse(target).ok()?.resolve_against(&base.strip_fragment()).ok()?.into_string())
}
