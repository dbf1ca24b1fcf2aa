//! Finds a folder's sessions and their transcripts, in today's databases and in the legacy files.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use pegboard_core::session::SessionKey;
use pegboard_ops::sources::{Intake, OutsideSession};
use pegboard_protocol::Result;
use pegboard_protocol::chat::Message;
use serde_json::Value;
use serde_json::value::RawValue;

use super::folder::Folder;
use super::subagents;
use crate::database::{Database, beside};
use crate::json::{self, Fields};
use crate::row;

pub const SHARED_DATABASE: &str = "state/openclaw.sqlite";

#[derive(Clone)]
pub struct Transcript {
    pub id: String,
    /// Its file, or the database that holds it.
    pub path: PathBuf,
    pub database: Option<Rc<Database>>,
    /// For showing progress.
    pub bytes: u64,
}

struct Entry {
    /// As OpenClaw has it.
    key: String,
    agent: String,
    row: Value,
    /// Oldest first.
    transcripts: Vec<Transcript>,
    origin: PathBuf,
}

#[derive(Default)]
pub struct Inventory {
    entries: Vec<Entry>,
    /// Transcripts that no session names any more, each with its agent.
    strays: Vec<(String, Transcript)>,
    agents: Vec<String>,
    pub databases: Vec<(PathBuf, Rc<Database>)>,
    pub shared: Option<Database>,
}

pub struct Planned {
    pub key: SessionKey,
    pub session: OutsideSession,
    pub transcripts: Vec<Transcript>,
    /// What to show if there is no transcript.
    pub stand_in: Vec<Message>,
}

impl Planned {
    pub fn new(key: SessionKey, session: OutsideSession) -> Self {
        Self { key, session, transcripts: Vec::new(), stand_in: Vec::new() }
    }
}

impl Inventory {
    pub fn take(folder: &Folder) -> Self {
        let mut found = Self { shared: folder.database(SHARED_DATABASE), ..Self::default() };
        for agent in folder.names("agents") {
            let home = Path::new("agents").join(&agent);
            if !folder.locate(&home).is_some_and(|real| real.is_dir()) {
                continue;
            }
            let path = home.join("agent/openclaw-agent.sqlite");
            if let Some(db) = folder.database(&path).map(Rc::new) {
                folder.attempt(&path, found.add_database(folder, &agent, &path, &db));
                found.databases.push((path, db));
            }
            found.add_files(folder, &agent, &home.join("sessions"));
            found.agents.push(agent);
        }
        found
    }

    fn transcripts(&self) -> impl Iterator<Item = &Transcript> {
        self.entries
            .iter()
            .flat_map(|entry| &entry.transcripts)
            .chain(self.strays.iter().map(|stray| &stray.1))
    }

    pub fn transcript_ids(&self) -> Vec<String> {
        let current = self.entries.iter().filter_map(|entry| entry.row.text("sessionId").map(Into::into));
        current.chain(self.transcripts().map(|transcript| transcript.id.clone())).collect()
    }

    fn add_database(&mut self, folder: &Folder, agent: &str, path: &Path, db: &Rc<Database>) -> Result<()> {
        pegboard_protocol::require!(
            db.has("session_nodes", "entry_json")?,
            "it has no table of sessions that this release knows"
        );
        let windows: Vec<(String, String)> =
            db.select("session_key, session_id", "session_windows", "ORDER BY created_at", [])?;
        let size = |suffix| beside(&folder.root.join(path), suffix).metadata().map_or(0, |found| found.len());
        let bytes = (size("") + size("-wal")) / windows.len().max(1) as u64;
        let mut earlier = HashMap::<_, Vec<_>>::new();
        windows.into_iter().for_each(|(key, id)| earlier.entry(key).or_default().push(id));
        let nodes: Vec<(String, Option<String>)> =
            db.select("session_key, current_session_id", "session_nodes", "", [])?;
        for (key, current) in nodes {
            let entry: Option<(String,)> =
                db.select("entry_json", "session_nodes", "WHERE session_key = ?", [&key])?.pop();
            let row = json::parse(&entry.unwrap_or_default().0).map(trimmed).unwrap_or_else(|error| {
                folder.problem(
                    path,
                    format_args!(
                        "the entry of {key} cannot be read ({error}); its transcript still comes in"
                    ),
                );
                Value::Null
            });
            let mut ids = earlier.remove(&key).unwrap_or_default();
            ids.retain(|id| Some(id) != current.as_ref());
            let transcript = |id| Transcript { id, path: path.into(), database: Some(db.clone()), bytes };
            let transcripts = ids.into_iter().chain(current).map(transcript).collect();
            self.entries.push(Entry { key, agent: agent.into(), row, transcripts, origin: path.into() });
        }
        Ok(())
    }

    fn add_files(&mut self, folder: &Folder, agent: &str, home: &Path) {
        if folder.locate(home).is_none() {
            return;
        }
        let index = home.join("sessions.json");
        let transcript = |id: &str, path: PathBuf| {
            let bytes = folder.root.join(&path).metadata().map_or(0, |found| found.len());
            Transcript { id: id.into(), path, database: None, bytes }
        };
        // After a migration the database has the whole of a transcript whose file may have been left behind.
        let migrated: HashSet<_> =
            self.transcripts().filter(|it| it.database.is_some()).map(|it| it.id.clone()).collect();
        let mut named = HashSet::new();
        // Listed first, or a session that begins while the index is read would seem to have no entry.
        let names = folder.names(home);
        let entries = folder.json::<BTreeMap<String, Box<RawValue>>>(&index);
        // With an index that cannot be read, whose each transcript is cannot be told yet.
        let is_index_sound = entries.is_some() || !folder.root.join(&index).exists();
        for (key, raw) in entries.unwrap_or_default() {
            let Some(row) = json::parse(raw.get()).ok().filter(Value::is_object).map(trimmed) else {
                folder.problem(&index, format_args!("the entry of {key} is not an object"));
                continue;
            };
            let id = row.text("sessionId").filter(|id| !migrated.contains(*id));
            let path = id.and_then(|id| file_of(folder, &index, &key, id, row.text("sessionFile")));
            named.extend(path.iter().filter_map(|path| path.file_name().map(ToOwned::to_owned)));
            let transcripts = id.zip(path).map(|(id, path)| transcript(id, path)).into_iter().collect();
            self.entries.push(Entry { key, agent: agent.into(), row, transcripts, origin: index.clone() });
        }
        let deleted = names.iter().filter(|name| name.contains(".jsonl.deleted.")).count();
        if deleted > 0 {
            folder.note(
                home,
                format_args!("{deleted} archives of sessions that were deleted there are left out"),
            );
        }
        for name in names.iter().filter(|name| is_index_sound && !named.contains(std::ffi::OsStr::new(name)))
        {
            let Some((id, rest)) = name.split_once('.') else { continue };
            let is_transcript = rest == "jsonl" || rest.starts_with("jsonl.reset.");
            if is_transcript && !migrated.contains(id) {
                let id = id.split_once("-topic-").map_or(id, |(id, _)| id);
                self.strays.push((agent.into(), transcript(id, home.join(name))));
            }
        }
    }

    /// The least recently used first.
    pub fn plan(&self, folder: &Folder, intake: &Intake) -> Result<Vec<Planned>> {
        let mut plan = HashMap::<SessionKey, Planned>::new();
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|entry| entry.row.time("updatedAt"));
        for Entry { key, agent, row, transcripts, origin } in entries {
            let Some(key) = folder.attempt(origin, row::key(key, Some(agent), &intake.source)) else {
                continue;
            };
            let planned = plan
                .entry(key.clone())
                .or_insert_with(|| Planned::new(key.clone(), OutsideSession::default()));
            planned.session = row::session(&key, row);
            planned.transcripts.retain(|old| transcripts.iter().all(|new| new.id != old.id));
            planned.transcripts.extend(transcripts.iter().cloned());
        }
        for (agent, stray) in &self.strays {
            let own = || row::key(&format!("transcript:{}", stray.id), Some(agent), &intake.source);
            let key = intake.bookmark(&stray.id)?.map_or_else(own, |(key, _)| Ok(key));
            let Some(key) = folder.attempt(&stray.path, key) else { continue };
            let title = Some(format!("Earlier conversation {:.8}", stray.id));
            let session = OutsideSession { title, archived_at: Some(1), ..OutsideSession::default() };
            let is_own = key.as_str().contains(":transcript:");
            if is_own || plan.contains_key(&key) {
                let planned = plan.entry(key.clone()).or_insert_with(|| Planned::new(key, session));
                planned.transcripts.insert(0, stray.clone());
            }
        }
        subagents::add_runs(folder, self.shared.as_ref(), &self.agents, &intake.source, &mut plan);
        let mut plan: Vec<_> = plan.into_values().collect();
        plan.sort_by(|a, b| {
            (a.session.updated_at, a.key.as_str()).cmp(&(b.session.updated_at, b.key.as_str()))
        });
        Ok(plan)
    }
}

/// An entry holds snapshots of skills and prompts, which would fill the memory. All that we read is at its top.
fn trimmed(mut row: Value) -> Value {
    if let Some(fields) = row.as_object_mut() {
        fields.retain(|_, value| !value.is_object() && !value.is_array());
    }
    row
}

/// `sessionFile` is a full path, which is stale once the folder has been moved or copied.
fn file_of(folder: &Folder, index: &Path, key: &str, id: &str, stated: Option<&str>) -> Option<PathBuf> {
    let home = index.parent()?;
    let by_name = |path: &str| {
        Some(home.join(path.rsplit(['/', '\\']).next().filter(|name| name.ends_with(".jsonl"))?))
    };
    let real = stated.and_then(|path| folder.root.join(home).join(path).canonicalize().ok());
    let (inside, outside) =
        (real.clone().filter(|it| folder.contains(it)), real.filter(|it| !folder.contains(it)));
    let usual = by_name(&format!("{id}.jsonl"))?;
    let mut candidates = [inside, stated.and_then(by_name), Some(usual.clone())].into_iter().flatten();
    let found = candidates.find(|path| folder.root.join(path).symlink_metadata().is_ok());
    match (&found, outside) {
        (Some(_), _) => {}
        (None, Some(outside)) => {
            let outside = outside.display();
            folder.problem(
                index,
                format_args!("the transcript of {key} is outside the folder, at {outside}, and was not read"),
            );
        }
        (None, None) => folder.problem(usual, format_args!("the transcript of {key} is missing")),
    }
    found
}
