//! The widgets that wait for a person, and the index of the boards that hold them.

use pegboard_protocol::board::GrantState;
use rusqlite::Connection;

use super::grants::Grant;
use super::{Board, Site, Widget};
use crate::{Stored, Tx};

pub enum Wait<'a> {
    Grant(&'a Grant),
    Origin(&'a Site),
}

impl Widget {
    fn waits_for(&self) -> Option<Wait<'_>> {
        match self.grant_state() {
            GrantState::Pending => self.grant.as_ref().map(Wait::Grant),
            GrantState::Rejected => None,
            _ => self.content.site.as_ref().filter(|site| !site.accepted).map(Wait::Origin),
        }
    }
}

impl Board {
    /// Each waiting widget, after an id that no other question has or will have.
    pub fn questions(&self) -> impl Iterator<Item = (String, &Widget, Wait<'_>)> {
        self.layout.widgets.iter().filter_map(|widget| {
            let wait = widget.waits_for()?;
            let sort = if matches!(wait, Wait::Grant(_)) { "widget" } else { "site" };
            Some((format!("{sort}.{}.{}", self.id, widget.put_at), &**widget, wait))
        })
    }
}

/// The board that a question's id belongs to.
pub fn board_of(question: &str) -> Option<i64> {
    question.split('.').nth(1)?.parse().ok()
}

/// The newest sessions first.
pub fn boards(db: &Connection, limit: u32) -> Stored<Vec<i64>> {
    let mut query = db.prepare_cached("SELECT session FROM waiting_boards ORDER BY session DESC LIMIT ?")?;
    Ok(query.query_map([limit], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub(super) fn index(tx: &Tx, before: &Board, after: &Board) -> Stored<()> {
    let sql = match (before.questions().next(), after.questions().next()) {
        (None, Some(_)) => "INSERT INTO waiting_boards VALUES (?)",
        (Some(_), None) => "DELETE FROM waiting_boards WHERE session = ?",
        _ => return Ok(()),
    };
    tx.prepare_cached(sql)?.execute([after.id])?;
    Ok(())
}
