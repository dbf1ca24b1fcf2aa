//! One server's life: started on first use, replaced when it ends or hangs, and rested when it keeps failing.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pegboard_protocol::mcp::{McpServer, McpState};
use pegboard_protocol::plugins::LogLevel;
use rmcp::{ClientCacheConfig, Peer, RoleClient};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use super::secrets::Secrets;
use super::send::send;
use super::spec::{Fields, Spec};
use crate::journal::Journal;
use crate::names::printable;
use crate::runtime::Runtime;

/// It doubles with each failure in a row.
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const MOST_FAILURES: u32 = 6;
/// A connection that lasts this long ends a row of failures. It is also the rest that a failed server gets.
const SETTLED: Duration = Duration::from_secs(30);
/// A first start may have to download the server.
pub(super) const START_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Server {
    pub name: String,
    pub(super) fields: Fields,
    pub(super) in_config: bool,
    pub(super) journal: Journal,
    pub(super) keys: Secrets,
    pub(super) status: watch::Sender<Status>,
    /// The runtime's count of changes when its tools last may have changed.
    pub(super) revision: AtomicU64,
    pub(super) list_expiry: Mutex<Option<Instant>>,
    secrets: Secrets,
    is_removed: AtomicBool,
    runtime: Weak<Runtime>,
    /// Ends the task that keeps it running.
    keeper: Mutex<CancellationToken>,
    /// That task holds it until its process has gone, so that two never run at once.
    seat: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
pub(super) struct Status {
    pub state: McpState,
    pub link: Option<Link>,
    pub restarts: u32,
    /// How often it has ended or failed to start.
    pub endings: u32,
    pub problem: Option<String>,
    pub since: Instant,
}

#[derive(Clone)]
pub(super) struct Link {
    pub peer: Peer<RoleClient>,
    /// Cancelling it ends the connection. A server that has not been stopped is then replaced.
    pub dismissed: CancellationToken,
}

impl Status {
    fn idle() -> Self {
        Self {
            state: McpState::Idle,
            link: None,
            restarts: 0,
            endings: 0,
            problem: None,
            since: Instant::now(),
        }
    }
}

impl Server {
    pub(super) fn new(
        name: String,
        Spec(fields): Spec,
        in_config: bool,
        runtime: Weak<Runtime>,
    ) -> Arc<Self> {
        Arc::new(Self {
            name,
            in_config,
            runtime,
            keys: Secrets::named_like_keys(&fields),
            secrets: Secrets::all(&fields),
            fields,
            journal: Journal::default(),
            status: watch::Sender::new(Status::idle()),
            revision: AtomicU64::new(0),
            list_expiry: Mutex::default(),
            keeper: Mutex::default(),
            seat: tokio::sync::Mutex::default(),
            is_removed: AtomicBool::new(false),
        })
    }

    pub fn start(self: &Arc<Self>) {
        let mut keeper = self.keeper.lock();
        // A call that is still ending must not start a server that nothing would stop.
        let is_wanted =
            |runtime: &Arc<Runtime>| runtime.uses_servers() && !self.is_removed.load(Ordering::SeqCst);
        let Some(tasks) = self.runtime.upgrade().filter(is_wanted).and_then(|runtime| runtime.tasks()) else {
            return;
        };
        let Status { state, since, .. } = *self.status.borrow();
        if state == McpState::Idle || (state == McpState::Failed && since.elapsed() >= SETTLED) {
            *keeper = CancellationToken::new();
            self.enter(McpState::Starting, |_| {});
            let (server, stopped) = (self.clone(), keeper.clone());
            tasks.spawn(async move { Box::pin(server.keep_running(&stopped)).await });
        }
    }

    /// Returns once its process has ended.
    pub(super) async fn stop_for_good(&self) {
        self.is_removed.store(true, Ordering::SeqCst);
        self.stop();
        drop(self.seat.lock().await);
    }

    pub(super) fn stop(&self) {
        let keeper = self.keeper.lock();
        keeper.cancel();
        if self.status.borrow().state != McpState::Idle {
            self.journal.note(LogLevel::Warn, "Stopped.");
            self.enter(McpState::Idle, |status| *status = Status::idle());
        }
    }

    async fn keep_running(self: &Arc<Self>, stopped: &CancellationToken) {
        // A task that has been stopped may still be finishing its turn.
        let enter = |state, change: &dyn Fn(&mut Status)| {
            let _keeper = self.keeper.lock();
            if !stopped.is_cancelled() {
                self.enter(state, change);
            }
        };
        let _seat = self.seat.lock().await;
        let mut failures = 0;
        while let Some(outcome) = stopped.run_until_cancelled(timeout(START_PATIENCE, self.connect())).await {
            let problem = match outcome {
                Ok(Ok(connection)) => {
                    let link = Link { peer: connection.peer(), dismissed: stopped.child_token() };
                    let began = Instant::now();
                    enter(McpState::Ready, &|status| {
                        // In one step, so that no plugin hears of the change and finds it not ready.
                        self.revise();
                        status.link = Some(link.clone());
                        status.restarts += u32::from(status.problem.is_some());
                    });
                    self.announce_tools();
                    let ended = connection.live(self, &link.dismissed).await;
                    failures *= u32::from(began.elapsed() < SETTLED);
                    ended.unwrap_or("stopped answering".into())
                }
                Ok(Err(problem)) => problem,
                Err(_) => format!("did not start within {} s", START_PATIENCE.as_secs()),
            };
            if stopped.is_cancelled() {
                return;
            }
            let problem = self.about(&problem);
            self.journal.note(LogLevel::Error, &problem);
            failures += 1;
            let next = if failures < MOST_FAILURES { McpState::Restarting } else { McpState::Failed };
            enter(next, &|status| {
                (status.link, status.problem) = (None, Some(problem.clone()));
                status.endings += 1;
            });
            if next == McpState::Failed {
                return;
            }
            stopped.run_until_cancelled(sleep(FIRST_BACK_OFF * (1 << (failures - 1)))).await;
        }
    }

    /// Agents wait for the tools of a ready server, so one that never lists them must never count as ready.
    async fn connect(self: &Arc<Self>) -> Result<Connection, String> {
        let connection = Connection::open(self).await?;
        // Plugins keep the lists. The library's own copies would hide a missed change, or an outage.
        connection.peer().set_response_cache_config(ClientCacheConfig::disabled()).await;
        Box::pin(send(&connection.peer(), "tools/list", json!({}))).await.ok();
        Ok(connection)
    }

    fn enter(&self, state: McpState, change: impl FnOnce(&mut Status)) {
        self.status.send_modify(|status| {
            change(status);
            (status.state, status.since) = (state, Instant::now());
        });
        if let Some(host) = self.runtime.upgrade().and_then(|runtime| runtime.host()) {
            host.servers_changed();
        }
    }

    pub(super) fn tools_changed(&self) {
        self.revise();
        self.announce_tools();
    }

    pub(super) fn revise(&self) {
        if let Some(runtime) = self.runtime.upgrade() {
            self.revision.store(runtime.mcp.count_change(), Ordering::SeqCst);
        }
    }

    fn announce_tools(&self) {
        self.runtime.upgrade().inspect(|runtime| runtime.republish());
    }

    pub(super) fn log(&self, level: LogLevel, line: &str) {
        if let Some(runtime) = self.runtime.upgrade().filter(|_| !line.is_empty()) {
            self.journal.write(runtime.limits.log_lines_per_second, level, &self.secrets.hide(line));
        }
    }

    /// A sentence about the server that is safe to show to anyone.
    pub(super) fn about(&self, what: &str) -> String {
        // Some services put the key in the URL's path.
        let what = self
            .fields
            .url
            .as_ref()
            .map_or(what.into(), |url| what.replace(url.as_str(), &url.origin().ascii_serialization()));
        let what = printable(&self.secrets.hide(&what), 2_000);
        format!("The MCP server {} {}.", self.name, what.trim_end_matches('.'))
    }

    pub(super) fn describe(&self) -> McpServer {
        let Status { state, restarts, problem, .. } = self.status.borrow().clone();
        McpServer {
            name: self.name.clone(),
            target: self.secrets.hide(&self.fields.target()),
            is_remote: self.fields.url.is_some(),
            in_config: self.in_config,
            secrets: self.fields.private_values().keys().cloned().collect(),
            state,
            restarts,
            problem,
        }
    }
}
