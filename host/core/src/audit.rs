//! Who granted, approved, installed or signed in. An entry is saved in the transaction of its deed.

use pegboard_protocol::audit::{AuditEntry, AuditPage, ListAudit};
use rusqlite::{Connection, Row, params};

use crate::session::SessionKey;
use crate::{Stored, Tx, now_ms};

/// For each person and action by itself, so that a flood pushes out only more of the same.
const KEPT: i64 = 10_000;
const MAX_TEXT_CHARACTERS: usize = 2_000;
const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 1_000;

/// The default is a stranger.
#[derive(Clone, Default)]
pub struct Actor {
    pub person: String,
    pub through: Option<String>,
}

#[derive(Clone)]
#[must_use]
pub struct Entry {
    by: Actor,
    action: &'static str,
    session_key: Option<String>,
    text: String,
}

impl Entry {
    /// `text` must hold no secret, which rules out whole URLs, commands, arguments and settings.
    pub fn new(by: impl Into<Actor>, action: &'static str, text: impl AsRef<str>) -> Self {
        let text = format!("{:.MAX_TEXT_CHARACTERS$}", text.as_ref());
        Self { by: by.into(), action, session_key: None, text }
    }

    pub fn in_session(self, key: &SessionKey) -> Self {
        Self { session_key: Some(key.to_string()), ..self }
    }

    pub fn save(self, tx: &Tx) -> Stored<()> {
        let Self { by: Actor { person, through }, action, session_key, text } = self;
        let number: i64 = tx
            .prepare_cached("SELECT coalesce(max(number), 0) + 1 FROM audit WHERE action = ? AND person = ?")?
            .query_row([action, &person], |row| row.get(0))?;
        tx.prepare_cached("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
            now_ms(),
            action,
            person,
            number,
            through,
            session_key,
            text
        ])?;
        tx.prepare_cached("DELETE FROM audit WHERE action = ? AND person = ? AND number <= ?")?
            .execute(params![action, person, number - KEPT])?;
        Ok(())
    }
}

pub fn list(db: &Connection, ListAudit { before, limit, search }: ListAudit) -> Stored<AuditPage> {
    let limit = limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE);
    let mut query = db.prepare_cached(
        "SELECT id, at, action, person, through, session_key, text FROM audit WHERE id < ?
         AND instr(fold_case(concat_ws(' ', action, person, through, session_key, text)), ?) ORDER BY id DESC LIMIT ?",
    )?;
    let read = |row: &Row| {
        let (id, at, action, person, through, session_key, text) = row.try_into()?;
        Ok(AuditEntry { id, at, action, person, through, session_key, text })
    };
    let values =
        params![before.unwrap_or(i64::MAX), search.unwrap_or_default().trim().to_lowercase(), limit + 1];
    let mut entries = query.query_map(values, read)?.collect::<Result<Vec<_>, _>>()?;
    let has_more = entries.len() > limit as usize;
    entries.truncate(limit as usize);
    Ok(AuditPage { entries, has_more })
}
