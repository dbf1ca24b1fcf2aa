//! `pegboard doctor`. All that `--fix` ever changes is file modes.

use anyhow::Result;
use pegboard_core::{Inspection, disk};
use pegboard_gateway::Tls;
use pegboard_protocol::Nothing;
use pegboard_protocol::models::AgentList;
use pegboard_protocol::plugins::{PluginList, PluginState};
use pegboard_protocol::status::Status;
use serde_json::Value;

use super::findings::Findings;
use super::findings::Severity::{Critical, Info, Warning};
use super::{file_modes, restore};
use crate::client::Client;
use crate::config::Config;
use crate::settings::Settings;
use crate::state;

pub async fn run(settings: &Settings, fix: bool) -> Findings {
    let (folder, mut findings) = (&settings.state_dir, Findings::default());
    if !folder.exists() {
        let problem = format!("{} does not exist yet", folder.display());
        findings.add(
            Info,
            "state-folder",
            problem,
            "`pegboard` makes it. If you meant another, give --state-dir.",
        );
        return findings;
    }
    file_modes::check(folder, fix, &mut findings);
    if restore::is_unfinished(folder) {
        findings.add(Critical, "state-folder", "a restore is half done", "Start the gateway to finish it.");
        return findings;
    }
    if let Err(cause) = disk::probe(folder) {
        let problem = format!("{} cannot be written to: {cause}", folder.display());
        findings.add(Critical, "state-folder", problem, "Make it writable, on a disk with room.");
    }
    #[cfg(unix)]
    if let Ok(disk) = rustix::fs::statvfs(folder)
        && let free @ ..256 = disk.f_bavail.saturating_mul(disk.f_frsize) >> 20
    {
        findings.add(
            Warning,
            "disk",
            format!("only {free} MiB are free"),
            "Make room on the state folder's disk.",
        );
    }
    let config =
        Config::read(folder).and_then(|config| Ok(config.agent_tables().check().map(|()| config)?));
    match config {
        Err(error) => findings.add(
            Critical,
            "config",
            error,
            "Mend config.toml. The gateway does not start until then.",
        ),
        Ok(config) => {
            if let Err(error) = config.browser.program() {
                findings.add(Info, "browser", error, "Only browser widgets and screenshots need one.");
            }
        }
    }
    if let Err(error) = Tls::find(folder) {
        findings.add(
            Critical,
            "tls",
            error,
            "Mend or remove both files. The gateway does not start until then.",
        );
    }
    let database = state::database(folder);
    if database.exists()
        && let Err(error) = Inspection::open(&database).and_then(|database| database.check_integrity())
    {
        findings.add(Critical, "database", error, "The gateway changes nothing in it until then.");
    }
    if state::is_served(folder) {
        if let Err(error) = running(settings, &mut findings).await {
            findings.add(
                Critical,
                "gateway",
                error,
                "Check --port and PEGBOARD_TOKEN, or restart the gateway.",
            );
        }
    } else if tokio::net::TcpStream::connect(settings.address()).await.is_ok() {
        let problem = format!("another program listens on {}", settings.address());
        findings.add(Warning, "gateway", problem, "Start the gateway with another --port.");
    } else {
        findings.add(
            Info,
            "gateway",
            "it is not running, so plugins and agents were not checked",
            "Start it with `pegboard`.",
        );
    }
    findings
}

async fn running(settings: &Settings, findings: &mut Findings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    let Status { runtime_version, .. } = client.call("status", &Nothing {}).await?;
    if runtime_version != pegboard_ops::VERSION {
        let problem =
            format!("it runs version {runtime_version}, and this program is {}", pegboard_ops::VERSION);
        findings.add(Warning, "gateway", problem, "Restart it.");
    }
    let health: Value = client.call("health", &Nothing {}).await?;
    for (field, severity, check) in [("problem", Critical, "storage"), ("warning", Warning, "cache")] {
        if let Some(message) = health[field]["message"].as_str() {
            findings.add(severity, check, message, "The gateway then recovers by itself.");
        }
    }
    let PluginList { plugins, .. } = client.call("plugins.list", &Nothing {}).await?;
    for plugin in
        plugins.into_iter().filter(|plugin| matches!(plugin.state, PluginState::Paused | PluginState::Error))
    {
        let (id, why) = (plugin.id, plugin.error.unwrap_or_default());
        let fix = format!("See `pegboard plugin logs {id}`, then `pegboard plugin enable {id}`.");
        findings.add(Warning, "plugins", format!("{id} is not running: {why}"), fix);
    }
    let AgentList { agents, .. } = client.call("agents.list", &Nothing {}).await?;
    for agent in agents {
        if let Some(problem) = agent.problem {
            findings.add(
                Info,
                "agents",
                format!("{}: {problem}", agent.id),
                "Agents outside the gateway work without it.",
            );
        }
    }
    Ok(())
}
