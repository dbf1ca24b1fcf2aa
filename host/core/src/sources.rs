//! Other gateways whose sessions are copied here, and the receipts that keep anything from being copied twice.

use std::fmt;

use pegboard_protocol::frame::to_json;
use pegboard_protocol::sources::AttachSource;
use rusqlite::{Connection, OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::board::Owner;
use crate::json_rows::json_rows;
use crate::session::{Order, Selection, SessionKey, traits};
use crate::store::from_json;
use crate::{Stored, Tx};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Saved {
    pub name: String,
    pub url: Option<String>,
    /// Present while it is attached.
    pub attachment: Option<AttachSource>,
    pub folder: Option<String>,
    pub imported_at: Option<i64>,
}

pub fn all(db: &Connection) -> Stored<Vec<Saved>> {
    json_rows(db, "SELECT details FROM sources ORDER BY name", [])
}

/// Creates it if need be.
pub fn update(tx: &Tx, name: &str, change: impl FnOnce(&mut Saved)) -> Stored<()> {
    let found = all(tx)?.into_iter().find(|source| source.name == name);
    let mut source = found.unwrap_or_else(|| Saved { name: name.into(), ..Saved::default() });
    change(&mut source);
    tx.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", [name, &to_json(&source)])?;
    Ok(())
}

/// Something of a source's that has a receipt.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Session(&'a SessionKey),
    Transcript(&'a str),
    Document(&'a str),
    Tab(&'a SessionKey, &'a str),
    Widget(&'a SessionKey, &'a str),
    Job(&'a str),
    /// The key that this gateway signs with.
    OwnDevice,
}

impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session(key) => write!(f, "session {key}"),
            Self::Transcript(id) => write!(f, "transcript {id}"),
            Self::Document(id) => write!(f, "document {id}"),
            Self::Tab(key, id) => write!(f, "tab {id} of {key}"),
            Self::Widget(key, name) => write!(f, "widget {name} of {key}"),
            Self::Job(id) => write!(f, "schedule {id}"),
            Self::OwnDevice => f.write_str("device"),
        }
    }
}

pub fn receipt<T: DeserializeOwned>(db: &Connection, source: &str, item: Item) -> Stored<Option<T>> {
    let text: Option<String> = db
        .prepare_cached("SELECT receipt FROM source_receipts WHERE source = ? AND name = ?")?
        .query_row([source, &item.to_string()], |row| row.get(0))
        .optional()?;
    text.as_deref().map(from_json).transpose()
}

pub fn keep_receipt(tx: &Tx, source: &str, item: Item, receipt: &impl Serialize) -> Stored<()> {
    tx.prepare_cached(
        "INSERT INTO source_receipts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET receipt = ?3 WHERE receipt != ?3",
    )?
    .execute([source, &item.to_string(), &to_json(receipt)])?;
    Ok(())
}

pub fn digest(bytes: impl AsRef<[u8]>) -> i64 {
    let hash = Sha256::digest(bytes);
    i64::from_le_bytes(std::array::from_fn(|index| hash[index]))
}

/// The messages that have been taken from one transcript of a session.
pub struct Marks<'a> {
    session: i64,
    transcript: &'a str,
}

impl<'a> Marks<'a> {
    pub fn of(key: &SessionKey, transcript: &'a str) -> Self {
        Self { session: digest(key.as_str()), transcript }
    }

    /// A UUID names the same message in any transcript that it is copied to. A short id is unique only in its own.
    fn row(&self, id: &str) -> [i64; 2] {
        [self.session, if id.len() >= 32 { digest(id) } else { digest([self.transcript, id].join(" ")) }]
    }

    pub fn has(&self, db: &Connection, id: &str) -> Stored<bool> {
        let mut query = db.prepare_cached("SELECT 1 FROM source_marks WHERE session = ? AND message = ?")?;
        Ok(query.exists(self.row(id))?)
    }

    /// Returns whether it is new.
    pub fn add(&self, tx: &Tx, id: &str) -> Stored<bool> {
        Ok(tx.prepare_cached("INSERT OR IGNORE INTO source_marks VALUES (?, ?)")?.execute(self.row(id))? > 0)
    }
}

/// The sessions that were last heard to be running at the source.
pub fn running(db: &Connection, source: &str) -> Stored<Vec<SessionKey>> {
    let running = Selection::new(db, None, None, |found| found & traits::RUNNING != 0)?;
    let keys = running.page(db, Order::LatestFirst, u32::MAX, 0)?.into_iter().map(|record| record.key);
    Ok(keys.filter(|key| key.source() == Some(source)).collect())
}

/// A widget that was shown in a chat.
pub struct Document {
    pub id: String,
    pub title: String,
    pub owner: Owner,
    pub body: String,
}

/// Stores it as a preview under the id that its messages name, unless another source has brought the same.
pub fn add_document(tx: &Tx, session: i64, Document { id, title, owner, body }: &Document) -> Stored<()> {
    tx.prepare_cached(
        "INSERT OR IGNORE INTO previews (session, doc_id, title, owner, body) VALUES (?, ?, ?, ?, ?)",
    )?
    .execute(params![session, id, title, to_json(owner), body])?;
    Ok(())
}
