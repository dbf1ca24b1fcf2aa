//! The sessions that one person made.

use std::collections::{BTreeSet, HashSet};

use rusqlite::Connection;

use super::Record;
use super::records::{COLUMNS, read};
use super::traits::Traits;
use crate::Stored;

/// A condition on a session's `column` of ids. It holds for all while the `parameter` is null.
pub(crate) fn made_by(column: &str, person: Option<&str>, parameter: &str) -> String {
    match person {
        Some(_) => {
            format!("{column} IN (SELECT id FROM sessions WHERE maker = {parameter})")
        }
        None => format!("{parameter} IS NULL"),
    }
}

pub fn find_by_id(db: &Connection, id: i64) -> Stored<Option<Record>> {
    let mut query = db.prepare_cached(&format!("SELECT {COLUMNS} FROM sessions WHERE id = ?"))?;
    query.query_and_then([id], read)?.next().transpose()
}

pub fn ids_made_by(db: &Connection, person: &str) -> Stored<HashSet<i64>> {
    let mut query = db.prepare_cached("SELECT id FROM sessions WHERE maker = ?")?;
    Ok(query.query_map([person], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Everyone who has made such a session.
pub(crate) fn makers_of(db: &Connection, is_wanted: impl Fn(Traits) -> bool) -> Stored<BTreeSet<String>> {
    let mut query = db.prepare_cached("SELECT maker, traits FROM session_counts WHERE maker != ''")?;
    let all: Vec<(String, Traits)> = query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    Ok(all.into_iter().filter_map(|(maker, traits)| is_wanted(traits).then_some(maker)).collect())
}

/// Rises once any of the person's sessions has changed or gained an event.
pub fn changes_to_all_made_by(db: &Connection, person: &str) -> Stored<i64> {
    let mut query = db.prepare_cached("SELECT coalesce(sum(changes), 0) FROM totals WHERE maker = ?")?;
    Ok(query.query_row([person], |row| row.get(0))?)
}
