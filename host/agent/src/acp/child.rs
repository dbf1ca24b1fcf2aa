//! One agent process, with one ACP session open in it.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    EnvVariable, HttpHeader, Implementation, InitializeRequest, McpServer, McpServerHttp, McpServerStdio,
    NewSessionRequest, RequestPermissionRequest, RequestPermissionResponse, SessionConfigKind,
    SessionConfigOption, SessionConfigOptionCategory, SessionId, SessionNotification, SessionUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{self as acp, Agent, ByteStreams, Client, ErrorCode};
use futures_util::FutureExt;
use parking_lot::Mutex;
use pegboard_core::session::SessionKey;
use pegboard_ops::Loan;
use pegboard_protocol::{Error, Result};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};
use url::Url;

use super::Launch;
use super::lines::LineLimit;
use crate::excerpt::Excerpt;
use crate::secrets::Secrets;
use pegboard_runtime::process::{Group, drain, ending, with_last_output};

/// What the child calls our MCP server.
pub const SERVER: &str = "pegboard";
/// Long enough for `npx` to fetch an agent.
const START_SECONDS: u64 = 90;
const EXIT_GRACE: Duration = Duration::from_secs(1);
const STDERR_BYTES: usize = 4 * 1024;
/// Left alone, opencode and Codex edit files and run commands without asking.
const ASK_FIRST: [(&str, &str); 2] = [
    ("OPENCODE_PERMISSION", r#"{"bash":"ask","edit":"ask","webfetch":"ask","websearch":"ask"}"#),
    ("INITIAL_AGENT_MODE", "read-only"),
];

pub enum Event {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

/// What a child holds for exactly as long as it lives.
pub struct Endowment {
    pub mcp_url: Url,
    pub key: SessionKey,
    pub loan: Loan,
    pub _place: OwnedSemaphorePermit,
}

/// Dropping it kills the process and revokes its token.
pub struct Child {
    pub name: String,
    pub model: String,
    pub launch: (Vec<String>, PathBuf),
    pub connection: ConnectionTo<Agent>,
    pub session: SessionId,
    pub takes_images: bool,
    pub secrets: Secrets,
    /// The last message of the transcript that it has been told of.
    pub told_up_to: Option<i64>,
    /// What it has reported for its whole session.
    pub dollars: f64,
    sign_in_hints: Vec<String>,
    listener: Listener,
    stderr: Arc<Mutex<Excerpt>>,
    /// One task, which returns how the process ended.
    life: JoinSet<String>,
}

/// Between turns nobody listens, and what the child sends is dropped.
type Listener = Arc<Mutex<mpsc::UnboundedSender<Event>>>;

fn name_of(command: &[String]) -> String {
    let program = command.first().map(Path::new).and_then(Path::file_stem);
    program.unwrap_or_default().to_string_lossy().into()
}

impl Child {
    pub async fn start(launch: &Launch, endowment: Option<Endowment>) -> Result<Self> {
        let Launch { command, folder, secrets } = launch;
        let mut group = spawn(command, folder)?;
        let pipes = group.child.stdin.take().zip(group.child.stdout.take()).expect("both are piped");
        let servers = endowment.as_ref().map(mcp_servers).transpose()?;
        let secrets = secrets
            .clone()
            .and_environment()
            .and(endowment.as_ref().map(|given| given.loan.secret.to_string()));
        let listener = Arc::new(Mutex::new(mpsc::unbounded_channel().0));
        let stderr = Arc::new(Mutex::new(Excerpt::new(STDERR_BYTES)));
        let (opened, connection) = oneshot::channel();
        let mut life = JoinSet::new();
        let limit = LineLimit::default();
        let conversation = converse(pipes, limit.clone(), listener.clone(), opened);
        let living = live(group, conversation, stderr.clone(), endowment);
        life.spawn(living.map(move |ending| limit.breach().unwrap_or(ending)));

        let name = name_of(command);
        let connection = connection.await.map_err(|_| Error::unavailable(format!("{name} did not start")))?;
        let mut child = Self {
            model: name.clone(),
            name,
            launch: (command.clone(), folder.clone()),
            connection,
            session: SessionId::new(""),
            takes_images: false,
            secrets,
            told_up_to: None,
            dollars: 0.0,
            sign_in_hints: Vec::new(),
            listener,
            stderr,
            life,
        };
        match timeout(Duration::from_secs(START_SECONDS), child.open_session(servers)).await {
            Ok(Ok(())) => Ok(child),
            Ok(Err(error)) => Err(child.explain(error).await),
            Err(_) => Err(child.failure(format!("did not answer as an ACP agent within {START_SECONDS} s."))),
        }
    }

    async fn open_session(&mut self, servers: Option<(McpServer, McpServer)>) -> acp::Result<()> {
        let hello = InitializeRequest::new(ProtocolVersion::V1)
            .client_info(Implementation::new("pegboard", pegboard_ops::VERSION));
        let agent = self.connection.send_request(hello).block_task().await?;
        if let Some(info) = agent.agent_info {
            self.name = format!("{:.64}", info.title.unwrap_or(info.name));
        }
        let hints = agent.auth_methods.iter().map(|method| method.description().unwrap_or(method.name()));
        self.sign_in_hints = hints.map(Into::into).collect();
        let abilities = agent.agent_capabilities;
        self.takes_images = abilities.prompt_capabilities.image;

        let server = servers.map(|(http, stdio)| if abilities.mcp_capabilities.http { http } else { stdio });
        let request = NewSessionRequest::new(&self.launch.1).mcp_servers(server.into_iter().collect());
        let session = self.connection.send_request(request).block_task().await?;
        self.session = session.session_id;
        self.note_options(&session.config_options.unwrap_or_default());
        Ok(())
    }

    pub fn note_options(&mut self, options: &[SessionConfigOption]) {
        self.model = options.iter().find_map(model_of).unwrap_or(self.name.clone());
    }

    pub fn listen(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, events) = mpsc::unbounded_channel();
        *self.listener.lock() = sender;
        events
    }

    pub fn is_alive(&self) -> bool {
        self.connection.termination().is_none() && !self.connection.is_incoming_closed()
    }

    /// Puts a failed request into words for a person.
    pub async fn explain(mut self, error: acp::Error) -> Error {
        let is_gone = acp::is_incoming_transport_closed(&error) || !self.is_alive();
        let what = if is_gone {
            let ending = self.life.join_next().await.and_then(|ending| ending.ok()).unwrap_or_default();
            format!("{ending} before it had answered.")
        } else if error.code == ErrorCode::AUTH_REQUIRED {
            let hints: String = self.sign_in_hints.iter().map(|hint| format!("\n- {hint}")).collect();
            format!(
                "is not signed in. Sign in to it in a terminal on the gateway's machine, then try again.{hints}"
            )
        } else {
            let detail = error.data.map(|data| format!(" ({:.500})", data.to_string()));
            format!("failed: {:.2000}{}", error.message, detail.unwrap_or_default())
        };
        if !is_gone {
            // What it printed first came through another pipe.
            sleep(Duration::from_millis(50)).await;
        }
        self.failure(what)
    }

    fn failure(&self, what: String) -> Error {
        let printed = self.stderr.lock().to_string();
        let heading = if printed.trim().is_empty() { "" } else { "\nIt printed:\n" };
        Error::unavailable(self.secrets.hide(format!("{} {what}{heading}{}", self.name, printed.trim())))
    }
}

/// It keeps the operator's environment, where its own keys and settings are, but for the gateway's part.
fn spawn(words: &[String], folder: &Path) -> Result<Group> {
    let (program, arguments) = words.split_first().ok_or_else(|| Error::invalid("acp: name a command"))?;
    let inherited =
        std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"PEGBOARD_"));
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env_clear().envs(ASK_FIRST).envs(inherited);
    command.env("PWD", folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Group::spawn(&mut command).map_err(|cause| {
        Error::unavailable(format!(
            "{program} could not be started: {cause}. Install it, or correct `acp` in config.toml."
        ))
    })
}

/// Our endpoint over HTTP, and through `pegboard mcp` for an agent that takes only stdio.
fn mcp_servers(Endowment { mcp_url, key, loan, .. }: &Endowment) -> Result<(McpServer, McpServer)> {
    let mut url = mcp_url.clone();
    url.query_pairs_mut().append_pair("session", key.as_str());
    let bearer = HttpHeader::new("Authorization", format!("Bearer {}", loan.secret));

    let program = std::env::current_exe()
        .map_err(|cause| Error::unavailable(format!("the gateway cannot find its own program: {cause}")))?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = url.port_or_known_default().unwrap_or_default().to_string();
    let arguments = ["mcp", "--session", key.as_str(), "--bind", host, "--port", &port].map(String::from);
    let relay = McpServerStdio::new(SERVER, program)
        .args(arguments.into())
        .env(vec![EnvVariable::new("PEGBOARD_TOKEN", &loan.secret)]);
    Ok((McpServer::Http(McpServerHttp::new(SERVER, url).headers(vec![bearer])), McpServer::Stdio(relay)))
}

fn model_of(option: &SessionConfigOption) -> Option<String> {
    match (&option.category, &option.kind) {
        (Some(SessionConfigOptionCategory::Model), SessionConfigKind::Select(choice)) => {
            Some(format!("{:.128}", choice.current_value.to_string()))
        }
        _ => None,
    }
}

/// Speaks the protocol until the child's output ends.
async fn converse(
    (input, output): (ChildStdin, ChildStdout),
    limit: LineLimit,
    listener: Listener,
    opened: oneshot::Sender<ConnectionTo<Agent>>,
) {
    let hear = move |event| {
        let _ = listener.lock().send(event);
        Ok(())
    };
    let hear_too = hear.clone();
    let client = Client
        .v1()
        .on_receive_notification(
            async move |note: SessionNotification, _| hear(Event::Update(note.update.into())),
            acp::on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                hear_too(Event::Permission(request.into(), Box::new(responder)))
            },
            acp::on_receive_request!(),
        );
    let transport = ByteStreams::new(input.compat_write(), limit.on(output).compat());
    let stay = async |connection: ConnectionTo<Agent>| {
        let _ = opened.send(connection.clone());
        connection.incoming_closed().await;
        Ok(())
    };
    // A failure reaches whoever waits for an answer.
    let _ = client.connect_with(transport, stay).await;
}

async fn live(
    mut group: Group,
    conversation: impl Future<Output = ()>,
    printed: Arc<Mutex<Excerpt>>,
    endowment: Option<Endowment>,
) -> String {
    let (hung_up, has_hung_up) = oneshot::channel::<()>();
    let stderr = drain(group.child.stderr.take(), |bytes| printed.lock().push(bytes));
    let conversation = async move {
        conversation.await;
        drop(hung_up);
    };
    let life = async move {
        let _endowment = endowment;
        let lingers = async {
            let _ = has_hung_up.await;
            sleep(EXIT_GRACE).await;
        };
        tokio::select! {
            Ok(status) = group.wait() => ending(status),
            () = lingers => "closed its output".into(),
        }
    };
    with_last_output(life, async { tokio::join!(conversation, stderr) }).await
}
