//! Gives each run to the built-in loop or to an ACP agent.

use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwap;
use futures_util::future::BoxFuture;
use pegboard_core::session::SessionKey;
use pegboard_ops::{Agents, Ops, Review, Turn};
use pegboard_protocol::models::{AgentRow, AgentSetup, Offer, SetupChange};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Result, require};

use crate::acp::Launch;
use crate::model::Run;
use crate::setup::{self, Config, Engine, Roster, Saved};
use crate::{acp, reviewer, workspace};

struct Staff {
    roster: ArcSwap<Roster>,
    /// Held through a change, which reads the roster, tests, and writes a new one.
    changing: tokio::sync::Mutex<()>,
    state_dir: Arc<PathBuf>,
    outside: Arc<acp::Pool>,
}

/// `mcp_url` is where ACP agents find the gateway's tools.
pub fn open(config: Config, state_dir: PathBuf, mcp_url: String) -> Result<Arc<dyn Agents>> {
    config.check().map_err(|error| error.at(state_dir.join("config.toml").display()))?;
    Ok(Arc::new(Staff {
        roster: ArcSwap::from_pointee(Roster::new(config.into(), Saved::read(&state_dir)?)),
        changing: Default::default(),
        state_dir: state_dir.into(),
        outside: acp::Pool::new(mcp_url).into(),
    }))
}

impl Agents for Staff {
    fn check_ready(&self, agent: &str) -> Result<()> {
        self.roster.load().ready(agent).map(drop)
    }

    fn check_model(&self, name: &str) -> Result<()> {
        self.roster.load().model(name).map(drop)
    }

    fn check_no_key(&self, args: &serde_json::Value) -> Result<()> {
        require!(
            !self.roster.load().secrets.are_in(args),
            "the tool was not run, because its arguments hold a model's API key; leave that to a person"
        );
        Ok(())
    }

    fn hide_keys(&self, text: &mut String) {
        self.roster.load().secrets.hide_in(text);
    }

    fn workspace(&self, agent: &str) -> Result<PathBuf> {
        workspace::folder(self.roster.load().agent(agent).workspace.as_deref(), agent, &self.state_dir)
    }

    fn run(&self, turn: Arc<Turn>) -> BoxFuture<'static, Result<()>> {
        let (roster, state_dir) = (self.roster.load_full(), self.state_dir.clone());
        let outside = self.outside.clone();
        Box::pin(async move {
            let agent = turn.call.key.agent();
            // A run that names a model runs on it, whatever its agent would use.
            match turn.model.clone().map_or_else(|| roster.ready(agent), |name| Ok(Engine::Model(name)))? {
                Engine::Model(name) => {
                    let model = roster.model(&name)?;
                    Run { turn: &turn, model, roster: &roster, state_dir: &state_dir }.until_answered().await
                }
                Engine::Acp(command) => {
                    let folder =
                        workspace::folder(roster.agent(agent).workspace.as_deref(), agent, &state_dir)?;
                    Box::pin(outside.run(turn, Launch { command, folder, secrets: roster.secrets.clone() }))
                        .await
                }
            }
        })
    }

    fn review(&self, ops: Arc<Ops>, request: Review) -> BoxFuture<'static, Result<()>> {
        let roster = self.roster.load_full();
        Box::pin(async move { reviewer::review(&ops, &roster, &request).await })
    }

    fn forget(&self, key: &SessionKey) {
        self.outside.forget(key);
    }

    fn list(&self, default_mode: PermissionMode) -> Vec<AgentRow> {
        self.roster.load().rows(default_mode)
    }

    fn setup(&self) -> AgentSetup {
        self.roster.load().view()
    }

    fn discover(&self) -> BoxFuture<'_, Vec<Offer>> {
        Box::pin(async { setup::discover(&self.roster.load_full()).await })
    }

    fn change<'a>(&'a self, ops: &'a Arc<Ops>, change: SetupChange) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let _alone = self.changing.lock().await;
            let roster = self.roster.load_full();
            let saved = setup::apply(ops, &roster, &self.state_dir, change).await?;
            saved.write(&self.state_dir).await?;
            self.roster.store(Roster::new(roster.config.clone(), saved).into());
            Ok(())
        })
    }
}
