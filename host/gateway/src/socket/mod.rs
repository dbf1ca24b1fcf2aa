//! The WebSocket door: protocol 4.

mod bell;
mod connection;
mod framing;
mod handshake;
mod lean;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, Request, State};
use axum::response::{IntoResponse, Response};
use futures_util::{SinkExt, StreamExt};
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::access::Scope;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::tools::InvokeTool;
use pegboard_protocol::{Result, parse};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{self, Message};

use self::lean::Socket;
use crate::guard::is_forwarded;
use crate::listener::Peer;
use crate::mount::Mount;
use crate::{Gateway, app};

const GOODBYE_PATIENCE: Duration = Duration::from_secs(1);

/// The methods of the agent's tools, which sit above `ops`.
const TOOL_METHODS: [&str; 2] = ["tools.catalog", "tools.invoke"];

pub async fn upgrade_or_page(
    State(gateway): State<Arc<Gateway>>,
    Extension(from): Extension<Arc<Peer>>,
    mount: Mount,
    request: Request,
) -> Response {
    let Ok(switching) = create_response_with_body(&request, Body::empty) else {
        return app::page(State(gateway), mount).await.into_response();
    };
    let headers = request.headers();
    let peer = handshake::Peer {
        is_local: from.is_loopback && !is_forwarded(headers),
        origin: gateway.check_origin(headers),
        address: gateway.address_called(&from, headers),
    };
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let mut socket = Socket::new(upgraded);
        let _open = gateway.connections.read().await;
        let handshake = Box::pin(handshake::run(&gateway, &mut socket, peer));
        let Some(admission) = from.stranger.dismissal.run_until_cancelled(handshake).await else { return };
        let goodbye = match admission {
            Ok(admission) => {
                from.stranger.welcome();
                socket.allowance().set_limit(u64::MAX);
                connection::run(&gateway, &mut socket, admission).await
            }
            Err(goodbye) => goodbye,
        };
        let _ = tokio::time::timeout(GOODBYE_PATIENCE, Box::pin(close(&mut socket, goodbye))).await;
    });
    switching
}

/// Why a socket ends: a close code and its reason.
struct Goodbye(u16, &'static str);

impl Goodbye {
    const HUNG_UP: Self = Self(1000, "");
    const TOO_LARGE: Self = Self(1009, "frame too large: the limit is 25 MiB, or 64 KiB before the hello");
}

async fn close(socket: &mut Socket, Goodbye(code, reason): Goodbye) {
    if socket.allowance().limit() == 0 {
        // The end of the allowance looked like the end of the stream, after which the library sends nothing.
        socket.renew();
    }
    let frame = CloseFrame { code: code.into(), reason: reason.into() };
    let _ = socket.send(Message::Close(Some(frame))).await;
    let _ = socket.flush().await;
    // Dropping a socket with unread input resets it, and the peer may lose what was just sent.
    let _ = socket.bare().shutdown().await;
    let _ = tokio::io::copy(socket.allowance().get_mut(), &mut tokio::io::sink()).await;
}

/// Safe to drop halfway: what has been read stays in the socket's buffer.
async fn receive(socket: &mut Socket) -> Result<Message, Goodbye> {
    match socket.next().await {
        Some(Ok(message)) => Ok(message),
        Some(Err(tungstenite::Error::Capacity(_))) => Err(Goodbye::TOO_LARGE),
        _ if socket.allowance().limit() == 0 => Err(Goodbye::TOO_LARGE),
        Some(Err(_)) => Err(Goodbye(1002, "unreadable frame")),
        None => Err(Goodbye::HUNG_UP),
    }
}

async fn dispatch(ops: &Arc<Ops>, caller: &Caller, method: &str, params: &str) -> Result<String> {
    match method {
        "tools.catalog" => Ok(to_json(&pegboard_agent::catalog(ops, caller).await?)),
        "tools.invoke" => {
            caller.require(Scope::OwnWrite)?;
            let request: InvokeTool =
                parse(params).map_err(|error| error.at("invalid tools.invoke params"))?;
            let name = request.name.clone();
            let source = if ops.registry().tool(&name).is_some() { "plugin" } else { "core" };
            let output = Box::pin(pegboard_agent::invoke(ops, caller, request)).await?;
            Ok(to_json(&json!({ "ok": true, "toolName": name, "output": output, "source": source })))
        }
        _ => ops.call(caller, method, params).await,
    }
}
