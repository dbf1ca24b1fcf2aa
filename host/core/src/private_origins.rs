//! The private origins that an administrator has let the gateway's browser open.

use rusqlite::Connection;

use crate::{Stored, Tx};

pub fn list(db: &Connection) -> Stored<Vec<String>> {
    let mut query = db.prepare_cached("SELECT origin FROM private_origins")?;
    Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn add(tx: &Tx, origin: &str) -> Stored<()> {
    tx.execute("INSERT OR IGNORE INTO private_origins VALUES (?)", [origin])?;
    Ok(())
}

pub fn remove(tx: &Tx, origin: &str) -> Stored<()> {
    tx.execute("DELETE FROM private_origins WHERE origin = ?", [origin])?;
    Ok(())
}
