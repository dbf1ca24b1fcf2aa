//! One socket to OpenClaw: requests with their replies, and its events.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use pegboard_core::text::one_line;
use pegboard_protocol::frame::{MAX_FRAME_BYTES, TICK_MS};
use pegboard_protocol::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_rustls::client::TlsStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use tokio_util::either::Either;
use url::Url;

use super::tls;
use crate::json::{self, Fields};

const GREETING_PATIENCE: Duration = Duration::from_secs(15);
const REPLY_PATIENCE: Duration = Duration::from_secs(60);
/// It ticks, so a longer silence means that the line is dead.
const SILENCE: Duration = Duration::from_millis(TICK_MS * 5 / 2);

type Socket = WebSocketStream<Either<TcpStream, TlsStream<TcpStream>>>;
type Reply = oneshot::Sender<Result<Box<RawValue>>>;
/// It ends when the socket does.
pub type Events = mpsc::UnboundedReceiver<Event>;

pub struct Event {
    pub name: String,
    pub payload: Value,
    /// Some before it were dropped.
    pub follows_gap: bool,
}

#[derive(Deserialize)]
struct Frame {
    id: Option<String>,
    event: Option<String>,
    seq: Option<u64>,
    payload: Option<Box<RawValue>>,
    error: Option<Value>,
}

/// The socket closes when the last clone is dropped.
#[derive(Clone)]
pub struct Link(mpsc::UnboundedSender<(&'static str, Value, Reply)>);

impl Link {
    /// Also returns the challenge.
    pub async fn open(url: &Url, fingerprint: Option<&str>) -> Result<(Self, Events, Value)> {
        let open = async {
            let ((requests, queue), (heard, mut events)) =
                (mpsc::unbounded_channel(), mpsc::unbounded_channel());
            tokio::spawn(pump(socket(url, fingerprint).await?, queue, heard));
            let challenge = events.recv().await.filter(|event| event.name == "connect.challenge");
            let challenge =
                challenge.ok_or_else(|| Error::unavailable("what answers there is not an OpenClaw"))?;
            Ok((Self(requests), events, challenge.payload))
        };
        timeout(GREETING_PATIENCE, open)
            .await
            .unwrap_or_else(|_| Err(Error::unavailable("it does not answer")))
    }

    pub async fn call<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        let _ = self.0.send((method, params, reply));
        let payload = timeout(REPLY_PATIENCE, replied)
            .await
            .map_err(|_| Error::unavailable(format!("OpenClaw did not answer {method}")))?
            .map_err(|_| Error::unavailable("OpenClaw hung up").retryable())??;
        json::parse(payload.get())
            .map_err(|error| Error::unavailable(format!("OpenClaw's answer to {method}: {error}")))
    }
}

async fn socket(url: &Url, fingerprint: Option<&str>) -> Result<Socket> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let stream = TcpStream::connect((host, url.port_or_known_default().unwrap_or_default())).await;
    let stream = stream.and_then(|stream| stream.set_nodelay(true).map(|()| stream));
    let stream = stream
        .map_err(|error| Error::unavailable(format!("nothing answers ({error}). Is OpenClaw running?")))?;
    let stream = match url.scheme() {
        "wss" => Either::Right(tls::secure(stream, host, fingerprint).await?),
        _ => Either::Left(stream),
    };
    let config = WebSocketConfig::default().max_frame_size(Some(MAX_FRAME_BYTES));
    let (socket, _) =
        client_async_with_config(url.as_str(), stream, Some(config)).await.map_err(|error| {
            Error::unavailable(format!("it took no WebSocket ({error}). If it serves TLS, use wss://"))
        })?;
    Ok(socket)
}

async fn pump(
    mut socket: Socket,
    mut requests: mpsc::UnboundedReceiver<(&'static str, Value, Reply)>,
    events: mpsc::UnboundedSender<Event>,
) {
    let mut waiting = HashMap::<String, Reply>::new();
    let (mut last_id, mut last_seq, mut heard_at) = (0u64, None, Instant::now());
    loop {
        let text = tokio::select! {
            request = requests.recv() => {
                let Some((method, params, reply)) = request else { break };
                last_id += 1;
                let frame = json!({ "type": "req", "id": last_id.to_string(), "method": method, "params": params });
                waiting.retain(|_, reply| !reply.is_closed());
                waiting.insert(last_id.to_string(), reply);
                if let Ok(Ok(())) = timeout(SILENCE, socket.send(frame.to_string().into())).await { continue } else { return }
            }
            message = socket.next() => match message {
                Some(Ok(Message::Text(text))) => text,
                Some(Ok(Message::Close(_)) | Err(_)) | None => return,
                Some(Ok(_)) => continue,
            },
            () = sleep_until(heard_at + SILENCE) => return,
        };
        heard_at = Instant::now();
        let Ok(Frame { id, event, seq, payload, error }) = json::parse(&text) else { continue };
        if let Some(name) = event {
            let follows_gap =
                seq.zip(last_seq).is_some_and(|(seq, last): (u64, u64)| seq.saturating_sub(last) > 1);
            last_seq = seq.or(last_seq);
            let payload = payload.and_then(|raw| json::parse(raw.get()).ok()).unwrap_or_default();
            let _ = events.send(Event { name, payload, follows_gap });
        } else if let Some(reply) = id.and_then(|id| waiting.remove(&id)) {
            let _ = reply.send(error.map_or(Ok(payload.unwrap_or_default()), |error| Err(refusal(error))));
        }
    }
    let _ = timeout(GREETING_PATIENCE, socket.close(None)).await;
}

fn refusal(mut error: Value) -> Error {
    let message = format!("OpenClaw says: {:.500}", error.text("message").unwrap_or("no"));
    Error::new(error.word("code").unwrap_or(ErrorCode::Unavailable), one_line(&message))
        .with_details(error.take_field("details"))
}
