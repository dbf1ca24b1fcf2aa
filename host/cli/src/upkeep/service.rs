//! A systemd user service that serves with the settings that it was installed with.

use std::path::PathBuf;
use std::{env, fs, process};

use anyhow::{Context, Result, ensure};

use crate::settings::{Flags, token_from_environment};

const UNIT: &str = "pegboard.service";
const FIRST_LINE: &str =
    "# Written by `pegboard service install`. Put your changes in `systemctl --user edit pegboard`.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a user unit with the settings given here, and start it
    Install {
        /// Only print the unit
        #[arg(long)]
        print: bool,
    },
    /// Stop it and remove the unit; the state folder stays
    Uninstall,
}

pub fn run(command: Command, flags: &Flags) -> Result<()> {
    match command {
        Command::Install { print: true } => print!("{}", unit(flags)?),
        Command::Install { print: false } => {
            let path = own_unit_path()?;
            fs::create_dir_all(path.parent().context("the unit has no folder")?)?;
            fs::write(&path, unit(flags)?).with_context(|| format!("cannot write {}", path.display()))?;
            println!("Wrote {}.", path.display());
            if token_from_environment().is_some() {
                println!("PEGBOARD_TOKEN is left out of it. The service uses the token in the state folder.");
            }
            let steps: [&[&str]; 3] = [&["daemon-reload"], &["enable", UNIT], &["restart", UNIT]];
            match steps.into_iter().try_for_each(systemctl) {
                Ok(()) => {
                    println!("It is started. To keep it running after you log out: loginctl enable-linger")
                }
                Err(error) => {
                    println!("It was not started ({error:#}). Run: systemctl --user enable --now pegboard")
                }
            }
        }
        Command::Uninstall => {
            let path = own_unit_path()?;
            ensure!(path.exists(), "there is no {}", path.display());
            if let Err(error) = systemctl(&["disable", "--now", UNIT]) {
                println!("It was not stopped ({error:#}).");
            }
            fs::remove_file(&path)?;
            println!("Removed {}.", path.display());
        }
    }
    Ok(())
}

fn own_unit_path() -> Result<PathBuf> {
    ensure!(cfg!(target_os = "linux"), "this installs a systemd unit, which needs Linux");
    let path = dirs::config_dir()
        .context("this system has no configuration folder")?
        .join("systemd/user")
        .join(UNIT);
    let is_anothers = fs::read_to_string(&path).is_ok_and(|unit| !unit.starts_with(FIRST_LINE));
    ensure!(!is_anothers, "{} was written by hand; move it away first", path.display());
    Ok(path)
}

fn unit(flags: &Flags) -> Result<String> {
    let mut words =
        vec!["serve".into(), format!("--state-dir={}", std::path::absolute(flags.state_dir()?)?.display())];
    words.extend(flags.port.map(|port| format!("--port={port}")));
    words.extend(flags.bind.map(|bind| format!("--bind={bind}")));
    words.extend(flags.behind_proxy.as_ref().map(|proxy| format!("--behind-proxy={proxy}")));
    // Only in a command's arguments does systemd expand variables.
    let arguments: Vec<_> = words.iter().map(|word| quoted(word).replace('$', "$$")).collect();
    let (program, arguments) = (quoted(&env::current_exe()?.to_string_lossy()), arguments.join(" "));
    // Agents and MCP servers are programs on the user's own path.
    let path = quoted(&format!("PATH={}", env::var("PATH").unwrap_or_default()));
    Ok(format!(
        "{FIRST_LINE}\n[Unit]\nDescription=Pegboard gateway\n\n[Service]\nExecStart={program} {arguments}\n\
         Environment={path}\nRestart=on-failure\nRestartSec=2\nKillMode=mixed\n\n[Install]\nWantedBy=default.target\n"
    ))
}

/// As systemd.syntax(7) and systemd.unit(5) read it.
fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%"))
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    let done =
        process::Command::new("systemctl").arg("--user").args(arguments).output().context("systemctl")?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr).trim());
    Ok(())
}
