//! The third gate: which commands the gateway sends at all.

use serde::Deserialize;

const MAX_COMMAND_BYTES: usize = 128;
/// How the names of the desktop systems start. Apps add a version, and Node.js has names of its own.
const DESKTOPS: [&str; 5] = ["macos", "darwin", "linux", "windows", "win32"];

/// `[nodes]` in config.toml
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// On every platform, besides the default.
    pub allow_commands: Vec<Pattern>,
    /// These win.
    pub deny_commands: Vec<Pattern>,
}

impl Policy {
    pub fn allows(&self, platform: &str, command: &str) -> bool {
        let platform = platform.trim().to_ascii_lowercase();
        let is_default = is_for_panel(command) && DESKTOPS.iter().any(|name| platform.starts_with(name));
        (is_default || self.allow_commands.iter().any(|it| it.covers(command))) && !self.denies(command)
    }

    pub fn denies(&self, command: &str) -> bool {
        self.deny_commands.iter().any(|pattern| pattern.covers(command))
    }
}

/// A command, or a family such as `camera.*`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub String);

impl Pattern {
    fn covers(&self, command: &str) -> bool {
        self.0.strip_suffix('*').map_or(self.0 == command, |family| command.starts_with(family))
    }
}

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if is_command(text.strip_suffix(".*").unwrap_or(&text)) {
            return Ok(Self(text));
        }
        Err("expected a command such as \"camera.snap\", or a family such as \"camera.*\"")
    }
}

pub fn is_command(name: &str) -> bool {
    (1..=MAX_COMMAND_BYTES).contains(&name.len())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || "._-:/".contains(next))
}

/// Whether it is one of those that work a panel, which the default policy allows.
pub fn is_for_panel(command: &str) -> bool {
    command.starts_with("canvas.")
}
