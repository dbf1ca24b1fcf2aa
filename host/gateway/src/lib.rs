//! The doors: WebSocket RPC, HTTP and MCP. Each is thin, and calls `ops`.

mod app;
mod embed;
mod frames;
mod guard;
mod hosted;
mod http;
mod listener;
pub mod mcp;
mod mount;
mod proxy;
mod refusal;
mod rest;
mod routes;
mod socket;
mod stream;

use std::sync::Arc;
use std::time::Duration;

pub use app::WebFiles;
pub use listener::tls::{CHAIN_FILE, KEY_FILE, Tls};
use pegboard_ops::Ops;
pub use proxy::Proxy;
use tokio::net::TcpListener;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

/// How long a stop waits for requests to finish and sockets to say goodbye.
const GRACE: Duration = Duration::from_secs(2);

pub struct Options {
    pub ops: Arc<Ops>,
    pub web: WebFiles,
    /// Browser origins besides the gateway's own, such as that of a proxy that rewrites `Host`.
    pub allowed_origins: Vec<String>,
    pub tls: Option<Tls>,
    pub proxy: Option<Proxy>,
}

struct Gateway {
    ops: Arc<Ops>,
    app: app::App,
    allowed_origins: Vec<String>,
    boot_id: String,
    proxy: Option<Proxy>,
    mcp_calls: mcp::Calls,
    stopping: CancellationToken,
    /// Each open connection holds it for reading, so that a stop can wait for them all.
    connections: RwLock<()>,
}

/// Serves until `stop` resolves.
pub async fn serve(listener: TcpListener, options: Options, stop: impl Future<Output = ()>) {
    let Options { ops, web, mut allowed_origins, tls, proxy } = options;
    allowed_origins.extend(proxy.as_ref().map(Proxy::origin));
    let gateway = Arc::new(Gateway {
        ops,
        app: app::App::new(web),
        allowed_origins,
        proxy,
        boot_id: uuid::Uuid::new_v4().to_string(),
        mcp_calls: mcp::Calls::default(),
        stopping: CancellationToken::new(),
        connections: RwLock::default(),
    });
    let accepting = tokio::spawn(listener::accept_for_ever(listener, tls, gateway.clone()));
    stop.await;
    accepting.abort();
    gateway.stopping.cancel();
    let _ = tokio::time::timeout(GRACE, gateway.connections.write()).await;
}
