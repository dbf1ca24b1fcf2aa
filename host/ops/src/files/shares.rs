//! Links that hand out one file, once. They end when the gateway stops.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::credentials::{self, SecretHash, new_secret};
use pegboard_core::session::SessionKey;
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::files::{FileContent, ShareFile, SharedFile};
use pegboard_protocol::{Error, Result, require};

use super::{Place, content, open_file};
use crate::access::deadline::Deadline;
use crate::{Caller, Ops};

/// `details.code` of the error for a link that is no good.
pub const VOID_LINK: &str = "LINK_VOID";
const DEFAULT_SECONDS: u32 = 10 * 60;
const MAX_SECONDS: u32 = 24 * 60 * 60;
const MAX_UNUSED: usize = 1_000;

#[derive(Default)]
pub struct Shares(Mutex<HashMap<SecretHash, Share>>);

struct Share {
    place: Place,
    deadline: Deadline,
    maker: Caller,
}

impl Share {
    fn stands(&self) -> bool {
        self.deadline.is_ahead() && self.maker.require(None).is_ok()
    }
}

pub async fn create(ops: &Arc<Ops>, caller: &Caller, request: ShareFile) -> Result<SharedFile> {
    caller.require_person("share a file")?;
    let seconds = request.expires_in_seconds.unwrap_or(DEFAULT_SECONDS);
    require!((1..=MAX_SECONDS).contains(&seconds), "expiresInSeconds: give 1 to {MAX_SECONDS}");
    let place = locate(ops, request.path.as_ref(), request.agent_id)?;
    place.visit(open_file).await?;

    let (secret, deadline) = (new_secret(), Deadline::after(Duration::from_secs(seconds.into())));
    let mut shares = ops.shares.0.lock();
    shares.retain(|_, share| share.stands());
    require!(shares.len() < MAX_UNUSED, "{MAX_UNUSED} links are unused; wait for some to expire");
    let filename = name_of(&place);
    shares.insert(credentials::hash(&secret), Share { place, deadline, maker: caller.clone() });
    let [url, view_url] = ["serve", "view"].map(|door| format!("/api/files/{door}/{secret}"));
    Ok(SharedFile { url, view_url, filename, expires_at: deadline.at_ms })
}

fn locate(ops: &Ops, path: &Path, named: Option<String>) -> Result<Place> {
    let agents = ops.agents()?;
    let known: Vec<_> = agents.list(ops.default_mode).into_iter().map(|agent| agent.id).collect();
    if let Some(id) = &named {
        let ids = listed(known.iter().map(String::as_str));
        require!(known.contains(id), "agentId: there is no agent {}; the agents are: {ids}", quoted(id));
    }
    if named.is_none() && path.is_absolute() {
        let mut workspaces = known.iter().filter_map(|id| agents.workspace(id).ok());
        if let Some(workspace) = workspaces.find(|workspace| path.starts_with(workspace)) {
            return Ok(Place::new(workspace, path));
        }
    }
    Ok(Place::new(agents.workspace(named.as_deref().unwrap_or(SessionKey::DEFAULT_AGENT))?, path))
}

fn name_of(place: &Place) -> String {
    place.path().file_name().unwrap_or_default().to_string_lossy().into()
}

fn void() -> Error {
    Error::invalid("This link was used or has expired. Ask for a new one.").because(VOID_LINK)
}

impl Ops {
    /// The file's name, and the file with its size.
    pub async fn download_share(&self, secret: &str) -> Result<(String, std::fs::File, u64)> {
        let place = self.shared(secret)?;
        let (file, bytes) = place.visit(open_file).await?;
        self.use_up(secret)?;
        Ok((name_of(&place), file.into_std(), bytes))
    }

    /// The file's name and content. What cannot be shown whole leaves the link good for a download.
    pub async fn view_share(&self, secret: &str) -> Result<(String, FileContent)> {
        let place = self.shared(secret)?;
        let content = place.visit(content::file).await?;
        if matches!(content, FileContent::Image { .. } | FileContent::Text { is_cut: false, .. }) {
            self.use_up(secret)?;
        }
        Ok((name_of(&place), content))
    }

    fn shared(&self, secret: &str) -> Result<Place> {
        let shares = self.shares.0.lock();
        let share = shares.get(&credentials::hash(secret)).filter(|share| share.stands());
        Ok(share.ok_or_else(void)?.place.clone())
    }

    fn use_up(&self, secret: &str) -> Result<()> {
        self.shares.0.lock().remove(&credentials::hash(secret)).map(drop).ok_or_else(void)
    }
}
