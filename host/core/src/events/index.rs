//! The full-text index. It follows behind the writes in small batches, so that no writer pays for it.

use pegboard_protocol::chat::Message;
use pegboard_protocol::events::EventFilter;
use rusqlite::{Connection, params};
use serde_json::Value;

use super::search::{filter_tag, session_tag, spaced};
use super::{Part, SLOTS, bit, parts};
use crate::store::from_json;
use crate::{Stored, Tx};

/// A batch holds up other writers for some milliseconds.
pub const BATCH_MESSAGES: i64 = 500;
const BATCH_BYTES: usize = 128 * 1024;
const MAX_EVENT_BYTES: usize = 1024 * 1024;

/// As ids of messages.
pub struct Progress {
    pub indexed_to: i64,
    pub written_to: i64,
}

impl Progress {
    pub fn backlog(&self) -> i64 {
        self.written_to - self.indexed_to
    }
}

pub fn progress(db: &Connection) -> Stored<Progress> {
    let mut query = db.prepare_cached(
        "SELECT message, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'messages'), 0) FROM indexed_to",
    )?;
    Ok(query.query_row([], |row| Ok(Progress { indexed_to: row.get(0)?, written_to: row.get(1)? }))?)
}

/// Does one batch of the work that waits, and returns whether more does.
pub fn catch_up(tx: &Tx) -> Stored<bool> {
    let Progress { indexed_to, written_to } = progress(tx)?;
    if indexed_to == written_to {
        return drop_deleted(tx);
    }
    let mut reached = written_to;
    let mut select =
        tx.prepare_cached("SELECT id, session, message FROM messages WHERE id > ? ORDER BY id")?;
    let mut insert = tx.prepare_cached("INSERT INTO event_words (rowid, words, tags) VALUES (?, ?, ?)")?;
    let mut bytes = 0;
    for (count, row) in (1..).zip(select.query_map([indexed_to], |row| <(i64, i64, String)>::try_from(row))?)
    {
        let (id, session, json) = row?;
        // One damaged message must not keep all later ones from being found.
        for part in from_json::<Message>(&json).iter().flat_map(parts) {
            let tags = [EventFilter::Llm, EventFilter::Tools, EventFilter::Errors].into_iter();
            let tags = tags.filter(|&filter| part.filters() & bit(filter) != 0).map(filter_tag);
            let tags = tags.chain([session_tag(session)]).collect::<Vec<_>>().join(" ");
            insert.execute(params![id * SLOTS + part.slot, words(&part), tags])?;
        }
        bytes += json.len();
        if count == BATCH_MESSAGES || bytes >= BATCH_BYTES {
            reached = id;
            break;
        }
    }
    tx.prepare_cached("UPDATE indexed_to SET message = ?")?.execute([reached])?;
    Ok(drop_deleted(tx)? || reached < written_to)
}

fn drop_deleted(tx: &Tx) -> Stored<bool> {
    let deleted: Vec<i64> = tx
        .prepare_cached(
            "DELETE FROM to_unindex WHERE message IN (SELECT message FROM to_unindex ORDER BY message LIMIT ?)
             RETURNING message",
        )?
        .query_map([BATCH_MESSAGES], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let mut delete = tx.prepare_cached("DELETE FROM event_words WHERE rowid BETWEEN ? AND ?")?;
    for message in &deleted {
        delete.execute([message * SLOTS, (message + 1) * SLOTS - 1])?;
    }
    Ok(deleted.len() as i64 == BATCH_MESSAGES)
}

pub(super) fn forget(tx: &Tx, event: i64) -> Stored<()> {
    tx.prepare_cached("DELETE FROM event_words WHERE rowid = ?")?.execute([event])?;
    Ok(())
}

fn words(part: &Part) -> String {
    let mut text = match (part.call, part.text()) {
        (Some((_, name, arguments)), _) => {
            let mut text = name.to_owned();
            push_values(arguments, &mut text);
            text
        }
        (None, Some(text)) => text,
        (None, None) => part.message.model.clone().unwrap_or_default(),
    };
    text.truncate(text.floor_char_boundary(MAX_EVENT_BYTES));
    spaced(text)
}

fn push_values(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.extend(["\n", string]),
        Value::Number(number) => text.push_str(&format!("\n{number}")),
        Value::Array(items) => items.iter().for_each(|item| push_values(item, text)),
        Value::Object(fields) => fields.values().for_each(|field| push_values(field, text)),
        Value::Null | Value::Bool(_) => {}
    }
}
