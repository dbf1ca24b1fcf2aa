//! The origins that a person has let a session's websites and agents reach.

use std::sync::Arc;

use pegboard_protocol::board_requests::Decision;
use rusqlite::{Connection, params};

use super::Edit;
use crate::{Stored, Tx};

pub fn has_accepted(db: &Connection, session: i64, origin: &str) -> Stored<bool> {
    let mut query = db.prepare_cached("SELECT 1 FROM accepted_origins WHERE session = ? AND origin = ?")?;
    Ok(query.exists(params![session, origin])?)
}

/// Websites that are on the board keep loading, since each remembers that it was accepted.
pub fn forget_accepted(tx: &Tx, session: i64) -> Stored<()> {
    tx.prepare_cached("DELETE FROM accepted_origins WHERE session = ?")?.execute([session])?;
    Ok(())
}

impl Edit {
    /// Remembers the origin, and releases the websites that wait for it.
    pub fn accept(&mut self, tx: &Tx, origin: &str) -> Stored<()> {
        tx.prepare_cached("INSERT OR IGNORE INTO accepted_origins VALUES (?, ?)")?
            .execute(params![self.session.id, origin])?;
        let widgets = self.layout.widgets.iter_mut().filter(|widget| widget.content.site.is_some());
        for site in widgets.filter_map(|widget| Arc::make_mut(widget).content.site.as_mut()) {
            site.accepted |= site.origin == origin;
        }
        self.remember(tx, origin, Decision::Granted)
    }
}
