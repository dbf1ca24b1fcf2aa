//! Reading an SQLite file of OpenClaw's, in use or not, without creating or changing anything beside it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pegboard_protocol::{Error, Result, require};
use rusqlite::{Connection, OpenFlags, Params, Row};
use tempfile::TempDir;
use url::Url;

pub struct Database {
    connection: Connection,
    /// Its file as it was when opened, if it is read without locks.
    unlocked: Option<(PathBuf, Version)>,
    _copy: Option<TempDir>,
}

type Version = Option<(u64, SystemTime)>;

fn version(path: &Path) -> Version {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?))
}

pub fn failed(error: impl ToString) -> Error {
    Error::invalid(error.to_string())
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

impl Database {
    /// Even a read-only connection would make the `-wal` and `-shm` files, and write to the second.
    pub fn open(path: &Path) -> Result<Self> {
        let (log, index) = (beside(path, "-wal"), beside(path, "-shm"));
        let unlocked = Some((path.to_owned(), version(path))).filter(|_| !log.is_file());
        let (path, options, copy) = match (unlocked.is_none(), index.is_file()) {
            // Nobody has it open, and all of it is in the one file.
            (false, _) => (path.into(), "immutable=1", None),
            (true, true) => (path.into(), "mode=ro&readonly_shm=1", None),
            // The log cannot be read without an index, so that is built beside a copy.
            (true, false) => {
                let folder = tempfile::tempdir().map_err(failed)?;
                let copy = folder.path().join("copy");
                std::fs::copy(path, &copy)
                    .and_then(|_| std::fs::copy(log, beside(&copy, "-wal")))
                    .map_err(failed)?;
                (copy, "mode=ro", Some(folder))
            }
        };
        let url = Url::from_file_path(std::path::absolute(path).map_err(failed)?);
        let url = url.map_err(|()| failed("its path cannot be given to SQLite"))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("{url}?{options}"), flags).map_err(failed)?;
        connection
            .execute_batch("PRAGMA trusted_schema = OFF; SELECT 1 FROM sqlite_schema LIMIT 0")
            .map_err(failed)?;
        Ok(Self { connection, unlocked, _copy: copy })
    }

    /// SQLite gives wrong rows, often with no error, from a file that changes while it is read without locks.
    pub fn check_unchanged(&self) -> Result<()> {
        require!(
            self.unlocked.as_ref().is_none_or(|(path, opened)| version(path) == *opened),
            "OpenClaw began to write to it while it was being read; run this again for the rest"
        );
        Ok(())
    }

    /// Which tables and columns there are depends on the release, and on what has been used.
    pub fn has(&self, table: &str, column: &str) -> Result<bool> {
        let query = self.prepare_cached("SELECT 1 FROM pragma_table_info(?) WHERE name = ?");
        query.and_then(|mut query| query.exists([table, column])).map_err(failed)
    }

    /// `SELECT columns FROM table rest`. A table that does not exist has no rows.
    pub fn select<T>(&self, columns: &str, table: &str, rest: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        let read = || {
            if !self.table_exists(None::<&str>, table)? {
                return Ok(Vec::new());
            }
            let mut query = self.prepare_cached(&format!("SELECT {columns} FROM {table} {rest}"))?;
            query.query_map(params, |row| row.try_into())?.collect::<rusqlite::Result<_>>()
        };
        let rows = read().map_err(|error| failed(error).at(table));
        self.check_unchanged().and(rows)
    }
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}
