//! OpenClaw's sessions as ours, from a row of its list or an entry on its disk.

use pegboard_core::session::SessionKey;
use pegboard_ops::sources::{OutsideRun, OutsideSession};
use pegboard_protocol::Result;
use pegboard_protocol::chat::{Message, MessageKind, RunStatus, Speaker, StopReason};
use serde_json::Value;

use crate::json::Fields;

/// Our key for one of theirs. Each run of a schedule has a key of its own there, and here they share the schedule's.
pub fn key(theirs: &str, agent: Option<&str>, source: &str) -> Result<SessionKey> {
    let key = SessionKey::parse(theirs, agent)?;
    let job = key.as_str().split_once(":run:").filter(|_| key.is_cron());
    job.map_or(Ok(key.clone()), |(job, _)| SessionKey::parse(job, None))?.from_source(source)
}

pub fn title(text: &str) -> String {
    format!("{:.120}", text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn session(key: &SessionKey, row: &Value) -> OutsideSession {
    let updated_at = row.time("updatedAt").or(row.time("createdAt")).unwrap_or(0);
    let since = |time, flag: &str| row.time(time).or((row[flag] == true).then_some(1));
    let parent =
        row.text("spawnedBy").and_then(|parent| self::key(parent, Some(key.agent()), key.source()?).ok());
    let is_subagent = parent.is_some() || key.as_str().split(':').nth(2) == Some("subagent");
    OutsideSession {
        // Labels are unique among our own sessions, so theirs are only shown.
        title: row.text("label").or(row.text("displayName")).map(title),
        pinned_at: since("pinnedAt", "pinned"),
        archived_at: since("archivedAt", "archived"),
        is_read_only: row["permissionMode"] == "read-only",
        board_face: row.word("boardFace"),
        board_presentation: row.word("boardPresentation"),
        parent: parent.filter(|parent| parent != key).map(Into::into),
        spawn_depth: if is_subagent { row.count("spawnDepth").clamp(1, 64) as u32 } else { 0 },
        created_at: row.time("createdAt"),
        updated_at,
        model: row.text("model").map(title),
        tokens: ["inputTokens", "outputTokens", "totalTokens"].map(|name| row.count(name)),
        run: run(row),
    }
}

pub fn run(row: &Value) -> Option<OutsideRun> {
    let status = match (row["hasActiveRun"].as_bool(), row.text("status")) {
        (Some(true), _) | (_, Some("queued")) => RunStatus::Running,
        // What a crash leaves behind.
        (Some(false), Some("running")) if row["hasActiveSubagentRun"] != true => RunStatus::Interrupted,
        (_, None) if row["abortedLastRun"] == true => RunStatus::Killed,
        (_, word) => status(word?),
    };
    let is_running = status == RunStatus::Running;
    Some(OutsideRun {
        status,
        id: row["activeRunIds"][0].as_str().or(row.text("lastRunId")).map(Into::into),
        started_at: row.time("startedAt"),
        ended_at: row.time("endedAt").filter(|_| !is_running),
        error: row.text("lastRunError").filter(|_| !is_running).map(Into::into),
    })
}

/// Only a word that says so is a success.
pub fn status(word: &str) -> RunStatus {
    match word.trim().to_lowercase().as_str() {
        "running" => RunStatus::Running,
        "done" | "ok" | "completed" | "success" => RunStatus::Done,
        "killed" | "cancelled" | "aborted" => RunStatus::Killed,
        "timeout" => RunStatus::Timeout,
        "interrupted" | "unknown" => RunStatus::Interrupted,
        _ => RunStatus::Failed,
    }
}

/// Old sessions, and those of schedules, have no status. The end of the transcript tells it.
pub fn run_by_transcript(messages: &[Message]) -> Option<OutsideRun> {
    let last = messages.last()?;
    let status = match (last.role, last.meta.kind, last.stop_reason) {
        (Speaker::System, Some(MessageKind::Outcome), _) => last.meta.status?,
        (Speaker::System, ..) => return None,
        (Speaker::Assistant, _, Some(StopReason::Aborted)) => RunStatus::Killed,
        (Speaker::Assistant, None, None | Some(StopReason::Stop | StopReason::Length)) => RunStatus::Done,
        _ => RunStatus::Running,
    };
    Some(OutsideRun {
        status,
        id: last.meta.run_id.clone(),
        started_at: messages.iter().rfind(|message| message.role == Speaker::User).map(|it| it.timestamp),
        ended_at: (status != RunStatus::Running).then_some(last.timestamp),
        error: (status == RunStatus::Failed).then(|| last.text()),
    })
}
