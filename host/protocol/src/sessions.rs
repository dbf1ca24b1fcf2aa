//! Sessions: their rows, and the requests that change them.

use serde_with::rust::double_option;

use crate::chat::RunStatus;
use crate::wire;

wire! { words
    /// From the least that an agent may do to the most.
    #[derive(PartialOrd, Ord, Default, schemars::JsonSchema)]
    pub enum PermissionMode {
        ReadOnly,
        #[default]
        Guarded,
        Workspace,
        Full,
    }

    #[derive(schemars::JsonSchema)]
    pub enum BoardFace {
        Chat,
        Dashboard,
    }

    #[derive(schemars::JsonSchema)]
    pub enum BoardPresentation {
        Split,
        Expanded,
    }

    pub enum All {
        All,
    }
}

impl std::fmt::Display for PermissionMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::ReadOnly => "Read only",
            Self::Guarded => "Guarded",
            Self::Workspace => "Workspace",
            Self::Full => "Full access",
        })
    }
}

/// `true` for archived sessions alone, or `"all"`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(untagged, expecting = "expected true, false or \"all\"")]
pub enum ArchivedFilter {
    Only(bool),
    Either(All),
}

wire! {
    #[derive(schemars::JsonSchema)]
    pub struct Session {
        pub key: String,
        pub session_id: String,
        pub agent_id: String,
        /// The attached or imported OpenClaw that it belongs to.
        pub source: Option<String>,
        pub kind: String,
        pub is_main: Option<bool>,
        pub created_at: i64,
        /// The name of the token that made it.
        pub created_by: Option<String>,
        pub updated_at: i64,
        pub label: Option<String>,
        pub display_name: Option<String>,
        pub icon: Option<String>,
        pub color: Option<String>,
        pub category: Option<String>,
        pub pinned: bool,
        pub pinned_at: Option<i64>,
        pub archived: bool,
        pub archived_at: Option<i64>,
        pub unread: Option<bool>,
        pub has_board: Option<bool>,
        pub board_face: Option<BoardFace>,
        pub board_presentation: Option<BoardPresentation>,
        /// The session's own mode, or else the gateway's default.
        pub permission_mode: PermissionMode,
        pub model: Option<String>,
        pub thinking_level: Option<String>,
        pub parent_session_key: Option<String>,
        /// Counts resets.
        pub lifecycle_revision: Option<u32>,
        /// `subagent` or `cron`
        pub classification: Option<String>,
        #[serde(flatten)]
        pub run: RunState,
    }

    /// All absent for a session that has never run.
    #[derive(Default, schemars::JsonSchema)]
    pub struct RunState {
        /// Of the latest run to have started.
        pub status: Option<RunStatus>,
        pub has_active_run: Option<bool>,
        pub active_run_ids: Option<Vec<String>>,
        pub queued_runs: Option<usize>,
        pub started_at: Option<i64>,
        pub ended_at: Option<i64>,
        pub runtime_ms: Option<i64>,
        pub last_run_id: Option<String>,
        pub last_run_error: Option<String>,
        pub aborted_last_run: Option<bool>,
        /// The time of the run's last activity, once it has been silent for too long.
        pub stalled_since: Option<i64>,
        pub spawned_by: Option<String>,
        pub spawn_depth: Option<u32>,
        /// The subagents that are still at work.
        pub child_sessions: Option<Vec<String>>,
        pub has_active_subagent_run: Option<bool>,
        /// Since the last reset.
        pub input_tokens: Option<u64>,
        pub output_tokens: Option<u64>,
        /// The size of the latest prompt.
        pub total_tokens: Option<u64>,
        /// Of the calls since the last reset that had a price.
        pub estimated_cost_usd: Option<f64>,
    }

    pub struct SessionPage {
        pub ts: i64,
        pub count: usize,
        pub total_count: u32,
        pub limit_applied: u32,
        #[serialize_always]
        #[ts(optional = false)]
        pub next_offset: Option<u32>,
        pub next_cursor: Option<String>,
        pub has_more: bool,
        pub sessions: Vec<Session>,
    }

    /// The answer to `sessions.create`, `sessions.patch` and `sessions.reset`.
    #[derive(schemars::JsonSchema)]
    pub struct SessionSaved {
        pub ok: bool,
        pub key: String,
        pub session_id: String,
        pub entry: Session,
        pub run_started: Option<bool>,
        pub run_id: Option<String>,
    }

    /// The answer to `sessions.delete`.
    #[derive(schemars::JsonSchema)]
    pub struct SessionDeleted {
        pub ok: bool,
        pub key: String,
        /// False if there was no such session.
        pub deleted: bool,
        /// OpenClaw's clients expect it. Always empty.
        pub archived: Vec<String>,
    }

    /// The event `sessions.changed`. The row's fields are repeated at the top level; `delete` has no row.
    pub struct SessionChanged {
        pub session_key: String,
        /// `create`, `patch`, `board`, `reset` or `delete`
        pub reason: String,
        pub ts: i64,
        pub session: Option<Session>,
    }

    /// `sessions.list` and `sessions.subscribe`. Open, because clients send display hints with it.
    #[derive(Default)]
    pub struct ListSessions {
        pub limit: Option<u32>,
        pub offset: Option<u32>,
        /// An earlier page's `nextCursor`.
        pub cursor: Option<String>,
        pub search: Option<String>,
        pub label: Option<String>,
        pub agent_id: Option<String>,
        pub spawned_by: Option<String>,
        pub active_minutes: Option<u32>,
        pub pinned: Option<bool>,
        pub archived: Option<ArchivedFilter>,
        pub has_board: Option<bool>,
        pub board_face: Option<BoardFace>,
        pub active_only: Option<bool>,
        pub exclude_subagents: Option<bool>,
        pub exclude_cron: Option<bool>,
        pub created_by: Option<String>,
    }
}

wire! { closed
    /// `sessions.describe` and `sessions.notices`
    pub struct SessionRef {
        pub key: String,
        pub agent_id: Option<String>,
    }

    /// `sessions.create`
    #[derive(Default)]
    pub struct CreateSession {
        pub key: Option<String>,
        pub agent_id: Option<String>,
        pub label: Option<String>,
        pub display_name: Option<String>,
        pub model: Option<String>,
        pub permission_mode: Option<PermissionMode>,
        pub parent_session_key: Option<String>,
        pub idempotency_key: Option<String>,
        /// Sent to the new session at once.
        pub message: Option<String>,
    }

    /// `sessions.patch`. An absent field stays as it is, and `null` clears one.
    #[derive(Default)]
    pub struct PatchSession {
        pub key: String,
        pub agent_id: Option<String>,
        pub expected_session_id: Option<String>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub label: Option<Option<String>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub icon: Option<Option<String>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub color: Option<Option<String>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub category: Option<Option<String>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub model: Option<Option<String>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<String>>")]
        pub thinking_level: Option<Option<String>>,
        pub pinned: Option<bool>,
        /// Needs `expectedSessionId`.
        pub archived: Option<bool>,
        pub unread: Option<bool>,
        pub board_face: Option<BoardFace>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<BoardPresentation>>")]
        pub board_presentation: Option<Option<BoardPresentation>>,
        #[serde(default, with = "double_option")]
        #[ts(as = "Option<Option<PermissionMode>>")]
        pub permission_mode: Option<Option<PermissionMode>>,
    }

    /// `sessions.reset`
    pub struct ResetSession {
        pub key: String,
        pub agent_id: Option<String>,
        pub reason: Option<String>,
    }

    /// `sessions.delete`
    #[derive(Default)]
    pub struct DeleteSession {
        pub key: String,
        pub agent_id: Option<String>,
        pub delete_transcript: Option<bool>,
        pub archived_only: Option<bool>,
        pub expected_session_id: Option<String>,
    }
}
