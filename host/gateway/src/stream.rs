//! The socket of a `stream` view: pictures and news one way, input the other.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code, rejection};
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use futures_util::{SinkExt, StreamExt};
use pegboard_ops::{ToViewer, Viewing};
use pegboard_protocol::frame::to_json;
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::Gateway;
use crate::guard::SameOrigin;
use crate::refusal::Refusal;

/// Room for a long paste.
const MAX_INPUT_BYTES: usize = 1024 * 1024;
const GOODBYE_PATIENCE: Duration = Duration::from_secs(1);
/// Keeps proxies from closing the socket of a page that stands still, and finds viewers that have vanished.
const PING_AFTER: Duration = Duration::from_secs(25);

#[derive(Deserialize)]
pub struct Ticket {
    #[serde(default)]
    ticket: String,
}

pub async fn upgrade(
    State(gateway): State<Arc<Gateway>>,
    _: SameOrigin,
    Query(Ticket { ticket }): Query<Ticket>,
    upgrade: Result<WebSocketUpgrade, rejection::WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let viewing = gateway.ops.viewing(&ticket);
    let viewing = viewing.ok_or_else(|| Refusal::unauthorized("Get a new ticket from stream.open."))?;
    Ok(upgrade.map_or_else(IntoResponse::into_response, |upgrade| {
        let upgrade = upgrade
            .read_buffer_size(8 * 1024)
            .max_frame_size(MAX_INPUT_BYTES)
            .max_message_size(MAX_INPUT_BYTES);
        upgrade.on_upgrade(move |socket| serve(gateway, viewing, socket))
    }))
}

async fn serve(gateway: Arc<Gateway>, viewing: Viewing, socket: WebSocket) {
    let (mut sink, mut source) = socket.split();
    let ((heard, inputs), (out, mut unsent)) = (mpsc::channel(16), mpsc::channel(4));
    // When the viewer hangs up, the view still finishes a button that it pressed.
    let reading = async move {
        while let Some(Ok(message)) = source.next().await {
            let Message::Text(text) = message else { continue };
            let Ok(input) = serde_json::from_str(&text) else { break };
            heard.send(input).await.ok();
        }
        drop(heard);
        std::future::pending().await
    };
    let writing = async {
        loop {
            let message = match timeout(PING_AFTER, unsent.recv()).await {
                Ok(Some(ToViewer::Picture(jpeg))) => Message::Binary(jpeg),
                Ok(Some(ToViewer::News(news))) => Message::text(to_json(&news)),
                Ok(None) => return std::future::pending().await,
                Err(_) => Message::Ping(Default::default()),
            };
            sink.send(message).await.ok();
        }
    };
    let reason: &str = tokio::select! {
        reason = viewing.run(&gateway.ops, inputs, out) => reason,
        () = gateway.stopping.cancelled() => "the gateway is stopping",
        never = reading => never,
        never = writing => never,
    };
    let goodbye = Message::Close(Some(CloseFrame { code: close_code::NORMAL, reason: reason.into() }));
    timeout(GOODBYE_PATIENCE, sink.send(goodbye)).await.ok();
}
