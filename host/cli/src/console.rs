//! The commands that a running gateway takes in its terminal.

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use crate::activity;
use crate::client::Client;
use crate::settings::Settings;

#[derive(Parser)]
#[command(multicall = true, about = None, help_template = "{subcommands}\n\nCtrl+C stops the gateway.")]
enum Command {
    #[command(flatten)]
    Activity(activity::Command),
    /// Drop the caches in memory; nothing that is stored is touched
    #[command(visible_alias = "reset")]
    Gc,
}

/// Does nothing unless standard input is a terminal, since a script's input is not meant for us.
pub fn open(settings: Settings) {
    if !stdin().is_terminal() {
        return;
    }
    println!("Type `help` for the commands that this terminal takes.");
    let runtime = Handle::current();
    std::thread::spawn(move || {
        while let Some(line) = next_line() {
            if let Err(error) = runtime.block_on(obey(&line, &settings)) {
                eprintln!("{error:#}");
            }
        }
    });
}

fn next_line() -> Option<String> {
    #[cfg(unix)]
    wait_until_typed_to()?;
    stdin().lines().next()?.ok()
}

/// A background job that reads its terminal is stopped, and the gateway would stop serving.
#[cfg(unix)]
fn wait_until_typed_to() -> Option<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let terminal = stdin();
    loop {
        match poll(&mut [PollFd::new(&terminal, PollFlags::IN)], None) {
            Err(rustix::io::Errno::INTR) => {}
            Err(_) => return None,
            Ok(_) => match rustix::termios::tcgetpgrp(&terminal) {
                Ok(front) if front != rustix::process::getpgrp() => {
                    std::thread::sleep(std::time::Duration::from_millis(500));
                }
                _ => return Some(()),
            },
        }
    }
}

async fn obey(line: &str, settings: &Settings) -> Result<()> {
    if line.trim().is_empty() {
        return Ok(());
    }
    match Command::try_parse_from(line.split_whitespace()) {
        Err(help_or_mistake) => Ok(help_or_mistake.print()?),
        Ok(Command::Activity(command)) => {
            let follows = matches!(&command, activity::Command::Events(args) if args.follow);
            ensure!(!follows, "Follow from another shell: pegboard events --follow");
            activity::run(command, settings).await
        }
        Ok(Command::Gc) => {
            let dropped: Value =
                Client::connect(settings).await?.call("system.dropCaches", &json!({})).await?;
            println!(
                "Dropped the caches ({} boards). Nothing that is stored was touched.",
                dropped["boards"]
            );
            Ok(())
        }
    }
}
