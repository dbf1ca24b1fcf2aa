//! A connection to the running gateway.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use pegboard_protocol::frame::{Incoming, MAX_FRAME_BYTES, PROTOCOL};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::settings::Settings;

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Client {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    last_id: u64,
}

impl Client {
    pub async fn connect(settings: &Settings) -> Result<Self> {
        let config = WebSocketConfig::default().max_frame_size(Some(MAX_FRAME_BYTES));
        let opening = connect_async_with_config(format!("ws://{}", settings.address()), Some(config), true);
        let opened = tokio::time::timeout(HANDSHAKE_PATIENCE, opening).await;
        let (socket, _) = opened.ok().and_then(Result::ok).ok_or_else(|| absent(settings))?;
        let mut client = Self { socket, last_id: 0 };
        let connect = json!({
            "minProtocol": PROTOCOL,
            "maxProtocol": PROTOCOL,
            "client": { "id": "cli", "mode": "cli", "version": pegboard_ops::VERSION, "platform": std::env::consts::OS },
            "auth": { "token": token(settings)? },
        });
        let refused = || {
            format!(
                "the gateway at {} refused the token; check PEGBOARD_TOKEN and --state-dir",
                settings.address()
            )
        };
        client.call::<IgnoredAny>("connect", &connect).await.with_context(refused)?;
        Ok(client)
    }

    /// A refusal is a `pegboard_protocol::Error`.
    pub async fn call<T: DeserializeOwned>(&mut self, method: &str, params: &impl Serialize) -> Result<T> {
        self.last_id += 1;
        let id = self.last_id.to_string();
        let request = json!({ "type": "req", "id": id, "method": method, "params": params }).to_string();
        ensure!(request.len() <= MAX_FRAME_BYTES, "a request may have at most {} MiB", MAX_FRAME_BYTES >> 20);
        self.socket.send(request.into()).await.context("the connection to the gateway broke")?;
        while let Some(message) = self.socket.next().await {
            match message.context("the connection to the gateway broke")? {
                Message::Text(text) => match serde_json::from_str::<Incoming>(&text)? {
                    frame if frame.id.as_ref() != Some(&id) => {}
                    Incoming { error: Some(error), .. } => return Err(error.into()),
                    Incoming { payload, .. } => {
                        return Ok(serde_json::from_str(payload.as_ref().map_or("null", |raw| raw.get()))?);
                    }
                },
                Message::Close(Some(frame)) => bail!("the gateway hung up: {}", frame.reason),
                _ => {}
            }
        }
        bail!("the gateway hung up")
    }
}

pub fn absent(settings: &Settings) -> anyhow::Error {
    anyhow!("no gateway answers at {}. Start one with `pegboard`, or give its --port", settings.address())
}

pub fn token(settings: &Settings) -> Result<&str> {
    ensure!(
        !settings.token.is_empty(),
        "there is no token in {}. Set PEGBOARD_TOKEN, or give the gateway's --state-dir",
        settings.state_dir.display()
    );
    Ok(&settings.token)
}

/// For plain HTTP to the gateway, so it trusts no certificate and uses no proxy.
pub fn http() -> Result<reqwest::Client> {
    pegboard_runtime::choose_tls_provider();
    Ok(reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?)
}
