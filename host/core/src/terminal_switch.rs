//! Whether an administrator has switched terminals on.

use rusqlite::Connection;

use crate::{Stored, Tx};

pub fn is_on(db: &Connection) -> Stored<bool> {
    Ok(db.query_row("SELECT count(*) > 0 FROM terminal_switch", [], |row| row.get(0))?)
}

pub fn set(tx: &Tx, is_on: bool) -> Stored<()> {
    tx.execute("DELETE FROM terminal_switch", [])?;
    tx.execute("INSERT INTO terminal_switch SELECT 1 WHERE ?", [is_on])?;
    Ok(())
}
