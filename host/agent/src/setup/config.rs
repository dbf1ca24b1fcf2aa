//! The tables `[models.NAME]`, `[agents.ID]` and `[reviewer]` of config.toml.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use pegboard_core::session::SessionKey;
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::{Result, require};
use serde::{Deserialize, Serialize};

use crate::model::Spec;

pub struct Config {
    pub models: BTreeMap<String, Spec>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub reviewer: ReviewerConfig,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    model: Option<String>,
    acp: Option<Vec<String>>,
    pub workspace: Option<PathBuf>,
    pub max_steps: Option<NonZeroU32>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewerConfig {
    pub model: Option<String>,
}

/// What an agent runs on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Model(String),
    Acp(Vec<String>),
}

impl AgentConfig {
    pub fn engine(&self) -> Option<Engine> {
        self.model.clone().map(Engine::Model).or_else(|| self.acp.clone().map(Engine::Acp))
    }
}

impl Config {
    pub fn check(&self) -> Result<()> {
        for (name, spec) in &self.models {
            require!(
                !spec.model.trim().is_empty(),
                "[models.{name}]: model is empty; give the provider's name for it"
            );
            // What is there may be the key itself, so it is not repeated.
            let is_name = |text: &String| text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            require!(
                spec.api_key_env.iter().all(is_name),
                "[models.{name}]: api_key_env is the name of an environment variable, not the key"
            );
        }
        for (id, agent) in &self.agents {
            require!(
                SessionKey::parse("main", Some(id)).is_ok_and(|key| key.agent() == id),
                "[agents.{id}]: an id has only lower-case letters, digits, - and _"
            );
            require!(
                agent.model.is_none() || agent.acp.is_none(),
                "[agents.{id}]: give model or acp, not both"
            );
            require!(
                agent.engine().is_some() || id == SessionKey::DEFAULT_AGENT,
                "[agents.{id}]: give model or acp"
            );
            self.check_model(&agent.model).map_err(|error| error.at(format!("[agents.{id}]")))?;
            if let Some(command) = &agent.acp {
                check_command(command).map_err(|error| error.at(format!("[agents.{id}] acp")))?;
            }
        }
        self.check_model(&self.reviewer.model).map_err(|error| error.at("[reviewer]"))
    }

    fn check_model(&self, name: &Option<String>) -> Result<()> {
        let Some(name) = name else { return Ok(()) };
        let known = listed(self.models.keys().map(String::as_str));
        require!(
            self.models.contains_key(name),
            "no [models] table is named {}; there are: {known}",
            quoted(name)
        );
        Ok(())
    }
}

pub fn check_command(command: &[String]) -> Result<()> {
    require!(
        command.first().is_some_and(|program| !program.is_empty()),
        "give a program and its arguments, such as [\"opencode\", \"acp\"]"
    );
    Ok(())
}
