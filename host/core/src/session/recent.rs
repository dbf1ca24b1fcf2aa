//! The sessions that mission control shows first.

use rusqlite::{Connection, params};

use super::Record;
use super::records::{COLUMNS, read};
use crate::Stored;

/// Those at work, then those whose work ended after `since`, latest first.
pub fn lately_at_work(db: &Connection, since: i64, excludes_cron: bool, limit: usize) -> Stored<Vec<Record>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT {COLUMNS}, iif(
             details ->> '$.activity.status' = 'running' OR json_array_length(details, '$.activity.busy_children'),
             {at_work}, coalesce(details ->> '$.activity.ended_at', updated_at)
         ) AS ended FROM sessions
         WHERE details ->> '$.activity.status' IS NOT NULL AND ended >= ? AND NOT (? AND key GLOB 'agent:*:cron:*')
         ORDER BY ended DESC LIMIT ?",
        at_work = i64::MAX
    ))?;
    query.query_and_then(params![since, excludes_cron, limit as i64], read)?.collect()
}

/// Archived ones too, and how many there are in all.
pub fn latest_updated(db: &Connection, limit: u32, offset: u32) -> Stored<(Vec<Record>, i64)> {
    let mut query = db.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM sessions
         WHERE id IN (SELECT id FROM sessions ORDER BY updated_at DESC, id DESC LIMIT ? OFFSET ?)
         ORDER BY updated_at DESC, id DESC"
    ))?;
    let records = query.query_and_then([limit, offset], read)?.collect::<Stored<_>>()?;
    Ok((
        records,
        db.prepare_cached("SELECT sum(count) FROM session_counts")?.query_row([], |row| row.get(0))?,
    ))
}
