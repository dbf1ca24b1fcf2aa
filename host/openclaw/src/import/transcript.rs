//! Streams one transcript, from a file, a table or a cold archive, beginning where the last import stopped.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use pegboard_core::session::SessionKey;
use pegboard_core::sources::digest;
use pegboard_core::text::quoted;
use pegboard_ops::sources::{Bookmark, OutsideRun, OutsideSession, Piece};
use pegboard_protocol::{ErrorCode, Result, check_values};
use rusqlite::params;
use serde_json::Value;

use super::branch::{self, Node};
use super::folder::Folder;
use super::inventory::Transcript;
use super::lines::{Archive, MAX_EVENT_BYTES, next_line, unpack};
use super::sink::{BATCH_BYTES, Sink};
use crate::database::{Database, failed};
use crate::json::{self, Fields};
use crate::{message, row};

/// What even the shortest line takes in memory, so that a file of them cannot swell a batch.
const MIN_EVENT_BYTES: usize = 128;
/// How much of a file, just before a bookmark, must be unchanged for the bookmark to hold.
const CHECKED_BYTES: u64 = 256;
const BOOKKEEPING: [&str; 8] = [
    "custom",
    "custom_message",
    "model_change",
    "thinking_level_change",
    "branch_summary",
    "label",
    "session_info",
    "leaf",
];

/// Its `seq`, and its JSON either plain or compressed.
type StoredEvent = (i64, Option<Vec<u8>>, Option<Vec<u8>>);

/// What the last of the messages that were read says about the session.
#[derive(Default)]
pub struct Ending {
    pub run: Option<OutsideRun>,
    pub at: i64,
}

struct Reader<'a> {
    folder: &'a Folder,
    sink: &'a mut Sink,
    key: &'a SessionKey,
    session: &'a OutsideSession,
    transcript: &'a Transcript,
    /// What problems are reported against.
    name: std::path::PathBuf,
    bookmark: Bookmark,
    nodes: Vec<Node>,
    bytes: usize,
    ending: Ending,
}

/// What is wrong with the transcript is reported. An error means that the import cannot go on.
pub fn read(
    folder: &Folder,
    sink: &mut Sink,
    key: &SessionKey,
    session: &OutsideSession,
    transcript: &Transcript,
) -> Result<Ending> {
    let kept = sink.intake.bookmark(&transcript.id)?.filter(|(owner, _)| owner == key);
    let (bookmark, name) = (kept.map(|kept| kept.1).unwrap_or_default(), transcript.path.clone());
    let (nodes, ending) = Default::default();
    let read_before = sink.read_bytes;
    let mut reader =
        Reader { folder, sink, key, session, transcript, name, bookmark, nodes, bytes: 0, ending };
    let outcome = match &transcript.database {
        Some(db) => reader.read_database(db),
        None => folder.file(&transcript.path).map_or(Ok(()), |path| reader.read_file(&path)),
    };
    match outcome {
        Err(error) if error.code == ErrorCode::Unavailable => return Err(error),
        // That is reported once, for the whole database.
        _ if reader.is_torn() => None,
        outcome => folder.attempt(&reader.name, outcome),
    };
    reader.flush()?;
    reader.sink.read_bytes = read_before + transcript.bytes;
    Ok(reader.ending)
}

fn archive_in(file: File) -> Result<Archive<'static>> {
    let bytes = file.metadata().map_err(failed)?.len();
    Archive::open(BufReader::new(file), bytes)
}

impl Reader<'_> {
    fn read_file(&mut self, path: &Path) -> Result<()> {
        let mut file = File::open(path).map_err(failed)?;
        if path.extension().is_some_and(|extension| extension == "zst") {
            return self.read_archive(
                archive_in(file)?,
                digest(self.transcript.bytes.to_le_bytes()),
                Self::event,
            );
        }
        let (mut before, position) = (Vec::new(), self.bookmark.position);
        let length = position.min(self.bookmark.checked);
        file.seek(SeekFrom::Start(position - length)).map_err(failed)?;
        (&file).take(length).read_to_end(&mut before).map_err(failed)?;
        if digest(before) != self.bookmark.digest {
            self.bookmark = Bookmark::default();
            file.rewind().map_err(failed)?;
        }
        let mut lines = BufReader::with_capacity(256 * 1024, file);
        let mut line = Vec::new();
        while let Some(length) = next_line(&mut lines, &mut line)? {
            let events = self.bookmark.events;
            self.event(self.bookmark.line + 1, &line);
            // The last line may still be being written, so the next import reads it again.
            if !line.ends_with(b"\n") {
                self.bookmark.events = events;
                break;
            }
            let checked = &line[line.len().saturating_sub(CHECKED_BYTES as usize)..];
            let (position, number) = (self.bookmark.position + length, self.bookmark.line + 1);
            self.bookmark = Bookmark {
                position,
                line: number,
                checked: checked.len() as u64,
                digest: digest(checked),
                ..self.bookmark
            };
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn read_database(&mut self, db: &Database) -> Result<()> {
        let id = &self.transcript.id;
        self.name = format!("{}, transcript {id}", self.transcript.path.display()).into();
        let archive =
            db.select("archive_name", "session_transcript_cold_archives", "WHERE session_id = ?", [id])?;
        if let Some((name,)) = archive.into_iter().next() {
            return self.read_cold(db, name);
        }
        let packed = if db.has("transcript_events", "event_zstd")? { "event_zstd" } else { "NULL" };
        // Its index of the live branch may lag behind the events.
        let on_branch = match db.has("session_transcript_active_events", "event_seq")? {
            true => "AND (seq IN live OR seq > (SELECT coalesce(max(event_seq), -1) FROM live))",
            false => "",
        };
        let events = format!(
            "SELECT seq, CAST(event_json AS BLOB), {packed} FROM transcript_events WHERE session_id = ?1"
        );
        let live =
            "WITH live AS (SELECT event_seq FROM session_transcript_active_events WHERE session_id = ?1)";
        let stored = |row: &rusqlite::Row| StoredEvent::try_from(row);

        let mut last = db.prepare_cached(&format!("{events} AND seq = ?2")).map_err(failed)?;
        let last = last.query_row(params![id, self.bookmark.position as i64 - 1], stored).ok();
        if last.and_then(|(_, plain, packed)| plain.or(packed)).map(digest) != Some(self.bookmark.digest) {
            self.bookmark = Bookmark::default();
        }
        let live = if on_branch.is_empty() { "" } else { live };
        let mut rest = db
            .prepare_cached(&format!("{live} {events} AND seq >= ?2 {on_branch} ORDER BY seq"))
            .map_err(failed)?;
        for row in rest.query_map(params![id, self.bookmark.position as i64], stored).map_err(failed)? {
            let (seq, plain, packed) = row.map_err(failed)?;
            let bytes = plain.as_deref().or(packed.as_deref()).unwrap_or_default();
            match plain.is_none().then(|| unpack(bytes)).transpose() {
                Ok(unpacked) => self.event(seq as u64, unpacked.as_deref().unwrap_or(bytes)),
                Err(error) => self.folder.problem_at(&self.name, seq as u64, error),
            }
            (self.bookmark.position, self.bookmark.digest) = (seq as u64 + 1, digest(bytes));
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn read_cold(&mut self, db: &Database, name: String) -> Result<()> {
        let version = digest(&name);
        if self.bookmark.digest == version {
            return Ok(());
        }
        let blobs = db.select(
            "archive_blob",
            "session_transcript_cold_archives",
            "WHERE session_id = ?",
            [&self.transcript.id],
        );
        let blob: Option<(Option<Vec<u8>>,)> = blobs?.pop();
        if let Some((Some(blob),)) = blob {
            return self.read_archive(
                Archive::open(blob.as_slice(), blob.len() as u64)?,
                version,
                Self::cold_record,
            );
        }
        let home = self.transcript.path.ancestors().nth(2).unwrap_or(Path::new(""));
        self.name = home.join("sessions/cold").join(name);
        let file = self
            .folder
            .file(&self.name)
            .ok_or_else(|| failed(format!("the transcript of {} is missing", self.key.at_source())))?;
        self.read_archive(archive_in(File::open(file).map_err(failed)?)?, version, Self::cold_record)
    }

    /// An archive never changes, so it is read whole or not at all.
    fn read_archive(
        &mut self,
        mut lines: Archive,
        version: i64,
        take: fn(&mut Self, u64, &[u8]),
    ) -> Result<()> {
        if self.bookmark.digest == version {
            return Ok(());
        }
        self.bookmark = Bookmark::default();
        let (mut line, mut number) = (Vec::new(), 0);
        while lines.next_line(&mut line)? {
            number += 1;
            take(self, number, &line);
            self.flush_if_full()?;
        }
        self.bookmark.digest = version;
        Ok(())
    }

    /// A cold archive holds the rows of several tables. Those of the events are enough.
    fn cold_record(&mut self, number: u64, line: &[u8]) {
        match self.parse(number, line) {
            Some(record) if record["kind"] == "event" => {
                self.event(number, record["row"].text("event_json").unwrap_or_default().as_bytes());
            }
            Some(event) if event.get("kind").is_none() => self.event(number, line),
            _ => {}
        }
    }

    fn parse(&self, number: u64, line: &[u8]) -> Option<Value> {
        if line.len() as u64 > MAX_EVENT_BYTES {
            self.folder.problem_at(
                &self.name,
                number,
                format_args!("an event may have {MAX_EVENT_BYTES} bytes, and this has more"),
            );
            return None;
        }
        let text = match std::str::from_utf8(line) {
            // A line that was cut short may end in the middle of a character.
            Err(error) if error.error_len().is_none() => std::str::from_utf8(&line[..error.valid_up_to()]),
            text => text,
        };
        let text =
            text.inspect_err(|_| self.folder.problem_at(&self.name, number, "it is not UTF-8 text")).ok()?;
        let text = Some(text.trim_start_matches('\u{feff}').trim()).filter(|text| !text.is_empty())?;
        check_values(text).inspect_err(|error| self.folder.problem_at(&self.name, number, error)).ok()?;
        json::parse(text).inspect_err(|error| self.folder.bad_json(&self.name, number, error)).ok()
    }

    fn event(&mut self, number: u64, line: &[u8]) {
        self.bytes += line.len().max(MIN_EVENT_BYTES);
        let Some(mut event) = self.parse(number, line) else { return };
        self.bookmark.events += 1;
        let id = event.take_text("id").unwrap_or_else(|| format!("#{}", self.bookmark.events));
        let at =
            event.time("timestamp").or(event["message"].time("timestamp")).unwrap_or(self.session.updated_at);
        let kind = event.take_text("type").unwrap_or_default();
        let messages = match kind.as_str() {
            "session" => return,
            "message" => message::convert(event.take_field("message"), &id, at)
                .map_err(|role| format!("a message of the unknown role {}", quoted(&role))),
            "reset" => Ok(vec![message::reset(&id, at)]),
            "compaction" => Ok(vec![message::compaction(&id, at, event.text("summary"))]),
            known if BOOKKEEPING.contains(&known) => Ok(Vec::new()),
            unknown => Err(format!("an event of the unknown type {}", quoted(unknown))),
        };
        let messages = messages.inspect_err(|what| {
            self.folder.problem_at(&self.name, number, format_args!("{what} was left out"))
        });
        let parent = event.take_text(if kind == "leaf" { "targetId" } else { "parentId" });
        let is_aside = event["appendMode"] == "side" || messages.is_err();
        self.nodes.push(Node { id, parent, is_aside, messages: messages.unwrap_or_default() });
    }

    fn is_torn(&self) -> bool {
        self.transcript.database.as_ref().is_some_and(|db| db.check_unchanged().is_err())
    }

    fn flush_if_full(&mut self) -> Result<()> {
        self.folder.report_to(&self.sink.intake);
        if self.bytes >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let mut messages = branch::live(std::mem::take(&mut self.nodes));
        // Rows may have been missed, and the bookmark must not pass them.
        if self.is_torn() {
            self.bytes = 0;
            return Ok(());
        }
        if let Some(last) = messages.last() {
            self.ending = Ending { at: last.timestamp, run: row::run_by_transcript(&messages) };
        }
        messages.retain(|message| !message::is_silent(message));
        let (transcript, bookmark) = (Some(self.transcript.id.clone()), Some(self.bookmark));
        let piece =
            Piece { transcript, bookmark, messages, ..Piece::new(self.key.clone(), self.session.clone()) };
        self.sink.add(self.folder, piece, std::mem::take(&mut self.bytes))
    }
}
