//! Where the gateway is, and the shared token that pairs with it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use url::{Host, Url};

const DEFAULT_PORT: u16 = 18789;

/// An http or https URL whose path ends in a slash.
#[derive(Clone)]
pub struct Address(Url);

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let advice = "give an address such as https://example.com/pegboard or ws://127.0.0.1:18789";
        let (scheme, rest) = text.trim().split_once("://").context(advice)?;
        let scheme = match &*scheme.to_ascii_lowercase() {
            "ws" | "http" => "http",
            "wss" | "https" => "https",
            _ => bail!(advice),
        };
        let url = Url::parse(&format!("{scheme}://{}/", rest.trim_end_matches('/'))).context(advice)?;
        ensure!(
            !url.authority().contains('@') && url.query().is_none() && url.fragment().is_none(),
            "give only the host, port and path; a token belongs in PEGBOARD_TOKEN"
        );
        Ok(Self(url))
    }
}

impl fmt::Display for Address {
    /// Without the last slash, so that a path can follow.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl Address {
    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn has_tls(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

pub enum Whereabouts {
    At(Address),
    /// On this machine. It is looked for at each attempt, since it may start later or on another port.
    Here {
        state_dir: PathBuf,
        port: Option<u16>,
    },
}

impl Whereabouts {
    pub fn address(&self) -> Result<Address> {
        let (state_dir, port) = match self {
            Self::At(address) => return Ok(address.clone()),
            Self::Here { state_dir, port } => (state_dir, port.filter(|port| *port != 0)),
        };
        let recorded = fs::read_to_string(state_dir.join("address")).unwrap_or_default();
        let served = recorded.lines().next().and_then(|line| line.parse::<SocketAddr>().ok());
        let mut found = served
            .filter(|served| port.is_none_or(|port| port == served.port()))
            .unwrap_or((Ipv4Addr::LOCALHOST, port.unwrap_or(DEFAULT_PORT)).into());
        match found.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => found.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => found.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        format!("http://{found}").parse()
    }

    /// The token in this machine's state folder never goes to an address that was given.
    pub fn shared_token(&self) -> Option<String> {
        let tidy = |token: String| {
            Some(token.trim_start_matches('\u{feff}').trim().to_owned()).filter(|token| !token.is_empty())
        };
        std::env::var("PEGBOARD_TOKEN").ok().and_then(tidy).or_else(|| match self {
            Self::At(_) => None,
            Self::Here { state_dir, .. } => fs::read_to_string(state_dir.join("token")).ok().and_then(tidy),
        })
    }
}
