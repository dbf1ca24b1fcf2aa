//! Pages of the session list: pinned first, then the most recently updated.

use pegboard_protocol::sessions::{ArchivedFilter, BoardFace, ListSessions, PermissionMode, SessionPage};
use rusqlite::Connection;

use super::selection::{Cursor, Order, Selection};
use super::traits::{self, Traits};
use crate::{Stored, now_ms};

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 5_000;

/// Whether the page is a short walk along an index, which costs less than handing it to another thread.
pub fn is_quick(request: &ListSessions) -> bool {
    let ListSessions { limit, offset, search, agent_id, spawned_by, active_minutes, .. } = request;
    let end = limit.unwrap_or(DEFAULT_PAGE).saturating_add(offset.unwrap_or(0));
    let may_scan = search.is_some() || agent_id.is_some() || spawned_by.is_some() || active_minutes.is_some();
    end <= 2 * DEFAULT_PAGE && !may_scan
}

pub fn list(db: &Connection, request: ListSessions, default_mode: PermissionMode) -> Stored<SessionPage> {
    let (limit, offset) = (request.limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE), request.offset.unwrap_or(0));
    let cursor = request.cursor.as_deref().map(str::parse::<Cursor>).transpose()?;
    let selection = select(db, request)?;
    let mut records = selection.page(db, Order::PinnedFirst(cursor), limit + 1, offset)?;
    let has_more = records.len() > limit as usize;
    records.truncate(limit as usize);
    let count = records.len();
    let is_whole = !has_more && offset == 0 && cursor.is_none();
    Ok(SessionPage {
        ts: now_ms(),
        count,
        total_count: if is_whole { count as u32 } else { selection.count(db)? },
        limit_applied: limit,
        next_offset: (has_more && cursor.is_none()).then(|| offset + limit),
        next_cursor: records.last().filter(|_| has_more).map(|last| Cursor::from(last).to_string()),
        has_more,
        sessions: records.into_iter().map(|record| record.into_row(default_mode)).collect(),
    })
}

fn select(db: &Connection, request: ListSessions) -> Stored<Selection> {
    let archived = match request.archived {
        Some(ArchivedFilter::Either(_)) => None,
        Some(ArchivedFilter::Only(archived)) => Some(archived),
        None => Some(false),
    };
    let when = |flag: Option<bool>, wanted: bool| (flag == Some(true)).then_some(wanted);
    let wishes = [
        (traits::ARCHIVED, archived),
        (traits::PINNED, request.pinned),
        (traits::SUBAGENT, when(request.exclude_subagents, false)),
        (traits::CRON, when(request.exclude_cron, false)),
        (traits::RUNNING, when(request.active_only, true)),
        (traits::HAS_BOARD, request.has_board),
        (traits::SHOWS_BOARD, request.board_face.map(|face| face == BoardFace::Dashboard)),
    ];
    let is_wanted =
        |found: Traits| wishes.iter().all(|&(bit, wish)| wish.is_none_or(|wish| wish == (found & bit != 0)));
    let agent = request.agent_id.map(|agent| agent.to_lowercase());
    let mut selection = Selection::new(db, request.created_by.as_deref(), agent.as_deref(), is_wanted)?;
    let search = request.search.map(|text| text.trim().to_lowercase());
    selection.narrow("(instr(names, ?) OR instr(key, ?))", search.filter(|text| !text.is_empty()));
    let since = request.active_minutes.map(|minutes| now_ms() - i64::from(minutes) * 60_000);
    selection.narrow("updated_at >= ?", since);
    selection.narrow_by("sessions_by_parent", "parent = ?", request.spawned_by);
    selection.narrow_by("sessions_by_label", "label = ?", request.label);
    Ok(selection)
}
