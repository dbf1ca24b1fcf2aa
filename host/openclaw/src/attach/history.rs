//! Reading what OpenClaw has. Its events skip tool results and are never replayed, so they only say when to
//! look: each message comes from its history, back as far as one that we hold.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use pegboard_core::session::SessionKey;
use pegboard_core::sources::{Document, Item};
use pegboard_ops::sources::{Intake, OutsideRun, OutsideSession, Piece};
use pegboard_protocol::chat::{Message, MessageKind, RunStatus, Speaker};
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::link::Link;
use crate::json::{self, Fields};
use crate::{message, row, wrapper};

const FIRST_PAGE: u32 = 12;
const LATER_PAGE: u32 = 200;
/// The most that it will give of one text.
const MAX_CHARACTERS: u32 = 500_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    session_id: Option<String>,
    session_info: Value,
    /// Read one at a time, so that one which nests too deep costs only itself.
    messages: Vec<Box<RawValue>>,
    has_more: bool,
    next_offset: Option<usize>,
}

/// Every row of its list, the least recently used first.
pub async fn sessions(link: &Link) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    loop {
        let request =
            json!({ "limit": LATER_PAGE, "offset": rows.len(), "archived": "all", "includeGlobal": true });
        let mut page: Value = link.call("sessions.list", request).await?;
        let before = rows.len();
        rows.extend(page["sessions"].as_array_mut().into_iter().flatten().map(|row| {
            let fields = ["key", "agentId", "sessionId", "updatedAt"];
            fields.into_iter().map(|name| (name, row.take_field(name))).collect::<Value>()
        }));
        if page["hasMore"] != true || rows.len() == before {
            rows.sort_by_key(|row| row.time("updatedAt"));
            return Ok(rows);
        }
    }
}

/// What its events have said of a session. It counts only where the history no longer has it.
#[derive(Default)]
pub struct Heard {
    pub row: Value,
    pub messages: Vec<Value>,
}

pub struct Copier<'a> {
    pub link: &'a Link,
    pub intake: &'a Intake,
    pub key: &'a SessionKey,
}

impl Copier<'_> {
    pub async fn catch_up(&self, heard: &Heard) -> Result<()> {
        let mut page = self.page(0).await?;
        let is_gone = page.session_id.is_none() && page.messages.is_empty();
        let row = Some(page.session_info.take())
            .filter(|row| row.is_object() && !is_gone)
            .unwrap_or(heard.row.clone());
        let current = page.session_id.clone();
        let Some(transcript) = current.clone().or(row.text("sessionId").map(Into::into)) else {
            return self.intake.session_gone(self.key.clone()).await;
        };
        let (mut session, mut newer, mut offset) = (row::session(self.key, &row), Spool::default(), 0);
        let mut messages = convert(page.messages.iter().filter_map(|raw| json::parse(raw.get()).ok()));
        session.run = session.run.or_else(|| unstated_run(&row, heard, &messages));
        explain_failure(&session, &mut messages);

        let held = loop {
            let held = self.newest_held(&transcript, &messages)?;
            let next = page.next_offset.unwrap_or(offset + page.messages.len());
            if held.is_some() || !page.has_more || next <= offset {
                break held;
            }
            (page, offset) = (self.page(next).await?, next);
            if page.session_id != current {
                return Err(Error::unavailable("it was reset while it was being read"));
            }
            newer.push(&messages)?;
            messages = convert(page.messages.iter().filter_map(|raw| json::parse(raw.get()).ok()));
        };
        match held {
            Some(at) => drop(messages.drain(..=at)),
            // A reset or a deletion may have overtaken us.
            None => {
                let begins = messages.first().map_or(i64::MAX, |first| first.timestamp);
                let before =
                    convert(heard.messages.iter().cloned()).into_iter().filter(|it| it.timestamp < begins);
                messages.splice(..0, before);
            }
        }
        let mut stretch = Some(messages);
        while let Some(messages) = stretch {
            let documents = self.documents(&messages).await?;
            let piece = Piece::new(self.key.clone(), session.clone());
            let piece = Piece { transcript: Some(transcript.clone()), messages, documents, ..piece };
            self.intake.clone().sessions(vec![piece]).await?;
            stretch = newer.pop()?;
        }
        if is_gone { self.intake.session_gone(self.key.clone()).await } else { Ok(()) }
    }

    async fn page(&self, offset: usize) -> Result<Page> {
        let limit = if offset == 0 { FIRST_PAGE } else { LATER_PAGE };
        let mut request =
            json!({ "sessionKey": self.key.at_source(), "limit": limit, "maxChars": MAX_CHARACTERS });
        if offset > 0 {
            request["offset"] = offset.into();
        }
        self.link.call("chat.history", request).await
    }

    /// An outcome does not count: it may be one that we made up, at the end of whatever the page holds.
    fn newest_held(&self, transcript: &str, messages: &[Message]) -> Result<Option<usize>> {
        for (at, Message { meta, .. }) in messages.iter().enumerate().rev() {
            if meta.kind != Some(MessageKind::Outcome)
                && self.intake.holds_message(self.key, transcript, &meta.id)?
            {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    async fn documents(&self, messages: &[Message]) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        for preview in message::previews(messages).cloned().collect::<Vec<_>>() {
            if self.intake.holds(Item::Document(&preview.view_id))? {
                continue;
            }
            match self.link.call::<Value>("canvas.document.view", json!({ "docId": preview.view_id })).await {
                Ok(view) => {
                    let Some(content) = view.text("html").map(wrapper::document) else { continue };
                    documents
                        .extend(self.intake.document(preview.view_id, preview.title, content).await.ok());
                }
                Err(error) if error.code == ErrorCode::Unavailable && error.retryable.is_some() => {
                    return Err(error);
                }
                // It keeps only the newest of each session.
                Err(_) => {}
            }
        }
        Ok(documents)
    }
}

/// Its history shows the words and the calls of one reply as two messages with one id.
fn convert(shown: impl Iterator<Item = Value>) -> Vec<Message> {
    let mut whole: Vec<(String, Value)> = Vec::new();
    for mut theirs in shown {
        let made_up = || {
            format!(
                "{:x}",
                pegboard_core::sources::digest(to_json(&[&theirs["timestamp"], &theirs["content"]]))
            )
        };
        let id = theirs["__openclaw"].text("id").map_or_else(made_up, Into::into);
        if let Some((_, mut first)) = whole.pop_if(|(last, _)| *last == id)
            && let (Value::Array(words), Some(Value::Array(calls))) =
                (first.take_field("content"), theirs.get_mut("content"))
        {
            calls.splice(..0, words);
        }
        whole.push((id, theirs));
    }
    let ours = whole.into_iter().flat_map(|(id, theirs)| {
        let at = theirs["__openclaw"].time("recordTimestampMs").or(theirs.time("timestamp"));
        message::convert(theirs, &id, at.unwrap_or(0)).unwrap_or_default()
    });
    ours.filter(|message| !message::is_silent(message)).collect()
}

/// A schedule's row has a status only while it runs, and its history hides a reply that says there is nothing to say.
fn unstated_run(row: &Value, heard: &Heard, messages: &[Message]) -> Option<OutsideRun> {
    let run = row::run_by_transcript(messages)?;
    if run.status != RunStatus::Running || row["hasActiveRun"] != false {
        return Some(run);
    }
    let has_answered = row.count("outputTokens") > 0 && messages.last()?.role == Speaker::User;
    let status = if has_answered { RunStatus::Done } else { RunStatus::Interrupted };
    row::run(&heard.row).filter(|told| told.ended_at.is_some()).or(Some(OutsideRun { status, ..run }))
}

/// A run that fails before its model answers leaves nothing in the transcript.
fn explain_failure(session: &OutsideSession, messages: &mut Vec<Message>) {
    if let Some(run) = session.run.as_ref().filter(|run| run.status == RunStatus::Failed)
        && let Some(ended_at) = run.ended_at
        && let Some(last) = messages.last().filter(|last| last.meta.kind != Some(MessageKind::Outcome))
        && last.timestamp <= ended_at
    {
        let id = format!("{}+", last.meta.id);
        messages.push(message::stamped(message::outcome(run.status, run.error.as_deref()), &id, ended_at));
    }
}

/// Pages come newest first and are stored oldest first. A file holds them meanwhile, as there may be any number.
#[derive(Default)]
struct Spool {
    file: Option<File>,
    lengths: Vec<usize>,
}

impl Spool {
    fn push(&mut self, messages: &[Message]) -> Result<()> {
        let text = to_json(&messages);
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok).map_err(unspooled)?;
        self.file.insert(file).write_all(text.as_bytes()).map_err(unspooled)?;
        self.lengths.push(text.len());
        Ok(())
    }

    fn pop(&mut self) -> Result<Option<Vec<Message>>> {
        let (Some(length), Some(file)) = (self.lengths.pop(), &mut self.file) else { return Ok(None) };
        let (mut bytes, start) = (vec![0; length], self.lengths.iter().sum::<usize>() as u64);
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).map_err(unspooled)?;
        serde_json::from_slice(&bytes).map_err(unspooled)
    }
}

fn unspooled(error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("a temporary file failed: {error}"))
}
