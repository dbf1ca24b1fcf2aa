//! What a session's agent has done to files, kept for a person to review.

use pegboard_protocol::files::FileEdit;
use rusqlite::{Connection, OptionalExtension, params};

use crate::{Stored, Tx, now_ms};

/// Of the text before a change, and of the text after it.
pub const MAX_TEXT_BYTES: usize = 256 * 1024;
const KEPT: u32 = 200;
const KEPT_BYTES: u32 = 4 * 1024 * 1024;

pub struct Change {
    pub path: String,
    pub before: Before,
    pub after: String,
}

pub enum Before {
    NoFile,
    NotText,
    Text(String),
}

/// A change that starts from where the session's last one to that file ended joins it.
/// One that does not stands apart, so that nobody else's work in between is shown as the agent's.
pub fn record(tx: &Tx, session: i64, Change { path, before, after }: Change) -> Stored<()> {
    let mut is_new = matches!(before, Before::NoFile);
    let before = match before {
        Before::NoFile => Some(String::new()),
        Before::NotText => None,
        Before::Text(text) => Some(text),
    };
    let mut before = before.filter(|before| before.len().max(after.len()) <= MAX_TEXT_BYTES);
    if before.is_some() && !is_new {
        let continued = tx
            .prepare_cached(
                "DELETE FROM file_edits
                 WHERE id = (SELECT max(id) FROM file_edits WHERE session = ? AND path = ?) AND after = ?
                 RETURNING is_new, before",
            )?
            .query_row(params![session, path, before], |row| row.try_into())
            .optional()?;
        (is_new, before) = continued.unwrap_or((is_new, before));
    }
    if !is_new && before.as_ref() == Some(&after) {
        return Ok(());
    }
    tx.prepare_cached(
        "INSERT INTO file_edits (session, path, at, is_new, before, after) VALUES (?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![session, path, now_ms(), is_new, before, before.as_ref().map(|_| &after)])?;
    tx.prepare_cached(
        "DELETE FROM file_edits WHERE id IN (
             SELECT id FROM (
                 SELECT id, row_number() OVER latest AS place,
                        total(octet_length(before) + octet_length(after)) OVER latest AS bytes
                 FROM file_edits WHERE session = ? WINDOW latest AS (ORDER BY id DESC)
             ) WHERE place > ? OR bytes > ?)",
    )?
    .execute(params![session, KEPT, KEPT_BYTES])?;
    Ok(())
}

pub fn list(db: &Connection, session: i64) -> Stored<Vec<FileEdit>> {
    let mut query = db.prepare_cached(
        "SELECT id, path, at, is_new, before, after FROM file_edits WHERE session = ? ORDER BY id DESC",
    )?;
    let edits = query.query_map([session], |row| {
        let (id, path, at, is_new, before, after) = row.try_into()?;
        Ok(FileEdit { id, path, at, is_new, before, after })
    })?;
    Ok(edits.collect::<Result<_, _>>()?)
}
