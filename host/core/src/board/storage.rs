//! Widgets' `localStorage`.
//!
//! Each widget has two shelves. Code with a grant may store what it fetched or was trusted with, and an agent can
//! replace it with code that nobody is asked about, so that code gets the other shelf. The granted shelf starts as a
//! copy of the ungranted one, since a decision stands between them.

use std::collections::BTreeMap;

use pegboard_protocol::frame::to_json;
use pegboard_protocol::require;
use pegboard_protocol::widgets::{Saved, WriteStorage};
use rusqlite::{Connection, OptionalExtension, params};

use super::{Board, Past, Widget};
use crate::store::from_json;
use crate::{Stored, Tx};

pub type Items = BTreeMap<String, String>;

/// Keys and values together, as UTF-8.
const MAX_BYTES: usize = 64 * 1024;
const WRITERS_REMEMBERED: usize = 32;
const LONGEST_WRITER: usize = 40;

/// What this revision of the widget may see.
pub fn read(db: &Connection, session: i64, widget: &Widget) -> Stored<Saved> {
    read_shelf(db, session, widget.born, widget.granted().is_some())
}

pub fn read_shelf(db: &Connection, session: i64, born: u32, granted: bool) -> Stored<Saved> {
    Ok(match find(db, session, born, granted)? {
        Some(saved) => saved,
        None if granted => Saved { revision: 0, ..find(db, session, born, false)?.unwrap_or_default() },
        None => Saved::default(),
    })
}

/// Returns the shelf's new revision, or `None` if it already held these changes.
pub fn write(tx: &Tx, board: &Board, request: &WriteStorage) -> Stored<Option<u32>> {
    let WriteStorage { shelf, writer, seq, changes } = request;
    require!(writer.len() <= LONGEST_WRITER, "writer: use at most {LONGEST_WRITER} bytes");
    let mut saved = read_shelf(tx, board.id, shelf.born, shelf.granted)?;
    if saved.writers.iter().any(|(known, reached)| known == writer && reached >= seq) {
        return Ok(None);
    }
    if saved.revision == 0 {
        let wanted = Past::of(tx, board.id)?.recoverable()?;
        require!(wanted.contains(&shelf.born), "shelf: its widget is gone");
        tx.prepare_cached(
            "DELETE FROM widget_storage WHERE session = ? AND born NOT IN (SELECT value FROM json_each(?))",
        )?
        .execute(params![board.id, to_json(&wanted)])?;
    }
    for (key, value) in changes {
        match value {
            Some(value) => saved.items.insert(key.clone(), value.clone()),
            None => saved.items.remove(key),
        };
    }
    saved.writers.retain(|(known, _)| known != writer);
    saved.writers.insert(0, (writer.clone(), *seq));
    saved.writers.truncate(WRITERS_REMEMBERED);
    saved.revision += 1;
    save(tx, board.id, shelf.born, shelf.granted, &saved)?;
    Ok(Some(saved.revision))
}

pub fn copy(tx: &Tx, session: i64, from_born: u32, to_born: u32) -> Stored<()> {
    tx.prepare_cached(
        "INSERT OR REPLACE INTO widget_storage
         SELECT session, ?3, granted, saved FROM widget_storage WHERE session = ?1 AND born = ?2",
    )?
    .execute(params![session, from_born, to_born])?;
    Ok(())
}

/// Gives a new widget something to start with.
pub fn seed(tx: &Tx, session: i64, born: u32, items: Items) -> Stored<()> {
    save(tx, session, born, false, &Saved { revision: 1, items, writers: Vec::new() })
}

fn find(db: &Connection, session: i64, born: u32, granted: bool) -> Stored<Option<Saved>> {
    let saved: Option<String> = db
        .prepare_cached("SELECT saved FROM widget_storage WHERE session = ? AND born = ? AND granted = ?")?
        .query_row(params![session, born, granted], |row| row.get(0))
        .optional()?;
    saved.as_deref().map(from_json).transpose()
}

fn save(tx: &Tx, session: i64, born: u32, granted: bool, saved: &Saved) -> Stored<()> {
    let bytes: usize = saved.items.iter().map(|(key, value)| key.len() + value.len()).sum();
    require!(bytes <= MAX_BYTES, "localStorage would hold {bytes} bytes, and the limit is {MAX_BYTES}");
    tx.prepare_cached("INSERT OR REPLACE INTO widget_storage VALUES (?, ?, ?, ?)")?.execute(params![
        session,
        born,
        granted,
        to_json(saved)
    ])?;
    Ok(())
}
