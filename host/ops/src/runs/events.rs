//! What readers are told about a run.

use pegboard_core::chat::runs::Run;
use pegboard_core::now_ms;
use pegboard_core::session::SessionKey;
use pegboard_protocol::chat::{Block, ChatEvent, ChatState, Message, RunStatus, SessionMessage, Speaker};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Turn;
use super::draft::Draft;
use crate::Ops;
use crate::hub::{Audience, RunNews};

/// Built only if somebody listens.
struct Lazy<F>(F);

impl<F: Fn() -> Value> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0().serialize(serializer)
    }
}

/// An event's place in its run.
#[derive(Clone, Copy)]
struct Step<'a> {
    key: &'a SessionKey,
    run_id: &'a str,
    seq: u64,
}

fn chat_event(key: &SessionKey, run_id: &str, seq: u64, state: ChatState) -> ChatEvent {
    ChatEvent {
        run_id: run_id.into(),
        session_key: key.to_string(),
        agent_id: key.agent().into(),
        seq,
        state,
        phase: None,
        delta_text: None,
        replace: None,
        message: None,
        stop_reason: None,
        error_message: None,
    }
}

/// The last event's state and `stopReason`.
fn ending(status: RunStatus) -> (ChatState, &'static str) {
    match status {
        RunStatus::Done => (ChatState::Final, "stop"),
        RunStatus::Killed => (ChatState::Aborted, "rpc"),
        RunStatus::Timeout => (ChatState::Error, "timeout"),
        RunStatus::Interrupted => (ChatState::Error, "interrupted"),
        _ => (ChatState::Error, "error"),
    }
}

impl Turn {
    pub(super) fn send_chat(&self, draft: &mut Draft, state: ChatState, fill: impl FnOnce(&mut ChatEvent)) {
        let key = &self.call.key;
        let mut event = chat_event(key, &self.run_id, draft.next_seq(), state);
        fill(&mut event);
        self.call.ops.hub.emit(Audience::Run(key, RunNews::Chat), "chat", &event);
    }

    fn send_stream(&self, news: RunNews, event: &str, seq: u64, stream: &str, data: impl Fn() -> Value) {
        let step = Step { key: &self.call.key, run_id: &self.run_id, seq };
        self.call.ops.send_stream(step, news, event, stream, data);
    }

    pub(super) fn send_delta(&self, draft: &mut Draft, delta: String, replaces: bool) {
        let message = Message { timestamp: now_ms(), ..Message::new(Speaker::Assistant, draft.blocks()) };
        self.send_chat(draft, ChatState::Delta, |event| {
            (event.delta_text, event.replace, event.message) =
                (Some(delta), replaces.then_some(true), Some(message));
        });
    }

    pub(super) fn send_unsent(&self, draft: &mut Draft) {
        let (thought, said) = (draft.thinking.take_unsent(), draft.text.take_unsent());
        if thought.is_none() && said.is_none() {
            return;
        }
        self.send_delta(draft, said.clone().unwrap_or_default(), false);
        for (stream, delta) in [("thinking", thought), ("assistant", said)] {
            let Some(delta) = delta else { continue };
            let seq = draft.next_seq();
            let text = if stream == "thinking" { &draft.thinking.all } else { &draft.text.all };
            self.send_stream(
                RunNews::Streams,
                "agent",
                seq,
                stream,
                || json!({ "text": text, "delta": delta }),
            );
        }
    }

    pub(super) fn send_start(&self) {
        let seq = self.state.draft.lock().next_seq();
        let data = || json!({ "phase": "start", "startedAt": self.state.started_at });
        self.send_stream(RunNews::Streams, "agent", seq, "lifecycle", data);
    }

    /// `reply` is the last that the agent said in this run.
    pub(super) fn send_end(&self, run: &Run, reply: Option<Message>) {
        let (state, stop_reason) = ending(run.status);
        let phase = if state == ChatState::Error { "error" } else { "end" };
        let mut draft = self.state.draft.lock();
        self.send_stream(RunNews::Streams, "agent", draft.next_seq(), "lifecycle", || {
            json!({
                "phase": phase,
                "startedAt": self.state.started_at,
                "endedAt": run.ended_at,
                "stopReason": stop_reason,
                "aborted": state == ChatState::Aborted,
                "error": run.error,
            })
        });
        self.send_chat(&mut draft, state, |event| {
            (event.message, event.stop_reason, event.error_message) =
                (reply, Some(stop_reason.into()), run.error.clone());
        });
    }
}

impl Ops {
    fn send_stream(&self, step: Step, news: RunNews, event: &str, stream: &str, data: impl Fn() -> Value) {
        let payload = Lazy(|| {
            json!({
                "runId": step.run_id,
                "sessionKey": step.key.as_str(),
                "agentId": step.key.agent(),
                "seq": step.seq,
                "ts": now_ms(),
                "stream": stream,
                "data": data(),
            })
        });
        self.hub.emit(Audience::Run(step.key, news), event, &payload);
    }

    /// The one event of a run that was withdrawn, passed over, or joined to another.
    pub(super) fn send_end_without_turn(&self, run: &Run) {
        if self.engine.turn(&run.key).is_none_or(|turn| turn.run_id != run.id) {
            let (state, reason) = ending(run.status);
            let (stop_reason, error_message) = (Some(reason.into()), run.error.clone());
            let event = ChatEvent { stop_reason, error_message, ..chat_event(&run.key, &run.id, 1, state) };
            self.hub.emit(Audience::Run(&run.key, RunNews::Chat), "chat", &event);
        }
    }

    /// Announces a stored message, and the tool calls that it starts or ends.
    pub(crate) fn send_message(&self, key: &SessionKey, message: Message) {
        let is_speech = matches!(message.role, Speaker::User | Speaker::Assistant);
        let is_counted = message.usage.is_some() && self.hub.has(Audience::Run(key, RunNews::Speech));
        let event = SessionMessage {
            session_key: key.to_string(),
            agent_id: key.agent().into(),
            message_id: message.meta.id.clone(),
            message_seq: message.meta.seq,
            run_id: message.meta.run_id.clone(),
            session: is_counted.then(|| self.session(key).ok()).flatten().flatten(),
            message,
        };
        let news = if is_speech { RunNews::Speech } else { RunNews::OtherMessages };
        self.hub.emit(Audience::Run(key, news), "session.message", &event);

        let (turn, message) = (self.engine.turn(key), &event.message);
        if turn.is_none() && key.source().is_none() {
            return;
        }
        let send_tool = |data: &dyn Fn() -> Value| {
            // A source's run has no turn here to count its events.
            let seq =
                turn.as_ref().map_or(message.meta.seq as u64, |turn| turn.state.draft.lock().next_seq());
            let step = Step { key, run_id: event.run_id.as_deref().unwrap_or_default(), seq };
            self.send_stream(step, RunNews::ToolsAskedFor, "agent", "tool", data);
            self.send_stream(step, RunNews::ToolsWatched, "session.tool", "tool", data);
        };
        for block in &message.content {
            if let Block::ToolCall { id, name, arguments, .. } = block {
                send_tool(&|| json!({ "phase": "start", "name": name, "toolCallId": id, "args": arguments }));
            }
        }
        if message.role == Speaker::ToolResult {
            send_tool(&|| {
                json!({
                    "phase": "result",
                    "name": message.tool_name,
                    "toolCallId": message.tool_call_id,
                    "isError": message.is_error,
                    "result": { "content": message.content, "details": message.details },
                })
            });
        }
    }
}
