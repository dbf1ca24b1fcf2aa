//! One session's row.

use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, require};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Details, Record, SessionKey};
use crate::store::from_json;
use crate::text::quoted;
use crate::{Stored, Tx, now_ms};

pub(super) const COLUMNS: &str =
    "id, key, uuid, created_at, updated_at, pinned_at, archived_at, has_board, label, details";

pub(super) fn read(row: &Row) -> Stored<Record> {
    let details: Option<String> = row.get(9)?;
    Ok(Record {
        id: row.get(0)?,
        key: SessionKey(row.get(1)?),
        uuid: row.get(2)?,
        created_at: row.get(3)?,
        updated_at: row.get(4)?,
        pinned_at: row.get(5)?,
        archived_at: row.get(6)?,
        has_board: row.get(7)?,
        label: row.get(8)?,
        details: details.as_deref().map(from_json).transpose()?.unwrap_or_default(),
    })
}

pub fn find(db: &Connection, key: &SessionKey) -> Stored<Option<Record>> {
    let mut query = db.prepare_cached(&format!("SELECT {COLUMNS} FROM sessions WHERE key = ?"))?;
    query.query_and_then([key.as_str()], read)?.next().transpose()
}

pub fn get(db: &Connection, key: &SessionKey) -> Stored<Record> {
    Ok(find(db, key)?.ok_or_else(|| missing(key))?)
}

pub fn missing(key: &SessionKey) -> Error {
    Error::invalid(format!(
        "there is no session {key}; sessions.list shows them, and sessions.create makes one"
    ))
}

pub fn create(tx: &Tx, key: SessionKey, label: Option<String>, details: Details) -> Stored<Record> {
    let (uuid, now) = (uuid::Uuid::new_v4().to_string(), now_ms());
    tx.prepare_cached("INSERT INTO sessions (key, uuid, created_at, updated_at) VALUES (?1, ?2, ?3, ?3)")?
        .execute(params![key.as_str(), uuid, now])?;
    let mut record = Record { label: label.map(|label| label.trim().into()), details, ..get(tx, &key)? };
    save(tx, &mut record)?;
    Ok(record)
}

/// Writes the record back, as updated now.
pub fn save(tx: &Tx, record: &mut Record) -> Stored<()> {
    record.check()?;
    if let Some(label) = &record.label {
        let holder: Option<String> = tx
            .prepare_cached(
                "SELECT key FROM sessions WHERE label = ? AND id != ?
                 AND coalesce(details ->> 'created_by', 'operator') = coalesce(?, 'operator')",
            )?
            .query_row(params![label, record.id, record.details.created_by], |row| row.get(0))
            .optional()?;
        let holder = holder.unwrap_or_default();
        require!(
            holder.is_empty(),
            "label: {} already names the session {holder}; choose another",
            quoted(label)
        );
    }
    record.updated_at = now_ms();
    let details = (record.details != Details::default()).then(|| to_json(&record.details));
    let Record { id, updated_at, pinned_at, archived_at, has_board, label, .. } = &*record;
    tx.prepare_cached(
        "UPDATE sessions SET updated_at = ?, pinned_at = ?, archived_at = ?, has_board = ?, label = ?, details = ?
         WHERE id = ?",
    )?
    .execute(params![updated_at, pinned_at, archived_at, has_board, label, details, id])?;
    Ok(())
}
