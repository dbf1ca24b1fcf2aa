//! Attaching: finding a running OpenClaw, and keeping a copy of its sessions current.

mod discover;
mod follow;
mod handshake;
mod history;
mod link;
mod tls;

use std::net::SocketAddr;
use std::time::Duration;

pub use discover::{Wanted, discover};
pub use follow::Follower;
use pegboard_ops::sources::Dial;
use pegboard_protocol::Result;

use crate::json::Fields;

/// The ids of its sessions' transcripts.
pub async fn probe(dial: Dial) -> Result<Vec<String>> {
    let (link, _) = handshake::connect(&dial, handshake::ALL_SCOPES).await?;
    Ok(history::sessions(&link).await?.iter_mut().filter_map(|row| row.take_text("sessionId")).collect())
}

#[derive(PartialEq, Eq)]
pub enum Occupant {
    OpenClaw,
    Pegboard,
}

impl Occupant {
    fn greeting_with(challenge: &serde_json::Value) -> Self {
        if challenge["product"] == "pegboard" { Self::Pegboard } else { Self::OpenClaw }
    }
}

/// Which gateway holds an address on this machine, if one does. It is sent no credential.
pub async fn occupant(address: SocketAddr) -> Option<Occupant> {
    let url = handshake::address(&address.to_string()).ok()?;
    let greeted = tokio::time::timeout(Duration::from_secs(3), link::Link::open(&url, None)).await;
    Some(Occupant::greeting_with(&greeted.ok()?.ok()?.2))
}
