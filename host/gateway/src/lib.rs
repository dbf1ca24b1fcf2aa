//! The doors: WebSocket RPC, HTTP and MCP. Each is thin, and calls `ops`.

mod app;
mod embed;
mod frames;
mod guard;
mod http;
pub mod mcp;
mod refusal;
mod rest;
mod routes;
mod socket;
mod stream;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

pub use app::WebFiles;
use axum::serve::ListenerExt;
use pegboard_ops::Ops;
use tokio::net::TcpListener;
use tokio::sync::{RwLock, Semaphore};
use tokio_util::sync::CancellationToken;

/// How long a stop waits for requests to finish and sockets to say goodbye.
const GRACE: Duration = Duration::from_secs(2);
/// Sockets that have not signed in yet.
const MAX_HANDSHAKES: usize = 512;

pub struct Options {
    pub ops: Arc<Ops>,
    pub web: WebFiles,
    /// Browser origins besides the gateway's own, such as that of a proxy that rewrites `Host`.
    pub allowed_origins: Vec<String>,
}

struct Gateway {
    ops: Arc<Ops>,
    app: app::App,
    allowed_origins: Vec<String>,
    boot_id: String,
    handshakes: Arc<Semaphore>,
    stopping: CancellationToken,
    /// Each open socket holds it for reading, so that a stop can wait for them all.
    sockets: RwLock<()>,
}

/// Serves until `stop` resolves.
pub async fn serve(
    listener: TcpListener,
    options: Options,
    stop: impl Future<Output = ()>,
) -> std::io::Result<()> {
    let gateway = Arc::new(Gateway {
        ops: options.ops,
        app: app::App::new(options.web),
        allowed_origins: options.allowed_origins,
        boot_id: uuid::Uuid::new_v4().to_string(),
        handshakes: Arc::new(Semaphore::new(MAX_HANDSHAKES)),
        stopping: CancellationToken::new(),
        sockets: RwLock::default(),
    });
    // Replies are small and awaited, so none may wait to fill a packet.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let service = routes::router(&gateway).into_make_service_with_connect_info::<SocketAddr>();
    let server =
        axum::serve(listener, service).with_graceful_shutdown(gateway.stopping.clone().cancelled_owned());
    let mut server = tokio::spawn(server.into_future());
    tokio::select! {
        ended = &mut server => return ended?,
        () = stop => {}
    }
    gateway.stopping.cancel();
    let _ = tokio::time::timeout(GRACE, async { tokio::join!(server, gateway.sockets.write()) }).await;
    Ok(())
}
