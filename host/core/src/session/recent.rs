//! The sessions that mission control shows first.

use rusqlite::{Connection, params};

use super::records::{COLUMNS, read};
use super::{Record, made_by};
use crate::Stored;

/// Those at work, then those whose work ended after `since`, latest first.
pub fn lately_at_work(
    db: &Connection,
    since: i64,
    excludes_cron: bool,
    maker: Option<&str>,
    limit: usize,
) -> Stored<Vec<Record>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT {COLUMNS}, iif(
             details ->> '$.activity.status' = 'running' OR json_array_length(details, '$.activity.busy_children'),
             {at_work}, coalesce(details ->> '$.activity.ended_at', updated_at)
         ) AS ended FROM sessions
         WHERE details ->> '$.activity.status' IS NOT NULL AND ended >= ?1 AND NOT (?2 AND key GLOB 'agent:*:cron:*')
         AND {theirs} ORDER BY ended DESC LIMIT ?4",
        at_work = i64::MAX,
        theirs = made_by("id", maker, "?3")
    ))?;
    query.query_and_then(params![since, excludes_cron, maker, limit as i64], read)?.collect()
}

/// Archived ones too, and how many there are in all.
pub fn latest_updated(
    db: &Connection,
    maker: Option<&str>,
    limit: u32,
    offset: u32,
) -> Stored<(Vec<Record>, i64)> {
    let theirs = made_by("id", maker, "?");
    let mut query = db.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM sessions
         WHERE id IN (SELECT id FROM sessions WHERE {theirs} ORDER BY updated_at DESC, id DESC LIMIT ? OFFSET ?)
         ORDER BY updated_at DESC, id DESC"
    ))?;
    let records = query.query_and_then(params![maker, limit, offset], read)?.collect::<Stored<_>>()?;
    let count = if maker.is_some() { "count(*) FROM sessions" } else { "sum(count) FROM session_counts" };
    Ok((
        records,
        db.prepare_cached(&format!("SELECT {count} WHERE {theirs}"))?.query_row([maker], |row| row.get(0))?,
    ))
}
