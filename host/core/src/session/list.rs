//! Pages of the session list: pinned first, then the most recently updated.

use pegboard_protocol::sessions::{ArchivedFilter, BoardFace, ListSessions, PermissionMode, SessionPage};
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::records::{COLUMNS, read};
use crate::{Stored, now_ms};

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 5_000;

/// How many sessions are archived, are not, or are either.
fn count(db: &Connection, archived: Option<bool>) -> Stored<u32> {
    let mut query =
        db.prepare_cached("SELECT sum(count) FROM session_counts WHERE ?1 IS NULL OR archived = ?1")?;
    Ok(query.query_row([archived], |row| row.get(0))?)
}

/// Whether the page is a short walk along the index, which costs less than handing it to another thread.
pub fn is_quick(request: &ListSessions) -> bool {
    let end = request.limit.unwrap_or(DEFAULT_PAGE).saturating_add(request.offset.unwrap_or(0));
    let is_indexed = !matches!(request.archived, Some(ArchivedFilter::Either(_)));
    end <= 2 * DEFAULT_PAGE && is_indexed && filters(request.clone()).is_empty()
}

pub fn list(db: &Connection, request: ListSessions, default_mode: PermissionMode) -> Stored<SessionPage> {
    let (limit, offset) = (request.limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE), request.offset.unwrap_or(0));
    let archived = match request.archived {
        Some(ArchivedFilter::Either(_)) => None,
        Some(ArchivedFilter::Only(archived)) => Some(archived),
        None => Some(false),
    };
    let mut filters = filters(request);
    let is_narrowed = !filters.is_empty();
    filters.extend(archived.map(|archived| ("(archived_at IS NULL) = ?", Value::from(!archived))));
    let (conditions, mut values): (Vec<_>, Vec<_>) = filters.into_iter().unzip();
    let matching =
        ["FROM sessions WHERE true"].into_iter().chain(conditions).collect::<Vec<_>>().join(" AND ");

    let total_count = if is_narrowed {
        db.prepare_cached(&format!("SELECT count(*) {matching}"))?
            .query_row(params_from_iter(&values), |row| row.get(0))?
    } else {
        count(db, archived)?
    };
    values.extend([limit, offset].map(Value::from));
    let order = "ORDER BY pinned_at DESC, updated_at DESC, id DESC LIMIT ? OFFSET ?";
    let mut query = db.prepare_cached(&format!("SELECT {COLUMNS} {matching} {order}"))?;
    let mut rows = query.query(params_from_iter(values))?;
    let mut sessions = Vec::with_capacity(limit.min(total_count) as usize);
    while let Some(row) = rows.next()? {
        sessions.push(read(row)?.into_row(default_mode));
    }
    let end = offset.saturating_add(sessions.len() as u32);
    let has_more = end < total_count;
    Ok(SessionPage {
        ts: now_ms(),
        count: sessions.len(),
        total_count,
        limit_applied: limit,
        next_offset: has_more.then_some(end),
        has_more,
        sessions,
    })
}

/// Each condition has one parameter.
fn filters(request: ListSessions) -> Vec<(&'static str, Value)> {
    const SEARCH: &str = "instr(fold_case(concat_ws(' ', key, label, details ->> 'display_name')), ?) > 0";
    let active_since = request.active_minutes.map(|minutes| now_ms() - i64::from(minutes) * 60_000);
    let shows_board = request.board_face.map(|face| face == BoardFace::Dashboard);
    let when = |flag: Option<bool>| flag.filter(|&flag| flag).map(Value::from);
    let filters = [
        ("(details ->> '$.activity.status' IS 'running') = ?", when(request.active_only)),
        ("(coalesce(details ->> '$.activity.spawn_depth', 0) = 0) = ?", when(request.exclude_subagents)),
        ("(key NOT GLOB 'agent:*:cron:*') = ?", when(request.exclude_cron)),
        (SEARCH, request.search.map(|text| text.trim().to_lowercase().into())),
        ("details ->> 'created_by' = ?", request.created_by.map(Value::from)),
        ("label = ?", request.label.map(Value::from)),
        (
            "instr(key, ?) = 1",
            request.agent_id.map(|agent| format!("agent:{}:", agent.to_lowercase()).into()),
        ),
        ("details ->> 'parent' = ?", request.spawned_by.map(Value::from)),
        ("updated_at >= ?", active_since.map(Value::from)),
        ("(pinned_at IS NOT NULL) = ?", request.pinned.map(Value::from)),
        ("has_board = ?", request.has_board.map(Value::from)),
        ("(details ->> 'board_face' IS 'dashboard') = ?", shows_board.map(Value::from)),
    ];
    filters.into_iter().filter_map(|(condition, value)| Some((condition, value?))).collect()
}
