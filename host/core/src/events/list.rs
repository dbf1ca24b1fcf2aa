//! Pages of events, in the order in which they arrived.

use std::ops::RangeInclusive;

use pegboard_protocol::Error;
use pegboard_protocol::chat::{Block, Message};
use pegboard_protocol::events::{EventFilter, EventPage, EventType, FeedEvent};
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::{Part, SLOTS, beginning, bit, index, parts, search};
use crate::Stored;
use crate::session::{SessionKey, made_by};
use crate::store::from_json;

/// A page ends once it has this many bytes, so that it fits in a frame.
const PAGE_BYTES: usize = 1024 * 1024;
const MESSAGES: &str =
    "SELECT messages.id, key, message FROM messages CROSS JOIN sessions ON sessions.id = session";

pub struct Query {
    pub session: Option<i64>,
    /// Only the sessions that this person made.
    pub maker: Option<String>,
    pub filter: EventFilter,
    pub search: Option<String>,
    pub before: Option<i64>,
    /// When set, the page starts here and goes forward.
    pub after: Option<i64>,
    pub limit: usize,
    pub max_chars: usize,
}

/// A message, and where it is.
struct Source {
    id: i64,
    key: SessionKey,
    message: Message,
}

impl Source {
    fn read(row: &Row) -> Stored<Self> {
        let (id, key, message): (_, String, String) = row.try_into()?;
        Ok(Self { id, key: SessionKey::parse(&key, None)?, message: from_json(&message)? })
    }

    fn find(db: &Connection, event: i64, maker: Option<&str>) -> Stored<Option<Self>> {
        let mut query = db.prepare_cached(&format!(
            "{MESSAGES} WHERE messages.id = ?1 AND (?2 IS NULL OR details ->> 'created_by' = ?2)"
        ))?;
        query.query_and_then(params![event / SLOTS, maker], Self::read)?.next().transpose()
    }

    fn id_of(&self, part: &Part) -> i64 {
        self.id * SLOTS + part.slot
    }

    fn part(&self, event: i64) -> Option<Part<'_>> {
        parts(&self.message).into_iter().find(|part| self.id_of(part) == event)
    }

    /// With no `max_chars` it is whole, images included.
    fn event(&self, part: &Part, max_chars: Option<usize>) -> FeedEvent {
        let message = &self.message;
        let is_call = part.kind == EventType::RunStart;
        let has_images =
            matches!(part.kind, EventType::UserText | EventType::AssistantText | EventType::ToolResult);
        let images = message.content.iter().filter(|_| has_images).filter_map(|block| match block {
            Block::Image { mime_type, data } => Some((mime_type, data)),
            _ => None,
        });
        let image_count = Some(images.clone().count()).filter(|&count| count > 0);
        let (mut text, mut input) = (part.text(), part.call.map(|(.., arguments)| arguments.clone()));
        let is_cut = max_chars.is_some_and(|most| {
            text.as_mut().is_some_and(|text| cut(text, most))
                | input.as_mut().is_some_and(|input| cut_within(input, most))
        });
        FeedEvent {
            id: self.id_of(part),
            kind: part.kind,
            session_key: self.key.to_string(),
            source: self.key.source().map(Into::into),
            ts: message.timestamp,
            run_id: message.meta.run_id.clone(),
            text,
            origin: message.meta.kind,
            status: message.meta.status,
            model: message.model.clone().filter(|_| is_call),
            usage: message.usage.filter(|_| is_call),
            tool_name: part.call.map(|(_, name, _)| name.into()).or(message.tool_name.clone()),
            tool_call_id: part.call.map(|(id, ..)| id.into()).or(message.tool_call_id.clone()),
            input,
            is_error: part.is_error().then_some(true),
            images: (image_count.is_some() && max_chars.is_none())
                .then(|| images.map(|(kind, data)| format!("data:{kind};base64,{data}")).collect()),
            image_count,
            is_cut: is_cut.then_some(true),
        }
    }
}

/// Returns whether anything was lost.
fn cut(text: &mut String, characters: usize) -> bool {
    let (whole, kept) = (text.len(), beginning(text, characters).len());
    text.truncate(kept);
    kept < whole
}

fn cut_within(value: &mut Value, characters: usize) -> bool {
    let any = |was_cut, inner| was_cut | cut_within(inner, characters);
    match value {
        Value::String(text) => cut(text, characters),
        Value::Array(items) => items.iter_mut().fold(false, any),
        Value::Object(fields) => fields.values_mut().fold(false, any),
        _ => false,
    }
}

pub fn get(db: &Connection, id: i64, maker: Option<&str>) -> Stored<FeedEvent> {
    let event = Source::find(db, id, maker)?.and_then(|source| Some(source.event(&source.part(id)?, None)));
    Ok(event
        .ok_or_else(|| Error::invalid("id: there is no such event; its session may have been cleared"))?)
}

/// A page as it fills, from the end that was asked for.
struct Filling<'a> {
    query: &'a Query,
    events: Vec<FeedEvent>,
    bytes: usize,
    has_more: bool,
}

impl Filling<'_> {
    fn add(&mut self, source: &Source, part: &Part) {
        self.has_more = self.events.len() >= self.query.limit || self.bytes >= PAGE_BYTES;
        if !self.has_more {
            let event = source.event(part, Some(self.query.max_chars));
            self.bytes += to_json(&event).len();
            self.events.push(event);
        }
    }

    fn browse(&mut self, db: &Connection, ids: RangeInclusive<i64>, order: &str) -> Stored<()> {
        let (session, wanted) = (self.query.session, bit(self.query.filter));
        let whose = if session.is_some() { "session = ?1" } else { "?1 IS NULL" };
        let maker = self.query.maker.as_deref();
        let mut theirs = made_by("session", maker, "?4");
        if maker.is_some() && session.is_none() {
            // Their ids come from an index, so neither others' messages are read nor their own sorted.
            theirs =
                format!("messages.id IN (SELECT id FROM messages WHERE {theirs} AND id BETWEEN ?2 AND ?3)");
        }
        let mut select = db.prepare_cached(&format!(
            "{MESSAGES} WHERE {whose} AND {theirs} AND filters & {wanted} AND messages.id BETWEEN ?2 AND ?3
             ORDER BY messages.id {order}"
        ))?;
        for source in select
            .query_and_then(params![session, ids.start() / SLOTS, ids.end() / SLOTS, maker], Source::read)?
        {
            let source = source?;
            let mut parts = parts(&source.message);
            parts.retain(|part| part.filters() & wanted != 0 && ids.contains(&source.id_of(part)));
            if self.query.after.is_none() {
                parts.reverse();
            }
            parts.iter().for_each(|part| self.add(&source, part));
            if self.has_more {
                break;
            }
        }
        Ok(())
    }

    fn search(&mut self, db: &Connection, text: &str, ids: RangeInclusive<i64>, order: &str) -> Stored<()> {
        let Some(expression) = search::expression(text, self.query.session, self.query.filter) else {
            return Ok(());
        };
        let mut select = db.prepare_cached(&format!(
            "SELECT rowid FROM event_words WHERE event_words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid {order}"
        ))?;
        for id in select.query_map(params![expression, ids.start(), ids.end()], |row| row.get(0))? {
            let id = id?;
            if let Some(source) = Source::find(db, id, self.query.maker.as_deref())?
                && let Some(part) = source.part(id)
            {
                self.add(&source, &part);
            }
            if self.has_more {
                break;
            }
        }
        Ok(())
    }
}

pub fn list(db: &Connection, query: &Query) -> Stored<EventPage> {
    let progress = index::progress(db)?;
    // A search's cursor stops where the index does, so that what is indexed later is still found.
    let reached = if query.search.is_some() { progress.indexed_to } else { progress.written_to };
    let newest = (reached + 1) * SLOTS - 1;
    let last = query.before.map_or(newest, |before| newest.min(before.saturating_sub(1)));
    let ids = query.after.unwrap_or(0).saturating_add(1)..=last;
    let order = if query.after.is_some() { "ASC" } else { "DESC" };
    let mut page = Filling { query, events: Vec::new(), bytes: 0, has_more: false };
    match &query.search {
        Some(text) => page.search(db, text, ids, order)?,
        None => page.browse(db, ids, order)?,
    }
    let Filling { mut events, has_more, .. } = page;
    events.sort_by_key(|event| event.id);
    let cursor = match (query.after, events.last()) {
        (Some(_), Some(event)) if has_more => event.id,
        (Some(after), _) => last.max(after.min((progress.written_to + 1) * SLOTS - 1)),
        (None, _) => last,
    };
    let unindexed = Some(progress.backlog())
        .filter(|&count| count > 0 && query.search.is_some() && query.maker.is_none());
    Ok(EventPage { events, has_more, cursor, unindexed })
}
