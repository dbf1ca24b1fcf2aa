//! Brings a file to the current format. `PRAGMA user_version` counts the steps that it has had.

use pegboard_protocol::require;
use rusqlite::Connection;

use super::Stored;

const STEPS: &[&str] = &[concat!(
    include_str!("../schema/core.sql"),
    include_str!("../schema/audit.sql"),
    include_str!("../schema/inbox.sql"),
    include_str!("../schema/refusals.sql"),
    include_str!("../schema/gallery.sql"),
    include_str!("../schema/plugins.sql"),
    include_str!("../schema/mcp.sql"),
    include_str!("../schema/leaves.sql"),
    include_str!("../schema/browser.sql"),
    include_str!("../schema/chat.sql"),
    include_str!("../schema/events.sql"),
    include_str!("../schema/totals.sql"),
    include_str!("../schema/ties.sql"),
    include_str!("../schema/edits.sql"),
    include_str!("../schema/widgets.sql"),
    include_str!("../schema/sources.sql"),
    include_str!("../schema/nodes.sql"),
    include_str!("../schema/terminals.sql"),
    include_str!("../schema/usage.sql"),
    include_str!("../schema/calls.sql"),
    include_str!("../schema/cron.sql")
)];

/// Refuses one that is newer than this program.
pub fn version(db: &Connection) -> Stored<u32> {
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let latest = STEPS.len() as u32;
    require!(
        version <= latest,
        "it was written by a newer Pegboard (format {version}; this one reads up to {latest}). Upgrade Pegboard"
    );
    Ok(version)
}

pub fn is_current(db: &Connection) -> bool {
    version(db).is_ok_and(|version| version as usize == STEPS.len())
}

pub fn apply(db: &mut Connection) -> Stored<()> {
    let version = version(db)? as usize;
    let is_unused = || db.prepare("SELECT 1 FROM sqlite_schema")?.exists([]).map(|has_tables| !has_tables);
    require!(version > 0 || is_unused()?, "it is another program's database. Move it away");
    // Where SQLite cannot keep a log it answers with the old mode, and not with an error.
    let mode: String = db.pragma_update_and_check(None, "journal_mode", "WAL", |row| row.get(0))?;
    require!(mode == "wal", "its disk cannot hold a write-ahead log. Give a --state-dir on a local disk");
    if version < STEPS.len() {
        let tx = db.transaction()?;
        for step in &STEPS[version..] {
            tx.execute_batch(step)?;
        }
        stamp(&tx)?;
        tx.commit()?;
    }
    Ok(())
}

/// Marks the file as being in the current format, which always writes a page.
pub fn stamp(db: &Connection) -> Stored<()> {
    Ok(db.pragma_update(None, "user_version", STEPS.len() as u32)?)
}
