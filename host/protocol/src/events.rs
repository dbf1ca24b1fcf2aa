//! The activity feed: what happened in the transcripts, step by step.

use serde_json::Value;

use crate::chat::{MessageKind, RunStatus, Usage};
use crate::sessions::Session;
use crate::wire;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum EventType {
    /// What an agent was told, by a person or else as `origin` says.
    UserText,
    /// One model call.
    RunStart,
    Thinking,
    AssistantText,
    ToolStart,
    ToolResult,
    RunError,
}

wire! { words
    #[derive(schemars::JsonSchema)]
    pub enum EventFilter {
        All,
        /// Messages to the model, its calls, its thinking and its answers.
        Llm,
        Tools,
        /// Runs that did not complete, and tools that failed.
        Errors,
    }
}

wire! {
    #[derive(schemars::JsonSchema)]
    pub struct FeedEvent {
        /// Rises in the order in which events reached the gateway, and is never used again.
        pub id: i64,
        #[serde(rename = "type")]
        pub kind: EventType,
        pub session_key: String,
        /// Where the session came from, if it is not this gateway's own.
        pub source: Option<String>,
        pub ts: i64,
        pub run_id: Option<String>,
        pub text: Option<String>,
        pub origin: Option<MessageKind>,
        /// How the run or the subagent ended.
        pub status: Option<RunStatus>,
        pub model: Option<String>,
        pub usage: Option<Usage>,
        pub tool_name: Option<String>,
        pub tool_call_id: Option<String>,
        /// The call's arguments.
        pub input: Option<Value>,
        pub is_error: Option<bool>,
        /// As `data:` URLs. A list gives only `imageCount`.
        pub images: Option<Vec<String>>,
        pub image_count: Option<usize>,
        /// Long texts were cut short. `events.get` has them whole.
        pub is_cut: Option<bool>,
    }

    /// Oldest first.
    #[derive(schemars::JsonSchema)]
    pub struct EventPage {
        pub events: Vec<FeedEvent>,
        /// There are older ones, for `before` the first; or, when `after` was given, newer ones.
        pub has_more: bool,
        /// Send it as `after` to get each later event exactly once.
        pub cursor: i64,
        /// In a search: about how many messages the index has yet to take in. They were not searched.
        pub unindexed: Option<i64>,
    }

    /// Since the last reset. Clearing events leaves the tokens and the cost.
    #[derive(Default, Copy, schemars::JsonSchema)]
    pub struct EventCounts {
        pub messages: i64,
        pub events: i64,
        pub llm_calls: i64,
        pub tool_calls: i64,
        pub errors: i64,
        pub tokens: i64,
        /// In US dollars, of the calls that had a price.
        pub cost: f64,
        pub unpriced_calls: i64,
    }

    #[derive(schemars::JsonSchema)]
    pub struct CountedSession {
        pub session: Session,
        pub counts: EventCounts,
    }

    /// `events.sessions`, the most recently updated first.
    #[derive(schemars::JsonSchema)]
    pub struct CountedSessions {
        pub sessions: Vec<CountedSession>,
        pub has_more: bool,
        /// These two cover every session, whatever was asked for.
        pub session_count: i64,
        pub totals: EventCounts,
    }

    /// The event `events.changed`: there are new events, or an agent's card has changed.
    pub struct EventsChanged {
        /// The sessions that lost events to a reset, a clearing or their deletion.
        pub trimmed: Vec<String>,
    }

    /// `events.clear`
    #[derive(schemars::JsonSchema)]
    pub struct EventsCleared {
        pub key: String,
        pub removed: i64,
        pub counts: EventCounts,
    }
}

wire! { closed
    /// `events.list`. With neither `before` nor `after`, it gives the newest.
    #[derive(Default, schemars::JsonSchema)]
    pub struct ListEvents {
        /// Unset, all sessions.
        pub session_key: Option<String>,
        pub filter: Option<EventFilter>,
        /// Words that must all occur. It is text, with no operators.
        pub search: Option<String>,
        pub before: Option<i64>,
        pub after: Option<i64>,
        pub limit: Option<u32>,
        /// With `after`: how long to wait for an event when there is none yet.
        pub wait_ms: Option<u64>,
        /// Cuts each text at this many characters.
        pub max_chars: Option<usize>,
    }

    /// `events.get`
    pub struct EventRef {
        pub id: i64,
    }

    /// `events.sessions`
    #[derive(Default, schemars::JsonSchema)]
    pub struct CountSessions {
        /// Only this one.
        pub key: Option<String>,
        pub limit: Option<u32>,
        pub offset: Option<u32>,
    }
}
