//! The Agents page: one card for each session that is at work, or lately was.

use crate::chat::RunStatus;
use crate::wire;

/// The `pluginKind` of the widget that shows the cards. Its props are `ListCards`.
pub const WIDGET_KIND: &str = "session:agents";

wire! { words
    pub enum AgentRole {
        Main,
        Subagent,
        Cron,
    }

    pub enum CardColumn {
        Running,
        Stalled,
        Completed,
        /// Timed out, cancelled and interrupted too. The card's `status` says which.
        Failed,
    }

    pub enum StepStatus {
        Pending,
        InProgress,
        Completed,
    }
}

wire! {
    pub struct PlanStep {
        pub text: String,
        pub status: StepStatus,
    }

    pub struct AgentCard {
        pub key: String,
        pub title: String,
        pub role: AgentRole,
        pub column: CardColumn,
        /// `running` also while it waits for its subagents.
        pub status: RunStatus,
        pub parent_key: Option<String>,
        /// Where the session came from, if it is not this gateway's own.
        pub source: Option<String>,
        /// Its beginning. `events.get` with `taskEvent` has all of it.
        pub task: Option<String>,
        pub task_event: Option<i64>,
        /// The schedule that gave it the task.
        pub job_id: Option<String>,
        pub model: Option<String>,
        pub started_at: i64,
        pub ended_at: Option<i64>,
        pub stalled_since: Option<i64>,
        pub error: Option<String>,
        pub tokens: i64,
        /// In US dollars. Absent if any call had no price.
        pub cost: Option<f64>,
        pub plan: Vec<PlanStep>,
        /// The latest thing that it did or said.
        pub step: Option<String>,
        /// How many of its subagents have yet to report.
        pub waiting_for: usize,
        /// The session has since been deleted or reset.
        pub is_gone: bool,
    }

    /// `agents.cards`: those at work, then the latest to have ended.
    pub struct AgentCards {
        pub cards: Vec<AgentCard>,
        /// Some that have ended were left out.
        pub has_more: bool,
        pub stall_minutes: f64,
    }
}

wire! { closed
    /// `agents.cards`
    #[derive(Default)]
    pub struct ListCards {
        pub exclude_cron: Option<bool>,
    }

    /// `agents.stall.set`
    pub struct SetStall {
        /// Unset, it goes back to what config.toml says.
        pub minutes: Option<f64>,
    }
}
