//! The door through which a source's things come in, and the tally of what did.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::session::SessionKey;
use pegboard_core::sources::{self, Item, Marks};
use pegboard_protocol::Result;
use pegboard_protocol::cron::JobFields;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::sources::{ImportReport, SourceState};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Bookmark, Piece};
use crate::Ops;

const MAX_PROBLEMS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// From an attached source, which has the last word on what is running.
    Live,
    Import,
    /// Counts, and writes nothing.
    DryRun,
}

#[derive(Clone)]
pub struct Intake {
    pub(super) ops: Arc<Ops>,
    pub source: String,
    pub(super) way: Way,
    pub(super) tally: Arc<Mutex<Tally>>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub report: ImportReport,
    pub sessions: HashSet<SessionKey>,
    pub subagents: HashSet<SessionKey>,
    /// Once part of a session is refused so is the rest, or its bookmark would pass what was left out.
    pub refused: HashSet<SessionKey>,
    unlisted_problems: usize,
}

impl Intake {
    pub(super) fn new(ops: &Arc<Ops>, source: String, way: Way) -> Self {
        Self { ops: ops.clone(), source, way, tally: Arc::default() }
    }

    /// Takes them in one transaction, each message with the mark that it has been taken.
    pub async fn sessions(self, pieces: Vec<Piece>) -> Result<()> {
        self.ops
            .clone()
            .write(move |_, tx| pieces.into_iter().try_for_each(|piece| self.take(tx, piece)))
            .await
    }

    /// It arrives once, switched off.
    pub async fn schedule(&self, id: String, fields: JobFields) -> Result<()> {
        if self.holds(Item::Job(&id))? {
            return Ok(());
        }
        let mode = PermissionMode::Guarded.min(self.ops.default_mode);
        let mut fields = JobFields { enabled: Some(false), permission_mode: Some(Some(mode)), ..fields };
        if let Some(pegboard_protocol::cron::Payload::AgentTurn { model, .. }) = &mut fields.payload {
            model.take_if(|name| self.ops.agents().and_then(|agents| agents.check_model(name)).is_err());
        }
        if self.way == Way::DryRun {
            pegboard_core::cron::create(fields, pegboard_core::now_ms())?;
        } else {
            let source = self.source.clone();
            let add = self.ops.write(move |ops, tx| {
                let job = ops.add_job(tx, fields)?;
                sources::keep_receipt(tx, &source, Item::Job(&id), &job.id)
            });
            add.await?;
        }
        self.tally.lock().report.schedules += 1;
        Ok(())
    }

    pub fn holds(&self, item: Item) -> Result<bool> {
        Ok(self.receipt::<IgnoredAny>(item)?.is_some())
    }

    pub fn holds_message(&self, key: &SessionKey, transcript: &str, id: &str) -> Result<bool> {
        self.ops.store.read_now(|db| Marks::of(key, transcript).has(db, id))
    }

    /// The session that a transcript went to, and how far its file or table has been read.
    pub fn bookmark(&self, transcript: &str) -> Result<Option<(SessionKey, Bookmark)>> {
        let receipt: Option<(String, Bookmark)> = self.receipt(Item::Transcript(transcript))?;
        receipt.map(|(key, bookmark)| Ok((SessionKey::parse(&key, None)?, bookmark))).transpose()
    }

    pub(super) fn receipt<T: DeserializeOwned>(&self, item: Item) -> Result<Option<T>> {
        self.ops.store.read_now(|db| sources::receipt(db, &self.source, item))
    }

    pub fn set_state(&self, state: SourceState, problem: Option<String>) {
        self.ops.set_source_state(&self.source, state, problem);
    }

    pub fn problem(&self, problem: String) {
        let mut tally = self.tally.lock();
        if tally.report.problems.len() < MAX_PROBLEMS {
            tally.report.problems.push(problem);
        } else {
            tally.unlisted_problems += 1;
        }
    }

    pub fn note(&self, note: String) {
        self.tally.lock().report.notes.push(note);
    }

    pub fn report(self) -> ImportReport {
        let Tally { mut report, sessions, subagents, unlisted_problems: more, .. } =
            std::mem::take(&mut *self.tally.lock());
        report.problems.extend((more > 0).then(|| format!("and {more} more")));
        ImportReport {
            source: self.source,
            sessions: sessions.len(),
            subagent_runs: subagents.len(),
            ..report
        }
    }
}
