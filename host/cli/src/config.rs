//! `config.toml` in the state folder, which is optional.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use pegboard_agent::{AgentConfig, ModelConfig, ReviewerConfig};
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_runtime::Limits;
use reqwest::Url;
use serde::Deserialize;

pub const FILE: &str = "config.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub default_permission_mode: PermissionMode,
    pub allowed_origins: Vec<Origin>,
    pub behind_proxy: Option<pegboard_gateway::Proxy>,
    pub terminal: Option<bool>,
    pub models: BTreeMap<String, ModelConfig>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub reviewer: ReviewerConfig,
    pub plugins: Limits,
    pub browser: pegboard_runtime::BrowserSettings,
    pub mcp: pegboard_runtime::McpConfig,
    pub nodes: pegboard_core::nodes::Policy,
    pub runs: pegboard_ops::RunLimits,
    pub usage: pegboard_core::usage::Settings,
}

/// As a browser sends it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Origin(pub String);

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
        url.map(|url| Self(url.origin().ascii_serialization()))
            .ok_or("expected an origin such as https://board.example.com")
    }
}

impl Config {
    pub fn read(state_dir: &Path) -> Result<Self> {
        let path = state_dir.join(FILE);
        let read = || Self::parse(&text_file::read_if_there(&path, SETTINGS_BYTES)?.unwrap_or_default());
        read().with_context(|| path.display().to_string())
    }

    pub fn agent_tables(&self) -> pegboard_agent::Config {
        let Self { models, agents, reviewer, .. } = self;
        pegboard_agent::Config { models: models.clone(), agents: agents.clone(), reviewer: reviewer.clone() }
    }

    /// The parser's own report would print the line, which may hold a key.
    fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            anyhow!("line {}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
        })
    }
}
