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
    include_str!("../schema/edits.sql"),
    include_str!("../schema/widgets.sql"),
    include_str!("../schema/sources.sql"),
    include_str!("../schema/nodes.sql"),
    include_str!("../schema/terminals.sql"),
    include_str!("../schema/usage.sql"),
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

pub fn apply(db: &mut Connection) -> Stored<()> {
    let (version, latest) = (version(db)?, STEPS.len() as u32);
    db.pragma_update(None, "journal_mode", "WAL")?;
    if version < latest {
        let tx = db.transaction()?;
        for step in &STEPS[version as usize..] {
            tx.execute_batch(step)?;
        }
        tx.pragma_update(None, "user_version", latest)?;
        tx.commit()?;
    }
    Ok(())
}
