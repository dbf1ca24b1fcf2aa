//! Reading what a board was.

use std::collections::HashSet;

use pegboard_protocol::board::{Author, AuthorKind, Revision};
use pegboard_protocol::board_history::ChangeDetail;
use pegboard_protocol::{Error, Result, require};
use rusqlite::{Connection, OptionalExtension, params};

use super::differences::differences;
use super::history::Reversal;
use super::{Layout, Widget};
use crate::Stored;
use crate::store::from_json;

pub(super) struct Entry {
    pub change: Revision,
    pub reversal: Option<Reversal>,
}

/// A board's history, as of one read of the database.
pub struct Past<'a> {
    db: &'a Connection,
    board: i64,
    /// Newest first.
    pub(super) entries: Vec<Entry>,
}

impl<'a> Past<'a> {
    pub fn of(db: &'a Connection, board: i64) -> Stored<Self> {
        let mut query = db.prepare_cached(
            "SELECT revision, at, by_agent, author, summary, reverts, is_undo FROM history WHERE session = ? ORDER BY id DESC",
        )?;
        let entries = query.query_and_then([board], |row| {
            let (revision, at, by_agent, name, summary, reverts, is_undo) = row.try_into()?;
            let kind = if by_agent { AuthorKind::Agent } else { AuthorKind::Person };
            let change = Revision { revision, author: Author { kind, name }, at, summary };
            Ok(Entry { change, reversal: Option::map(reverts, |revision| Reversal { revision, is_undo }) })
        })?;
        Ok(Self { db, board, entries: entries.collect::<Stored<_>>()? })
    }

    /// Newest first.
    pub fn revisions(self) -> Vec<Revision> {
        self.entries.into_iter().map(|entry| entry.change).collect()
    }

    pub(super) fn entry(&self, revision: u32) -> Result<&Entry> {
        self.entries.iter().find(|entry| entry.change.revision == revision).ok_or_else(|| unknown(revision))
    }

    /// Whether a later change has reversed this one.
    pub(super) fn is_reversed(&self, revision: u32) -> bool {
        self.entries.iter().filter_map(|entry| entry.reversal).any(|reversal| reversal.revision == revision)
    }

    /// The layout once every change up to `revision` had been made. Its props and reports are not loaded.
    pub fn layout_at(&self, revision: u32) -> Stored<Layout> {
        let (newest, oldest) = (self.entries.first(), self.entries.last());
        let is_kept = newest.zip(oldest).is_some_and(|(newest, oldest)| {
            (oldest.change.revision - 1..=newest.change.revision).contains(&revision)
        });
        if !is_kept {
            return Err(unknown(revision).into());
        }
        let mut next = self.db.prepare_cached(
            "SELECT layout_before FROM history WHERE session = ? AND revision > ? ORDER BY id LIMIT 1",
        )?;
        let layout: Option<String> =
            next.query_row(params![self.board, revision], |row| row.get(0)).optional()?;
        layout.map_or_else(|| self.now(), |layout| from_json(&layout))
    }

    pub fn now(&self) -> Stored<Layout> {
        let mut query = self.db.prepare_cached("SELECT layout FROM boards WHERE session = ?")?;
        let layout: Option<String> = query.query_row([self.board], |row| row.get(0)).optional()?;
        Ok(layout.as_deref().map(from_json).transpose()?.unwrap_or_default())
    }

    /// The layouts before and after a change.
    pub(super) fn around(&self, entry: &Entry) -> Stored<(Layout, Layout)> {
        let revision = entry.change.revision;
        Ok((self.layout_at(revision - 1)?, self.layout_at(revision)?))
    }

    pub fn detail(&self, revision: u32) -> Stored<ChangeDetail> {
        let ((before, after), now) = (self.around(self.entry(revision)?)?, self.now()?);
        Ok(ChangeDetail {
            differences: differences(&before, &after),
            can_undo: !self.is_reversed(revision)
                && !differences(&now, &now.without(&before, &after)).is_empty(),
            can_restore: !differences(&now, &after).is_empty(),
        })
    }

    /// The latest version under this name that had its grant.
    pub(super) fn last_granted(&self, name: &str) -> Stored<Option<Widget>> {
        for entry in &self.entries {
            let layout = self.layout_at(entry.change.revision - 1)?;
            if let Some(widget) = layout.find(name).filter(|widget| widget.granted().is_some()) {
                return Ok(Some(Widget::clone(widget)));
            }
        }
        Ok(None)
    }

    /// The `born` of every widget that is on the board or could come back to it.
    pub fn recoverable(&self) -> Stored<HashSet<u32>> {
        let earlier = self.entries.iter().map(|entry| self.layout_at(entry.change.revision - 1));
        let mut found = HashSet::new();
        for layout in earlier.chain([self.now()]) {
            found.extend(layout?.widgets.iter().map(|widget| widget.born));
        }
        Ok(found)
    }

    pub(super) fn require_standing(&self, revision: u32) -> Result<&Entry> {
        require!(!self.is_reversed(revision), "revision: change {revision} has been undone already");
        self.entry(revision)
    }
}

fn unknown(revision: u32) -> Error {
    Error::invalid(format!("revision: the board's history has no change {revision}; read the history again"))
}
