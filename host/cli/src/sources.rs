//! `pegboard attach`, `detach` and `sources`

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use pegboard_core::session::SessionKey;
use pegboard_openclaw::{Occupant, Wanted, discover, occupant};
use pegboard_protocol::Nothing;
use pegboard_protocol::access::{CreateToken, NewToken, RevokeToken};
use pegboard_protocol::frame::word;
use pegboard_protocol::sources::{Source, SourceList, SourceRef, SourceState};
use serde_json::{Value, json};

use crate::door::Door;
use crate::settings::{Flags, Settings, reachable};
use crate::terminal::{headed_table, print_json};

/// OpenClaw takes the next few ports as well, for its sandbox and its browser.
const PORTS_CLEAR_OF_OPENCLAW: u16 = 1_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow a running OpenClaw: its sessions appear here, with chat and Stop
    ///
    /// Its token is OPENCLAW_TOKEN, or else is found in its state folder. What is found there goes only to this
    /// machine, or to the remote gateway that its openclaw.json names.
    Attach {
        /// ws://… or wss://… [default: the gateway that its openclaw.json describes]
        url: Option<String>,
        /// What to call it here [default: openclaw]
        #[arg(long)]
        name: Option<String>,
        /// The state folder whose credentials to use, whatever the address [default: ~/.openclaw]
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
        /// Trust the TLS certificate with this SHA-256, and no other
        #[arg(long, value_name = "SHA256")]
        fingerprint: Option<String>,
        /// Also print the command that lets its agents use our boards, with a new token
        #[arg(long)]
        mcp: bool,
    },
    /// Stop following an OpenClaw and forget its credentials; its sessions stay
    Detach {
        /// Needed only if several are attached
        name: Option<String>,
    },
    /// List the OpenClaws that are attached or were imported
    Sources {
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(command: Command, flags: &Flags) -> Result<()> {
    match command {
        Command::Attach { url, name, from, fingerprint, mcp } => {
            attach(Wanted { name, url, folder: from, fingerprint }, mcp, flags).await
        }
        Command::Detach { name } => detach(name, &Door::open(flags, true).await?).await,
        Command::Sources { json } => {
            let list: SourceList = Door::open(flags, true).await?.call("sources.list", &Nothing {}).await?;
            if json { print_json(&list) } else { print_sources(list.sources) }
        }
    }
}

async fn attach(wanted: Wanted, with_mcp: bool, flags: &Flags) -> Result<()> {
    let (request, warnings) = discover(wanted)?;
    warnings.iter().for_each(|warning| eprintln!("{warning}"));
    let door = Door::open(flags, false).await?;
    let Source { name, problem, .. } = door.call("sources.attach", &request).await?;
    match problem {
        Some(problem) => println!("Saved as {name}, but {problem}. It connects by itself after that."),
        None => println!("Attached {} as {name}.", request.url),
    }
    let mut ours = Settings::find(flags)?.address();
    if let Door::Direct { .. } = door {
        if occupant(ours).await == Some(Occupant::OpenClaw) {
            ours = clear_of(ours);
        }
        println!("Start Pegboard to see its sessions: pegboard --port {}", ours.port());
    }
    if with_mcp {
        return offer_mcp(&door, &name, ours).await;
    }
    println!("To let its agents use your boards, run this again with --mcp.");
    Ok(())
}

async fn offer_mcp(door: &Door, source: &str, ours: SocketAddr) -> Result<()> {
    let name = format!("source-{source}");
    // An error means that there was no earlier one.
    let _ = door.call::<Value>("tokens.revoke", &RevokeToken { name: name.clone() }).await;
    let new: NewToken =
        door.call("tokens.create", &CreateToken { name, scopes: None, agent: Some(true) }).await?;
    let server = json!({
        "url": format!("http://{ours}/mcp?session={}", SessionKey::main().from_source(source)?),
        "transport": "streamable-http",
        "headers": { "Authorization": format!("Bearer {}", new.token) },
    });
    println!("\nRun this where OpenClaw is. Its token can only call tools, and replaces any earlier one:\n");
    println!("  openclaw mcp set pegboard '{server}'");
    println!("\nIf that is another machine, put in the address at which it reaches this one.");
    Ok(())
}

async fn detach(name: Option<String>, door: &Door) -> Result<()> {
    let SourceList { sources, .. } = door.call("sources.list", &Nothing {}).await?;
    let attached = sources.into_iter().filter(|source| source.state != SourceState::Detached);
    let name = match (name, attached.map(|source| source.name).collect::<Vec<_>>().as_slice()) {
        (Some(name), _) => name,
        (None, [only]) => only.clone(),
        (None, []) => bail!("nothing is attached"),
        (None, several) => bail!("say which: {}", several.join(", ")),
    };
    door.call::<Source>("sources.detach", &SourceRef { name: name.clone() }).await?;
    println!("Detached {name}. Its sessions stay here.");
    Ok(())
}

fn print_sources(sources: Vec<Source>) -> Result<()> {
    if sources.is_empty() {
        println!("There are none. Add one with `pegboard attach` or `pegboard import openclaw`.");
        return Ok(());
    }
    let rows = sources.into_iter().map(|Source { name, state, url, folder, problem, .. }| {
        let [url, folder, problem] = [url, folder, problem].map(Option::unwrap_or_default);
        [name, word(state), url, folder, problem]
    });
    let heading = ["NAME", "STATE", "ADDRESS", "IMPORTED FROM", ""];
    headed_table(heading, rows);
    Ok(())
}

/// Why the gateway cannot have this address, and what will work.
pub async fn cannot_serve(wanted: SocketAddr, cause: std::io::Error) -> anyhow::Error {
    let nearby = SocketAddr::new(reachable(wanted.ip()), wanted.port());
    if cause.kind() != std::io::ErrorKind::AddrInUse || occupant(nearby).await != Some(Occupant::OpenClaw) {
        return anyhow::Error::new(cause).context(format!("cannot serve on {wanted}; try another --port"));
    }
    let (theirs, ours) = (wanted.port(), clear_of(wanted).port());
    anyhow!(
        "OpenClaw is using port {theirs}. To run beside it and see its sessions:\n\n  \
         pegboard attach ws://{nearby}\n  pegboard --port {ours}"
    )
}

fn clear_of(taken: SocketAddr) -> SocketAddr {
    let first = taken.port().checked_add(PORTS_CLEAR_OF_OPENCLAW).unwrap_or(taken.port() / 2);
    let mut addresses = (first..=u16::MAX).map(|port| SocketAddr::new(taken.ip(), port));
    addresses.find(|address| TcpListener::bind(address).is_ok()).unwrap_or(SocketAddr::new(taken.ip(), 0))
}
