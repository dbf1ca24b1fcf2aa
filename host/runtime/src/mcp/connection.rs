//! One connection to a server, over a child's pipes or streamable HTTP.
//! Each error continues a sentence whose subject is the server.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::pin::pin;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pegboard_protocol::plugins::LogLevel;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion, SubscriptionFilter};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, Peer, RoleClient};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStderr, Command};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::server::Server;
use super::spec::{Fields, expand};
use crate::fault::with_causes;
use crate::limits::{KIB, MIB};
use crate::process::{Group, ending};

const MAX_MESSAGE_BYTES: usize = 16 * MIB;
const MAX_LINE_BYTES: usize = 64 * KIB;
/// A child that has closed its pipes is about to say how it ended.
const LAST_BREATH: Duration = Duration::from_secs(1);
/// For each step of an orderly end: closing the connection, the child's own exit, and SIGTERM.
pub(super) const FAREWELL: Duration = Duration::from_secs(1);
/// Before subscribing again.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// A child gets only these of the gateway's variables, which leaves out its token and the models' keys.
const INHERITED: &str = "HOME LANG LOGNAME PATH SHELL TERM TMPDIR TZ USER DISPLAY WAYLAND_DISPLAY \
    HTTP_PROXY HTTPS_PROXY NO_PROXY NODE_EXTRA_CA_CERTS SSL_CERT_DIR SSL_CERT_FILE \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";

pub(super) struct Connection {
    service: RunningService<RoleClient, Listener>,
    group: Option<Group>,
    is_stateless: bool,
}

struct Listener(Arc<Server>);

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let views = json!({ "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } });
        let mut capabilities = ClientCapabilities::default();
        capabilities.extensions = serde_json::from_value(views).ok();
        ClientConfig::new(capabilities, Implementation::new("pegboard", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.tools_changed();
    }
}

struct Refusal {
    words: String,
    /// The server is there, and may speak a revision that has no handshake.
    was_answered: bool,
}

impl From<String> for Refusal {
    fn from(words: String) -> Self {
        Self { words, was_answered: false }
    }
}

impl From<ClientInitializeError> for Refusal {
    fn from(error: ClientInitializeError) -> Self {
        if error.is_authorization_required() {
            return "wants a sign-in; give it an Authorization header".to_owned().into();
        }
        match error {
            ClientInitializeError::TransportError { error, .. } => {
                format!("could not be reached: {}", with_causes(&*error.error)).into()
            }
            error => Self {
                was_answered: matches!(error, ClientInitializeError::JsonRpcError(_)),
                words: format!("did not answer as an MCP server: {error}"),
            },
        }
    }
}

impl Connection {
    /// The handshake is tried first, because some older servers end or hang on a request that they do not know.
    pub async fn open(server: &Arc<Server>) -> Result<Self, String> {
        match Self::open_as(server, false).await {
            Err(first) if first.was_answered || server.fields.url.is_some() => {
                Self::open_as(server, true).await.map_err(|_| first.words)
            }
            opened => opened.map_err(|refusal| refusal.words),
        }
    }

    async fn open_as(server: &Arc<Server>, is_stateless: bool) -> Result<Self, Refusal> {
        let lifecycle = if is_stateless {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] }
        } else {
            ClientLifecycleMode::Initialize
        };
        let listener = Listener(server.clone());
        if let Some(url) = &server.fields.url {
            let transport = over_http(url, &server.fields).await?;
            let service = listener.serve_with_lifecycle(transport, lifecycle).await?;
            return Ok(Self { service, group: None, is_stateless });
        }
        let mut group = spawn(&server.fields)?;
        let child = &mut group.child;
        let ((output, input), errors) =
            child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take()).expect("all are piped");
        tokio::spawn(keep_log(server.clone(), errors));
        let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(MAX_MESSAGE_BYTES);
        match listener.serve_with_lifecycle(transport, lifecycle).await.map_err(Refusal::from) {
            Ok(service) => Ok(Self { service, group: Some(group), is_stateless }),
            Err(refusal) if refusal.was_answered => Err(refusal),
            Err(refusal) => Err(last_words(group).await.map_or(refusal, Refusal::from)),
        }
    }

    pub fn peer(&self) -> Peer<RoleClient> {
        self.service.peer().clone()
    }

    /// Lasts until the connection is lost, and says how, or until the server has been dismissed and has gone.
    pub async fn live(self, server: &Server, dismissed: &CancellationToken) -> Option<String> {
        let (peer, Self { service, mut group, is_stateless }) = (self.peer(), self);
        let (closing, mut closed) = (service.cancellation_token(), pin!(service.waiting()));
        // Something that the child started may keep its pipes open.
        let exited = async {
            match &mut group {
                Some(group) => drop(group.child.wait().await),
                None => std::future::pending().await,
            }
        };
        let is_lost = tokio::select! {
            () = exited => true,
            _ = &mut closed => true,
            never = follow_changes(&peer, server), if is_stateless && announces_changes(&peer) => match never {},
            () = dismissed.cancelled() => false,
        };
        if is_lost {
            let ended = if let Some(group) = group { last_words(group).await } else { None };
            return Some(ended.unwrap_or("closed the connection".into()));
        }
        // This closes a child's input, or deletes an HTTP session.
        closing.cancel();
        timeout(FAREWELL, closed).await.ok();
        group?.dismiss(FAREWELL).await;
        None
    }
}

pub(super) fn announces_changes(peer: &Peer<RoleClient>) -> bool {
    peer.peer_info().is_some_and(|server| {
        server.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true))
    })
}

/// Without a handshake, changes come only to a subscription, which the server or a proxy may end at any time.
async fn follow_changes(peer: &Peer<RoleClient>, server: &Server) -> Infallible {
    let (mut pause, mut has_missed) = (FIRST_PAUSE, false);
    loop {
        let began = Instant::now();
        if let Ok(mut changes) = peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await
        {
            if has_missed {
                server.tools_changed();
            }
            while let Ok(Some(_)) = changes.next().await {
                server.tools_changed();
            }
        }
        has_missed = true;
        if began.elapsed() > pause {
            pause = FIRST_PAUSE;
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

async fn last_words(group: Group) -> Option<String> {
    timeout(LAST_BREATH, group.wait()).await.ok()?.ok().map(ending)
}

fn spawn(fields: &Fields) -> Result<Group, String> {
    let program = fields.command.as_deref().unwrap_or_default();
    let is_inherited = |name: &OsString| {
        let name = name.to_string_lossy().to_uppercase();
        name.starts_with("LC_") || name.starts_with("XDG_") || INHERITED.split(' ').any(|kept| kept == name)
    };
    let mut command = Command::new(program);
    command.args(&fields.args).env_clear().envs(std::env::vars_os().filter(|(name, _)| is_inherited(name)));
    for (name, value) in &fields.env {
        command.env(name, expand(value)?);
    }
    if let Some(folder) = &fields.cwd {
        command.current_dir(folder);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Group::spawn(&mut command).map_err(|cause| {
        format!("could not be started: {cause}. Install {program}, or correct its command or cwd")
    })
}

async fn over_http(
    url: &Url,
    fields: &Fields,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let mut headers = HashMap::new();
    for (name, value) in &fields.headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(expand(value)?).ok());
        headers.extend([header.ok_or_else(|| format!("has a header {name:?} that HTTP cannot carry"))?]);
    }
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    (config.max_sse_event_size, config.max_json_response_size) = (MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES);
    // A redirect must not take the headers to anyone else.
    let origin = url.origin();
    let redirects = reqwest::redirect::Policy::custom(move |attempt| {
        let is_near = attempt.url().origin() == origin && attempt.previous().len() < 4;
        if is_near { attempt.follow() } else { attempt.stop() }
    });
    let client = crate::build_http_client(reqwest::Client::builder().redirect(redirects)).await;
    Ok(StreamableHttpClientTransport::with_client(client.map_err(|error| error.message)?, config))
}

async fn keep_log(server: Arc<Server>, errors: ChildStderr) {
    let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
    while let Ok(1..) = (&mut errors).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).await {
        server.log(LogLevel::Info, String::from_utf8_lossy(&line).trim_end());
        line.clear();
    }
}
