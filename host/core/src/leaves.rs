//! What a person has let a session's agents do through a plugin's tools, until the session is reset.

use rusqlite::{Connection, params};

use crate::{Stored, Tx};

pub fn is_given(db: &Connection, session: i64, plugin: &str, key: &str) -> Stored<bool> {
    let mut query = db.prepare_cached("SELECT 1 FROM leaves WHERE session = ? AND plugin = ? AND key = ?")?;
    Ok(query.exists(params![session, plugin, key])?)
}

pub fn give(tx: &Tx, session: i64, plugin: &str, key: &str) -> Stored<()> {
    tx.prepare_cached("INSERT OR IGNORE INTO leaves VALUES (?, ?, ?)")?
        .execute(params![session, plugin, key])?;
    Ok(())
}

pub fn forget_session(tx: &Tx, session: i64) -> Stored<()> {
    tx.prepare_cached("DELETE FROM leaves WHERE session = ?")?.execute([session])?;
    Ok(())
}

pub fn forget_plugin(tx: &Tx, plugin: &str) -> Stored<()> {
    tx.prepare_cached("DELETE FROM leaves WHERE plugin = ?")?.execute([plugin])?;
    Ok(())
}
