//! Sessions that work for another. A child stays in its parent's `busy_children` until the one transaction
//! that queues its result there, so the result arrives exactly once.

use std::sync::Arc;

use pegboard_core::chat::runs::{self, Request};
use pegboard_core::chat::transcript;
use pegboard_core::session::{self, Activity, Details, Record, SessionKey};
use pegboard_core::text::check_length;
use pegboard_core::{Stored, Tx};
use pegboard_protocol::chat::{Message, MessageKind, RunStatus, Sent, Speaker};
use pegboard_protocol::{Error, Result, require};
use serde_json::json;

use super::Turn;
use super::chat::MAX_MESSAGE_CHARACTERS;
use crate::{Ops, ToolCall};

pub struct Spawn {
    pub task: String,
    pub label: Option<String>,
    pub model: Option<String>,
    pub thinking: Option<String>,
    pub timeout_ms: Option<u64>,
}

impl ToolCall {
    /// Starts a child in its parent's mode, and returns its key and run.
    pub async fn spawn(&self, spawn: Spawn) -> Result<(SessionKey, Sent)> {
        let turn = self.turn()?;
        let key = SessionKey::parse(&format!("subagent:{}", uuid::Uuid::new_v4()), Some(self.key.agent()))?;
        let (mut run, limits) = (self.task(&spawn.task)?, self.ops.run_limits.clone());
        run.timeout_ms = spawn.timeout_ms;
        let (depth, model) = (turn.spawn_depth + 1, spawn.model.or(turn.model.clone()));
        require!(
            depth <= limits.max_spawn_depth,
            "subagents may nest {} deep (max_spawn_depth); do this task yourself",
            limits.max_spawn_depth
        );
        turn.write(move |ops, tx, parent| {
            let spawner = session::get(tx, &parent.key)?;
            let details = Details {
                display_name: Some(format!("{:.80}", spawn.label.unwrap_or(spawn.task).trim())),
                mode: Some(spawner.mode(ops.default_mode)),
                created_by: spawner.details.created_by,
                model,
                thinking_level: spawn.thinking,
                parent: Some(parent.key.to_string()),
                activity: Some(Box::new(Activity { spawn_depth: depth, ..Activity::default() })),
                ..Details::default()
            };
            let child = session::create(tx, key.clone(), None, details)?;
            ops.announce_session(tx, child, "create");
            Ok((key.clone(), ops.assign(tx, &parent.key, key, run)?))
        })
        .await
    }

    /// Sends a child more to do: into its run if it has one, and otherwise as a new task.
    pub async fn steer(&self, child: SessionKey, text: &str) -> Result<Sent> {
        self.check_is_child(&child)?;
        let run = Request { steers: true, ..self.task(text)? };
        self.turn()?.write(move |ops, tx, parent| ops.assign(tx, &parent.key, child, run)).await
    }

    pub async fn stop_child(&self, child: SessionKey) -> Result<Vec<String>> {
        self.check_is_child(&child)?;
        self.ops.write(move |ops, tx| ops.stop(tx, &child, true)).await
    }

    fn check_is_child(&self, key: &SessionKey) -> Result<()> {
        let parent = self.ops.session(key)?.and_then(|child| child.run.spawned_by);
        require!(
            parent.as_deref() == Some(self.key.as_str()),
            "sessionKey: {key} is not a subagent of yours"
        );
        Ok(())
    }

    fn task(&self, text: &str) -> Result<Request> {
        check_length("the task", text.trim(), 1, MAX_MESSAGE_CHARACTERS)?;
        let message = Message::of_text(Speaker::User, text).from(MessageKind::Task, Some(self.key.as_str()));
        Ok(Request { standing: self.caller.standing(), ..Request::new(message) })
    }

    pub(super) fn turn(&self) -> Result<Arc<Turn>> {
        let turn = self.ops.engine.turn(&self.key).filter(|_| self.is_in_run());
        turn.ok_or_else(|| Error::invalid("only the agent of a run in progress can do this"))
    }
}

impl Ops {
    fn assign(
        self: &Arc<Self>,
        tx: &mut Tx,
        parent: &SessionKey,
        key: SessionKey,
        run: Request,
    ) -> Stored<Sent> {
        let (child, most) = (key.to_string(), self.run_limits.max_children);
        let above = session::get(tx, parent)?;
        let activity = above.activity();
        require!(activity.cut_off.is_none(), "this session has been stopped");
        let given = activity.tasks_given;
        require!(
            given < self.run_limits.max_tasks,
            "you have handed out {given} tasks for this message (max_tasks); report how things stand"
        );
        let is_new = !activity.busy_children.contains(&child);
        require!(
            !is_new || activity.busy_children.len() < most,
            "{most} subagents are at work (max_children); wait for one to report"
        );
        self.update_activity(tx, parent, "participants", |activity| {
            activity.tasks_given += 1;
            activity.busy_children.extend(is_new.then_some(child));
        })?;
        self.confine_children(tx, parent)?;
        let mut child = session::get(tx, &key)?;
        child.activity_mut().parent_standing = run.standing;
        if is_new {
            child.activity_mut().task_seq = transcript::span(tx, child.id)?.1;
        }
        session::save(tx, &mut child)?;
        self.enqueue(tx, key, uuid::Uuid::new_v4().to_string(), run)
    }

    /// Lowers the mode of all that work for a session to its own, wherever it is higher.
    pub(crate) fn confine_children(self: &Arc<Self>, tx: &mut Tx, key: &SessionKey) -> Stored<()> {
        let parent = session::get(tx, key)?;
        let mode = parent.mode(self.default_mode);
        for child in &parent.activity().busy_children {
            let key = SessionKey::parse(child, None)?;
            let mut child = session::get(tx, &key)?;
            if child.mode(self.default_mode) > mode {
                child.details.mode = Some(mode);
                session::save(tx, &mut child)?;
                self.announce_session(tx, child, "patch");
            }
            self.confine_children(tx, &key)?;
        }
        Ok(())
    }

    /// Reports a child to its parent once it and all below it have come to rest.
    pub(super) fn report_if_settled(self: &Arc<Self>, tx: &mut Tx, key: &SessionKey) -> Stored<()> {
        let child = session::get(tx, key)?;
        let activity = child.activity();
        let Some(parent) = child.spawned_by().filter(|_| activity.is_at_rest()) else { return Ok(()) };
        let is_waiting =
            |parent: &Record| parent.activity().busy_children.iter().any(|busy| busy == key.as_str());
        let Some(parent) = session::find(tx, &parent)?.filter(is_waiting) else {
            return Ok(());
        };

        let status = activity.cut_off.or(activity.status).unwrap_or(RunStatus::Killed);
        let mut id = format!("announce:v1:{key}:{}", activity.run_id.as_deref().unwrap_or_default());
        if runs::find(tx, &id)?.is_some() {
            // It was given more to do, and stopped before that began.
            id = format!("{id}:{}", uuid::Uuid::new_v4());
        }
        // A late message from its parent gets a run of its own, whose answer must not replace the real one.
        let answers: Vec<_> = runs::last_to_answer(tx, child.id, activity.task_seq)?
            .into_iter()
            .filter_map(|run| run.summary)
            .collect();
        let message = result(&child, status, (!answers.is_empty()).then(|| answers.join("\n\n")));
        let wakes = status != RunStatus::Killed
            && parent.activity().cut_off.is_none()
            && parent.archived_at.is_none();
        let ends_as = (!wakes).then_some(RunStatus::Done);
        let request = Request { standing: activity.parent_standing, ends_as, ..Request::new(message) };
        runs::queue(tx, parent.id, &id, &request)?;
        self.advance(tx, &parent.key, |activity| activity.busy_children.retain(|busy| busy != key.as_str()))?;
        Ok(())
    }
}

/// Work that was cut off never reads as a success.
fn result(child: &Record, status: RunStatus, said: Option<String>) -> Message {
    let (outcome, lead) = match status {
        RunStatus::Done => ("completed", "Its answer"),
        RunStatus::Timeout => ("timed out", "Its unfinished last words"),
        RunStatus::Killed => ("was cancelled", "Its unfinished last words"),
        RunStatus::Interrupted => ("was interrupted", "Its unfinished last words"),
        _ => ("failed", "Its unfinished last words"),
    };
    let label = child.details.display_name.as_deref().unwrap_or_default();
    let error = child.activity().error.as_ref();
    let mut text = format!("The subagent {} ({}) {outcome}.", json!(label), child.key);
    text.extend(error.map(|error| format!(" {error}")));
    text.extend(said.as_ref().map(|said| format!("\n\n{lead}:\n{said}")));
    let mut message =
        Message::of_text(Speaker::System, text).from(MessageKind::Subagent, Some(child.key.as_str()));
    message.meta.status = Some(status);
    message.details = Some(json!({ "label": label, "result": said, "error": error }));
    message
}
