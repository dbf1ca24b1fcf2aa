//! Sessions, boards and credentials, and their SQLite store.

pub mod answers;
pub mod audit;
pub mod board;
pub mod cards;
pub mod chat;
pub mod credentials;
pub mod cron;
pub mod devices;
pub mod disk;
pub mod events;
pub mod file_edits;
pub mod gallery;
mod json_rows;
pub mod leaves;
pub mod mcp_servers;
pub mod nodes;
pub mod notices;
pub mod plugins;
pub mod policy;
pub mod private_origins;
pub mod session;
pub mod sources;
mod store;
pub mod terminal_switch;
pub mod text;
pub mod text_file;
pub mod usage;
pub mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

pub use store::{Inspection, Store, StoreError, Stored, Tx};

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
}
