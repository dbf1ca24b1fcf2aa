//! Who changed a board, when, and what it was before. Forgetting a change frees the documents that it displaced.

use std::sync::atomic::{AtomicI64, Ordering};

use pegboard_protocol::board::{Author, AuthorKind};
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, params};

use super::{Board, Layout};
use crate::{Stored, Tx, now_ms};

/// A board that passes `MOST` is cut back to `LEAST`, so that most writes delete nothing.
const MOST: Kept = Kept { count: 64, bytes: 5 << 20 };
const LEAST: Kept = Kept { count: 50, bytes: 4 << 20 };
const MAX_TOTAL_BYTES: i64 = 512 << 20;
/// Summing every board's history is worth doing only after this much growth.
const TOTAL_CHECKED_EVERY_BYTES: i64 = 4 << 20;

/// The size of one board's history.
#[derive(Clone, Copy)]
pub struct Kept {
    pub count: i64,
    pub bytes: i64,
}

impl Kept {
    fn exceeds(self, limit: Self) -> bool {
        self.count > limit.count || self.bytes > limit.bytes
    }
}

/// What makes a change an undo or a redo.
#[derive(Clone, Copy)]
pub struct Reversal {
    /// The change that it reverses.
    pub revision: u32,
    pub is_undo: bool,
}

pub struct Change<'a> {
    pub board: &'a Board,
    pub layout_before: &'a Layout,
    pub author: &'a Author,
    pub summary: &'a str,
    pub reversal: Option<Reversal>,
}

/// Returns what the board's history now holds, and by how many bytes that grew.
pub fn record(tx: &Tx, change: &Change, before: Kept) -> Stored<(Kept, i64)> {
    let Change { board, layout_before, author, summary, reversal } = change;
    let remains = |document| board.layout.widgets.iter().any(|widget| widget.content.document == document);
    let contents = layout_before.widgets.iter().map(|widget| &widget.content);
    let (displaced, sizes): (Vec<_>, Vec<_>) = contents
        .filter(|content| !remains(content.document))
        .map(|content| (content.document, content.bytes))
        .unzip();
    let layout = to_json(layout_before);
    let bytes = (layout.len() + sizes.iter().sum::<usize>()) as i64;

    let mut kept = Kept { count: before.count + 1, bytes: before.bytes + bytes };
    if kept.exceeds(MOST) {
        let mut forget_oldest = tx.prepare_cached(
            "DELETE FROM history WHERE id = (SELECT min(id) FROM history WHERE session = ?) RETURNING bytes",
        )?;
        // The newest change stays whatever its size.
        while kept.exceeds(LEAST) && kept.count > 1 {
            kept.bytes -= forget_oldest.query_row([board.id], |row| row.get::<_, i64>(0))?;
            kept.count -= 1;
        }
    }
    let by_agent = author.kind == AuthorKind::Agent;
    tx.prepare_cached("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
        params![
            board.id,
            board.revision,
            now_ms(),
            by_agent,
            author.name,
            summary,
            reversal.map(|reversal| reversal.revision),
            reversal.is_some_and(|reversal| reversal.is_undo),
            bytes,
            to_json(&displaced),
            layout
        ],
    )?;
    Ok((kept, kept.bytes - before.bytes))
}

/// Forgets the oldest changes of all while the histories together are too large.
pub fn bound_total(tx: &Tx, unchecked: &AtomicI64, growth: i64) -> Stored<()> {
    if unchecked.fetch_add(growth, Ordering::Relaxed) + growth < TOTAL_CHECKED_EVERY_BYTES {
        return Ok(());
    }
    // Growth into the room that is left needs no check.
    unchecked.store(trim_total(tx, MAX_TOTAL_BYTES)? - MAX_TOTAL_BYTES, Ordering::Relaxed);
    Ok(())
}

/// Returns the total that remains.
pub(super) fn trim_total(db: &Connection, max_bytes: i64) -> Stored<i64> {
    let mut total: i64 = db.query_row("SELECT sum(history_bytes) FROM boards", [], |row| row.get(0))?;
    while total > max_bytes {
        let (session, bytes): (i64, i64) = db
            .prepare_cached(
                "DELETE FROM history WHERE id = (SELECT min(id) FROM history) RETURNING session, bytes",
            )?
            .query_row([], |row| row.try_into())?;
        db.prepare_cached(
            "UPDATE boards SET history_count = history_count - 1, history_bytes = history_bytes - ? WHERE session = ?",
        )?
        .execute([bytes, session])?;
        total -= bytes;
    }
    Ok(total)
}
