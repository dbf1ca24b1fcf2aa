//! The sessions that one person made.

use std::collections::HashSet;

use rusqlite::Connection;

use super::Record;
use super::records::{COLUMNS, read};
use crate::Stored;

/// A condition on a session's `column` of ids. It holds for all while the `parameter` is null.
pub(crate) fn made_by(column: &str, person: Option<&str>, parameter: &str) -> String {
    match person {
        Some(_) => {
            format!("{column} IN (SELECT id FROM sessions WHERE details ->> 'created_by' = {parameter})")
        }
        None => format!("{parameter} IS NULL"),
    }
}

pub fn find_by_id(db: &Connection, id: i64) -> Stored<Option<Record>> {
    let mut query = db.prepare_cached(&format!("SELECT {COLUMNS} FROM sessions WHERE id = ?"))?;
    query.query_and_then([id], read)?.next().transpose()
}

pub fn ids_made_by(db: &Connection, person: &str) -> Stored<HashSet<i64>> {
    let mut query = db.prepare_cached("SELECT id FROM sessions WHERE details ->> 'created_by' = ?")?;
    Ok(query.query_map([person], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Differs once any of the person's sessions has changed or gained an event.
pub fn state_of_all_made_by(db: &Connection, person: &str) -> Stored<String> {
    let mut query = db.prepare_cached(
        "SELECT concat_ws(' ', count(*), sum(updated_at), sum(events), sum(length(progress)))
         FROM sessions LEFT JOIN tallies ON session = id WHERE details ->> 'created_by' = ?",
    )?;
    Ok(query.query_row([person], |row| row.get(0))?)
}
