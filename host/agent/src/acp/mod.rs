//! Any agent that speaks the Agent Client Protocol, as a child process that is handed our MCP endpoint.

mod calls;
mod child;
mod exchange;
mod lines;
mod permission;
mod pool;
mod prompt;

use std::path::PathBuf;

use pegboard_protocol::Result;
pub use pool::Pool;

use crate::secrets::Secrets;

/// How to start an agent.
pub struct Launch {
    pub command: Vec<String>,
    pub folder: PathBuf,
    /// To hide in what it reports, besides those that it is given.
    pub secrets: Secrets,
}

/// Each agent's name, and the command that starts it as an ACP server.
const KNOWN: [(&str, &[&str]); 4] = [
    ("Claude Code", &["claude-agent-acp"]),
    ("Codex", &["codex-acp"]),
    ("Gemini CLI", &["gemini", "--acp"]),
    ("opencode", &["opencode", "acp"]),
];

/// The known agents that are installed. None of them is run.
pub fn on_path() -> Vec<(&'static str, Vec<String>)> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed = |program: &str| {
        let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&path).any(|folder| folder.join(&file).is_file())
    };
    let installed = KNOWN.into_iter().filter(|(_, command)| is_installed(command[0]));
    installed.map(|(label, command)| (label, command.iter().map(|&word| word.into()).collect())).collect()
}

/// Checks that the agent starts and opens a session. It sends no prompt, so it costs nothing.
pub async fn probe(launch: &Launch) -> Result<()> {
    child::Child::start(launch, None).await.map(drop)
}
