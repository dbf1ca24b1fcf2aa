//! Wires the gateway together and serves until told to stop.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pegboard_core::Store;
use pegboard_gateway::{CHAIN_FILE, KEY_FILE, Proxy, Tls};
use pegboard_ops::Ops;
use pegboard_runtime::Runtime;
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::config::Config;
use crate::settings::{DEFAULT_PORT, Flags, Settings, reachable, token_from_environment};
use crate::{bundle, console, sign_in, sources, state};

pub enum Greeting {
    Address,
    SignInLink,
}

pub async fn run(flags: &Flags, greeting: Greeting) -> Result<()> {
    start_logging()?;
    let stop = stop_signal()?;
    let folder = state::Folder::claim(flags.state_dir()?)?;
    let config = Config::read(&folder.path)?;
    let agents = config.agent_tables();
    let wanted =
        SocketAddr::new(flags.bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), flags.port.unwrap_or(DEFAULT_PORT));
    let (tls, proxy) = (Tls::find(&folder.path)?, flags.behind_proxy.clone().or(config.behind_proxy.clone()));
    ensure!(
        wanted.ip().to_canonical().is_loopback() || tls.is_some() || proxy.is_some(),
        "serving on {} without TLS would send tokens over the network in the clear. Put {CHAIN_FILE} and {KEY_FILE} \
         in {}, or name the proxy in front with --behind-proxy URL, or keep to loopback and use an SSH tunnel",
        wanted.ip(),
        folder.path.display()
    );
    let listener = match TcpListener::bind(wanted).await {
        Ok(listener) => listener,
        Err(cause) => return Err(sources::cannot_serve(wanted, cause).await),
    };
    let address = listener.local_addr()?;
    folder.record(state::Served { address, proxy: proxy.clone() });

    let secret = token_from_environment().map_or_else(|| folder.token(), Ok)?;
    let nearby = SocketAddr::new(reachable(address.ip()), address.port());
    let allowed_origins = config.allowed_origins.iter().map(|origin| origin.0.clone()).collect();
    let ops = open_ops(&folder, config, secret.clone(), nearby).await?;
    ops.employ(pegboard_agent::open(agents, folder.path.clone(), format!("http://{nearby}/mcp"))?).await?;
    proxy.iter().for_each(|proxy| ops.link_through(proxy.to_string()));
    ops.start();
    ops.follow_sources().await?;

    // A log on a full disk is no reason not to serve.
    let say = |line: &str| drop(writeln!(stdout(), "{line}"));
    say(&format!("Pegboard is listening on {}://{address}", if tls.is_some() { "https" } else { "http" }));
    match greeting {
        Greeting::Address => say("Sign in with `pegboard dashboard`."),
        Greeting::SignInLink => invite(&ops, &secret, nearby, proxy.as_ref(), &folder.path).await?,
    }
    console::open(Settings {
        state_dir: folder.path.clone(),
        host: nearby.ip(),
        port: nearby.port(),
        token: secret,
    });
    let options =
        pegboard_gateway::Options { ops: ops.clone(), web: bundle::web_file, allowed_origins, tls, proxy };
    let stop = async {
        stop.await;
        ops.close_runs().await;
        ops.close_children().await;
    };
    pegboard_gateway::serve(listener, options, stop).await;
    ops.close_store();
    Ok(())
}

/// The operations, with no agents and no background work yet. `nearby` is where this machine reaches the gateway.
pub async fn open_ops(
    folder: &state::Folder,
    config: Config,
    secret: String,
    nearby: SocketAddr,
) -> Result<Arc<Ops>> {
    let store = Store::open(&folder.database()?)?;
    let runtime = Runtime::open(pegboard_runtime::Options {
        store: store.clone(),
        state_dir: folder.path.clone(),
        cache_dir: dirs::cache_dir()
            .map_or_else(|| folder.path.join("cache"), |cache| cache.join("pegboard")),
        bundled: bundle::plugins(),
        limits: config.plugins,
        browsers: pegboard_runtime::Browsers::new(config.browser, store.clone(), &folder.path, nearby),
        mcp: config.mcp,
    })?;
    let default_mode = config.default_permission_mode;
    let ops = Ops::open(pegboard_ops::Options {
        run_limits: config.runs,
        terminal: config.terminal,
        node_policy: config.nodes,
        store,
        runtime,
        secret,
        usage: config.usage,
        default_mode,
    })
    .await?;
    ops.reach_sources_with(pegboard_openclaw::OpenClaw);
    Ok(ops)
}

async fn invite(
    ops: &Arc<Ops>,
    secret: &str,
    address: SocketAddr,
    proxy: Option<&Proxy>,
    state_dir: &Path,
) -> Result<()> {
    let operator =
        ops.authenticate(secret, false).await.context("the gateway does not know its own token")?;
    let nearby = format!("http://{address}");
    let code = async || ops.create_sign_in_code(&operator, Default::default()).await;
    let printed = code().await?;
    println!("\n  Sign in: {}", sign_in::link(&nearby, None, &printed));
    if let Some(proxy) = proxy {
        println!("  From elsewhere: {}", sign_in::link(&proxy.to_string(), None, &printed));
    }
    println!("\nData and config.toml are kept in {}. Ctrl+C stops the gateway.", state_dir.display());
    println!("The link works once. `pegboard dashboard` makes another.");
    if stdout().is_terminal() {
        // A link of its own, so that the printed one still works if this opens the wrong browser, or none.
        let _ = sign_in::open(&sign_in::link(&nearby, None, &code().await?), state_dir);
    }
    Ok(())
}

fn start_logging() -> Result<()> {
    let filter: Targets = match std::env::var("PEGBOARD_LOG") {
        Ok(filter) => filter.parse().context("PEGBOARD_LOG")?,
        Err(_) => Targets::new().with_default(Level::ERROR).with_target("pegboard", Level::INFO),
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
    // The model library logs a provider's errors whole, and they can repeat the key.
    let filter = filter.with_target("genai", LevelFilter::OFF);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

/// Listens from now on, so that a signal that comes early still stops the gateway cleanly.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
