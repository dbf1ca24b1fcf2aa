//! The MCP servers that the operator has configured. They run only while a plugin that may use them does.

mod connection;
mod paste;
mod requests;
mod secrets;
mod send;
mod server;
mod spec;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::{join_all, select_all};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use pegboard_core::audit::{Actor, Entry};
use pegboard_core::mcp_servers as stored;
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::frame::to_json;
use pegboard_protocol::mcp::{AddMcpServers, McpServerList, McpServerRef, McpState};
use pegboard_protocol::plugins::PluginLog;
use pegboard_protocol::{Error, Result, parse, require};

pub(crate) use self::requests::Unanswered;
use self::server::Server;
pub use self::spec::McpConfig;
use self::spec::Name;
use crate::runtime::Runtime;

const MAX_SERVERS: usize = 64;

type ByName = BTreeMap<String, Arc<Server>>;

pub(crate) struct Servers {
    config: Mutex<McpConfig>,
    /// `None` until something asks.
    known: Mutex<Option<ByName>>,
    /// Counts changes to the servers and their tools. It stays 0 while there has never been a server.
    changes: AtomicU64,
}

impl Servers {
    pub fn new(config: McpConfig) -> Self {
        Self { config: Mutex::new(config), known: Mutex::default(), changes: AtomicU64::new(0) }
    }

    fn count_change(&self) -> u64 {
        self.changes.fetch_add(1, Ordering::SeqCst) + 1
    }
}

impl Runtime {
    fn servers(&self) -> Result<MappedMutexGuard<'_, ByName>> {
        let mut known = self.mcp.known.lock();
        if known.is_none() {
            let mut servers = ByName::new();
            let mut add = |name: String, spec, in_config| {
                servers.insert(name.clone(), Server::new(name, spec, in_config, self.this.clone()));
                self.mcp.count_change();
            };
            for (name, spec) in self.store.read_now(stored::all)? {
                add(name, parse(&spec)?, false);
            }
            for (Name(name), spec) in std::mem::take(&mut self.mcp.config.lock().servers) {
                add(name, spec, true);
            }
            *known = Some(servers);
        }
        Ok(MutexGuard::map(known, Option::get_or_insert_default))
    }

    pub(crate) fn all_servers(&self) -> Result<Vec<Arc<Server>>> {
        Ok(self.servers()?.values().cloned().collect())
    }

    pub(crate) fn server(&self, name: &str) -> Result<Arc<Server>> {
        let servers = self.servers()?;
        servers.get(name).cloned().ok_or_else(|| {
            let known = listed(servers.keys().map(String::as_str));
            Error::invalid(format!("there is no MCP server {}; the servers are: {known}", quoted(name)))
        })
    }

    pub(crate) fn server_changes(&self) -> u64 {
        self.servers().map_or(0, |_| self.mcp.changes.load(Ordering::SeqCst))
    }

    fn uses_servers(&self) -> bool {
        self.registry().all_running().any(|running| running.loan.mcp)
    }

    pub(crate) fn stop_unused_servers(&self) {
        if !self.uses_servers() {
            self.mcp.known.lock().iter().flat_map(ByName::values).for_each(|server| server.stop());
        }
    }

    /// Lets each server save its work before the gateway exits.
    pub async fn close_servers(&self) {
        let servers: Vec<_> = self.mcp.known.lock().iter().flat_map(ByName::values).cloned().collect();
        join_all(servers.iter().map(|server| server.stop_for_good())).await;
    }

    /// Comes before tools are listed or called: retries failed servers, and notes the lists that have expired.
    pub(crate) fn review_servers(&self) {
        for server in self.mcp.known.lock().iter().flat_map(ByName::values) {
            let has_failed = server.status.borrow().state == McpState::Failed;
            if has_failed {
                server.start();
            } else if server.list_expiry.lock().take_if(|expiry| *expiry <= Instant::now()).is_some() {
                server.revise();
            }
        }
    }

    /// Waits for one server's very first try to end, or to have lasted for `patience`. False if none is under way.
    pub(crate) async fn await_a_first_try(&self, patience: Duration) -> bool {
        let first_try = |server: &Arc<Server>| server.first_try(patience).map(Box::pin);
        let tries: Vec<_> =
            self.mcp.known.lock().iter().flat_map(ByName::values).filter_map(first_try).collect();
        if tries.is_empty() {
            return false;
        }
        select_all(tries).await;
        true
    }

    pub fn list_servers(&self) -> Result<McpServerList> {
        let servers = self.servers()?.values().map(|server| server.describe()).collect();
        Ok(McpServerList { servers, in_use: self.uses_servers() })
    }

    pub fn server_log(&self, McpServerRef { name }: McpServerRef) -> Result<PluginLog> {
        Ok(PluginLog { lines: self.server(&name)?.journal.lines_after(0) })
    }

    /// Adds all or none, and starts them so that the operator sees at once whether they work.
    pub async fn add_servers(
        &self,
        AddMcpServers { json }: AddMcpServers,
        by: Actor,
    ) -> Result<McpServerList> {
        let added = paste::read(&json)?;
        let _managing = self.managing.lock().await;
        let mut count = self.servers()?.len();
        let mut entries = Vec::new();
        for Name(name) in added.keys() {
            let (action, verb) = match self.server(name) {
                Ok(server) => server.require_changeable().map(|()| ("mcp.updated", "Changed"))?,
                Err(_) => {
                    count += 1;
                    ("mcp.added", "Added")
                }
            };
            entries.push(Entry::new(by.clone(), action, format!("{verb} the MCP server {name}")));
        }
        require!(count <= MAX_SERVERS, "a gateway has at most {MAX_SERVERS} MCP servers; remove some first");
        let rows: Vec<_> = added.iter().map(|(Name(name), spec)| (name.clone(), to_json(spec))).collect();
        self.store
            .write(move |db| {
                rows.iter().try_for_each(|(name, spec)| stored::save(db, name, spec))?;
                entries.into_iter().try_for_each(|entry| entry.save(db))
            })
            .await?;
        // The old process may hold a port or a file that the new one needs.
        let replaced: Vec<_> = added.keys().filter_map(|Name(name)| self.server(name).ok()).collect();
        join_all(replaced.iter().map(|server| server.stop_for_good())).await;
        for (Name(name), spec) in added {
            let server = Server::new(name.clone(), spec, false, self.this.clone());
            self.servers()?.insert(name, server.clone());
            server.tools_changed();
            server.start();
        }
        self.announce_servers()
    }

    pub async fn remove_server(
        &self,
        McpServerRef { name }: McpServerRef,
        by: Actor,
    ) -> Result<McpServerList> {
        let _managing = self.managing.lock().await;
        let server = self.server(&name)?;
        server.require_changeable()?;
        let entry = Entry::new(by, "mcp.removed", format!("Removed the MCP server {name}"));
        self.store.write(move |db| stored::remove(db, &name).and_then(|()| entry.save(db))).await?;
        self.servers()?.remove(&server.name);
        server.tools_changed();
        server.stop_for_good().await;
        self.announce_servers()
    }

    pub async fn restart_server(&self, McpServerRef { name }: McpServerRef) -> Result<McpServerList> {
        let _managing = self.managing.lock().await;
        require!(self.uses_servers(), "no enabled plugin uses MCP servers; enable one on the Plugins page");
        let server = self.server(&name)?;
        server.stop();
        server.start();
        self.list_servers()
    }

    fn announce_servers(&self) -> Result<McpServerList> {
        self.host().inspect(|host| host.servers_changed());
        self.list_servers()
    }
}

impl Server {
    fn require_changeable(&self) -> Result<()> {
        require!(
            !self.in_config,
            "{} is set in config.toml; change it there and restart the gateway",
            self.name
        );
        Ok(())
    }
}
