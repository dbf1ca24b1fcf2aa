//! Boards. The rules are pure functions on a `Layout`; `records` stores the result.

mod allowances;
pub(crate) mod cache;
mod content;
mod copies;
mod differences;
mod embed;
pub mod faults;
pub mod file;
pub mod grants;
mod history;
mod layout;
pub mod names;
mod origins;
mod past;
mod put;
pub mod reach;
mod records;
mod refusals;
pub mod report;
mod revert;
pub mod storage;
#[cfg(test)]
mod tests;
mod ties;
mod undo;
pub mod waiting;

use std::sync::Arc;

pub use allowances::last_granted;
pub use content::{Content, Owner, Prepared, Site};
pub use copies::Trust;
pub use embed::Embed;
pub use layout::describe;
pub use origins::{forget_accepted, has_accepted};

pub use past::Past;
use pegboard_protocol::board::{ChatDock, HeightMode, Presentation};
pub use put::{Put, PutOutcome, dimensions};
pub use records::{Edit, document};
pub use refusals::by_a_person;
use serde::{Deserialize, Serialize};
pub use undo::Step;

use crate::session::SessionKey;

pub const MAX_WIDGETS: usize = 48;
pub const MAX_TABS: usize = 48;
pub const MAX_OPS: usize = 256;
/// For HTML and for the source of a registered kind.
pub const MAX_DOCUMENT_BYTES: usize = 256 * 1024;
/// The field of a plugin's props that may be large. It is stored and granted with them, but is in no snapshot.
pub const DATA_FIELD: &str = "$data";
/// For props together with that field.
pub const MAX_DATA_BYTES: usize = 3 * 1024 * 1024;
/// For props, event payloads and the parameters of feeds and actions.
pub const MAX_JSON_BYTES: usize = 8 * 1024;

/// One revision of a session's board.
#[derive(Clone, Debug)]
pub struct Board {
    /// The session's row.
    pub id: i64,
    pub session_key: SessionKey,
    pub revision: u32,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub tabs: Vec<Tab>,
    /// A widget's position is its rank among those on its tab.
    pub widgets: Vec<Arc<Widget>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tab {
    pub id: String,
    pub title: String,
    pub dock: ChatDock,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Widget {
    pub name: String,
    pub tab: String,
    pub title: Option<String>,
    /// Columns and rows.
    pub size: (u8, u8),
    pub revision: u32,
    /// The board's revision when this content was put or its grant was taken back, which no other widget of the board shares.
    pub put_at: u32,
    /// The board's revision when it was added. Updates keep it, and so does coming back from the history.
    pub born: u32,
    /// The board's revision when these bytes and this declaration were first put. It comes back with them.
    pub edition: u32,
    pub instance: String,
    pub presentation: Option<Presentation>,
    pub height_mode: Option<HeightMode>,
    pub content: Content,
    pub grant: Option<grants::Grant>,
}
