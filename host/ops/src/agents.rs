//! What the operations need from the crate that drives models and outside agents.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use pegboard_core::session::SessionKey;
use pegboard_protocol::board::Declared;
use pegboard_protocol::models::{AgentRow, AgentSetup, Offer, SetupChange};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Error, Result};

use crate::{Ops, Turn};

pub trait Agents: Send + Sync + 'static {
    /// The error, whose `details.code` is `NO_AGENT`, says how to set one up.
    fn check_ready(&self, agent: &str) -> Result<()>;

    fn check_model(&self, name: &str) -> Result<()>;

    /// Refuses a tool's arguments that would carry a model's key to a card, a board or another transcript.
    fn check_no_key(&self, args: &serde_json::Value) -> Result<()>;

    fn hide_keys(&self, text: &mut String);

    /// The agent's folder, made if need be.
    fn workspace(&self, agent: &str) -> Result<PathBuf>;

    /// One whole run. Stopping it drops the future.
    fn run(&self, turn: Arc<Turn>) -> BoxFuture<'static, Result<()>>;

    /// Succeeds only for a clear yes. The error's message is shown as the reason.
    fn review(&self, ops: Arc<Ops>, request: Review) -> BoxFuture<'static, Result<()>>;

    /// The session was reset or deleted.
    fn forget(&self, key: &SessionKey);

    fn list(&self, default_mode: PermissionMode) -> Vec<AgentRow>;

    fn setup(&self) -> AgentSetup;

    /// Looks for keys, models and programs on this machine.
    fn discover(&self) -> BoxFuture<'_, Vec<Offer>>;

    fn change<'a>(&'a self, ops: &'a Arc<Ops>, change: SetupChange) -> BoxFuture<'a, Result<()>>;
}

/// A widget that asks for reach in Workspace mode.
pub struct Review {
    pub key: SessionKey,
    pub name: String,
    pub kind: String,
    pub source: String,
    pub declared: Declared,
    /// What it asks for, in plain words.
    pub asks: Vec<String>,
}

impl Ops {
    pub(crate) fn forget_conversation(&self, key: &SessionKey) {
        let _runtime = self.engine.runtime.enter();
        if let Some(agents) = self.agents.get() {
            agents.forget(key);
        }
    }

    pub fn agents(&self) -> Result<&Arc<dyn Agents>> {
        self.agents.get().ok_or_else(|| Error::unavailable("the gateway is still starting").retryable())
    }
}
