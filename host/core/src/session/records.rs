//! One session's row.

use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, require};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::recent::worked_until;
use super::{Details, Record, SessionKey, traits};
use crate::store::from_json;
use crate::text::quoted;
use crate::{Stored, Tx, now_ms};

/// A session that is further ahead than this was dated by a clock that was wrong, and no other follows it there.
const LONGEST_STEP_BACK_MS: i64 = 24 * 3_600_000;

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
    tx.prepare_cached(
        "INSERT INTO sessions (key, uuid, created_at, updated_at, maker, traits, names)
         VALUES (?1, ?2, ?3, ?3, coalesce(?4, ''), 0, '')",
    )?
    .execute(params![key.as_str(), uuid, now, details.created_by])?;
    let mut record = Record { label: label.map(|label| label.trim().into()), details, ..get(tx, &key)? };
    save(tx, &mut record)?;
    Ok(record)
}

/// Now; or, after the clock was set back, just after the latest update, so that the list keeps its order.
/// A source's sessions are dated by another clock, which says nothing about ours.
fn time_of_update(db: &Connection) -> Stored<i64> {
    let now = now_ms();
    let mut ahead = db.prepare_cached(
        "SELECT updated_at FROM sessions WHERE traits IN (SELECT traits FROM session_counts) AND pinned_at IS NULL
         AND updated_at > ? AND updated_at < ? AND NOT instr(agent, '@') ORDER BY updated_at DESC LIMIT 1",
    )?;
    let latest: Option<i64> =
        ahead.query_row([now, now + LONGEST_STEP_BACK_MS], |row| row.get(0)).optional()?;
    Ok(latest.map_or(now, |latest| latest + 1))
}

/// Writes the record back, as updated now.
pub fn save(tx: &Tx, record: &mut Record) -> Stored<()> {
    record.updated_at = time_of_update(tx)?;
    write(tx, record)
}

/// Writes the record back with the times that it has.
pub fn write(tx: &Tx, record: &Record) -> Stored<()> {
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
    let Record { id, created_at, updated_at, pinned_at, archived_at, has_board, label, details, .. } = record;
    let names = label.iter().chain(&details.display_name).map(|name| name.replace('\n', " ").to_lowercase());
    tx.prepare_cached(
        "UPDATE sessions SET created_at = ?, updated_at = ?, pinned_at = ?, archived_at = ?, has_board = ?, label = ?,
         details = ?, maker = coalesce(?, ''), parent = ?, traits = ?, names = ?, worked_until = ? WHERE id = ?",
    )?
    .execute(params![
        created_at,
        updated_at,
        pinned_at,
        archived_at,
        has_board,
        label,
        (*details != Details::default()).then(|| to_json(details)),
        details.created_by,
        details.parent,
        traits::of(record),
        names.collect::<Vec<_>>().join("\n"),
        worked_until(record),
        id
    ])?;
    Ok(())
}
