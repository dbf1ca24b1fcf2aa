//! One SQLite file: a single writer that commits in groups, and readers that never wait for it.

mod checkpoint;
mod condition;
mod connect;
mod error;
mod inspection;
mod migrations;
mod readers;
#[cfg(test)]
mod tests;
mod writer;

use std::any::Any;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use condition::Condition;
pub(crate) use error::from_json;
pub use error::{StoreError, Stored};
pub use inspection::Inspection;
use pegboard_protocol::{Error, Result};
use readers::Readers;
use rusqlite::Connection;
use tokio::sync::Semaphore;
pub use writer::Tx;
use writer::Writer;

use crate::board::cache::BoardCache;
use crate::disk::{self, Trouble};

const READERS: usize = 4;
const BETWEEN_TRIES: Duration = Duration::from_secs(2);

/// What a job returns. Without its type, the code that runs jobs is compiled once, and not once for each.
type Answer = Box<dyn Any + Send>;
type Read = Box<dyn FnOnce(&Connection) -> Stored<Answer> + Send>;

fn erase<T: Send + 'static>(value: T) -> Answer {
    Box::new(value)
}

fn restore<T: 'static>(answer: Answer) -> T {
    *answer.downcast().expect("a job's answer goes to its own caller")
}

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    writer: Writer,
    readers: Arc<Readers>,
    reader_turns: Semaphore,
    condition: Arc<Condition>,
    boards: Arc<BoardCache>,
}

impl Store {
    /// Opens the file, creating or migrating it as needed. On a disk that refuses writes it opens for
    /// reading, and each write tries the disk again.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Shared> {
            let condition = Arc::new(Condition::default());
            let db = match connect::writing(path).map_err(Error::from) {
                Ok(db) => Some(db),
                Err(error) if can_only_be_read(path, &error) => {
                    condition.note(&error);
                    None
                }
                Err(error) => return Err(error),
            };
            let readers = Arc::new(Readers::new(path.into(), db.is_none()));
            let writer = Writer::start(db, readers.clone(), condition.clone())?;
            Ok(Shared {
                writer,
                readers,
                reader_turns: Semaphore::new(READERS),
                condition,
                boards: Arc::default(),
            })
        };
        Ok(Self(Arc::new(open().map_err(|error| error.at(path.display()))?)))
    }

    /// When its file was made.
    pub fn created(&self) -> std::io::Result<std::time::SystemTime> {
        self.0.readers.path.metadata()?.created()
    }

    /// Runs a job in a savepoint of its own. Success means that it is on disk.
    pub async fn write<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Tx) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        let replied = self.0.writer.queue(Box::new(|tx| job(tx).map(erase)));
        replied.await.map_err(|_| Error::unavailable("the database writer has stopped"))?.map(restore)
    }

    /// For what nobody waits for, and can do without. It runs before any job that is asked for after it.
    pub fn write_if_possible(&self, job: impl FnOnce(&mut Tx) -> Stored<()> + Send + 'static) {
        drop(self.0.writer.queue(Box::new(|tx| job(tx).map(erase))));
    }

    /// For what has happened and must be recorded: it waits for as long as the disk refuses.
    pub async fn write_eventually(
        &self,
        job: impl FnOnce(&mut Tx) -> Stored<()> + Clone + Send + 'static,
    ) -> Result<()> {
        loop {
            match self.write(job.clone()).await {
                Err(error) if Trouble::of(&error).is_some() => tokio::time::sleep(BETWEEN_TRIES).await,
                outcome => return outcome,
            }
        }
    }

    /// Runs queries against one consistent state, off the request threads.
    pub async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Connection) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        self.read_in_turn(Box::new(|db| job(db).map(erase))).await.map(restore)
    }

    async fn read_in_turn(&self, job: Read) -> Result<Answer> {
        let _turn = self.0.reader_turns.acquire().await;
        let store = self.clone();
        tokio::task::spawn_blocking(move || store.read_now(job))
            .await
            .map_err(|error| Error::unavailable(format!("a read failed: {error}")))?
    }

    /// Like `read`, on this thread: for start-up and for looking up a few rows.
    pub fn read_now<T>(&self, job: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        self.0.readers.run(job).map_err(Error::from).inspect_err(|error| self.0.condition.note(error))
    }

    /// Costs nothing until something has gone wrong with the file or its disk. From then on it tries both.
    pub async fn check(&self) -> Result<()> {
        if !self.0.condition.is_troubled() {
            return Ok(());
        }
        let shared = self.0.clone();
        self.write(move |tx| {
            // The log may have room for a page or two on a disk that has none.
            let folder = shared.readers.path.parent().unwrap_or(Path::new("."));
            disk::probe(folder)
                .map_err(|cause| disk::refused("the state folder cannot be written", cause))?;
            migrations::stamp(tx)?;
            tx.after_commit(move || shared.condition.note_room_to_write());
            Ok(())
        })
        .await
    }

    /// For a gateway that stops: the database file alone then holds everything.
    pub fn empty_log(&self) {
        if !self.0.condition.is_troubled() {
            checkpoint::report(
                connect::sharing(&self.0.readers.path).and_then(|db| checkpoint::empty_log(&db)),
            );
        }
    }

    /// Lets go of what can be read again from the file. Returns how many boards were in memory.
    pub async fn drop_caches(&self) -> Result<usize> {
        self.0.readers.close_idle();
        self.write(|tx| Ok(tx.execute_batch("PRAGMA shrink_memory")?)).await?;
        Ok(self.0.boards.clear())
    }

    pub(crate) fn boards(&self) -> &Arc<BoardCache> {
        &self.0.boards
    }
}

fn can_only_be_read(path: &Path, refusal: &Error) -> bool {
    error::is_of_the_disk(refusal) && connect::frozen(path).is_ok_and(|db| migrations::is_current(&db))
}

fn execute(db: &Connection, sql: &str) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute([]).map(drop)
}
