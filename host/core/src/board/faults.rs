//! What has gone wrong in each document, remembered so that an agent hears of it once.

use pegboard_protocol::frame::to_json;
use pegboard_protocol::widgets::{Fault, FaultKind};
use rusqlite::{Connection, params};

use super::Board;
use crate::json_rows::json_rows;
use crate::{Stored, Tx};

/// For each document.
pub const MAX_FAULTS: usize = 5;

/// Returns those that are new. `document` is a widget's `put_at`, or a preview's negated id.
pub fn record(tx: &Tx, board: &Board, document: i64, faults: &[Fault]) -> Stored<Vec<Fault>> {
    let pinned: Vec<_> = board.layout.widgets.iter().map(|widget| widget.put_at).collect();
    tx.prepare_cached(
        "DELETE FROM widget_faults WHERE session = ?1 AND document NOT IN
         (SELECT value FROM json_each(?2) UNION SELECT -id FROM previews WHERE session = ?1)",
    )?
    .execute(params![board.id, to_json(&pinned)])?;
    let room = MAX_FAULTS.saturating_sub(list(tx, board.id, document)?.len());
    let mut insert = tx.prepare_cached("INSERT OR IGNORE INTO widget_faults VALUES (?, ?, ?, ?)")?;
    let mut new = Vec::new();
    for fault in faults {
        if new.len() < room
            && insert.execute(params![board.id, document, identity(fault), to_json(fault)])? > 0
        {
            new.push(fault.clone());
        }
    }
    Ok(new)
}

pub fn list(db: &Connection, session: i64, document: i64) -> Stored<Vec<Fault>> {
    json_rows(
        db,
        "SELECT fault FROM widget_faults WHERE session = ? AND document = ? ORDER BY rowid",
        [session, document],
    )
}

/// Browsers word the same error differently, but agree on its line.
fn identity(fault: &Fault) -> String {
    match (&fault.url, fault.line) {
        (Some(url), _) => url.clone(),
        (_, Some(line)) if fault.kind != FaultKind::Blocked => to_json(&(fault.kind, line)),
        _ => fault.message.clone(),
    }
}
