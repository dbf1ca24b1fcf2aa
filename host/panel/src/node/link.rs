//! One WebSocket to the gateway.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use anyhow::{Context, Result, anyhow, bail};
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use rustls_platform_verifier::ConfigVerifierExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::{HandshakeError, Message, WebSocket};

use crate::gateway::Address;

const PATIENCE: Duration = Duration::from_secs(15);
const SILENT: &str = "it did not answer in time";

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Frame {
    id: Option<String>,
    pub event: Option<String>,
    pub payload: Value,
    error: Option<Refusal>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    message: String,
    pub details: Value,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

pub struct Link {
    socket: WebSocket<Box<dyn Stream>>,
    tcp: TcpStream,
    last_id: u64,
    /// Those that came while a call waited for its reply.
    events: VecDeque<Frame>,
}

impl Link {
    pub fn open(gateway: &Address) -> Result<Self> {
        let url = gateway.url();
        let mut tcp = Err(ErrorKind::NotFound.into());
        for address in url.socket_addrs(|| None)? {
            tcp = tcp.or_else(|_: io::Error| TcpStream::connect_timeout(&address, PATIENCE));
        }
        let tcp = tcp?;
        tcp.set_nodelay(true)?;
        tcp.set_read_timeout(Some(PATIENCE))?;
        tcp.set_write_timeout(Some(PATIENCE))?;
        let stream: Box<dyn Stream> = if gateway.has_tls() {
            let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
            let tls =
                ClientConnection::new(Arc::new(ClientConfig::with_platform_verifier()?), host.try_into()?)?;
            Box::new(StreamOwned::new(tls, tcp.try_clone()?))
        } else {
            Box::new(tcp.try_clone()?)
        };
        let (socket, _) = tungstenite::client(url.as_str().replacen("http", "ws", 1), stream).map_err(
            |error| match error {
                HandshakeError::Interrupted(_) => anyhow!(SILENT),
                HandshakeError::Failure(error) => explain(error),
            },
        )?;
        Ok(Self { socket, tcp, last_id: 0, events: VecDeque::new() })
    }

    /// A gateway that is silent for this long is taken to be gone.
    pub fn expect_word_within(&self, time: Duration) -> Result<()> {
        Ok(self.tcp.set_read_timeout(Some(time))?)
    }

    pub fn next_event(&mut self) -> Result<Frame> {
        self.events.pop_front().map_or_else(|| self.read(), Ok)
    }

    /// The gateway's "no" is a `Refusal`.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let id = self.last_id.to_string();
        let request = json!({ "type": "req", "id": id, "method": method, "params": params });
        self.socket.send(request.to_string().into())?;
        loop {
            let frame = self.read()?;
            if frame.id.as_ref() == Some(&id) {
                return frame.error.map_or(Ok(frame.payload), |refusal| Err(refusal.into()));
            }
            self.events.push_back(frame);
        }
    }

    /// A fresh scoped URL for hosted documents.
    pub fn refresh_surface(&mut self) -> Result<String> {
        let reply = self.call("node.pluginSurface.refresh", json!({ "surface": "canvas" }))?;
        let url = reply["pluginSurfaceUrls"]["canvas"].as_str();
        Ok(url.context("the gateway hosts no documents; is its Canvas plugin on?")?.into())
    }

    fn read(&mut self) -> Result<Frame> {
        loop {
            match self.socket.read() {
                Ok(Message::Text(text)) => return serde_json::from_str(&text).context("it is not a gateway"),
                Ok(Message::Close(Some(goodbye))) => bail!("it hung up: {}", goodbye.reason),
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(explain(error)),
            }
        }
    }
}

fn explain(error: tungstenite::Error) -> anyhow::Error {
    match error {
        tungstenite::Error::Io(error) => match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => anyhow!(SILENT),
            _ => error.into(),
        },
        error => anyhow!("{error}"),
    }
}
