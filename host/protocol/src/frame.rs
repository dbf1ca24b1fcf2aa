//! The three frames of the WebSocket protocol, and its limits.

use std::io;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Error, Result};

pub const PROTOCOL: u32 = 4;
pub const MAX_HANDSHAKE_BYTES: usize = 64 * 1024;
pub const MAX_FRAME_BYTES: usize = 25 * 1024 * 1024;
pub const MAX_UNSENT_BYTES: usize = 50 * 1024 * 1024;
pub const TICK_MS: u64 = 30_000;

/// A request whose parameters are still text, so that each method parses them once.
#[derive(Deserialize)]
pub struct Request<'a> {
    pub id: String,
    #[serde(default, rename = "type")]
    kind: Value,
    #[serde(default)]
    method: Value,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

impl Request<'_> {
    pub fn method(&self) -> Result<&str> {
        let method = self.method.as_str().filter(|_| self.kind == "req");
        method.ok_or_else(|| Error::invalid(r#"a request is {"type": "req", "id", "method", "params"}"#))
    }

    pub fn params(&self) -> &str {
        self.params.map_or("{}", RawValue::get)
    }
}

/// A reply or an event, as a client reads it.
#[derive(Deserialize)]
pub struct Incoming {
    pub id: Option<String>,
    pub event: Option<String>,
    pub payload: Option<Box<RawValue>>,
    pub error: Option<Error>,
}

/// The reply to request `id`. A success is already JSON.
pub fn reply(id: &str, outcome: &Result<String>) -> String {
    let id = to_json(&id);
    match outcome {
        Ok(payload) => [r#"{"type":"res","id":"#, &id, r#","ok":true,"payload":"#, payload, "}"].concat(),
        Err(error) => format!(r#"{{"type":"res","id":{id},"ok":false,"error":{}}}"#, to_json(error)),
    }
}

/// An event, serialised once for all its readers. Each connection adds its own number.
pub struct Event(String);

impl Event {
    pub fn new(name: &str, payload: &impl serde::Serialize) -> Self {
        Self(format!(r#"{{"type":"event","event":"{name}","payload":{}"#, to_json(payload)))
    }

    pub fn numbered(&self, seq: u64) -> String {
        format!(r#"{},"seq":{seq}}}"#, self.0)
    }

    pub fn unnumbered(self) -> String {
        self.0 + "}"
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

/// How the wire spells a value of an enum of plain words.
pub fn word(value: impl serde::Serialize) -> String {
    to_json(&value).replace('"', "")
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    let mut out = Out(Vec::with_capacity(128));
    serde_json::to_writer(&mut out, value).expect("wire types have string keys");
    String::from_utf8(out.0).expect("JSON is UTF-8")
}

/// For a plain `Vec`, the compiler would reuse the escaping loop of some crate that is built for size, at half the speed.
struct Out(Vec<u8>);

impl io::Write for Out {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
