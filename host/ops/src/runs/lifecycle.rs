//! The steps of a run's life, each inside one transaction: queued, started, written to, ended.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use pegboard_core::chat::runs::{self, Request, Run, Standing};
use pegboard_core::chat::transcript;
use pegboard_core::session::{self, Activity, Record, SessionKey};
use pegboard_core::{Stored, Tx, notices, now_ms};
use pegboard_protocol::chat::{Block, Message, MessageKind, RunStatus, Sent, Speaker, StopReason};
use pegboard_protocol::{Error, require};
use serde_json::json;

use super::turn::State;
use super::{Turn, drive};
use crate::{Caller, Ops, ToolCall};

const MAX_QUEUED: usize = 32;
const MAX_SUMMARY_CHARACTERS: usize = 16_000;

#[derive(Clone)]
pub struct Ending {
    pub status: RunStatus,
    pub error: Option<String>,
    /// What had been streamed but not yet stored.
    pub draft: Vec<Block>,
}

impl Ops {
    /// Queues a run, and starts it if its session is idle. The same id and message again changes nothing.
    pub(crate) fn enqueue(
        self: &Arc<Self>,
        tx: &mut Tx,
        key: SessionKey,
        id: String,
        request: Request,
    ) -> Stored<Sent> {
        self.take_over(tx, &key)?;
        let session = session::get(tx, &key)?;
        let sent = |status: &str| Sent { run_id: id.clone(), status: status.into() };
        if let Some(earlier) = runs::find(tx, &id)? {
            if earlier.session != session.id || earlier.fingerprint != request.fingerprint() {
                let conflict =
                    Error::invalid("idempotencyKey: it was used for another message; make a new one");
                return Err(conflict.with_details(json!({ "reason": "chat-request-conflict" })).into());
            }
            return Ok(sent(if earlier.ended_at.is_some() { "ok" } else { "in_flight" }));
        }
        require!(session.archived_at.is_none(), "{key} is archived; restore it first");
        require!(
            session.activity().queued < MAX_QUEUED,
            "{MAX_QUEUED} messages already wait in {key}; let it catch up"
        );
        runs::queue(tx, session.id, &id, &request)?;
        if request.steers {
            let (ops, key) = (self.clone(), key.clone());
            tx.after_commit(move || {
                if let Some(turn) = ops.engine.turn(&key) {
                    turn.state.is_steered.store(true, Ordering::Relaxed);
                }
            });
        }
        let running = self.advance(tx, &key, |_| {})?;
        Ok(sent(if running.as_ref() == Some(&id) { "started" } else { "queued" }))
    }

    /// Works through the session's queue until something runs, updates its row, and returns the id of what runs.
    pub(super) fn advance(
        self: &Arc<Self>,
        tx: &mut Tx,
        key: &SessionKey,
        edit: impl FnOnce(&mut Activity),
    ) -> Stored<Option<String>> {
        let mut session = session::get(tx, key)?;
        edit(session.activity_mut());
        let mut reason = "send";
        let mut queue: Vec<_> = runs::unfinished(tx, session.id)?;
        queue.retain(|run| run.status == RunStatus::Queued);
        let is_open = !self.engine.is_closing.load(Ordering::Relaxed);
        while is_open && !session.activity().is_running() && !queue.is_empty() {
            let run = queue.remove(0);
            let request = runs::request(tx, &run.id)?;
            match request.ends_as {
                Some(status) => self.pass_over(tx, run, request.message, status)?,
                None => {
                    self.start_run(tx, &mut session, &run, request)?;
                    reason = "agent.run.started";
                }
            }
        }
        session.activity_mut().queued = queue.len();
        session::save(tx, &mut session)?;
        let activity = session.activity();
        let running = activity.run_id.clone().filter(|_| activity.is_running());
        let reason = if activity.is_at_rest() { "agent.input.settled" } else { reason };
        self.announce_session(tx, session, reason);
        self.report_if_settled(tx, key)?;
        Ok(running)
    }

    fn start_run(
        self: &Arc<Self>,
        tx: &mut Tx,
        session: &mut Record,
        run: &Run,
        mut request: Request,
    ) -> Stored<()> {
        let first_seq = transcript::span(tx, session.id)?.1 + 1;
        runs::start(tx, &run.id, first_seq)?;
        let mut input = Vec::new();
        let taken = notices::take(tx, session.id, &session.key)?;
        if !taken.is_empty() {
            let message = Message::of_text(Speaker::System, notices::for_a_model(&taken));
            input.push(self.record(tx, run, message.from(MessageKind::Notices, None))?);
            self.announce_notices(tx, taken);
        }
        // Each run in a job's own session starts afresh, though the transcript keeps the earlier ones.
        let is_fresh = request.message.meta.kind == Some(MessageKind::Cron) && run.key.is_cron();
        request.message.meta.first_kept_seq = is_fresh.then_some(first_seq);
        if request.message.meta.kind != Some(MessageKind::Subagent) {
            session.activity_mut().tasks_given = 0;
        }
        input.push(self.record(tx, run, request.message)?);

        let caller = Caller::of_run(&run.key, request.standing, session.details.created_by.clone());
        let (now, activity) = (now_ms(), session.activity_mut());
        (activity.status, activity.run_id) = (Some(RunStatus::Running), Some(run.id.clone()));
        (activity.started_at, activity.ended_at, activity.error) = (Some(now), None, None);
        // New work outranks an earlier Stop.
        activity.cut_off = None;
        let turn = Arc::new(Turn {
            run_id: run.id.clone(),
            spawn_depth: activity.spawn_depth,
            call: ToolCall::begin(self, &caller, run.key.clone())?,
            model: request.model.or(session.details.model.clone()),
            thinking: request.thinking.or(session.details.thinking_level.clone()),
            input,
            state: State::new(session.id, now, request.timeout_ms),
        });
        let ops = self.clone();
        tx.after_commit(move || {
            ops.engine.turns.lock().insert(turn.call.key.clone(), turn.clone());
            if is_fresh {
                ops.forget_conversation(&turn.call.key);
            }
            turn.send_start();
            ops.engine.runtime.spawn(drive::drive(turn));
        });
        Ok(())
    }

    /// Keeps the message, and ends its run without running it.
    fn pass_over(
        self: &Arc<Self>,
        tx: &mut Tx,
        mut run: Run,
        message: Message,
        status: RunStatus,
    ) -> Stored<()> {
        self.record(tx, &run, message)?;
        self.close(tx, &mut run, status, None)?;
        self.explain(tx, &run)
    }

    /// The runs of those messages then end with this one. A sender never gains the rights of another's run.
    pub(super) fn take_steering(
        self: &Arc<Self>,
        tx: &mut Tx,
        running: &Run,
        standing: Standing,
    ) -> Stored<Vec<Message>> {
        let mut messages = Vec::new();
        for run in runs::unfinished(tx, running.session)?.iter().filter(|run| run.status == RunStatus::Queued)
        {
            let request = runs::request(tx, &run.id)?;
            if request.steers && request.ends_as.is_none() && request.standing >= standing {
                let message = self.record(tx, running, request.message)?;
                runs::start(tx, &run.id, message.meta.seq)?;
                messages.push(message);
            }
        }
        self.advance(tx, &running.key, |_| {})?;
        Ok(messages)
    }

    /// Adds a message of this run to the transcript.
    pub(super) fn record(self: &Arc<Self>, tx: &mut Tx, run: &Run, mut message: Message) -> Stored<Message> {
        message.meta.run_id = Some(run.id.clone());
        let message = transcript::append(tx, run.session, message)?;
        self.events_added(tx);
        let (ops, key, sent) = (self.clone(), run.key.clone(), message.clone());
        tx.after_commit(move || ops.send_message(&key, sent));
        if let Some(usage) = message.usage {
            self.update_activity(tx, &run.key, "usage", |activity| {
                activity.total_tokens = usage.input + usage.cache_read + usage.cache_write;
                activity.input_tokens += activity.total_tokens;
                activity.output_tokens += usage.output;
                activity.add_cost(usage);
            })?;
        }
        Ok(message)
    }

    /// Ends a run that was running, however it ended, and leaves its transcript fit for the next.
    pub(super) fn finish(self: &Arc<Self>, tx: &mut Tx, id: &str, ending: Ending) -> Stored<()> {
        let Some(mut run) = runs::find(tx, id)?.filter(|run| run.status == RunStatus::Running) else {
            return Ok(());
        };
        // A damaged message must not keep the run, and with it the gateway's start, from ever ending.
        let mut messages =
            transcript::since(tx, run.session, run.first_seq.unwrap_or_default()).unwrap_or_default();
        for result in results_owed(&messages) {
            self.record(tx, &run, result)?;
        }
        if !ending.draft.is_empty() {
            let stop_reason = Some(match ending.status {
                RunStatus::Done => StopReason::Stop,
                RunStatus::Killed => StopReason::Aborted,
                _ => StopReason::Error,
            });
            messages.push(self.record(
                tx,
                &run,
                Message { stop_reason, ..Message::new(Speaker::Assistant, ending.draft) },
            )?);
        }
        let reply = messages
            .into_iter()
            .rfind(|message| message.role == Speaker::Assistant && !message.text().is_empty());
        run.summary = reply.as_ref().map(|reply| cut(&reply.text()));
        self.close(tx, &mut run, ending.status, ending.error)?;
        self.explain(tx, &run)?;
        for mut joined in
            runs::unfinished(tx, run.session)?.into_iter().filter(|other| other.status == RunStatus::Running)
        {
            self.close(tx, &mut joined, run.status, run.error.clone())?;
        }

        let (key, status, ended_at, error) = (run.key.clone(), run.status, run.ended_at, run.error.clone());
        let ops = self.clone();
        tx.after_commit(move || {
            ops.engine.unstored.forget(run.key.as_str());
            let turn = ops.engine.turns.lock().remove(&run.key);
            if let Some(turn) = turn {
                turn.send_end(&run, reply);
            }
            ops.engine.endings.send_replace(());
        });
        let mut session = session::get(tx, &key)?;
        let activity = session.activity_mut();
        (activity.status, activity.ended_at, activity.error, activity.stalled_since) =
            (Some(status), ended_at, error, None);
        let is_abandoned =
            activity.spawn_depth > 0 && ![RunStatus::Done, RunStatus::Killed].contains(&status);
        session::save(tx, &mut session)?;
        if is_abandoned {
            // Otherwise its own children would wake it, and it would go on to report success.
            self.cut_off(tx, &key, status, false)?;
        }
        self.advance(tx, &key, |_| {})?;
        Ok(())
    }

    /// Every run ends here, whether or not it ever started.
    pub(super) fn close(
        self: &Arc<Self>,
        tx: &mut Tx,
        run: &mut Run,
        status: RunStatus,
        error: Option<String>,
    ) -> Stored<()> {
        let standard = match status {
            RunStatus::Timeout => Some("The run reached its time limit."),
            RunStatus::Interrupted => Some("The gateway stopped before the run could finish."),
            _ => None,
        };
        (run.status, run.ended_at, run.error) = (status, Some(now_ms()), error.or(standard.map(Into::into)));
        runs::end(tx, run)?;
        self.job_run_ended(tx, run)?;
        let (ops, run) = (self.clone(), run.clone());
        tx.after_commit(move || {
            ops.send_end_without_turn(&run);
            ops.engine.endings.send_replace(());
        });
        Ok(())
    }

    /// Says in the transcript why a run did not complete.
    fn explain(self: &Arc<Self>, tx: &mut Tx, run: &Run) -> Stored<()> {
        if run.status != RunStatus::Done {
            let text = run.error.as_deref().unwrap_or("Stopped.");
            let mut message = Message::of_text(Speaker::System, text).from(MessageKind::Outcome, None);
            message.meta.status = Some(run.status);
            self.record(tx, run, message)?;
        }
        Ok(())
    }

    pub(super) fn update_activity(
        self: &Arc<Self>,
        tx: &mut Tx,
        key: &SessionKey,
        reason: &str,
        edit: impl FnOnce(&mut Activity),
    ) -> Stored<()> {
        let mut session = session::get(tx, key)?;
        edit(session.activity_mut());
        session::save(tx, &mut session)?;
        self.announce_session(tx, session, reason);
        Ok(())
    }
}

/// Providers refuse a conversation in which a tool call has no result.
fn results_owed(messages: &[Message]) -> Vec<Message> {
    let mut open = Vec::new();
    for message in messages {
        if let Some(answered) = open.iter().position(|(id, _)| Some(*id) == message.tool_call_id.as_ref()) {
            open.remove(answered);
        }
        open.extend(message.content.iter().filter_map(|block| match block {
            Block::ToolCall { id, name, .. } => Some((id, name)),
            _ => None,
        }));
    }
    let text = "The run ended before this call returned. It may or may not have taken effect.";
    open.into_iter().map(|(id, name)| Message::tool_result(id, name, text, true)).collect()
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_SUMMARY_CHARACTERS) {
        Some((end, _)) => format!("{}\n[Cut here. The rest is in that session's transcript.]", &text[..end]),
        None => text.into(),
    }
}
