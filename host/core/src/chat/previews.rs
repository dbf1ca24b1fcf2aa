//! Widgets that are shown in a chat. Only those that host an app hold a grant, and pinning one copies it.

use pegboard_protocol::Error;
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, OptionalExtension, ToSql, params};

use crate::board::{Owner, Widget};
use crate::session::SessionKey;
use crate::store::from_json;
use crate::{Stored, Tx};

/// For each session.
const KEPT: u32 = 64;

pub struct Preview {
    /// Never reused, so that a ticket can name it.
    pub id: i64,
    pub title: String,
    pub owner: Owner,
    pub body: String,
}

/// Returns its `docId`.
pub fn add(tx: &Tx, session: i64, title: &str, owner: &Owner, body: &str) -> Stored<String> {
    let doc_id = format!("cv_{}", uuid::Uuid::new_v4().simple());
    tx.prepare_cached("INSERT INTO previews (session, doc_id, title, owner, body) VALUES (?, ?, ?, ?, ?)")?
        .execute(params![session, doc_id, title, to_json(owner), body])?;
    tx.prepare_cached(&format!(
        "DELETE FROM previews WHERE session = ?1
         AND id <= (SELECT id FROM previews WHERE session = ?1 ORDER BY id DESC LIMIT 1 OFFSET {KEPT})"
    ))?
    .execute([session])?;
    Ok(doc_id)
}

pub fn set_widget(tx: &Tx, doc_id: &str, widget: &Widget) -> Stored<()> {
    tx.prepare_cached("UPDATE previews SET widget = ? WHERE doc_id = ?")?
        .execute([&to_json(widget), doc_id])?;
    Ok(())
}

/// The widget that a preview acts as, if any, and its session. Its `document` is the preview's negated id.
pub fn widget(db: &Connection, id: i64) -> Stored<Option<(i64, Widget)>> {
    let row: Option<(i64, String)> = db
        .prepare_cached("SELECT session, widget FROM previews WHERE id = ? AND widget IS NOT NULL")?
        .query_row([id], |row| row.try_into())
        .optional()?;
    let Some((session, widget)) = row else { return Ok(None) };
    let mut widget: Widget = from_json(&widget)?;
    widget.content.document = -id;
    Ok(Some((session, widget)))
}

pub fn by_doc_id(db: &Connection, doc_id: &str) -> Stored<Preview> {
    get(db, "doc_id", doc_id)
}

/// The id of a preview, unless it hosts an app, which is nothing without its bridge.
pub fn inert_id(db: &Connection, doc_id: &str) -> Stored<Option<i64>> {
    let mut query = db.prepare_cached("SELECT id FROM previews WHERE doc_id = ? AND widget IS NULL")?;
    Ok(query.query_row([doc_id], |row| row.get(0)).optional()?)
}

pub fn session_of(db: &Connection, doc_id: &str) -> Stored<SessionKey> {
    session_by_id(db, by_doc_id(db, doc_id)?.id)
}

pub fn session_by_id(db: &Connection, id: i64) -> Stored<SessionKey> {
    let key: String = db
        .prepare_cached("SELECT key FROM sessions WHERE id = (SELECT session FROM previews WHERE id = ?)")?
        .query_row([id], |row| row.get(0))?;
    Ok(SessionKey::parse(&key, None)?)
}

pub fn by_id(db: &Connection, id: i64) -> Stored<Preview> {
    get(db, "id", id)
}

fn get(db: &Connection, column: &str, value: impl ToSql) -> Stored<Preview> {
    let row: Option<(_, _, String, _)> = db
        .prepare_cached(&format!("SELECT id, title, owner, body FROM previews WHERE {column} = ?"))?
        .query_row([value], |row| row.try_into())
        .optional()?;
    let gone = || {
        Error::invalid(format!(
            "docId: that preview is gone; a chat keeps its newest {KEPT} until it is reset"
        ))
    };
    let (id, title, owner, body) = row.ok_or_else(gone)?;
    Ok(Preview { id, title, owner: from_json(&owner)?, body })
}
