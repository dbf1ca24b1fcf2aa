//! The MCP servers that were added on the page, each as the runtime describes it.

use rusqlite::Connection;

use crate::Stored;

/// Each name with its description.
pub fn all(db: &Connection) -> Stored<Vec<(String, String)>> {
    let mut query = db.prepare("SELECT name, spec FROM mcp_servers")?;
    Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

pub fn save(db: &Connection, name: &str, spec: &str) -> Stored<()> {
    db.execute("REPLACE INTO mcp_servers VALUES (?, ?)", [name, spec])?;
    Ok(())
}

pub fn remove(db: &Connection, name: &str) -> Stored<()> {
    db.execute("DELETE FROM mcp_servers WHERE name = ?", [name])?;
    Ok(())
}
