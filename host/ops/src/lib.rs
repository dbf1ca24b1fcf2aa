//! Every operation, once: authorized, carried out and announced.

mod access;
mod agents;
mod approvals;
mod audit;
mod board;
mod cron;
mod feeds;
pub mod files;
mod gallery;
mod hub;
mod inbox;
mod mcp_servers;
mod methods;
mod mission;
mod models;
mod nodes;
mod plans;
mod plugin_host;
mod plugins;
mod runs;
mod sessions;
pub mod sources;
mod stream;
mod system;
mod terminals;
mod tool_calls;
mod usage;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub use access::caller::Caller;
pub use access::handshake::Admission;
pub use access::links::{is_loopback, link_base};
pub use access::loans::Loan;
pub use agents::{Agents, Review};
pub use approvals::Question;
pub use board::faults::Sighting;
pub use board::frames::Frame;
pub use board::offers::Grantable;
pub use board::tickets::VOID_TICKET;
pub use hub::{EVENTS, Mailbox};
use pegboard_core::session::{self, Details, SessionKey};
use pegboard_core::{Store, Stored, Tx};
use pegboard_protocol::Result;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_runtime::{Host, Registry, Runtime};
pub use runs::{RunLimits, Spawn, Turn};

pub use stream::{ToViewer, Viewing};
pub use tool_calls::ToolCall;
pub use usage::{Meter, Spend};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Options {
    pub store: Store,
    pub runtime: Arc<Runtime>,
    /// The operator's own token, which has every scope.
    pub secret: String,
    pub default_mode: PermissionMode,
    pub node_policy: pegboard_core::nodes::Policy,
    pub run_limits: RunLimits,
    /// Whether config.toml allows terminals, if it says.
    pub terminal: Option<bool>,
    pub usage: pegboard_core::usage::Settings,
}

pub struct Ops {
    pub run_limits: RunLimits,
    agents: OnceLock<Arc<dyn Agents>>,
    engine: runs::Engine,
    store: Store,
    runtime: Arc<Runtime>,
    plugin_host: Arc<dyn Host>,
    default_mode: PermissionMode,
    started: Instant,
    hub: hub::Hub,
    keyring: access::keyring::Keyring,
    shares: files::shares::Shares,
    refusals: audit::Refusals,
    sign_in_codes: access::sign_in::Codes,
    pairing_requests: access::devices::Requests,
    nodes: nodes::Nodes,
    tickets: board::mint::Mint,
    awaited: board::faults::Awaited,
    streams: stream::Streams,
    terminals: terminals::Terminals,
    approvals: approvals::Waiting,
    session_summary: system::SessionSummary,
    usage: pegboard_core::usage::Settings,
    calls_in_flight: usage::InFlight,
    feed_changes: feeds::Changes,
    news: mission::News,
    stalls: mission::Stalls,
    sources: sources::Sources,
    jobs_changed: tokio::sync::Notify,
    plugin_changes: tokio::sync::watch::Sender<u64>,
}

impl Ops {
    pub async fn open(options: Options) -> Result<Arc<Self>> {
        let Options { terminal, node_policy, run_limits, store, runtime, secret, usage, default_mode } =
            options;
        if store.read_now(|db| session::find(db, &SessionKey::main()))?.is_none() {
            store.write(|tx| session::create(tx, SessionKey::main(), None, Details::default())).await?;
        }
        let keyring = access::keyring::Keyring::load(&store, secret)?;
        let stalls = mission::Stalls::load(&store, &run_limits)?;
        let terminals = terminals::Terminals::load(&store, terminal)?;
        Ok(Arc::new_cyclic(|ops| Self {
            plugin_host: Arc::new(plugin_host::PluginHost(ops.clone())),
            keyring,
            hub: hub::Hub::new(store.clone()),
            run_limits,
            agents: OnceLock::new(),
            engine: Default::default(),
            store,
            runtime,
            default_mode,
            started: Instant::now(),
            shares: Default::default(),
            refusals: Default::default(),
            sign_in_codes: Default::default(),
            pairing_requests: Default::default(),
            nodes: nodes::Nodes::new(node_policy),
            tickets: Default::default(),
            awaited: Default::default(),
            streams: Default::default(),
            approvals: Default::default(),
            session_summary: Default::default(),
            usage,
            calls_in_flight: Default::default(),
            feed_changes: Default::default(),
            news: Default::default(),
            stalls,
            terminals,
            sources: Default::default(),
            jobs_changed: Default::default(),
            plugin_changes: Default::default(),
        }))
    }

    /// Starts the background work, once the doors are open.
    pub fn start(self: &Arc<Self>) {
        self.runtime.start(Arc::downgrade(&self.plugin_host));
        tokio::spawn(feeds::announce(self.clone()));
        tokio::spawn(self.clone().tell_pages());
        tokio::spawn(self.clone().keep_index());
        tokio::spawn(cron::keep_time(self.clone()));
    }

    /// One GET of a public address, for an agent whose session may reach it.
    pub async fn fetch_public(&self, url: &url::Url) -> Result<pegboard_runtime::Fetched> {
        self.runtime.fetch_public(url).await
    }

    /// Takes the agents, and with them takes up the runs that the last gateway left. It comes before `start`.
    pub async fn employ(self: &Arc<Self>, agents: Arc<dyn Agents>) -> Result<()> {
        self.agents.get_or_init(|| agents);
        self.recover_runs().await
    }

    /// What the running plugins offer now.
    pub fn registry(&self) -> Arc<Registry> {
        self.runtime.registry()
    }

    /// A job for the store's writer that can reach the rest of the gateway, to announce what it did.
    async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Arc<Self>, &mut Tx) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        let ops = self.clone();
        self.store.write(move |tx| job(&ops, tx)).await
    }
}
