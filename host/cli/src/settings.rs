//! The settings that every command honours, and how a command finds the running gateway.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::state;

pub const DEFAULT_PORT: u16 = 18789;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// The gateway's port; 0 serves on any free one [default: 18789]
    #[arg(long, global = true, env = "PEGBOARD_PORT")]
    pub port: Option<u16>,
    /// The address to serve on: loopback, lan (every interface) or an IP address [default: loopback]
    #[arg(long, global = true, value_name = "ADDRESS", value_parser = bind_address)]
    pub bind: Option<IpAddr>,
    /// The address of the reverse proxy in front, such as https://example.com/pegboard
    #[arg(long, global = true, env = "PEGBOARD_BEHIND_PROXY", value_name = "URL")]
    pub behind_proxy: Option<pegboard_gateway::Proxy>,
    /// Where the gateway keeps its data [default: the platform's data folder]
    #[arg(long, global = true, env = "PEGBOARD_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

fn bind_address(text: &str) -> Result<IpAddr, String> {
    match text {
        "loopback" | "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
        "lan" => Ok(Ipv4Addr::UNSPECIFIED.into()),
        _ => text.parse().map_err(|_| "use loopback, lan or an IP address".into()),
    }
}

impl Flags {
    pub fn state_dir(&self) -> Result<PathBuf> {
        let default = || Some(dirs::data_local_dir()?.join("pegboard"));
        self.state_dir.clone().or_else(default).context("this system has no data folder; give --state-dir")
    }
}

/// Not a flag, since a command line is visible to every user of the machine.
pub fn token_from_environment() -> Option<String> {
    std::env::var("PEGBOARD_TOKEN")
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty())
}

/// Where a gateway is, and the token to call it with.
pub struct Settings {
    pub state_dir: PathBuf,
    pub host: IpAddr,
    pub port: u16,
    /// Empty if there is none to be found.
    pub token: String,
}

impl Settings {
    /// What the flags leave open comes from the gateway that last served the state folder. Nothing is created.
    pub fn find(flags: &Flags) -> Result<Self> {
        let state_dir = flags.state_dir()?;
        let served = state::served(&state_dir)
            .map(|served| served.address)
            .filter(|served| flags.port.is_none_or(|port| [0, served.port()].contains(&port)));
        Ok(Self {
            host: reachable(
                flags.bind.or(served.map(|served| served.ip())).unwrap_or(Ipv4Addr::LOCALHOST.into()),
            ),
            port: served.map(|served| served.port()).or(flags.port).unwrap_or(DEFAULT_PORT),
            token: match token_from_environment() {
                Some(token) => token,
                None => state::token(&state_dir)?.unwrap_or_default(),
            },
            state_dir,
        })
    }

    pub fn address(&self) -> SocketAddr {
        SocketAddr::new(self.host, self.port)
    }
}

/// An address at which this machine reaches a gateway that is bound to `bind`.
pub fn reachable(bind: IpAddr) -> IpAddr {
    match bind {
        IpAddr::V4(address) if address.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(address) if address.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
        address => address,
    }
}
