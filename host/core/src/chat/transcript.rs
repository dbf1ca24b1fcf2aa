//! A session's messages, numbered without gaps from its last reset.

use pegboard_protocol::chat::{Block, Message, MessageKind, Speaker};
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;

use crate::events::{self, tally::Tally};
use crate::json_rows::json_rows;
use crate::store::from_json;
use crate::{Stored, Tx, now_ms};

/// A page stops early at this size, so that images cannot make it larger than a frame.
const PAGE_BYTES: usize = 2 * 1024 * 1024;
/// JSON that nests deeper is kept as text. Inside a message it might pass what a parser will read back.
const MAX_DEPTH: usize = 64;

/// The first and last `seq`. An empty transcript has `(1, 0)`.
pub fn span(db: &Connection, session: i64) -> Stored<(i64, i64)> {
    let mut query = db.prepare_cached(
        "SELECT coalesce((SELECT min(seq) FROM messages WHERE session = ?1), 1),
                coalesce((SELECT max(seq) FROM messages WHERE session = ?1), 0)",
    )?;
    Ok(query.query_row([session], |row| row.try_into())?)
}

/// Returns the message with its number, id and time.
pub fn append(tx: &Tx, session: i64, message: Message) -> Stored<Message> {
    Ok(extend(tx, session, vec![message])?.remove(0))
}

/// Numbers the messages, and gives an id and a time to those that bring none.
pub fn extend(tx: &Tx, session: i64, mut messages: Vec<Message>) -> Stored<Vec<Message>> {
    let mut tally = Tally::of(tx, session)?;
    let mut insert = tx.prepare_cached(
        "INSERT INTO messages (session, seq, first_kept_seq, filters, message) VALUES (?, ?, ?, ?, ?)",
    )?;
    for (seq, message) in (span(tx, session)?.1 + 1..).zip(&mut messages) {
        stamp(message, seq);
        let (first_kept_seq, filters) = (message.meta.first_kept_seq, events::filters(message));
        tally.add(insert.insert(params![session, seq, first_kept_seq, filters, to_json(message)])?, message);
    }
    tally.save(tx, session)?;
    Ok(messages)
}

fn stamp(message: &mut Message, seq: i64) {
    let arguments = message.content.iter_mut().filter_map(|block| match block {
        Block::ToolCall { arguments, .. } => Some(arguments),
        _ => None,
    });
    for value in arguments.chain(&mut message.details).filter(|value| is_deeper_than(value, MAX_DEPTH)) {
        *value = value.to_string().into();
    }
    message.meta.seq = seq;
    if message.meta.id.is_empty() {
        message.meta.id = uuid::Uuid::new_v4().simple().to_string();
    }
    if message.timestamp == 0 {
        message.timestamp = now_ms();
    }
}

fn is_deeper_than(value: &Value, depth: usize) -> bool {
    let is_deep = |inner| depth == 0 || is_deeper_than(inner, depth - 1);
    match value {
        Value::Array(items) => items.iter().any(is_deep),
        Value::Object(fields) => fields.values().any(is_deep),
        _ => false,
    }
}

/// Leaves one marker, which is returned.
pub fn reset(tx: &Tx, session: i64) -> Stored<Message> {
    let marker =
        Message::of_text(Speaker::System, "The conversation was reset.").from(MessageKind::Reset, None);
    let marker = append(tx, session, marker)?;
    tx.execute("DELETE FROM messages WHERE session = ? AND seq < ?", [session, marker.meta.seq])?;
    tx.execute("DELETE FROM tallies WHERE session = ?", [session])?;
    tx.execute("DELETE FROM previews WHERE session = ?", [session])?;
    super::runs::forget_most(tx, session)?;
    Ok(marker)
}

pub fn since(db: &Connection, session: i64, first_seq: i64) -> Stored<Vec<Message>> {
    json_rows(
        db,
        "SELECT message FROM messages WHERE session = ? AND seq >= ? ORDER BY seq",
        [session, first_seq],
    )
}

pub enum Page {
    Before(i64),
    After(i64),
}

/// The messages nearest to that point, oldest first.
pub fn page(db: &Connection, session: i64, page: Page, limit: usize) -> Stored<Vec<Message>> {
    let (sql, seq) = match page {
        Page::Before(seq) => {
            ("SELECT message FROM messages WHERE session = ? AND seq < ? ORDER BY seq DESC", seq)
        }
        Page::After(seq) => ("SELECT message FROM messages WHERE session = ? AND seq > ? ORDER BY seq", seq),
    };
    let mut query = db.prepare_cached(sql)?;
    let (mut messages, mut bytes) = (Vec::<Message>::new(), 0);
    for text in query.query_map([session, seq], |row| row.get::<_, String>(0))?.take(limit) {
        let text = text?;
        bytes += text.len();
        if bytes > PAGE_BYTES && !messages.is_empty() {
            break;
        }
        messages.push(from_json(&text)?);
    }
    messages.sort_by_key(|message| message.meta.seq);
    Ok(messages)
}

/// What a model should see: the latest summary, then what that does not cover.
pub fn conversation(db: &Connection, session: i64) -> Stored<Vec<Message>> {
    let compaction: Option<(i64, String)> = db
        .prepare_cached(
            "SELECT first_kept_seq, message FROM messages
             WHERE session = ? AND first_kept_seq IS NOT NULL ORDER BY seq DESC LIMIT 1",
        )?
        .query_row([session], |row| row.try_into())
        .optional()?;
    let (first_kept, summary) = compaction.unzip();
    let summary: Option<Message> = summary.as_deref().map(from_json).transpose()?;
    // A scheduled message marks a fresh start in the same way, but is itself among what is kept.
    let summary = summary.filter(|summary| summary.meta.kind == Some(MessageKind::Compaction));
    let is_shown = |message: &Message| {
        use MessageKind::{Compaction, Outcome, Preview, Reset};
        !matches!(message.meta.kind, Some(Reset | Compaction | Preview | Outcome))
    };
    Ok(summary
        .into_iter()
        .chain(since(db, session, first_kept.unwrap_or(0))?.into_iter().filter(is_shown))
        .collect())
}
