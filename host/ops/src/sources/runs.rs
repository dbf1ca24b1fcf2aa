//! Runs that are a source's: what is asked of them goes there, and what they stream comes here.

use std::collections::HashSet;
use std::sync::Arc;

use pegboard_core::chat::runs;
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Stored, Tx, now_ms, sources};
use pegboard_protocol::access::Scope;
use pegboard_protocol::chat::{Abort, Block, ChatEvent, Message, RunStatus, SendMessage, Sent, Speaker};
use pegboard_protocol::{Result, require};
use serde_json::{Value, json};

use super::{Intake, Remote};
use crate::hub::{Audience, RunNews};
use crate::{Caller, Ops};

/// The source's agents work under its rules and not ours, so no agent of ours may set them going.
async fn forward(
    remote: &dyn Remote,
    caller: &Caller,
    method: &'static str,
    mut params: Value,
) -> Result<Value> {
    caller.require_person("reach an attached source")?;
    caller.require(Scope::Write)?;
    params.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    // A writer here may stop any run, which there takes an administrator.
    remote.call(method, params, method != "chat.send" || caller.has(Scope::Admin)).await
}

pub async fn forward_send(
    remote: &dyn Remote,
    caller: &Caller,
    key: &SessionKey,
    request: SendMessage,
) -> Result<Sent> {
    let run_id = request.idempotency_key.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
    let (session_key, idempotency_key) = (key.at_source(), Some(run_id.clone()));
    let request = SendMessage { session_key, idempotency_key, agent_id: None, ..request };
    let answer = forward(remote, caller, "chat.send", json!(request)).await?;
    Ok(Sent { run_id, status: answer["status"].as_str().unwrap_or("started").into() })
}

/// Returns the runs that it ended.
pub async fn forward_abort(
    remote: &dyn Remote,
    caller: &Caller,
    key: &SessionKey,
    request: Abort,
) -> Result<Vec<String>> {
    // The source's queue is not shown here, so there is nothing to withdraw.
    if request.queued_only == Some(true) {
        return Ok(Vec::new());
    }
    let params = json!({ "key": key.at_source(), "runId": request.run_id });
    let answer = forward(remote, caller, "sessions.abort", params).await?;
    let is_aborted = answer["status"] == "aborted";
    Ok(answer["abortedRunId"].as_str().or(is_aborted.then_some("")).map(Into::into).into_iter().collect())
}

pub async fn forward_reset(remote: &dyn Remote, caller: &Caller, key: &SessionKey) -> Result<()> {
    forward(remote, caller, "sessions.reset", json!({ "key": key.at_source() })).await.map(drop)
}

/// Providers refuse a call without its result and a result without its call, and another gateway's transcript may hold either.
pub fn with_calls_paired(mut messages: Vec<Message>) -> Vec<Message> {
    for turn in messages.chunk_by_mut(|_, next| next.role == Speaker::ToolResult) {
        let Some((asking, results)) = turn.split_first_mut() else { continue };
        let answered: HashSet<_> = results.iter().filter_map(|result| result.tool_call_id.clone()).collect();
        asking.content.retain(|block| !matches!(block, Block::ToolCall { id, .. } if !answered.contains(id)));
    }
    let mut open = HashSet::new();
    messages.retain(|message| {
        open.extend(message.content.iter().filter_map(|block| match block {
            Block::ToolCall { id, .. } => Some(id.clone()),
            _ => None,
        }));
        message.role != Speaker::ToolResult || message.tool_call_id.as_ref().is_some_and(|id| open.remove(id))
    });
    messages
}

impl Intake {
    pub fn relay(&self, key: &SessionKey, event: &ChatEvent) {
        self.ops.hub.emit(Audience::Run(key, RunNews::Chat), "chat", event);
    }

    pub fn sign_of_life(&self, key: &SessionKey) {
        self.ops.sign_of_life(key, now_ms());
    }

    /// The source cannot be reached, so nothing of its can be said to be running.
    pub async fn lose_runs(&self) -> Result<()> {
        self.ops.lose_runs(self.source.clone()).await
    }

    /// The sessions that were running when they were last heard of.
    pub async fn running(&self) -> Result<Vec<SessionKey>> {
        let source = self.source.clone();
        self.ops.store.read(move |db| sources::running(db, &source)).await
    }

    /// The source no longer has this session. Our copy stays.
    pub async fn session_gone(&self, key: SessionKey) -> Result<()> {
        let why = "The session was deleted at its source.";
        self.ops
            .write(move |ops, tx| ops.end_outside_run(tx, &key, RunStatus::Interrupted, Some(why)))
            .await
            .map(drop)
    }
}

impl Ops {
    pub(super) async fn lose_runs(self: &Arc<Self>, source: String) -> Result<()> {
        self.write(move |ops, tx| {
            let why = format!("The connection to {source} ended, so how this run went is not known.");
            for key in sources::running(tx, &source)? {
                ops.end_outside_run(tx, &key, RunStatus::Interrupted, Some(&why))?;
            }
            Ok(())
        })
        .await
    }

    /// Comes before a run of ours is queued in any session.
    pub(crate) fn take_over(self: &Arc<Self>, tx: &mut Tx, key: &SessionKey) -> Stored<()> {
        require!(
            self.remote_of(key).is_none(),
            "{key} is run by an attached source; send to it with chat.send"
        );
        self.end_outside_run(tx, key, RunStatus::Interrupted, None).map(drop)
    }

    /// Stops showing a session as running, if the run is its source's. Returns whether it was.
    pub(crate) fn end_outside_run(
        self: &Arc<Self>,
        tx: &mut Tx,
        key: &SessionKey,
        status: RunStatus,
        why: Option<&str>,
    ) -> Stored<bool> {
        if key.source().is_none() {
            return Ok(false);
        }
        let Some(mut record) = session::find(tx, key)?.filter(|it| it.activity().is_running()) else {
            return Ok(false);
        };
        if !runs::unfinished(tx, record.id)?.is_empty() {
            return Ok(false);
        }
        let activity = record.activity_mut();
        (activity.status, activity.ended_at, activity.stalled_since) = (Some(status), Some(now_ms()), None);
        activity.error = why.map(Into::into);
        session::save(tx, &mut record)?;
        self.announce_session(tx, record, "abort");
        Ok(true)
    }
}
