//! What a session's row says about its runs and its subagents.

use pegboard_protocol::chat::{RunStatus, Usage};
use pegboard_protocol::sessions::RunState;
use serde::{Deserialize, Serialize};

use crate::chat::runs::Standing;

/// A session that has never run has none.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Of the latest run to have started.
    pub status: Option<RunStatus>,
    pub run_id: Option<String>,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
    pub error: Option<String>,
    pub stalled_since: Option<i64>,
    pub queued: usize,
    /// The subagents that have yet to report.
    pub busy_children: Vec<String>,
    /// 1 for the child of an ordinary session.
    pub spawn_depth: u32,
    /// How its work was cut off. Until it is given more, no result that is still on its way wakes it.
    pub cut_off: Option<RunStatus>,
    /// The tasks that it has handed out since it was last given one itself.
    pub tasks_given: usize,
    /// Where its transcript stood when its parent began to wait for it.
    pub task_seq: i64,
    /// That of the run that gave it its task, which the parent has again when it reports.
    pub parent_standing: Standing,
    /// Since the last reset.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The size of the latest prompt.
    pub total_tokens: u64,
    pub cost_usd: Option<f64>,
    /// What its source runs it on, which need not be a model of ours.
    pub model: Option<String>,
}

impl Activity {
    pub fn is_running(&self) -> bool {
        self.status == Some(RunStatus::Running)
    }

    pub fn is_at_rest(&self) -> bool {
        !self.is_running() && self.queued == 0 && self.busy_children.is_empty()
    }

    pub fn add_cost(&mut self, usage: Usage) {
        if let Some(cost) = usage.cost {
            *self.cost_usd.get_or_insert(0.0) += cost.total;
        }
    }

    pub(super) fn into_state(self, parent: Option<&String>) -> RunState {
        let is_running = self.is_running();
        RunState {
            status: self.status,
            has_active_run: Some(is_running),
            active_run_ids: Some(self.run_id.iter().filter(|_| is_running).cloned().collect()),
            queued_runs: Some(self.queued),
            started_at: self.started_at,
            ended_at: self.ended_at,
            runtime_ms: self.ended_at.zip(self.started_at).map(|(ended, started)| (ended - started).max(0)),
            last_run_id: self.run_id,
            last_run_error: self.error,
            aborted_last_run: Some(self.status == Some(RunStatus::Killed)),
            stalled_since: self.stalled_since,
            spawned_by: parent.filter(|_| self.spawn_depth > 0).cloned(),
            spawn_depth: Some(self.spawn_depth).filter(|&depth| depth > 0),
            has_active_subagent_run: Some(!self.busy_children.is_empty()),
            child_sessions: Some(self.busy_children),
            input_tokens: Some(self.input_tokens),
            output_tokens: Some(self.output_tokens),
            total_tokens: Some(self.total_tokens),
            estimated_cost_usd: self.cost_usd,
        }
    }
}
