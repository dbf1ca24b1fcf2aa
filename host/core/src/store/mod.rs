//! One SQLite file: a single writer that commits in groups, and readers that never wait for it.

mod checkpoint;
mod error;
mod inspection;
mod migrations;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_protocol::{Error, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use tokio::sync::Semaphore;

pub(crate) use error::from_json;
pub use error::{StoreError, Stored};
pub use inspection::Inspection;
pub use writer::Tx;
use writer::Writer;

use crate::board::cache::BoardCache;

const READERS: usize = 4;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    writer: Writer,
    idle_readers: Mutex<Vec<Connection>>,
    reader_turns: Semaphore,
    boards: Arc<BoardCache>,
}

impl Store {
    /// Opens the file, creating or migrating it as needed.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Stored<Writer> {
            let mut db = connect(path)?;
            migrations::apply(&mut db)?;
            Writer::start(db, path)
        };
        let writer = open().map_err(|error| Error::from(error).at(path.display()))?;
        Ok(Self(Arc::new(Shared {
            path: path.into(),
            writer,
            idle_readers: Mutex::default(),
            reader_turns: Semaphore::new(READERS),
            boards: Arc::default(),
        })))
    }

    /// Runs a job in a savepoint of its own. Success means that it is on disk.
    pub async fn write<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Tx) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        self.0.writer.run(job).await
    }

    /// Runs queries against one consistent state, off the request threads.
    pub async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Connection) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        let _turn = self.0.reader_turns.acquire().await;
        let store = self.clone();
        tokio::task::spawn_blocking(move || store.read_now(job))
            .await
            .map_err(|error| Error::unavailable(format!("a read failed: {error}")))?
    }

    /// Like `read`, on this thread: for start-up and for looking up a few rows.
    pub fn read_now<T>(&self, job: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        let read = || {
            let idle = self.0.idle_readers.lock().pop();
            let db = idle.map_or_else(|| connect(&self.0.path), Ok)?;
            execute(&db, "BEGIN")?;
            let outcome = job(&db);
            execute(&db, "ROLLBACK")?;
            self.0.idle_readers.lock().push(db);
            outcome
        };
        Ok(read()?)
    }

    /// Lets go of what can be read again from the file. Returns how many boards were in memory.
    pub async fn drop_caches(&self) -> Result<usize> {
        self.0.idle_readers.lock().clear();
        self.write(|tx| Ok(tx.execute_batch("PRAGMA shrink_memory")?)).await?;
        Ok(self.0.boards.clear())
    }

    pub(crate) fn boards(&self) -> &Arc<BoardCache> {
        &self.0.boards
    }
}

fn connect(path: &Path) -> Stored<Connection> {
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(5))?;
    db.set_prepared_statement_cache_capacity(128);
    // Otherwise SQLite plans some statements again whenever a parameter is bound.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024;",
    )?;
    // SQLite's own `lower` knows only ASCII.
    db.create_scalar_function("fold_case", 1, FunctionFlags::SQLITE_DETERMINISTIC, |call| {
        Ok(call.get::<String>(0)?.to_lowercase())
    })?;
    Ok(db)
}

fn execute(db: &Connection, sql: &str) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute([]).map(drop)
}
