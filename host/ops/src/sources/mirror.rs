//! Brings our copy of a source's session up to date, leaving alone what a person has changed here.

use pegboard_core::chat::{runs, transcript};
use pegboard_core::session::{self, Details, Record, SessionKey};
use pegboard_core::sources::{self, Document, Item, Marks};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::chat::{Block, Message, MessageKind, RunStatus};
use pegboard_protocol::sessions::{BoardFace, BoardPresentation, PermissionMode};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Intake, Way};

/// More than this at once are not sent as events. Readers are told to fetch them.
const MAX_ANNOUNCED: usize = 100;

/// A session as its source describes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct OutsideSession {
    pub title: Option<String>,
    pub pinned_at: Option<i64>,
    pub archived_at: Option<i64>,
    pub is_read_only: bool,
    pub board_face: Option<BoardFace>,
    pub board_presentation: Option<BoardPresentation>,
    /// The key here of a subagent's parent.
    pub parent: Option<String>,
    pub spawn_depth: u32,
    pub created_at: Option<i64>,
    pub updated_at: i64,
    pub model: Option<String>,
    /// Input, output and the size of the latest prompt.
    pub tokens: [u64; 3],
    /// Unset, what was last known stands.
    pub run: Option<OutsideRun>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OutsideRun {
    pub status: RunStatus,
    pub id: Option<String>,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
    pub error: Option<String>,
}

/// Where reading a transcript left off.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub position: u64,
    pub line: u64,
    pub events: u64,
    /// How many bytes before the position the digest covers, which notices that a transcript has been rewritten.
    pub checked: u64,
    pub digest: i64,
}

/// A session, with the next stretch of one of its transcripts.
pub struct Piece {
    pub key: SessionKey,
    pub session: OutsideSession,
    pub transcript: Option<String>,
    pub bookmark: Option<Bookmark>,
    /// Each has its source's id. Those that have been taken before are dropped.
    pub messages: Vec<Message>,
    /// The messages only stand in for a transcript that is gone, so they are not wanted if we have had any.
    pub is_stand_in: bool,
    pub documents: Vec<Document>,
}

impl Piece {
    pub fn new(key: SessionKey, session: OutsideSession) -> Self {
        let (messages, documents) = Default::default();
        Self { key, session, transcript: None, bookmark: None, messages, is_stand_in: false, documents }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Receipt {
    /// As it was last heard. Only what differs from this is applied.
    session: OutsideSession,
    has_messages: bool,
    /// The time of the newest message that came while it was attached.
    live_until: i64,
}

impl Intake {
    pub(super) fn take(&self, tx: &mut Tx, mut piece: Piece) -> Stored<()> {
        let key = piece.key.clone();
        let found = session::find(tx, &key)?;
        if self.is_refused(tx, &key, found.as_ref())? {
            return Ok(());
        }
        let before: Option<Receipt> = sources::receipt(tx, &self.source, Item::Session(&key))?;
        self.keep_only_new(tx, &mut piece, before.as_ref())?;
        let mut receipt = before.clone().unwrap_or_default();
        if self.way != Way::Live {
            self.set_aside_earlier(tx, &mut piece, receipt.live_until)?;
        }
        let Piece { mut session, messages, documents, .. } = piece;
        let newest = messages.last().map_or(0, |message| message.timestamp);
        session.updated_at = session.updated_at.max(newest).max(receipt.session.updated_at);
        session.run = session.run.or_else(|| receipt.session.run.clone());
        if self.way == Way::Live {
            receipt.live_until = receipt.live_until.max(newest);
        }
        // While it is attached its files may lag, and say less.
        if self.way == Way::Live || before.is_none() || self.ops.remote_of(&key).is_none() {
            receipt.session = session;
        }
        receipt.has_messages |= !messages.is_empty();

        let has_news = !messages.is_empty() || !documents.is_empty();
        let is_deleted_here = before.is_some() && found.is_none();
        let status = receipt.session.run.as_ref().map(|run| run.status);
        let is_lost =
            self.way == Way::Live && found.as_ref().is_some_and(|it| it.activity().status != status);
        if !has_news && (is_deleted_here || (before.as_ref() == Some(&receipt) && !is_lost)) {
            return Ok(());
        }
        self.count(&key, &receipt.session, messages.len(), documents.len());
        if self.way == Way::DryRun {
            return Ok(());
        }
        sources::keep_receipt(tx, &self.source, Item::Session(&key), &receipt)?;

        let reason = match (&found, messages.len()) {
            (None, _) => "create",
            (_, ..=MAX_ANNOUNCED) => "source",
            _ => "import",
        };
        let heard_before = before.filter(|_| found.is_some()).map(|receipt| receipt.session);
        let mut record =
            found.map_or_else(|| session::create(tx, key.clone(), None, Details::default()), Ok)?;
        self.apply(&mut record, heard_before, receipt.session);
        for usage in messages.iter().filter_map(|message| message.usage) {
            record.activity_mut().add_cost(usage);
        }
        session::write(tx, &record)?;
        for document in &documents {
            sources::keep_receipt(tx, &self.source, Item::Document(&document.id), &())?;
            sources::add_document(tx, record.id, document)?;
        }
        let stored = self.append(tx, record.id, messages)?;
        let alive_at = record.activity().is_running().then_some(record.updated_at);
        self.ops.announce_session(tx, record, reason);
        let (ops, announced) = (self.ops.clone(), Some(stored).filter(|all| all.len() <= MAX_ANNOUNCED));
        tx.after_commit(move || {
            if let Some(at) = alive_at {
                ops.sign_of_life(&key, at);
            }
            announced.into_iter().flatten().for_each(|message| ops.send_message(&key, message));
        });
        Ok(())
    }

    /// Messages from elsewhere would come between our own agent's calls and their results.
    fn is_refused(&self, tx: &Tx, key: &SessionKey, found: Option<&Record>) -> Stored<bool> {
        let is_busy =
            found.map_or(Ok(false), |record| runs::unfinished(tx, record.id).map(|all| !all.is_empty()))?;
        if self.way == Way::Live {
            return if is_busy { Err(crate::runs::still_busy(key).into()) } else { Ok(false) };
        }
        if is_busy && self.tally.lock().refused.insert(key.clone()) {
            self.problem(format!("{key} is at work here; import again once it has finished"));
        }
        Ok(self.tally.lock().refused.contains(key))
    }

    fn keep_only_new(&self, tx: &Tx, piece: &mut Piece, before: Option<&Receipt>) -> Stored<()> {
        if piece.is_stand_in && before.is_some_and(|receipt| receipt.has_messages) {
            piece.messages.clear();
        }
        let marks = Marks::of(&piece.key, piece.transcript.as_deref().unwrap_or_default());
        for message in std::mem::take(&mut piece.messages) {
            let id = &message.meta.id;
            if if self.way == Way::DryRun { !marks.has(tx, id)? } else { marks.add(tx, id)? } {
                piece.messages.push(message);
            }
        }
        for document in std::mem::take(&mut piece.documents) {
            if sources::receipt::<IgnoredAny>(tx, &self.source, Item::Document(&document.id))?.is_none() {
                piece.documents.push(document);
            }
        }
        if let Some(id) = piece.transcript.as_ref().filter(|_| self.way != Way::DryRun) {
            let kept: Option<(String, Bookmark)> = sources::receipt(tx, &self.source, Item::Transcript(id))?;
            let bookmark = piece.bookmark.or(kept.map(|kept| kept.1)).unwrap_or_default();
            sources::keep_receipt(tx, &self.source, Item::Transcript(id), &(piece.key.as_str(), bookmark))?;
        }
        Ok(())
    }

    /// An attached source shows nothing from before its last reset. When an import later finds that, it
    /// cannot go in front of what we have, so it goes in a session of its own.
    fn set_aside_earlier(&self, tx: &mut Tx, piece: &mut Piece, live_until: i64) -> Stored<()> {
        let messages: Vec<_> =
            piece.messages.extract_if(.., |message| message.timestamp < live_until).collect();
        if messages.is_empty() {
            return Ok(());
        }
        let name = piece.session.title.clone().unwrap_or_else(|| piece.key.at_source());
        let title = Some(format!("{name} (earlier)"));
        let session = OutsideSession { title, archived_at: Some(live_until), ..OutsideSession::default() };
        let key = SessionKey::parse(&format!("{}:earlier", piece.key), None)?;
        self.take(tx, Piece { messages, transcript: None, ..Piece::new(key, session) })
    }

    fn count(&self, key: &SessionKey, session: &OutsideSession, messages: usize, documents: usize) {
        if self.way != Way::Live {
            let mut tally = self.tally.lock();
            tally.sessions.insert(key.clone());
            tally.subagents.extend((session.spawn_depth > 0).then(|| key.clone()));
            tally.report.messages += messages;
            tally.report.documents += documents;
        }
    }

    fn apply(&self, record: &mut Record, before: Option<OutsideSession>, now: OutsideSession) {
        /// Follows the source, unless a person has chosen otherwise here.
        fn follow<T: PartialEq>(ours: &mut T, before: T, now: T) {
            if *ours == before {
                *ours = now;
            }
        }
        if before.is_none() {
            let most = if now.is_read_only { PermissionMode::ReadOnly } else { PermissionMode::Guarded };
            record.details.mode = Some(most.min(record.mode(self.ops.default_mode)));
            // Whoever made a session under this key beforehand does not own what the source puts in it.
            record.details.created_by = None;
            (record.created_at, record.updated_at) = (now.created_at.unwrap_or(now.updated_at), 0);
        }
        let before = before.unwrap_or_default();
        record.updated_at = record.updated_at.max(now.updated_at);
        follow(&mut record.pinned_at, before.pinned_at, now.pinned_at);
        follow(&mut record.archived_at, before.archived_at, now.archived_at);
        let details = &mut record.details;
        follow(&mut details.display_name, before.title, now.title);
        follow(&mut details.board_face, before.board_face, now.board_face);
        follow(&mut details.board_presentation, before.board_presentation, now.board_presentation);
        details.parent = now.parent;
        let activity = record.activity_mut();
        (activity.spawn_depth, activity.model) = (now.spawn_depth, now.model);
        if before.tokens != now.tokens {
            [activity.input_tokens, activity.output_tokens, activity.total_tokens] = now.tokens;
        }
        if let Some(run) = now.run.filter(|run| self.way == Way::Live || before.run.as_ref() != Some(run)) {
            let is_running = run.status == RunStatus::Running;
            (activity.status, activity.run_id, activity.error) = (Some(run.status), run.id, run.error);
            activity.started_at = run.started_at.or(activity.started_at).or(Some(now.updated_at));
            activity.ended_at = run.ended_at.or(Some(now.updated_at)).filter(|_| !is_running);
            activity.stalled_since.take_if(|_| !is_running);
        }
    }

    fn append(&self, tx: &mut Tx, session: i64, mut messages: Vec<Message>) -> Stored<Vec<Message>> {
        let is_reset = |message: &Message| message.meta.kind == Some(MessageKind::Reset);
        // A reset that was asked for here has left its marker already.
        if messages.first().is_some_and(is_reset)
            && transcript::page(tx, session, transcript::Page::Before(i64::MAX), 1)?.iter().any(is_reset)
        {
            messages.remove(0);
        }
        if messages.is_empty() {
            return Ok(messages);
        }
        for (message, seq) in messages.iter_mut().zip(transcript::span(tx, session)?.1 + 1..) {
            self.relink_child(message);
            // Nothing is deleted, but should our own agent go on from here it starts where the source's did.
            if matches!(message.meta.kind, Some(MessageKind::Reset | MessageKind::Compaction)) {
                (message.meta.first_kept_seq, message.meta.source) = (Some(seq), Some(self.source.clone()));
            }
        }
        let stored = transcript::extend(tx, session, messages)?;
        self.ops.events_added(tx);
        Ok(stored)
    }

    /// A page links from a spawn to its child, which has another key here.
    fn relink_child(&self, message: &mut Message) -> Option<()> {
        message.tool_name.as_ref().filter(|name| *name == "sessions_spawn")?;
        let Block::Text { text } = message.content.first_mut()? else { return None };
        let result: serde_json::Value = serde_json::from_str(text).ok()?;
        let theirs = result["childSessionKey"].as_str()?;
        let ours = SessionKey::parse(theirs, None).ok()?.from_source(&self.source).ok()?;
        *text = text.replacen(theirs, ours.as_str(), 1);
        Some(())
    }
}
