//! The last grant under a widget's name, which its next approval is compared with.

use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, OptionalExtension, params};

use super::grants::Grant;
use super::{Edit, Past, document};
use crate::store::from_json;
use crate::{Stored, Tx};

impl Edit {
    /// Keeps what a person has just allowed, and forgets the names that have left the board.
    pub(super) fn keep_allowance(&self, tx: &Tx, name: &str) -> Stored<()> {
        let widget = self.layout.widget(name)?;
        let Some(grant) = widget.granted() else { return Ok(()) };
        let names: Vec<_> = self.layout.widgets.iter().map(|widget| &widget.name).collect();
        tx.prepare_cached(
            "DELETE FROM allowances WHERE session = ? AND name NOT IN (SELECT value FROM json_each(?))",
        )?
        .execute(params![self.session.id, to_json(&names)])?;
        let source = document(tx, &widget.content)?;
        tx.prepare_cached("INSERT OR REPLACE INTO allowances VALUES (?, ?, ?, ?)")?.execute(params![
            self.session.id,
            name,
            to_json(grant),
            source
        ])?;
        Ok(())
    }
}

/// The source and the grant of the latest granted version in the history, or else of the last that a person allowed.
pub fn last_granted(db: &Connection, session: i64, name: &str) -> Stored<Option<(String, Grant)>> {
    if let Some(widget) = Past::of(db, session)?.last_granted(name)? {
        return Ok(Some(document(db, &widget.content)?).zip(widget.grant));
    }
    let kept: Option<(String, String)> = db
        .prepare_cached("SELECT source, given FROM allowances WHERE session = ? AND name = ?")?
        .query_row(params![session, name], |row| row.try_into())
        .optional()?;
    kept.map(|(source, grant)| Ok((source, from_json(&grant)?))).transpose()
}
