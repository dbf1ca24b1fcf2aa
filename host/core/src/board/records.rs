//! Reading boards, and storing a change with its history in one transaction.

use std::sync::Arc;

use pegboard_protocol::Error;
use pegboard_protocol::board::Author;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Result, sessions::PermissionMode};
use rusqlite::{Connection, OptionalExtension, params};

use super::cache::BoardCache;
use super::content::{digest, raw_json};
use super::history::{self, Change, Kept, Reversal};
use super::{Board, Content, Layout, Owner, Prepared, Put, PutOutcome};
use crate::session::{self, Record, SessionKey};
use crate::store::from_json;
use crate::{Store, Stored, Tx, now_ms};

/// A burst of changes to a board moves its session up the list once, and not once each.
const TOUCH_SESSION_EVERY_MS: i64 = 1_000;

impl Store {
    /// `None` if there is no such session.
    pub async fn board(&self, key: &SessionKey) -> Result<Option<Arc<Board>>> {
        if let Some(board) = self.boards().by_key(key) {
            return Ok(Some(board));
        }
        match self.read_now(|db| session::find(db, key))? {
            Some(session) => self.board_by_id(session.id).await,
            None => Ok(None),
        }
    }

    pub async fn board_by_id(&self, id: i64) -> Result<Option<Arc<Board>>> {
        if let Some(board) = self.boards().by_id(id) {
            return Ok(Some(board));
        }
        let stamp = self.boards().stamp(id);
        let board = self.read(move |db| load(db, id)).await?.map(Arc::new);
        Ok(board.inspect(|board| self.boards().offer(board.clone(), stamp)))
    }
}

pub(super) fn load(db: &Connection, id: i64) -> Stored<Option<Board>> {
    let row: Option<(String, Option<u32>, Option<String>)> = db
        .prepare_cached(
            "SELECT key, revision, layout FROM sessions LEFT JOIN boards ON session = id WHERE id = ?",
        )?
        .query_row([id], |row| row.try_into())
        .optional()?;
    let Some((key, revision, layout)) = row else { return Ok(None) };
    let mut layout: Layout = layout.as_deref().map(from_json).transpose()?.unwrap_or_default();
    for widget in layout.widgets.iter_mut().filter(|widget| widget.content.owner != Owner::Html) {
        load_json(db, &mut Arc::make_mut(widget).content)?;
    }
    Ok(Some(Board {
        id,
        session_key: SessionKey::parse(&key, None)?,
        revision: revision.unwrap_or(0),
        layout,
    }))
}

/// Fills in what a stored layout leaves out.
pub(super) fn load_json(db: &Connection, content: &mut Content) -> Stored<()> {
    let mut query = db.prepare_cached("SELECT iif(?, body, NULL), report FROM documents WHERE id = ?")?;
    let (props, report): (Option<String>, Option<String>) =
        query.query_row(params![content.owner.takes_props(), content.document], |row| row.try_into())?;
    (content.props, content.report) =
        (props.and_then(super::content::shown_props), report.and_then(raw_json));
    Ok(())
}

pub(super) fn store_document(tx: &Tx, new: &mut Prepared) -> Stored<()> {
    let report = new.content.report.as_ref().map(|report| report.get());
    tx.prepare_cached("INSERT INTO documents (report, body) VALUES (?, ?)")?
        .execute(params![report, new.body])?;
    new.content.document = tx.last_insert_rowid();
    Ok(())
}

/// The exact bytes that the content's grant is bound to.
pub fn document(db: &Connection, content: &Content) -> Stored<String> {
    let mut query = db.prepare_cached("SELECT body FROM documents WHERE id = ?")?;
    let body: Option<String> = query.query_row([content.document], |row| row.get(0)).optional()?;
    let body = body.filter(|body| digest(body) == content.sha256);
    Ok(body.ok_or_else(|| Error::invalid("the widget is gone; read the board again"))?)
}

/// A change in the making: a copy of the layout to work on, which `commit` stores as the next revision.
pub struct Edit {
    pub session: Record,
    pub before: Arc<Board>,
    pub layout: Layout,
    pub(super) reversal: Option<Reversal>,
    stamps: u32,
    kept: Kept,
    cache: Arc<BoardCache>,
}

impl Edit {
    pub fn begin(store: &Store, tx: &Tx, session: Record) -> Stored<Self> {
        let (revision, count, bytes) = tx
            .prepare_cached("SELECT revision, history_count, history_bytes FROM boards WHERE session = ?")?
            .query_row([session.id], |row| row.try_into())
            .optional()?
            .unwrap_or((0, 0, 0));
        // The cache is behind when an earlier job of this same transaction changed the board.
        let before = match store.boards().by_id(session.id).filter(|board| board.revision == revision) {
            Some(board) => board,
            None => Arc::new(load(tx, session.id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?),
        };
        let layout = before.layout.clone();
        Ok(Self {
            session,
            before,
            layout,
            reversal: None,
            stamps: 0,
            kept: Kept { count, bytes },
            cache: store.boards().clone(),
        })
    }

    pub fn put(&mut self, tx: &Tx, put: Put, mut new: Prepared, mode: PermissionMode) -> Stored<PutOutcome> {
        store_document(tx, &mut new)?;
        let mode = self.mode_for(tx, &self.layout.resolve_name(&put), &new, mode)?;
        let revision = self.stamp();
        Ok(self.layout.put(put, &new, mode, revision)?)
    }

    /// A revision of the board for one widget alone. A change that puts several skips as many.
    pub(super) fn stamp(&mut self) -> u32 {
        self.stamps += 1;
        self.before.revision + self.stamps
    }

    /// Returns the new board, and the session if its row changed with it.
    pub fn commit(
        mut self,
        tx: &mut Tx,
        author: &Author,
        summary: &str,
    ) -> Stored<(Arc<Board>, Option<Record>)> {
        let Board { id, session_key, revision, layout: layout_before } = &*self.before;
        let board = Arc::new(Board {
            id: *id,
            session_key: session_key.clone(),
            revision: revision + self.stamps.max(1),
            layout: self.layout,
        });
        let change = Change { board: &board, layout_before, author, summary, reversal: self.reversal };
        let (kept, growth) = history::record(tx, &change, self.kept)?;
        tx.prepare_cached(
            "INSERT INTO boards VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO
             UPDATE SET revision = ?2, history_count = ?3, history_bytes = ?4, layout = ?5",
        )?
        .execute(params![id, board.revision, kept.count, kept.bytes, to_json(&board.layout)])?;
        super::waiting::index(tx, &self.before, &board)?;
        super::ties::index(tx, &self.before, &board)?;
        crate::gallery::index(tx, &self.before, &board)?;
        history::bound_total(tx, &self.cache.history_growth, growth)?;

        let has_board = !board.layout.tabs.is_empty();
        let is_fresh = (0..TOUCH_SESSION_EVERY_MS).contains(&(now_ms() - self.session.updated_at));
        let touches = has_board != self.session.has_board || !is_fresh;
        if touches {
            self.session.has_board = has_board;
            session::save(tx, &mut self.session)?;
        }
        let published = board.clone();
        tx.after_commit(move || self.cache.publish(published.id, Some(published)));
        Ok((board, touches.then_some(self.session)))
    }

    /// Deletes the session, with its board, history and notices.
    pub fn delete_session(self, tx: &mut Tx) -> Stored<()> {
        for widget in &self.layout.widgets {
            tx.prepare_cached("DELETE FROM documents WHERE id = ?")?.execute([widget.content.document])?;
        }
        tx.prepare_cached("DELETE FROM sessions WHERE id = ?")?.execute([self.session.id])?;
        tx.after_commit(move || self.cache.publish(self.session.id, None));
        Ok(())
    }
}
