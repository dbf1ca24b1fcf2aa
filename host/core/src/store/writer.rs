//! The writer thread. It commits every waiting job in one transaction, so they share one sync.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use pegboard_protocol::{Error, Result};
use rusqlite::Connection;
use tokio::sync::oneshot;

use super::checkpoint::Checkpointer;
use super::condition::Condition;
use super::readers::Readers;
use super::{Answer, StoreError, Stored, execute};
use crate::disk::Trouble;

/// Bounds how long the first job of a group waits for the last.
const MAX_GROUP: usize = 64;

/// The database, inside one job's savepoint.
pub struct Tx<'a> {
    db: &'a Connection,
    after_commit: Actions,
}

type Actions = Vec<Box<dyn FnOnce()>>;

impl Tx<'_> {
    /// Runs on the writer once the job is on disk, before its caller hears, and in the order of the writes.
    pub fn after_commit(&mut self, action: impl FnOnce() + 'static) {
        self.after_commit.push(Box::new(action));
    }
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db
    }
}

pub type Write = Box<dyn FnOnce(&mut Tx) -> Stored<Answer> + Send>;

/// Runs in the group's transaction, which it turns into an error if the group cannot go on.
/// Returns what to do once the commit's fate is known.
type Job = Box<dyn FnOnce(&mut Result<&Connection>) -> Finish + Send>;
type Finish = Box<dyn FnOnce(Result<()>)>;

pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    /// With no connection, each write first tries to get one.
    pub fn start(db: Option<Connection>, readers: Arc<Readers>, condition: Arc<Condition>) -> Stored<Self> {
        let link = db.map(|db| Link::new(db, &readers)).transpose()?;
        let (jobs, queue) = mpsc::channel();
        std::thread::Builder::new()
            .name("writer".into())
            .spawn(move || serve(link, &queue, &readers, &condition))
            .map_err(|error| Error::unavailable(format!("cannot start the writer: {error}")))?;
        Ok(Self(jobs))
    }

    /// The job runs whether or not anyone waits for its outcome.
    pub fn queue(&self, job: Write) -> oneshot::Receiver<Result<Answer>> {
        let (reply, replied) = oneshot::channel();
        let job: Job = Box::new(move |group| {
            let outcome = group.clone().and_then(|db| Ok(in_savepoint(db, job)?));
            abandon_if_broken(group, outcome.as_ref().err());
            Box::new(move |committed| {
                // A refusal may rest on another job's write, so a failed commit voids it too.
                let _ = reply.send(committed.and(outcome).map(|(value, after_commit)| {
                    for action in after_commit {
                        // One that panics must not take the writer with it.
                        let _ = catch_unwind(AssertUnwindSafe(action));
                    }
                    value
                }));
            })
        });
        let _ = self.0.send(job);
        replied
    }
}

fn in_savepoint(db: &Connection, job: Write) -> Stored<(Answer, Actions)> {
    execute(db, "SAVEPOINT job")?;
    let mut tx = Tx { db, after_commit: Vec::new() };
    let outcome = catch_unwind(AssertUnwindSafe(|| job(&mut tx)))
        .unwrap_or_else(|_| Err(Error::unavailable("the write failed, and nothing was changed").into()));
    leave_savepoint(db, outcome.is_ok())?;
    Ok((outcome?, tx.after_commit))
}

fn leave_savepoint(db: &Connection, keeps_changes: bool) -> rusqlite::Result<()> {
    // After some errors, such as a full disk, SQLite has already rolled the whole transaction back.
    if db.is_autocommit() {
        return Ok(());
    }
    let undone = if keeps_changes { Ok(()) } else { execute(db, "ROLLBACK TO job") };
    // Otherwise part of a job that is told it failed would be committed with the others.
    undone.and_then(|()| execute(db, "RELEASE job")).inspect_err(|_| drop(execute(db, "ROLLBACK")))
}

fn abandon_if_broken(group: &mut Result<&Connection>, failure: Option<&Error>) {
    if let Some(error) = failure.filter(|error| Trouble::of(error).is_some()) {
        *group = Err(error.clone());
    } else if group.as_ref().is_ok_and(|db| db.is_autocommit()) {
        *group = Err(Trouble::Failing.error("the database gave up a write"));
    }
}

struct Link {
    db: Connection,
    checkpointer: Checkpointer,
    is_committing: Arc<AtomicBool>,
}

impl Link {
    fn new(mut db: Connection, readers: &Readers) -> Stored<Self> {
        let checkpointer = Checkpointer::new(&mut db, &readers.path)?;
        let is_committing = Arc::new(AtomicBool::new(false));
        let is_asked_for = is_committing.clone();
        // A job that went on after SQLite had rolled back would otherwise commit each statement by itself.
        db.commit_hook(Some(move || !is_asked_for.load(Ordering::Relaxed)))?;
        Ok(Self { db, checkpointer, is_committing })
    }

    fn begin(&self, condition: &Condition) -> Result<&Connection> {
        condition.require_sound(&self.db)?;
        execute(&self.db, "BEGIN IMMEDIATE").map_err(StoreError::from)?;
        Ok(&self.db)
    }

    fn end(&self, group: Result<()>) -> Result<()> {
        self.is_committing.store(true, Ordering::Relaxed);
        let committed = group.and_then(|()| Ok(execute(&self.db, "COMMIT").map_err(StoreError::from)?));
        self.is_committing.store(false, Ordering::Relaxed);
        committed.inspect_err(|_| drop(execute(&self.db, "ROLLBACK")))
    }
}

fn serve(mut link: Option<Link>, queue: &mpsc::Receiver<Job>, readers: &Readers, condition: &Condition) {
    while let Ok(first) = queue.recv() {
        let opened: Result<Link> = link.take().map_or_else(|| Ok(Link::new(readers.thaw()?, readers)?), Ok);
        let mut group = opened.as_ref().map_err(Error::clone).and_then(|link| link.begin(condition));
        let jobs = std::iter::once(first).chain(queue.try_iter()).take(MAX_GROUP);
        let finishes: Vec<_> = jobs.map(|job| job(&mut group)).collect();
        let committed = opened.as_ref().map_err(Error::clone).and_then(|link| link.end(group.map(drop)));
        if let Err(error) = &committed {
            condition.note(error);
        }
        for finish in finishes {
            finish(committed.clone());
        }
        link = opened.ok();
        if let Some(Link { db, checkpointer, .. }) = &mut link {
            checkpointer.after_commit(db);
        }
    }
}
