//! The sessions that mission control shows first.

use rusqlite::{Connection, params};

use super::Record;
use super::records::{COLUMNS, read};
use super::selection::{Order, Selection};
use super::traits::CRON;
use crate::Stored;

/// When its work ended, which is never while it goes on. `None` if it has done none.
pub(super) fn worked_until(record: &Record) -> Option<i64> {
    let activity = record.activity();
    let is_at_work = activity.is_running() || !activity.busy_children.is_empty();
    activity
        .status
        .map(|_| if is_at_work { i64::MAX } else { activity.ended_at.unwrap_or(record.updated_at) })
}

/// Those at work, then those whose work ended after `since`, latest first.
pub fn lately_at_work(
    db: &Connection,
    since: i64,
    excludes_cron: bool,
    maker: Option<&str>,
    limit: usize,
) -> Stored<Vec<Record>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM sessions INDEXED BY sessions_by_work
         WHERE worked_until >= ?1 AND NOT (?2 AND traits & {CRON}) AND (?3 IS NULL OR maker = ?3)
         ORDER BY worked_until DESC LIMIT ?4"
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
    let theirs = Selection::new(db, maker, None, |_| true)?;
    Ok((theirs.page(db, Order::LatestFirst, limit, offset)?, theirs.count(db)?.into()))
}
