//! DevTools over a pair of pipes: JSON messages, each ended by a zero byte.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

const READ_BUFFER_BYTES: usize = 256 * 1024;
/// Chromium sets no limit, and a page decides how large some messages are.
const MAX_MESSAGE_BYTES: u64 = 64 * 1024 * 1024;
pub const GONE: &str = "the page has gone";

/// A result as JSON, or Chromium's error.
pub type Answer = Result<String, String>;

pub struct Pipe {
    /// Asks the process to exit, or says that it is doing so.
    pub ending: CancellationToken,
    pub ended: CancellationToken,
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Mutex<HashMap<u32, (String, oneshot::Sender<Answer>)>>,
    last_id: AtomicU32,
}

pub struct Event<'a> {
    pub method: &'a str,
    /// Empty for the browser itself.
    pub session: &'a str,
    pub params: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u32>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a> {
    id: u32,
    method: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
    params: &'a Value,
}

impl Pipe {
    pub fn new(outgoing: mpsc::UnboundedSender<Vec<u8>>) -> Self {
        let (ending, ended) = Default::default();
        Self { ending, ended, outgoing, waiting: Mutex::default(), last_id: 0.into() }
    }

    /// Sends a command whose answer does not matter.
    pub fn tell(&self, session: &str, method: &str, params: Value) {
        self.write(self.next_id(), session, method, &params);
    }

    /// Sends at once, so commands go out in the order of these calls, however they are awaited.
    pub fn ask(&self, session: &str, method: &str, params: Value) -> impl Future<Output = Answer> + use<> {
        let (id, (sender, answer), ended) = (self.next_id(), oneshot::channel(), self.ended.clone());
        self.waiting.lock().insert(id, (session.to_owned(), sender));
        self.write(id, session, method, &params);
        async move { ended.run_until_cancelled(answer).await.and_then(Result::ok).unwrap_or(Err(GONE.into())) }
    }

    pub async fn value(&self, session: &str, method: &str, params: Value) -> Result<Value, String> {
        serde_json::from_str(&self.ask(session, method, params).await?).map_err(|cause| cause.to_string())
    }

    /// A session that has gone answers nothing more.
    pub fn abandon(&self, session: &str) {
        self.waiting.lock().retain(|_, (asked, _)| asked != session);
    }

    /// Chromium's ids are signed.
    fn next_id(&self) -> u32 {
        self.last_id.fetch_add(1, Relaxed) & (u32::MAX >> 1)
    }

    fn write(&self, id: u32, session_id: &str, method: &str, params: &Value) {
        let mut bytes = serde_json::to_vec(&Outgoing { id, method, session_id, params }).expect("it is JSON");
        bytes.push(0);
        self.outgoing.send(bytes).ok();
    }

    /// Returns when the pipe closes.
    pub async fn read(&self, from: impl AsyncRead + Unpin, hear: impl Fn(Event)) {
        let (mut from, mut bytes) = (BufReader::with_capacity(READ_BUFFER_BYTES, from), Vec::new());
        let mut is_skipping = false;
        while let Ok(1..) = (&mut from).take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).await {
            let is_whole = bytes.pop() == Some(0);
            match (is_skipping, is_whole) {
                (true, _) => {}
                (false, true) => self.deliver(&bytes, &hear),
                (false, false) => self.refuse(&bytes),
            }
            is_skipping = !is_whole;
            bytes.clear();
            bytes.shrink_to(4 * READ_BUFFER_BYTES);
        }
    }

    fn deliver(&self, message: &[u8], hear: impl Fn(Event)) {
        match serde_json::from_slice(message) {
            Ok(Incoming { id: Some(id), result, error, .. }) => {
                self.answer(id, || result.map(|result| result.get().into()).ok_or_else(|| explain(error)));
            }
            Ok(Incoming { method: Some(method), params: Some(params), session_id, .. }) => {
                hear(Event { method, session: session_id.unwrap_or_default(), params });
            }
            _ => {}
        }
    }

    /// An answer starts with its id. An event that is too large is dropped.
    fn refuse(&self, start: &[u8]) {
        let id = start.strip_prefix(br#"{"id":"#).and_then(|rest| rest.split(|byte| *byte == b',').next());
        if let Some(id) = id.and_then(|digits| serde_json::from_slice(digits).ok()) {
            self.answer(id, || Err(format!("the answer is over {} MiB", MAX_MESSAGE_BYTES >> 20)));
        }
    }

    fn answer(&self, id: u32, answer: impl FnOnce() -> Answer) {
        if let Some((_, asker)) = self.waiting.lock().remove(&id) {
            asker.send(answer()).ok();
        }
    }
}

impl Event<'_> {
    pub fn value(&self) -> Value {
        serde_json::from_str(self.params.get()).unwrap_or_default()
    }
}

pub async fn write_all(mut to: impl AsyncWrite + Unpin, mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>) {
    while let Some(bytes) = outgoing.recv().await
        && to.write_all(&bytes).await.is_ok()
    {}
}

/// A field that Chromium may have left out.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn explain(error: Option<&RawValue>) -> String {
    let error: Value = error.and_then(|error| serde_json::from_str(error.get()).ok()).unwrap_or_default();
    match error["data"].as_str() {
        Some(detail) => format!("{}: {detail}", text(&error["message"])),
        None => text(&error["message"]).to_owned(),
    }
}
