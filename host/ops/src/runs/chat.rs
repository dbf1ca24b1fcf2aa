//! The methods of a conversation.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pegboard_core::chat::runs::{self, Request};
use pegboard_core::chat::transcript::{self, Page};
use pegboard_core::session::{self, Details, SessionKey};
use pegboard_core::text::check_length;
use pegboard_protocol::access::Scope;
use pegboard_protocol::chat::*;
use pegboard_protocol::sessions::SessionRef;
use pegboard_protocol::{Error, Result, require};
use serde_json::{Value, json};

use crate::{Caller, Ops, sources};

pub const MAX_MESSAGE_CHARACTERS: usize = 1_000_000;
const MAX_IMAGES: usize = 4;
const DEFAULT_PAGE: u32 = 200;
const MAX_PAGE: u32 = 1_000;
const DEFAULT_WAIT_MS: u64 = 30_000;
const MAX_WAIT_MS: u64 = 600_000;
const MAX_TIMEOUT_MS: u64 = 30 * 86_400_000;

/// Creates the session if there is none.
pub async fn send(ops: &Arc<Ops>, caller: &Caller, request: SendMessage) -> Result<Sent> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    if let Some(remote) = ops.remote_of(&key) {
        content(request.message.clone(), request.attachments.clone().unwrap_or_default())?;
        return sources::forward_send(&*remote, caller, &key, request).await;
    }
    ops.agents()?.check_ready(key.agent())?;
    request.idempotency_key.as_ref().map_or(Ok(()), |key| check_length("idempotencyKey", key, 1, 256))?;
    let id = caller.own_id(request.idempotency_key);
    let message =
        Message::new(Speaker::User, content(request.message, request.attachments.unwrap_or_default())?);
    let run = Request {
        thinking: request.thinking,
        timeout_ms: request.timeout_ms.filter(|&ms| ms > 0).map(|ms| ms.min(MAX_TIMEOUT_MS)),
        steers: request.queue_mode == Some(QueueMode::Steer),
        standing: caller.standing(),
        ..Request::new(message)
    };
    let caller = caller.clone();
    ops.write(move |ops, tx| {
        if let Some(existing) = session::find(tx, &key)? {
            caller.require_owner_of(Scope::OwnWrite, &existing)?;
        } else {
            let details = Details { created_by: Some(caller.person().into()), ..Details::default() };
            let created = session::create(tx, key.clone(), None, details)?;
            ops.announce_session(tx, created, "create");
        }
        let interrupts = request.queue_mode == Some(QueueMode::Interrupt) && runs::find(tx, &id)?.is_none();
        if interrupts && session::get(tx, &key)?.activity().is_running() {
            ops.stop(tx, &key, false)?;
        }
        ops.enqueue(tx, key, id, run)
    })
    .await
}

pub async fn send_to_existing(ops: &Arc<Ops>, caller: &Caller, request: SendMessage) -> Result<Sent> {
    ops.existing_board(&SessionKey::parse(&request.session_key, request.agent_id.as_deref())?).await?;
    send(ops, caller, request).await
}

fn content(text: String, attachments: Vec<Attachment>) -> Result<Vec<Block>> {
    check_length("message", text.trim(), usize::from(attachments.is_empty()), MAX_MESSAGE_CHARACTERS)?;
    require!(attachments.len() <= MAX_IMAGES, "attachments: send at most {MAX_IMAGES} images at once");
    let mut blocks: Vec<_> = (!text.trim().is_empty()).then_some(Block::Text { text }).into_iter().collect();
    for (index, Attachment { mime_type, content }) in attachments.into_iter().enumerate() {
        require!(
            IMAGE_TYPES.contains(&mime_type.as_str()),
            "attachments[{index}]: send one of {}",
            IMAGE_TYPES.join(", ")
        );
        require!(
            content.len() <= MAX_IMAGE_TEXT,
            "attachments[{index}]: an image may have 3.75 MiB; make it smaller"
        );
        require!(
            BASE64_STANDARD.decode(&content).is_ok_and(|bytes| !bytes.is_empty()),
            "attachments[{index}]: content must be base64"
        );
        blocks.push(Block::Image { mime_type, data: content });
    }
    Ok(blocks)
}

/// Answers in the words of both `chat.abort` and `sessions.abort`.
pub async fn abort(ops: &Arc<Ops>, caller: &Caller, request: Abort) -> Result<Value> {
    let key = request.session_key.as_ref().map(|key| SessionKey::parse(key, request.agent_id.as_deref()));
    let key = key.transpose()?;
    if let Some(key) = &key
        && let Some(remote) = ops.remote_of(key)
    {
        return sources::forward_abort(&*remote, caller, key, request).await.map(aborted);
    }
    let ended = ops.write(move |ops, tx| {
        let Some(id) = request.run_id else {
            return ops.stop(
                tx,
                &key.ok_or_else(|| Error::invalid("give a session's key, or a runId"))?,
                false,
            );
        };
        match runs::find(tx, &id)?.filter(|run| key.is_none_or(|key| key == run.key)) {
            Some(run) if run.status == RunStatus::Running && request.queued_only != Some(true) => {
                ops.stop(tx, &run.key, false)
            }
            Some(run) if run.status == RunStatus::Queued => ops.withdraw_run(tx, run).map(|()| vec![id]),
            _ => Ok(Vec::new()),
        }
    });
    ended.await.map(aborted)
}

fn aborted(ended: Vec<String>) -> Value {
    let status = if ended.is_empty() { "no-active-run" } else { "aborted" };
    json!({ "ok": true, "aborted": !ended.is_empty(), "abortedRunId": ended.first(), "runIds": ended, "status": status })
}

pub async fn history(ops: &Arc<Ops>, _: &Caller, request: ReadTranscript) -> Result<Transcript> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let cursor = request.cursor.as_deref().map(str::parse::<i64>).transpose();
    let cursor = cursor.map_err(|_| Error::invalid("cursor: send a deltaCursor as it was given"))?;
    let (owned, mode) = (key.clone(), ops.default_mode);
    let read = ops.store.read(move |db| {
        let session = session::find(db, &owned)?;
        let id = session.as_ref().map_or(0, |session| session.id);
        let (first, last) = transcript::span(db, id)?;
        let before = request.before.unwrap_or(last + 1 - i64::from(request.offset.unwrap_or(0)));
        let limit = request.limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE) as usize;
        let messages = transcript::page(db, id, cursor.map_or(Page::Before(before), Page::After), limit)?;
        let seq = |message: Option<&Message>| message.map(|message| message.meta.seq);
        let reached = cursor.map_or(last, |cursor| seq(messages.last()).unwrap_or(cursor.min(last)));
        let mut queued = Vec::new();
        for run in runs::unfinished(db, id)?.into_iter().filter(|run| run.status == RunStatus::Queued) {
            let mut message = runs::request(db, &run.id)?.message;
            // A list of what waits has no use for megabytes of images.
            message.content.retain(|block| !matches!(block, Block::Image { .. }));
            queued.push(Queued { run_id: run.id, message });
        }
        Ok(Transcript {
            session_key: owned.into(),
            session_id: session.as_ref().map(|session| session.uuid.clone()),
            has_more: if cursor.is_some() {
                reached < last
            } else {
                seq(messages.first()).is_some_and(|oldest| oldest > first)
            },
            messages,
            total_messages: (last + 1 - first) as u32,
            delta_cursor: reached.to_string(),
            session_info: session.map(|session| session.into_row(mode)),
            in_flight_run: None,
            queued,
        })
    });
    let mut transcript = read.await?;
    ops.engine.unstored.correct_rows(&mut transcript.session_info);
    // Read second: a message that was stored in between is then in neither, and its event brings it.
    Ok(Transcript { in_flight_run: ops.engine.turn(&key).map(|turn| turn.in_flight()), ..transcript })
}

pub async fn wait(ops: &Arc<Ops>, _: &Caller, AwaitRun { run_id, timeout_ms }: AwaitRun) -> Result<Value> {
    let mut endings = ops.engine.endings.subscribe();
    let ended = async {
        loop {
            let run = ops.store.read_now(|db| runs::find(db, &run_id))?;
            let run = run.ok_or_else(|| Error::invalid("runId: there is no such run"))?;
            let run = ops.engine.unstored.correct_run(run);
            if run.ended_at.is_some() || endings.changed().await.is_err() {
                return Ok::<_, Error>(run);
            }
        }
    };
    let patience = Duration::from_millis(timeout_ms.unwrap_or(DEFAULT_WAIT_MS).min(MAX_WAIT_MS));
    let Ok(run) = tokio::time::timeout(patience, ended).await else {
        return Ok(json!({ "runId": run_id, "status": "timeout" }));
    };
    let run = run?;
    let status = if run.status == RunStatus::Done { "ok" } else { "error" };
    Ok(
        json!({ "runId": run_id, "status": status, "outcome": run.status, "endedAt": run.ended_at, "error": run.error }),
    )
}

pub async fn subscribe(ops: &Arc<Ops>, caller: &Caller, request: SessionRef) -> Result<Value> {
    follow(ops, caller, request, true)
}

pub async fn unsubscribe(ops: &Arc<Ops>, caller: &Caller, request: SessionRef) -> Result<Value> {
    follow(ops, caller, request, false)
}

fn follow(ops: &Ops, caller: &Caller, request: SessionRef, follows: bool) -> Result<Value> {
    let key = SessionKey::parse(&request.key, request.agent_id.as_deref())?;
    ops.hub.follow(caller, key.clone(), follows)?;
    Ok(json!({ "subscribed": follows, "key": key.as_str() }))
}
