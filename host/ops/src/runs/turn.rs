//! A run in progress, as the agent that drives it sees it.

use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pegboard_core::chat::{runs, transcript};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::chat::{Block, ChatState, InFlight, Message, RunStatus, Speaker};
use pegboard_protocol::{Error, Result};
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::draft::Draft;
use crate::{Ops, ToolCall};

pub struct Turn {
    pub call: ToolCall,
    pub run_id: String,
    /// The run's or the session's choice, over the agent's own.
    pub model: Option<String>,
    pub thinking: Option<String>,
    pub spawn_depth: u32,
    /// What this run added to the transcript: any notices, then the message.
    pub input: Vec<Message>,
    pub(super) state: State,
}

pub(super) struct State {
    pub session: i64,
    pub started_at: i64,
    pub timeout_ms: Option<u64>,
    pub draft: Mutex<Draft>,
    /// There is something to tell readers.
    pub stirred: Notify,
    pub is_steered: AtomicBool,
    pub halt: CancellationToken,
    pub halted_as: OnceLock<RunStatus>,
}

impl State {
    pub fn new(session: i64, started_at: i64, timeout_ms: Option<u64>) -> Self {
        let (stirred, is_steered, halt, halted_as) = Default::default();
        Self {
            session,
            started_at,
            timeout_ms,
            draft: Mutex::new(Draft::new()),
            stirred,
            is_steered,
            halt,
            halted_as,
        }
    }
}

impl Turn {
    /// What a model should see. Every tool call in it has its result.
    pub async fn conversation(&self) -> Result<Vec<Message>> {
        let session = self.state.session;
        let messages = self.call.ops.store.read(move |db| transcript::conversation(db, session)).await?;
        Ok(if self.call.key.source().is_some() {
            crate::sources::with_calls_paired(messages)
        } else {
            messages
        })
    }

    /// Moves the messages that were sent to steer this run into the transcript, and returns them.
    pub async fn steering(&self) -> Result<Vec<Message>> {
        if !self.state.is_steered.swap(false, Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        let standing = self.call.caller.standing();
        self.write(move |ops, tx, run| ops.take_steering(tx, run, standing)).await
    }

    pub fn text(&self, delta: &str) {
        self.stream(|draft| draft.text.all.push_str(delta));
    }

    pub fn thinking(&self, delta: &str) {
        self.stream(|draft| draft.thinking.all.push_str(delta));
    }

    /// A sign of life, which keeps the run from being flagged as stalled.
    pub fn progress(&self) {
        let mut draft = self.state.draft.lock();
        draft.last_activity = Instant::now();
        if draft.is_stalled {
            self.state.stirred.notify_one();
        }
    }

    /// Tells a person what the run is waiting for.
    pub fn status(&self, phase: &str) {
        let mut draft = self.state.draft.lock();
        self.send_unsent(&mut draft);
        draft.phase = Some(phase.into());
        self.send_chat(&mut draft, ChatState::Status, |event| event.phase = Some(phase.into()));
    }

    /// Shows a checklist that came outside any tool call on the agent's card.
    pub async fn plan(&self, plan: serde_json::Value) -> Result<()> {
        self.write(move |ops, tx, run| ops.note_plan(tx, run.session, &plan)).await
    }

    /// Takes back what was streamed, before the same reply is asked for again.
    pub fn discard_draft(&self) {
        let mut draft = self.state.draft.lock();
        if !draft.blocks().is_empty() {
            draft.clear();
            self.send_delta(&mut draft, String::new(), true);
        }
    }

    pub fn draft(&self) -> Vec<Block> {
        self.state.draft.lock().blocks()
    }

    /// Adds an assistant message in place of the draft, a tool's result, or a summary.
    pub async fn append(&self, message: Message) -> Result<()> {
        self.progress();
        let said = (message.role == Speaker::Assistant && message.meta.kind.is_none()).then(|| {
            let mut draft = self.state.draft.lock();
            self.send_unsent(&mut draft);
            draft.phase = None;
            (take(&mut draft.thinking), take(&mut draft.text))
        });
        let stored = self.write(move |ops, tx, run| ops.record(tx, run, message).map(drop)).await;
        // What the disk refused is a draft again, which the run's end keeps.
        if let Some(said) = said.filter(|_| stored.is_err()) {
            let draft = &mut *self.state.draft.lock();
            (draft.thinking, draft.text) = said;
        }
        stored
    }

    fn stream(&self, add: impl FnOnce(&mut Draft)) {
        let mut draft = self.state.draft.lock();
        add(&mut draft);
        (draft.phase, draft.last_activity) = (None, Instant::now());
        self.state.stirred.notify_one();
    }

    /// A job that is refused once the run has ended, so that a straggler cannot write into the next.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Arc<Ops>, &mut Tx, &runs::Run) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        let id = self.run_id.clone();
        self.call
            .ops
            .write(move |ops, tx| {
                let run = runs::find(tx, &id)?.filter(|run| run.status == RunStatus::Running);
                job(ops, tx, &run.ok_or_else(|| Error::invalid("the run has ended"))?)
            })
            .await
    }

    pub(super) fn halt(&self, outcome: RunStatus) {
        self.state.halted_as.get_or_init(|| outcome);
        self.state.halt.cancel();
    }

    pub(super) fn in_flight(&self) -> InFlight {
        let draft = self.state.draft.lock();
        InFlight {
            run_id: self.run_id.clone(),
            text: draft.text.all.clone(),
            thinking: draft.thinking.all.clone(),
            started_at: self.state.started_at,
            seq: draft.seq,
            phase: draft.phase.clone(),
        }
    }
}
