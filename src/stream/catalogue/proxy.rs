//! Chooses the proxy for an address, from the environment variables that curl reads.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

/// Gives the value of an environment variable.
pub(super) type Environment = fn(&str) -> Option<String>;

/// Returns the proxy, if any. An error names the unusable variable but not its value, which may
/// hold a password.
pub(super) fn for_address(
    address: &Uri,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, String> {
    let variable = |prefix: &str| {
        let names = [format!("{prefix}_proxy"), format!("{}_PROXY", prefix.to_uppercase())];
        let is_set = |(value, _): &(String, _)| !value.is_empty();
        names.into_iter().find_map(|name| Some((environment(&name)?, name)).filter(is_set))
    };
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']);
    if variable("no").is_some_and(|(list, _)| is_listed(host, &list)) {
        return Ok(None);
    }
    let Some((value, name)) = address.scheme_str().and_then(variable).or_else(|| variable("all"))
    else {
        return Ok(None);
    };
    let is_http = |proxy: &Proxy| matches!(proxy.uri().scheme_str(), Some("http" | "https"));
    let proxy = Proxy::new(&value).ok().filter(is_http);
    proxy.map(Some).ok_or_else(|| format!("{name} is no HTTP proxy; set it to http://HOST:PORT"))
}

/// Whether `no_proxy` lists the host. A domain covers its subdomains, and a network its addresses.
fn is_listed(host: &str, list: &str) -> bool {
    let plain = |name: &str| name.trim_start_matches('*').trim_matches('.').to_lowercase();
    let covers = |entry: &str| match host.parse::<IpAddr>() {
        Ok(address) => {
            entry.parse() == Ok(address)
                || entry.parse().is_ok_and(|net: IpNet| net.contains(&address))
        }
        Err(_) => format!(".{}", plain(host)).ends_with(&format!(".{}", plain(entry))),
    };
    list.split([',', ' ', '\t']).any(|entry| entry == "*" || covers(entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(address: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let find = |name: &str| Some(variables.iter().find(|one| one.0 == name)?.1.to_owned());
        let proxy = for_address(&address.parse().unwrap(), find)?;
        Ok(proxy.map_or("direct".to_owned(), |proxy| proxy.host().to_owned()))
    }

    #[test]
    fn the_scheme_picks_the_variable_and_small_letters_go_first() {
        let all = [
            ("https_proxy", "a:1"),
            ("HTTPS_PROXY", "b:1"),
            ("all_proxy", "c:1"),
            ("ALL_PROXY", "d:1"),
            ("http_proxy", ""),
            ("HTTP_PROXY", "http://e:1"),
        ];
        for (from, expected) in ["a", "b", "c", "d", "direct"].into_iter().enumerate() {
            assert_eq!(chosen("https://data.test/", &all[from..]).unwrap(), expected);
        }
        assert_eq!(chosen("http://data.test/", &all).unwrap(), "e");
        assert_eq!(chosen("http://data.test/", &all[..2]).unwrap(), "direct");
        let refusal = chosen("http://data.test/", &[("ALL_PROXY", "socks5://me:secret@f")]);
        assert_eq!(refusal.unwrap_err(), "ALL_PROXY is no HTTP proxy; set it to http://HOST:PORT");
    }

    #[test]
    fn no_proxy_takes_domains_addresses_and_networks() {
        let cases = [
            ("www.data.test", "other.test, Data.Test", "direct"),
            ("data.test", ".data.test", "direct"),
            ("data.test.", "data.test", "direct"),
            ("bigdata.test", "data.test,", "proxy"),
            ("data.test", "www.data.test", "proxy"),
            ("data.test", "*", "direct"),
            ("127.0.0.9", "127.0.0.0/24", "direct"),
            ("127.0.1.9", "127.0.0.0/24,1.9", "proxy"),
            ("[::1]", "::1", "direct"),
        ];
        for (host, list, expected) in cases {
            let variables = [("ALL_PROXY", "proxy:1"), ("NO_PROXY", list)];
            assert_eq!(
                chosen(&format!("https://{host}:8/"), &variables).unwrap(),
                expected,
                "{list}"
            );
        }
    }
}
