//! From the challenge to `hello-ok`.

use std::time::Duration;

use futures_util::SinkExt;
use pegboard_core::now_ms;
use pegboard_core::session::SessionKey;
use pegboard_ops::{Admission, EVENTS, VERSION};
use pegboard_protocol::connect::{Features, Hello, Policy, Server};
use pegboard_protocol::frame::{self, Event, Request, to_json};
use pegboard_protocol::{Error, Result, parse, require};
use serde_json::json;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use super::{Goodbye, Socket, TOOL_METHODS, receive};
use crate::Gateway;

const PATIENCE: Duration = Duration::from_secs(15);

pub struct Peer {
    pub is_local: bool,
    /// Where it reached the gateway.
    pub address: String,
    /// Why its `Origin` is refused, if it is. It is told over the socket, since a page cannot read a failed upgrade.
    pub origin: Result<(), String>,
}

pub async fn run(gateway: &Gateway, socket: &mut Socket, peer: Peer) -> Result<Admission, Goodbye> {
    let nonce = uuid::Uuid::new_v4().to_string();
    let challenge =
        Event::new("connect.challenge", &json!({ "nonce": nonce, "ts": now_ms(), "product": "pegboard" }));
    socket.send(challenge.unnumbered().into()).await.map_err(|_| Goodbye::HUNG_UP)?;
    let text = tokio::time::timeout(PATIENCE, first_text(socket))
        .await
        .map_err(|_| Goodbye(1008, "no connect request"))??;
    let request: Request =
        serde_json::from_str(&text).map_err(|_| Goodbye(1008, "the first frame must be a request"))?;

    let address = peer.address.clone();
    let admission = admit(gateway, &request, &nonce, peer).await;
    let outcome = admission
        .as_ref()
        .map(|admission| to_json(&hello(gateway, admission, address)))
        .map_err(Error::clone);
    socket.send(frame::reply(&request.id, &outcome).into()).await.map_err(|_| Goodbye::HUNG_UP)?;
    admission.map_err(|error| match error.detail_code() {
        Some("PROTOCOL_MISMATCH") => Goodbye(1002, "protocol mismatch"),
        _ => Goodbye(1008, "refused"),
    })
}

async fn first_text(socket: &mut Socket) -> Result<Utf8Bytes, Goodbye> {
    loop {
        match receive(socket).await? {
            Message::Text(text) => return Ok(text),
            Message::Binary(_) => return Err(Goodbye(1008, "frames are text")),
            _ => {}
        }
    }
}

async fn admit(gateway: &Gateway, request: &Request<'_>, nonce: &str, peer: Peer) -> Result<Admission> {
    peer.origin.map_err(|why| Error::invalid(why).because("CONTROL_UI_ORIGIN_NOT_ALLOWED"))?;
    require!(request.method().is_ok_and(|method| method == "connect"), "the first request must be connect");
    let connect = parse(request.params()).map_err(|error| error.at("invalid connect params"))?;
    gateway.ops.admit(&connect, nonce, peer.is_local).await
}

fn hello(gateway: &Gateway, admission: &Admission, address: String) -> Hello {
    let mut methods = gateway.ops.methods();
    methods.extend(TOOL_METHODS.map(String::from));
    Hello {
        protocol: frame::PROTOCOL,
        server: Server {
            version: VERSION.into(),
            conn_id: uuid::Uuid::new_v4().to_string(),
            boot_id: gateway.boot_id.clone(),
        },
        features: Features { methods, events: EVENTS.iter().map(|&event| event.into()).collect() },
        snapshot: json!({
            "presence": [],
            "health": { "ok": true },
            "stateVersion": { "presence": 0, "health": 0 },
            "uptimeMs": gateway.ops.uptime_ms(),
            "authMode": "token",
            "sessionDefaults": {
                "defaultAgentId": SessionKey::DEFAULT_AGENT,
                "mainKey": "main",
                "mainSessionKey": SessionKey::main().as_str(),
                "scope": "per-sender",
            },
        }),
        auth: admission.auth.clone(),
        plugin_surface_urls: gateway.ops.reached_at(&admission.caller, address),
        policy: Policy {
            max_payload: frame::MAX_FRAME_BYTES,
            max_buffered_bytes: frame::MAX_UNSENT_BYTES,
            tick_interval_ms: frame::TICK_MS,
        },
    }
}
