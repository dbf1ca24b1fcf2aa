//! A read-only look at the database from another process, whether or not a gateway is serving it.

use std::path::Path;

use pegboard_protocol::access::Token;
use pegboard_protocol::board::Declared;
use pegboard_protocol::{Result, require};
use rusqlite::Connection;

use super::error::is_of_the_disk;
use super::{Stored, connect, from_json, migrations};
use crate::board::Layout;
use crate::credentials;
use crate::disk::Trouble;

pub struct Inspection(Connection);

pub struct GrantedWidget {
    pub session_key: String,
    pub name: String,
    pub declared: Declared,
}

impl Inspection {
    pub fn open(path: &Path) -> Result<Self> {
        let open = |connect: fn(&Path) -> Stored<Connection>| -> Result<Self> {
            let db = connect(path)?;
            require!(migrations::version(&db)? > 0, "no gateway has written to it");
            Ok(Self(db))
        };
        // A disk that refuses writes is when a backup is wanted most.
        let opened = open(connect::looking)
            .or_else(|error| if is_of_the_disk(&error) { open(connect::frozen) } else { Err(error) });
        opened.map_err(|error| error.at(path.display()))
    }

    pub fn check_integrity(&self) -> Result<()> {
        self.query(check_integrity)
    }

    /// Writes it as it is at one moment into a new or empty file, while writers go on.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.query(|db| Ok(db.execute("VACUUM INTO ?", [path.to_string_lossy()]).map(drop)?))
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        Ok(self.query(credentials::all)?.into_iter().map(|record| record.token).collect())
    }

    /// Those that were put in Full access, as opposed to following the default.
    pub fn full_access_sessions(&self) -> Result<Vec<String>> {
        self.query(|db| {
            let mut query =
                db.prepare("SELECT key FROM sessions WHERE details ->> 'mode' = 'full' ORDER BY id")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    pub fn granted_widgets(&self) -> Result<Vec<GrantedWidget>> {
        self.query(|db| {
            let mut query = db.prepare(
                r#"SELECT key, layout FROM boards JOIN sessions ON id = session WHERE instr(layout, '"granted"')"#,
            )?;
            let (mut rows, mut found) = (query.query([])?, Vec::new());
            while let Some(row) = rows.next()? {
                let (key, layout): (String, String) = row.try_into()?;
                found.extend(from_json::<Layout>(&layout)?.widgets.iter().filter_map(|widget| {
                    let declared = widget.granted()?.declared.clone();
                    Some(GrantedWidget { session_key: key.clone(), name: widget.name.clone(), declared })
                }));
            }
            Ok(found)
        })
    }

    pub fn query<T>(&self, job: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        Ok(job(&self.0)?)
    }
}

/// Reads every page. SQLite's quicker check would not compare the indexes with their tables.
pub(super) fn check_integrity(db: &Connection) -> Stored<()> {
    match db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? {
        verdict if verdict == "ok" => Ok(()),
        verdict => Err(Trouble::Damaged.error(format_args!("the database is damaged ({verdict})")).into()),
    }
}
