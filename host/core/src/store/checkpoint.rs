//! Moves the write-ahead log into the database file, mostly off the writer's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::Connection;

use super::{Stored, connect};

/// Each time that the log has grown by this many pages, it is copied in the background.
const COPY_EVERY: i32 = 2_000;
/// From this length writes wait for the copy, which bounds the log when the disk cannot keep up.
const WAIT_AT: i32 = 16_000;
/// The log starts over only when nobody reads it, which overlapping reads could put off for ever.
/// Ours end within this time. A backup's does not, and is not waited out.
const WAIT_FOR_READS: Duration = Duration::from_millis(250);
/// SQLite shrinks a log that has started over only if it is given a size to shrink it to.
const BYTES_KEPT: i64 = 64 << 20;

pub struct Checkpointer {
    path: PathBuf,
    log_pages: Arc<AtomicI32>,
    /// The log's length at the last try, so that a copy that fails is not tried after every commit.
    tried_at: i32,
    copying: Option<JoinHandle<()>>,
}

impl Checkpointer {
    pub fn new(writer: &mut Connection, path: &Path) -> Stored<Self> {
        writer.pragma_update(None, "journal_size_limit", BYTES_KEPT)?;
        let log_pages = Arc::new(AtomicI32::new(0));
        let reported = log_pages.clone();
        // The hook replaces SQLite's own checkpoint, which would run inside a commit.
        writer.wal_hook(Some(move |_: &mut rusqlite::hooks::Wal, pages| {
            reported.store(pages, Ordering::Relaxed);
            Ok(())
        }))?;
        Ok(Self { path: path.into(), log_pages, tried_at: 0, copying: None })
    }

    pub fn after_commit(&mut self, writer: &Connection) {
        let pages = self.log_pages.swap(0, Ordering::Relaxed);
        if pages == 0 {
            return;
        }
        if pages < self.tried_at {
            self.tried_at = 0;
        }
        if let Some(copying) = self.copying.take_if(|copying| copying.is_finished() || pages >= WAIT_AT) {
            let _ = copying.join();
            // The log starts over only once all of it is copied, and only the writer can catch up with itself.
            report(if pages >= WAIT_AT { copy_and_wait(writer, "RESTART") } else { copy(writer, "PASSIVE") });
        } else if pages >= self.tried_at + COPY_EVERY && self.copying.is_none() {
            self.tried_at = pages;
            let path = self.path.clone();
            let work = move || report(connect::sharing(&path).and_then(|db| copy(&db, "PASSIVE")));
            self.copying = std::thread::Builder::new().name("checkpoint".into()).spawn(work).ok();
        }
    }
}

/// Leaves everything in the database file, and gives the log's room back to the disk.
pub fn empty_log(db: &Connection) -> Stored<()> {
    copy_and_wait(db, "TRUNCATE")
}

fn copy_and_wait(db: &Connection, mode: &str) -> Stored<()> {
    db.busy_timeout(WAIT_FOR_READS)?;
    let outcome = copy(db, mode);
    db.busy_timeout(connect::PATIENCE)?;
    outcome
}

/// Readers that are in the way are no error: it then copies what it can.
fn copy(db: &Connection, mode: &str) -> Stored<()> {
    Ok(db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |_| Ok(()))?)
}

pub fn report(outcome: Stored<()>) {
    if let Err(error) = outcome {
        tracing::warn!("a checkpoint failed, and loses nothing: {}", pegboard_protocol::Error::from(error));
    }
}
