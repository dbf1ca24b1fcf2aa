//! The connections that read, made as they are needed.

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use rusqlite::Connection;

use super::{StoreError, Stored, connect, execute};
use crate::disk::Trouble;

const WAIT_FOR_READS: Duration = Duration::from_secs(2);

pub struct Readers {
    pub path: PathBuf,
    idle: Mutex<Vec<Connection>>,
    /// Whether the file has yet to be opened for writing. Each read holds it.
    is_frozen: RwLock<bool>,
}

impl Readers {
    pub fn new(path: PathBuf, is_frozen: bool) -> Self {
        Self { path, idle: Mutex::default(), is_frozen: is_frozen.into() }
    }

    pub fn run<T>(&self, job: impl FnOnce(&Connection) -> Stored<T>) -> Stored<T> {
        let is_frozen = self.is_frozen.read_recursive();
        let idle = self.idle.lock().pop();
        let open = if *is_frozen { connect::frozen } else { connect::sharing };
        let db = idle.map_or_else(|| open(&self.path), Ok)?;
        execute(&db, "BEGIN")?;
        let outcome = job(&db);
        // After a failure SQLite may have ended the transaction itself, and may have cached a bad page.
        if execute(&db, "ROLLBACK").is_ok() && !matches!(outcome, Err(StoreError::Database(_))) {
            self.idle.lock().push(db);
        }
        outcome
    }

    pub fn close_idle(&self) {
        self.idle.lock().clear();
    }

    /// Tries to open the file for writing, at a moment when no frozen connection is open.
    pub fn thaw(&self) -> Stored<Connection> {
        // As a trouble, so that what must be recorded goes on waiting.
        let busy = || Trouble::Failing.error("the disk refused writes, and reads held up the next try");
        let mut is_frozen = self.is_frozen.try_write_for(WAIT_FOR_READS).ok_or_else(busy)?;
        self.close_idle();
        let db = connect::writing(&self.path)?;
        *is_frozen = false;
        Ok(db)
    }
}
