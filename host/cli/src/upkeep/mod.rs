//! The commands that look after an installation.

mod audit;
mod backup;
mod doctor;
mod file_modes;
mod findings;
pub mod restore;
mod service;

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::{Flags, Settings};
use crate::terminal::print_json;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Ask the gateway whether it is well; the exit code says so too
    Health {
        #[arg(long)]
        json: bool,
    },
    /// Look for unsafe settings
    #[command(subcommand)]
    Security(Security),
    /// Look for what keeps the gateway from working
    Doctor {
        /// Mend what can be mended without deleting any data
        #[arg(long)]
        fix: bool,
        #[arg(long)]
        json: bool,
    },
    /// Save the state folder as one file, also while the gateway runs
    Backup {
        /// [default: pegboard-DATE-TIME.tar.gz]
        file: Option<PathBuf>,
    },
    /// Put a backup in place, and keep what was there aside
    Restore { file: PathBuf },
    /// Have systemd run the gateway
    #[command(subcommand)]
    Service(service::Command),
}

#[derive(clap::Subcommand)]
pub enum Security {
    /// List each risk with its fix; the exit code is 1 if any is a warning or critical
    Audit {
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(command: Command, flags: &Flags) -> Result<()> {
    let settings = Settings::find(flags)?;
    match command {
        Command::Health { json } => health(&settings, json).await,
        Command::Security(Security::Audit { json }) => audit::run(flags, &settings)?.report(json),
        Command::Doctor { fix, json } => doctor::run(&settings, fix).await.report(json),
        Command::Backup { file } => backup::save(&settings.state_dir, file),
        Command::Restore { file } => restore::run(settings.state_dir, &file),
        Command::Service(command) => service::run(command, flags),
    }
}

async fn health(settings: &Settings, json: bool) -> Result<()> {
    let health: Value = Client::connect(settings).await?.call("health", &json!({})).await?;
    if json {
        print_json(&health)?;
    }
    if let Some(problem) = health["problem"]["message"].as_str() {
        bail!("{} answers, but {problem}", settings.address());
    }
    if json {
        return Ok(());
    }
    let uptime = crate::terminal::duration(health["uptimeMs"].as_u64().unwrap_or_default());
    println!(
        "OK: {} has been up for {uptime}. Sessions: {}.",
        settings.address(),
        health["sessions"]["count"]
    );
    health["warning"]["message"].as_str().inspect(|warning| println!("Warning: {warning}."));
    Ok(())
}
