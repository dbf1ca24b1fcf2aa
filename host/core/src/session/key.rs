use std::fmt;

use pegboard_protocol::{Result, require};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::text::{check_length, quoted};

/// `agent:<agentId>:<rest>`, in lower case. Another gateway's session has `<agentId>@<source>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SessionKey(pub(super) String);

impl SessionKey {
    pub const DEFAULT_AGENT: &str = "main";

    pub fn main() -> Self {
        Self(format!("agent:{}:main", Self::DEFAULT_AGENT))
    }

    /// Reads a key as a client gave it. A bare one belongs to `agent`, or else to the default agent.
    pub fn parse(text: &str, agent: Option<&str>) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let key = if text.starts_with("agent:") {
            text
        } else {
            let agent = agent.unwrap_or(Self::DEFAULT_AGENT);
            require!(
                !agent.contains(':'),
                "agentId: {} is not an agent's id, such as \"main\"",
                quoted(agent)
            );
            format!("agent:{}:{text}", agent.to_lowercase())
        };
        check_length("a session key", &key, 1, 512)?;
        let (agent, rest) = key["agent:".len()..].split_once(':').unwrap_or_default();
        let is_id =
            |id: &str| !id.is_empty() && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        require!(
            agent.splitn(2, '@').all(is_id) && !rest.is_empty() && !rest.contains(char::is_control),
            "{} is not a session key; use a name such as \"sales\", or \"agent:main:sales\"",
            quoted(&key)
        );
        Ok(Self(key))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn path_segment(&self) -> impl fmt::Display {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        utf8_percent_encode(&self.0, ESCAPED)
    }

    pub fn agent(&self) -> &str {
        self.0.split([':', '@']).nth(1).unwrap_or_default()
    }

    /// The attached or imported gateway whose session this is.
    pub fn source(&self) -> Option<&str> {
        Some(self.0.split(':').nth(1)?.split_once('@')?.1)
    }

    /// The key here of the session that has this key at a source.
    pub fn from_source(&self, source: &str) -> Result<Self> {
        require!(self.source().is_none(), "{self} came from yet another gateway");
        Self::parse(&format!("agent:{}@{source}:{}", self.agent(), self.rest()), None)
    }

    /// The key that its source knows it by.
    pub fn at_source(&self) -> String {
        format!("agent:{}:{}", self.agent(), self.rest())
    }

    fn rest(&self) -> &str {
        self.0.splitn(3, ':').nth(2).unwrap_or_default()
    }

    pub fn is_cron(&self) -> bool {
        self.rest().starts_with("cron:")
    }

    /// Whether it is one that the gateway itself gives: to an agent, a job, a subagent or a source's session.
    pub fn is_reserved(&self) -> bool {
        self.source().is_some()
            || self.is_cron()
            || self.rest() == "main"
            || self.rest().starts_with("subagent:")
    }

    pub fn is_main(&self) -> bool {
        self.0.strip_prefix("agent:").and_then(|rest| rest.strip_suffix(":main")) == Some(Self::DEFAULT_AGENT)
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<SessionKey> for String {
    fn from(key: SessionKey) -> Self {
        key.0
    }
}
