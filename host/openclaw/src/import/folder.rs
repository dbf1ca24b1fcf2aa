//! The folder being imported. Every file is reached through it, so that none outside is read and no fault goes unreported.

use std::cell::RefCell;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pegboard_core::text_file;
use pegboard_ops::sources::Intake;
use pegboard_protocol::Result;
use serde::de::DeserializeOwned;

use crate::database::{Database, beside, failed};
use crate::json;

/// For an index such as `sessions.json`, which is read whole.
const MAX_INDEX_BYTES: usize = 256 * 1024 * 1024;

pub struct Folder {
    pub root: PathBuf,
    /// A folder outside the root that may be read too.
    also: RefCell<Option<PathBuf>>,
    problems: RefCell<Vec<String>>,
    notes: RefCell<Vec<String>>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let root = path.canonicalize().map_err(|error| failed(error).at(path.display()))?;
        let folder =
            Self { root, also: RefCell::default(), problems: RefCell::default(), notes: RefCell::default() };
        let retired = folder.root.join("workspaces");
        if retired.join("workspaces.sqlite").exists()
            || ["widgets", "data"].iter().any(|it| retired.join(it).is_dir())
        {
            folder.note("workspaces", "this is data of the retired Workspaces plugin. It was not imported, and is left as it is; `openclaw doctor --fix` would delete it");
        }
        Ok(folder)
    }

    pub fn is_state(&self) -> bool {
        ["agents", "openclaw.json", "subagents", "canvas", "cron", "workspaces", "state/openclaw.sqlite"]
            .iter()
            .any(|name| self.root.join(name).exists())
    }

    pub fn allow(&self, other: PathBuf) {
        *self.also.borrow_mut() = Some(other);
    }

    /// Where a path really leads. `None` if it does not exist, or, with a report, if that is outside.
    pub fn locate(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let joined = self.root.join(&path);
        let real = match joined.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound && !joined.is_symlink() => return None,
            real => self.attempt(&path, real.map_err(failed))?,
        };
        if self.contains(&real) {
            return Some(real);
        }
        self.problem(
            path,
            format_args!("it leads outside the folder, to {}, and was not read", real.display()),
        );
        None
    }

    pub fn contains(&self, real: &Path) -> bool {
        real.starts_with(&self.root) || self.also.borrow().as_ref().is_some_and(|also| real.starts_with(also))
    }

    /// Like `locate`, for an ordinary file: opening a pipe would wait for ever.
    pub fn file(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let real = self.locate(&path)?;
        self.attempt(path, real.is_file().then_some(real).ok_or_else(|| failed("it is not a file")))
    }

    /// The names in a folder, in order.
    pub fn names(&self, path: impl AsRef<Path>) -> Vec<String> {
        let list = |real: PathBuf| {
            let entries = real.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
            entries.collect::<std::io::Result<Vec<_>>>()
        };
        let listed = self.locate(&path).and_then(|real| self.attempt(path, list(real).map_err(failed)));
        let mut names = listed.unwrap_or_default();
        names.sort();
        names
    }

    pub fn text(&self, path: impl AsRef<Path>, limit: usize) -> Option<String> {
        self.attempt(&path, text_file::read(&self.file(&path)?, limit).map_err(failed))
    }

    pub fn json<T: DeserializeOwned>(&self, path: impl AsRef<Path>) -> Option<T> {
        json::parse(&self.text(&path, MAX_INDEX_BYTES)?)
            .inspect_err(|error| self.bad_json(path, error.line() as u64, error))
            .ok()
    }

    pub fn database(&self, path: impl AsRef<Path>) -> Option<Database> {
        let real = self.file(&path)?;
        for part in
            ["-wal", "-shm"].map(|suffix| beside(&real, suffix)).iter().filter(|part| part.is_symlink())
        {
            self.file(part)?;
        }
        self.attempt(path, Database::open(&real))
    }

    pub fn attempt<T>(&self, path: impl AsRef<Path>, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.problem(path, error)).ok()
    }

    pub fn problem(&self, path: impl AsRef<Path>, why: impl Display) {
        self.problems.borrow_mut().push(format!("{}: {why}", self.shown(path.as_ref())));
    }

    pub fn problem_at(&self, path: impl AsRef<Path>, line: u64, why: impl Display) {
        self.problem(beside(path.as_ref(), &format!(":{line}")), why);
    }

    pub fn bad_json(&self, path: impl AsRef<Path>, line: u64, error: &serde_json::Error) {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        let state = if error.is_eof() { "it is half written" } else { "it cannot be read as JSON" };
        self.problem_at(path, line, format_args!("{state} ({cause})"));
    }

    pub fn note(&self, path: impl AsRef<Path>, what: impl Display) {
        self.notes.borrow_mut().push(format!("{}: {what}", self.shown(path.as_ref())));
    }

    /// Hands over what has been found wrong so far.
    pub fn report_to(&self, intake: &Intake) {
        self.problems.take().into_iter().for_each(|problem| intake.problem(problem));
        self.notes.take().into_iter().for_each(|note| intake.note(note));
    }

    fn shown<'a>(&self, path: &'a Path) -> std::path::Display<'a> {
        path.strip_prefix(&self.root).unwrap_or(path).display()
    }
}

/// Changes whenever a file that an import reads does. It reads only sizes and times, and works on any file system.
pub fn fingerprint(root: &Path, canvas_root: Option<&Path>) -> u64 {
    let inside = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders = ["subagents", "cron", "canvas/documents"].map(|name| root.join(name)).to_vec();
    folders.extend(canvas_root.map(|root| root.join("documents")));
    let mut databases = vec![root.join("state/openclaw.sqlite")];
    for agent in inside(&root.join("agents")) {
        folders.extend(["sessions", "subagents"].map(|name| agent.join(name)));
        databases.push(agent.join("agent/openclaw-agent.sqlite"));
    }
    let logs: Vec<_> = databases.iter().map(|path| beside(path, "-wal")).collect();
    let files = folders.iter().flat_map(|folder| inside(folder)).chain(databases).chain(logs);
    files.chain([root.join("openclaw.json")]).fold(0, |sum, path| {
        let mut hasher = DefaultHasher::new();
        (&path, path.metadata().ok().map(|found| (found.len(), found.modified().ok()))).hash(&mut hasher);
        sum ^ hasher.finish()
    })
}
