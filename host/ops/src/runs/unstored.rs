//! Runs that have ended while the disk refuses writes. Their rows still say that they run, so readers are corrected.

use std::collections::HashMap;

use parking_lot::Mutex;
use pegboard_core::chat::runs::{self, Run};
use pegboard_core::now_ms;
use pegboard_protocol::Error;
use pegboard_protocol::cards::{AgentCard, CardColumn};
use pegboard_protocol::chat::RunStatus;
use pegboard_protocol::sessions::{RunState, Session};

use crate::Ops;

/// By the key of their session, as they are shown.
#[derive(Default)]
pub struct Unstored(Mutex<HashMap<String, Run>>);

impl Unstored {
    pub(super) fn forget(&self, key: &str) {
        self.0.lock().remove(key);
    }

    pub fn correct_run(&self, run: Run) -> Run {
        let ended = self.0.lock().get(run.key.as_str()).filter(|_| run.status == RunStatus::Running).cloned();
        ended.unwrap_or(run)
    }

    pub fn correct_rows<'a>(&self, rows: impl IntoIterator<Item = &'a mut Session>) {
        let ended = self.0.lock();
        for row in rows.into_iter().take_while(|_| !ended.is_empty()) {
            if let Some(run) = ended.get(&row.key) {
                row.run = RunState {
                    status: Some(run.status),
                    has_active_run: Some(false),
                    active_run_ids: Some(Vec::new()),
                    ended_at: run.ended_at,
                    last_run_error: run.error.clone(),
                    stalled_since: None,
                    ..std::mem::take(&mut row.run)
                };
            }
        }
    }

    pub fn correct_card(&self, card: &mut AgentCard) {
        if let Some(run) = self.0.lock().get(&card.key) {
            (card.column, card.status, card.stalled_since) = (CardColumn::Failed, run.status, None);
            (card.ended_at, card.error) = (run.ended_at, run.error.clone());
        }
    }
}

impl Ops {
    /// Tells everyone that the run is over, and why it is not in the transcript yet.
    pub(super) fn end_unstored(&self, id: &str, cause: &Error) {
        let found = self.store.read_now(|db| runs::find(db, id)).ok().flatten();
        let Some(run) = found.filter(|run| run.status == RunStatus::Running) else { return };
        let error = Some(format!("The run has ended, but cannot be stored yet: {cause}."));
        let run = Run { status: RunStatus::Failed, ended_at: Some(now_ms()), error, ..run };
        self.engine.unstored.0.lock().insert(run.key.to_string(), run.clone());
        let turn = self.engine.turns.lock().remove(&run.key);
        if let Some(turn) = turn {
            turn.send_end(&run, None);
        }
        self.engine.endings.send_replace(());
        if let Ok(Some(row)) = self.session(&run.key) {
            self.announce_row(row, "agent.input.settled");
        }
    }
}
