//! The ways to open the file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, OpenFlags};

use super::{Stored, migrations};
use crate::disk::Trouble;

/// How long a statement waits for a lock that another process holds.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// In the format of this program, and known to take a write.
pub fn writing(path: &Path) -> Stored<Connection> {
    let db = Connection::open(with_its_log(path)?)?;
    if db.is_readonly("main")? {
        return Err(Trouble::ReadOnly.error("the database is read-only").into());
    }
    let mut db = prepare(db)?;
    migrations::apply(&mut db)?;
    // SQLite opens a log that it cannot write for reading, and says so only at the first write.
    db.execute_batch("BEGIN IMMEDIATE; ROLLBACK")?;
    Ok(db)
}

/// Beside a writer. It never creates the file.
pub fn sharing(path: &Path) -> Stored<Connection> {
    prepare(Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?)
}

/// For another process, which changes nothing.
pub fn looking(path: &Path) -> Stored<Connection> {
    let db = Connection::open_with_flags(with_its_log(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    prepare(db)
}

/// For a disk on which even a reader cannot make its index of the log, the -shm file. It takes no locks,
/// so nothing may write meanwhile; and closing it drops those that this process holds on the file.
pub fn frozen(path: &Path) -> Stored<Connection> {
    let unlocked = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    // An immutable file's log is not read.
    let how = if bytes_in(&log_of(path)) > 0 { unlocked } else { "immutable=1" };
    let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("file:{name}?{how}"), flags)?;
    // Set before the first read, it keeps the log's index in memory.
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    prepare(db)
}

fn prepare(db: Connection) -> Stored<Connection> {
    db.busy_timeout(PATIENCE)?;
    db.set_prepared_statement_cache_capacity(128);
    // Otherwise SQLite plans some statements again whenever a parameter is bound.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // Otherwise merely closing a file that is damaged, or too new, would write to it.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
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

/// SQLite would delete the log of an empty file, and with it what may be the last copy of the data.
fn with_its_log(path: &Path) -> Stored<&Path> {
    if bytes_in(path) == 0 && bytes_in(&log_of(path)) > 0 {
        return Err(Trouble::Damaged
            .error("the database is damaged (it is empty, but its -wal file is not)")
            .into());
    }
    Ok(path)
}

fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn bytes_in(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
