//! A session's transcript, and the runs that add to it.

use serde_json::Value;

use crate::sessions::Session;
use crate::wire;

/// 3.75 MiB as base64: the least that a provider takes.
pub const MAX_IMAGE_TEXT: usize = 5 * 1024 * 1024;
pub const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Speaker {
    User,
    Assistant,
    ToolResult,
    /// The gateway. A model is given its text as data, never as the user's words.
    System,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum StopReason {
    Stop,
    ToolUse,
    Length,
    Error,
    Aborted,
}

wire! { words
    /// Where a message came from, when a person did not type it and a model did not say it.
    #[derive(schemars::JsonSchema)]
    pub enum MessageKind {
        /// The marker that starts a transcript after a reset.
        Reset,
        /// A summary that stands, for the model, in place of all before `firstKeptSeq`.
        Compaction,
        /// What widgets reported since the last turn.
        Notices,
        /// A prompt that a widget sent.
        Widget,
        /// A task from the parent session.
        Task,
        /// A subagent's result.
        Subagent,
        Cron,
        /// One `canvas` block. Models are not shown it.
        Preview,
        /// Why a run ended badly. Models are not shown it.
        Outcome,
    }

    #[derive(schemars::JsonSchema)]
    pub enum RunStatus {
        Queued,
        Running,
        Done,
        Failed,
        /// Someone stopped it.
        Killed,
        Timeout,
        /// The gateway stopped under it.
        Interrupted,
    }

    pub enum QueueMode {
        /// Waits for the run in progress. The default.
        Followup,
        Collect,
        /// Joins the run in progress before its next model call.
        Steer,
        /// Stops the run in progress.
        Interrupt,
    }

    pub enum ChatState {
        Status,
        Delta,
        Final,
        Aborted,
        Error,
    }
}

wire! { tagged "type", "camelCase";
    #[ts(rename = "Part")]
    #[derive(schemars::JsonSchema)]
    pub enum Block {
        Text { text: String },
        Thinking { thinking: String, signature: Option<String> },
        /// Base64.
        Image { mime_type: String, data: String },
        ToolCall { id: String, name: String, arguments: Value, signature: Option<String> },
        Canvas { preview: Preview },
    }
}

wire! {
    /// A widget shown in the chat. `chat.preview` gives its frame, and a put of `canvas-doc` content pins it.
    #[derive(schemars::JsonSchema)]
    pub struct Preview {
        pub view_id: String,
        pub title: String,
        /// Set if the agent pinned it too.
        pub board_widget_name: Option<String>,
    }

    #[derive(schemars::JsonSchema)]
    pub struct Message {
        pub role: Speaker,
        pub content: Vec<Block>,
        pub timestamp: i64,
        pub provider: Option<String>,
        pub model: Option<String>,
        pub stop_reason: Option<StopReason>,
        pub usage: Option<Usage>,
        pub tool_call_id: Option<String>,
        pub tool_name: Option<String>,
        pub is_error: Option<bool>,
        pub details: Option<Value>,
        #[serde(rename = "__openclaw")]
        pub meta: MessageMeta,
    }

    #[derive(Default, schemars::JsonSchema)]
    pub struct MessageMeta {
        pub id: String,
        /// Rises through the session's life, resets included.
        pub seq: i64,
        pub run_id: Option<String>,
        pub kind: Option<MessageKind>,
        /// The widget, session or job that it came from.
        pub source: Option<String>,
        /// How the run ended, for `subagent` and `outcome`.
        pub status: Option<RunStatus>,
        pub first_kept_seq: Option<i64>,
    }

    /// The tokens of one model call. `input` leaves out what was read from or written to the cache.
    #[derive(Default, Copy, schemars::JsonSchema)]
    pub struct Usage {
        pub input: u64,
        pub output: u64,
        pub cache_read: u64,
        pub cache_write: u64,
        pub total_tokens: u64,
        /// Absent when the model has no price.
        pub cost: Option<Cost>,
    }

    /// In US dollars.
    #[derive(Default, Copy, schemars::JsonSchema)]
    pub struct Cost {
        pub input: f64,
        pub output: f64,
        pub cache_read: f64,
        pub cache_write: f64,
        pub total: f64,
    }

    /// The answer to `chat.send`: `started`, `queued`, or for a repeated key `in_flight` or `ok`.
    pub struct Sent {
        pub run_id: String,
        pub status: String,
    }

    /// `chat.history`, oldest first.
    pub struct Transcript {
        pub session_key: String,
        pub session_id: Option<String>,
        pub messages: Vec<Message>,
        /// There are older ones; or, after a `cursor`, newer ones.
        pub has_more: bool,
        pub total_messages: u32,
        /// Send it as `cursor` to get only what is newer.
        pub delta_cursor: String,
        pub session_info: Option<Session>,
        pub in_flight_run: Option<InFlight>,
        pub queued: Vec<Queued>,
    }

    /// The assistant message that is being written, and is not in the transcript yet.
    pub struct InFlight {
        pub run_id: String,
        pub text: String,
        pub thinking: String,
        pub started_at: i64,
        /// The `seq` of the run's latest event.
        pub seq: u64,
        pub phase: Option<String>,
    }

    /// A message that waits behind a run. `chat.abort` with its `runId` withdraws it.
    pub struct Queued {
        pub run_id: String,
        pub message: Message,
    }

    /// The event `chat`. A delta's `message` holds all that has been said so far, thinking included.
    pub struct ChatEvent {
        pub run_id: String,
        pub session_key: String,
        pub agent_id: String,
        pub seq: u64,
        pub state: ChatState,
        /// For `status`: words for a person, such as why it is waiting to retry.
        pub phase: Option<String>,
        pub delta_text: Option<String>,
        /// What was streamed before is void.
        pub replace: Option<bool>,
        pub message: Option<Message>,
        pub stop_reason: Option<String>,
        pub error_message: Option<String>,
    }

    /// The event `session.message`. Those who subscribed to the key hear tool results and system messages too.
    pub struct SessionMessage {
        pub session_key: String,
        pub agent_id: String,
        pub message: Message,
        pub message_id: String,
        pub message_seq: i64,
        pub run_id: Option<String>,
        /// With a message that used tokens: the row, which counts them.
        pub session: Option<Session>,
    }

    /// `chat.preview`
    pub struct PreviewFrame {
        pub title: String,
        pub frame_url: String,
        /// This and the fields below are for a preview that hosts someone else's app.
        pub view_ticket: Option<String>,
        pub grant_state: Option<crate::board::GrantState>,
        pub asks: Option<Vec<String>>,
    }

    /// `chat.send`, and `sessions.send` with `key`. Open, because clients add delivery hints.
    #[derive(Default)]
    pub struct SendMessage {
        #[serde(alias = "key")]
        pub session_key: String,
        pub agent_id: Option<String>,
        pub message: String,
        /// Becomes the run's id, so that sending again runs nothing twice.
        pub idempotency_key: Option<String>,
        pub thinking: Option<String>,
        pub attachments: Option<Vec<Attachment>>,
        pub timeout_ms: Option<u64>,
        pub queue_mode: Option<QueueMode>,
    }

    /// A PNG, JPEG, GIF or WebP image: at most 4 a message, of 3.75 MiB each.
    pub struct Attachment {
        pub mime_type: String,
        /// Base64.
        pub content: String,
    }
}

wire! { closed
    /// `chat.history`
    #[derive(Default)]
    pub struct ReadTranscript {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub limit: Option<u32>,
        /// Skips this many of the newest.
        pub offset: Option<u32>,
        /// Only messages with a lower `seq`.
        pub before: Option<i64>,
        pub cursor: Option<String>,
        pub max_chars: Option<u32>,
    }

    /// `chat.abort`, and `sessions.abort` with `key`. Without a run, it stops the one in progress and every subagent.
    pub struct Abort {
        #[serde(alias = "key")]
        pub session_key: Option<String>,
        pub agent_id: Option<String>,
        pub run_id: Option<String>,
        /// Leaves the run alone if it has started meanwhile.
        pub queued_only: Option<bool>,
    }

    /// `agent.wait`
    pub struct AwaitRun {
        pub run_id: String,
        pub timeout_ms: Option<u64>,
    }

    /// `chat.preview`
    pub struct PreviewRef {
        pub doc_id: String,
    }
}

impl Message {
    /// The store numbers it.
    pub fn new(role: Speaker, content: Vec<Block>) -> Self {
        Self {
            role,
            content,
            timestamp: 0,
            provider: None,
            model: None,
            stop_reason: None,
            usage: None,
            tool_call_id: None,
            tool_name: None,
            is_error: None,
            details: None,
            meta: MessageMeta::default(),
        }
    }

    pub fn of_text(role: Speaker, text: impl Into<String>) -> Self {
        Self::new(role, vec![Block::Text { text: text.into() }])
    }

    pub fn tool_result(call_id: &str, tool: &str, text: impl Into<String>, is_error: bool) -> Self {
        let (tool_call_id, tool_name) = (Some(call_id.into()), Some(tool.into()));
        Self { tool_call_id, tool_name, is_error: Some(is_error), ..Self::of_text(Speaker::ToolResult, text) }
    }

    pub fn from(mut self, kind: MessageKind, source: Option<&str>) -> Self {
        (self.meta.kind, self.meta.source) = (Some(kind), source.map(Into::into));
        self
    }

    /// Its text blocks, joined.
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}
