//! How to reach one server: `[mcp.servers.NAME]` in config.toml, or the same saved from the page.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::names::is_name;

const DEFAULT_TIMEOUT_SECONDS: u16 = 60;
pub(super) const MAX_NAME_BYTES: usize = 32;

/// The `[mcp]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpConfig {
    pub(super) servers: BTreeMap<Name, Spec>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = String;

    /// Two underscores part a server's name from a tool's.
    fn try_from(name: String) -> Result<Self, String> {
        let is_separable = !name.contains("__") && !name.ends_with('_');
        if is_name(&name, "_-") && name.len() <= MAX_NAME_BYTES && is_separable {
            return Ok(Self(name));
        }
        Err(format!(
            "a server's name is a letter, then letters, digits, `-` and single inner `_`, up to {MAX_NAME_BYTES} in all"
        ))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fields {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
    pub url: Option<Url>,
    pub headers: BTreeMap<String, String>,
    #[serde(alias = "timeoutSeconds")]
    timeout_seconds: Option<NonZeroU16>,
    #[serde(alias = "trustHints")]
    pub trust_hints: bool,
}

/// Fields that name either a command or a URL.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "Fields")]
pub(super) struct Spec(pub Fields);

impl TryFrom<Fields> for Spec {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        let is_for_command = !fields.args.is_empty() || !fields.env.is_empty() || fields.cwd.is_some();
        match (&fields.command, &fields.url) {
            (Some(_), Some(_)) => Err("give `command` or `url`, not both"),
            (None, None) => Err("give `command` for a program, or `url` for a streamable HTTP server"),
            (Some(command), _) if command.trim().is_empty() => Err("`command` must name a program"),
            (Some(_), _) if !fields.headers.is_empty() => {
                Err("`headers` go with `url`; a program takes `env`")
            }
            (_, Some(_)) if is_for_command => {
                Err("`args`, `env` and `cwd` go with `command`; a URL takes `headers`")
            }
            (_, Some(url)) if !matches!(url.scheme(), "http" | "https") => Err("`url` must be http or https"),
            _ => Ok(Self(fields)),
        }
    }
}

impl Fields {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU16::get).into())
    }

    /// The command line, or the URL without the parts that hold keys.
    pub fn target(&self) -> String {
        match &self.url {
            Some(url) => url.origin().ascii_serialization() + url.path(),
            None => self.command.iter().chain(&self.args).cloned().collect::<Vec<_>>().join(" "),
        }
    }

    /// Its variables or its headers, as written.
    pub fn private_values(&self) -> &BTreeMap<String, String> {
        if self.url.is_some() { &self.headers } else { &self.env }
    }
}

/// Replaces each `${NAME}` or `${NAME:-default}` with that variable of the gateway.
pub(super) fn expand(mut text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, (variable, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let (name, default) =
            variable.split_once(":-").map_or((variable, None), |(name, or)| (name, Some(or)));
        let value = std::env::var(name).ok().or(default.map(Into::into));
        expanded += before;
        expanded += &value
            .ok_or_else(|| format!("needs the variable {name:.60}, which the gateway does not have"))?;
        text = after;
    }
    Ok(expanded + text)
}
