//! Runs, from queued to ended. The queue is this table, so it outlives a crash.

use pegboard_protocol::chat::{Message, RunStatus};
use pegboard_protocol::frame::{to_json, word};
use rusqlite::{Connection, Params, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::session::SessionKey;
use crate::store::from_json;
use crate::{Stored, Tx, now_ms};

/// Through a reset, so that a message that is sent again is still known as a repeat.
const KEPT_AFTER_RESET: i64 = 100;

#[derive(Clone)]
pub struct Run {
    pub id: String,
    pub session: i64,
    pub key: SessionKey,
    pub status: RunStatus,
    pub fingerprint: [u8; 32],
    pub created_at: i64,
    pub ended_at: Option<i64>,
    pub first_seq: Option<i64>,
    pub error: Option<String>,
    /// The last thing that the agent said.
    pub summary: Option<String>,
}

/// How far a run's tools reach, which is as far as whoever asked for it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    OwnSessions,
    #[default]
    Writer,
    Admin,
}

/// What a queued run is to do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub message: Message,
    pub model: Option<String>,
    pub thinking: Option<String>,
    pub timeout_ms: Option<u64>,
    /// It joins the run in progress, if that makes another model call.
    pub steers: bool,
    pub standing: Standing,
    /// When set, the message joins the transcript in its turn, but no agent runs and this is the outcome.
    pub ends_as: Option<RunStatus>,
}

impl Request {
    /// For a writer, with the session's own model and no time limit.
    pub fn new(message: Message) -> Self {
        let (model, thinking, timeout_ms, ends_as) = Default::default();
        Self { message, model, thinking, timeout_ms, steers: false, standing: Standing::Writer, ends_as }
    }

    pub fn fingerprint(&self) -> [u8; 32] {
        Sha256::digest(to_json(&self.message.content)).into()
    }
}

fn select(db: &Connection, condition: &str, params: impl Params) -> Stored<Vec<Run>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT runs.id, session, key, json_quote(status), fingerprint, runs.created_at, ended_at, first_seq, error, summary
         FROM runs JOIN sessions ON sessions.id = session WHERE {condition}"
    ))?;
    let runs = query.query_and_then(params, |row| {
        let (id, session, key, status, fingerprint, created_at, ended_at, first_seq, error, summary): (
            _,
            _,
            String,
            String,
            _,
            _,
            _,
            _,
            _,
            _,
        ) = row.try_into()?;
        let (key, status) = (SessionKey::parse(&key, None)?, from_json(&status)?);
        Ok(Run { id, session, key, status, fingerprint, created_at, ended_at, first_seq, error, summary })
    })?;
    runs.collect()
}

pub fn find(db: &Connection, id: &str) -> Stored<Option<Run>> {
    Ok(select(db, "runs.id = ?", [id])?.pop())
}

/// A session's running and queued runs, in the order that they came.
pub fn unfinished(db: &Connection, session: i64) -> Stored<Vec<Run>> {
    select(db, "session = ? AND ended_at IS NULL ORDER BY number", [session])
}

pub fn all_unfinished(db: &Connection) -> Stored<Vec<Run>> {
    select(
        db,
        "number IN (SELECT number FROM runs INDEXED BY runs_unfinished WHERE ended_at IS NULL) ORDER BY number",
        [],
    )
}

/// The last of a session's runs to have said something after this point of its transcript, oldest first.
pub fn last_to_answer(db: &Connection, session: i64, after_seq: i64) -> Stored<Vec<Run>> {
    let condition = "session = ? AND first_seq > ? AND summary IS NOT NULL ORDER BY number DESC LIMIT 4";
    Ok(select(db, condition, [session, after_seq])?.into_iter().rev().collect())
}

/// That of a queued run.
pub fn request(db: &Connection, id: &str) -> Stored<Request> {
    from_json(
        &db.prepare_cached("SELECT request FROM runs WHERE id = ?")?
            .query_row([id], |row| row.get::<_, String>(0))?,
    )
}

pub fn queue(tx: &Tx, session: i64, id: &str, request: &Request) -> Stored<()> {
    tx.prepare_cached(
        "INSERT INTO runs (id, session, status, fingerprint, created_at, request) VALUES (?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        id,
        session,
        word(RunStatus::Queued),
        request.fingerprint(),
        now_ms(),
        to_json(request)
    ])?;
    Ok(())
}

/// Keeps a queued message for the transcript, but lets no agent run for it.
pub fn disarm(tx: &Tx, id: &str, ends_as: RunStatus) -> Stored<()> {
    let request = Request { ends_as: Some(ends_as), ..request(tx, id)? };
    tx.prepare_cached("UPDATE runs SET request = ? WHERE id = ?")?.execute([&to_json(&request), id])?;
    Ok(())
}

pub fn start(tx: &Tx, id: &str, first_seq: i64) -> Stored<()> {
    tx.prepare_cached(
        "UPDATE runs SET status = ?, started_at = ?, first_seq = ?, request = NULL WHERE id = ?",
    )?
    .execute(params![word(RunStatus::Running), now_ms(), first_seq, id])?;
    Ok(())
}

/// Stores the run's status, error and summary as final.
pub fn end(tx: &Tx, run: &Run) -> Stored<()> {
    tx.prepare_cached(
        "UPDATE runs SET status = ?, ended_at = ?, error = ?, summary = ?, request = NULL WHERE id = ?",
    )?
    .execute(params![word(run.status), run.ended_at, run.error, run.summary, run.id])?;
    Ok(())
}

/// For a reset: only the latest runs stay, and without what they said.
pub(super) fn forget_most(tx: &Tx, session: i64) -> Stored<()> {
    tx.execute(
        "DELETE FROM runs WHERE ended_at IS NOT NULL AND number IN
         (SELECT number FROM runs WHERE session = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
        [session, KEPT_AFTER_RESET],
    )?;
    tx.execute("UPDATE runs SET summary = NULL WHERE session = ?", [session])?;
    Ok(())
}
