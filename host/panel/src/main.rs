//! A desktop window that pairs with a gateway as a node, and shows the widgets that it is sent.

mod desktop;
mod document;
mod folder;
mod gateway;
mod node;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand, ValueEnum};

use crate::desktop::Desktop;
use crate::folder::Folder;
use crate::gateway::{Address, Whereabouts};
use crate::node::Node;

/// Shows a gateway's widgets in a small window on the desktop
#[derive(Parser)]
#[command(
    version,
    after_help = "To pair with another machine, put a token in PEGBOARD_TOKEN the first time."
)]
struct Arguments {
    /// The gateway's address, such as https://example.com/pegboard [default: the one on this machine]
    #[arg(long, value_name = "URL")]
    gateway: Option<Address>,
    /// What the gateway calls this panel [default: this machine's name]
    #[arg(long)]
    name: Option<String>,
    /// The port of the gateway on this machine [default: the one that it last served on]
    #[arg(long, env = "PEGBOARD_PORT")]
    port: Option<u16>,
    /// Where the gateway on this machine keeps its data
    #[arg(long, env = "PEGBOARD_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Where the panel keeps its key and settings [default: the platform's data folder]
    #[arg(long, global = true, env = "PEGBOARD_PANEL_DIR", value_name = "DIR")]
    panel_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show or change whether the gateway may use the panel, also while it runs
    AllowCanvas { setting: Option<Setting> },
}

#[derive(Clone, PartialEq, ValueEnum)]
enum Setting {
    On,
    Off,
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(arguments: Arguments) -> Result<()> {
    let folder = Folder::open(data_folder(arguments.panel_dir, "pegboard-panel")?)?;
    if let Some(Command::AllowCanvas { setting }) = arguments.command {
        if let Some(setting) = setting {
            folder.allow_canvas(setting == Setting::On)?;
        }
        println!("Allow Canvas is {}.", if folder.allows_canvas() { "on" } else { "off" });
        return Ok(());
    }
    let _claim = folder.claim()?;
    let whereabouts = match arguments.gateway {
        Some(address) => Whereabouts::At(address),
        None => Whereabouts::Here {
            state_dir: data_folder(arguments.state_dir, "pegboard")?,
            port: arguments.port,
        },
    };
    let name = arguments.name.unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into());
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but needs only a C compiler to build"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let desktop = Desktop::open(folder.clone())?;
    let (node, remote) = (Node::new(name, whereabouts, folder, desktop.remote())?, desktop.remote());
    std::thread::spawn(move || remote.quit(node.run()));
    desktop.run()
}

fn data_folder(given: Option<PathBuf>, name: &str) -> Result<PathBuf> {
    given
        .or_else(|| Some(dirs::data_local_dir()?.join(name)))
        .context("this system has no data folder; give --panel-dir and --state-dir")
}
