//! The WebSocket door: protocol 4.

mod connection;
mod handshake;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, Request, State};
use axum::response::{IntoResponse, Response};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::access::Scope;
use pegboard_protocol::frame::{MAX_FRAME_BYTES, MAX_HANDSHAKE_BYTES, to_json};
use pegboard_protocol::tools::InvokeTool;
use pegboard_protocol::{Result, parse};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Join, ReadHalf, Take, WriteHalf};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use crate::guard::is_forwarded;
use crate::listener::Peer;
use crate::mount::Mount;
use crate::{Gateway, app};

/// The buffer is zeroed before each read and held by every socket, so it is small. It grows for a large frame.
const READ_BUFFER_BYTES: usize = 8 * 1024;
const GOODBYE_PATIENCE: Duration = Duration::from_secs(1);

/// The methods of the agent's tools, which sit above `ops`.
const TOOL_METHODS: [&str; 2] = ["tools.catalog", "tools.invoke"];

/// Its reading half has an allowance, so that a stranger cannot make the gateway hold a large frame.
type Socket = WebSocketStream<Join<Take<ReadHalf<Connection>>, WriteHalf<Connection>>>;
type Connection = TokioIo<Upgraded>;

fn allowance(socket: &mut Socket) -> &mut Take<ReadHalf<Connection>> {
    socket.get_mut().reader_mut()
}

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
        address: gateway.address_for(&from, headers),
    };
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let mut socket = open(upgraded).await;
        let _open = gateway.connections.read().await;
        let handshake = Box::pin(handshake::run(&gateway, &mut socket, peer));
        let Some(admission) = from.stranger.dismissal.run_until_cancelled(handshake).await else { return };
        let goodbye = match admission {
            Ok(admission) => {
                from.stranger.welcome();
                allowance(&mut socket).set_limit(u64::MAX);
                connection::run(&gateway, &mut socket, admission).await
            }
            Err(goodbye) => goodbye,
        };
        let _ = tokio::time::timeout(GOODBYE_PATIENCE, close(socket, goodbye)).await;
    });
    switching
}

async fn open(upgraded: Upgraded) -> Socket {
    let (reader, writer) = tokio::io::split(TokioIo::new(upgraded));
    let stream = tokio::io::join(reader.take(MAX_HANDSHAKE_BYTES as u64), writer);
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_frame_size(Some(MAX_FRAME_BYTES))
        .max_message_size(Some(MAX_FRAME_BYTES));
    WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await
}

/// Why a socket ends: a close code and its reason.
struct Goodbye(u16, &'static str);

impl Goodbye {
    const HUNG_UP: Self = Self(1000, "");
    const TOO_LARGE: Self = Self(1009, "frame too large");
}

async fn close(mut socket: Socket, Goodbye(code, reason): Goodbye) {
    if allowance(&mut socket).limit() == 0 {
        // The end of the allowance looked like the end of the stream, after which the library sends nothing.
        socket = WebSocketStream::from_raw_socket(socket.into_inner(), Role::Server, None).await;
    }
    let frame = CloseFrame { code: code.into(), reason: reason.into() };
    let _ = socket.send(Message::Close(Some(frame))).await;
    let _ = socket.flush().await;
    // Dropping a socket with unread input resets it, and the peer may lose what was just sent.
    let (reader, mut writer) = socket.into_inner().into_inner();
    let _ = writer.shutdown().await;
    let _ = tokio::io::copy(&mut reader.into_inner(), &mut tokio::io::sink()).await;
}

/// Safe to drop halfway: what has been read stays in the socket's buffer.
async fn receive(socket: &mut Socket) -> Result<Message, Goodbye> {
    match socket.next().await {
        Some(Ok(message)) => Ok(message),
        Some(Err(tungstenite::Error::Capacity(_))) => Err(Goodbye::TOO_LARGE),
        _ if allowance(socket).limit() == 0 => Err(Goodbye::TOO_LARGE),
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
