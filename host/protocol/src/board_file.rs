//! A board as one file.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::board::{Declared, HeightMode, Presentation};
use crate::board_requests::Content;
use crate::wire;

pub const FORMAT: &str = "pegboard-board";
pub const VERSION: u32 = 1;

wire! { closed
    /// It has no place for a grant, so none can travel.
    pub struct BoardFile {
        pub format: String,
        pub version: u32,
        pub title: Option<String>,
        pub tabs: Vec<FileTab>,
        /// In the order that they have on their tabs.
        pub widgets: Vec<FileWidget>,
    }

    pub struct FileTab {
        pub tab_id: String,
        pub title: String,
    }

    pub struct FileWidget {
        pub name: String,
        pub tab_id: String,
        pub title: Option<String>,
        pub size_w: i64,
        pub size_h: i64,
        pub presentation: Option<Presentation>,
        pub height_mode: Option<HeightMode>,
        pub plugin: Option<FilePlugin>,
        pub declared: Option<Declared>,
        pub content: Content,
        /// Its `localStorage`.
        pub storage: Option<BTreeMap<String, String>>,
    }

    /// The plugin that owns a widget. No other gets its content.
    pub struct FilePlugin {
        pub id: String,
        pub kind: String,
    }

    /// `board.export`
    pub struct ExportBoard {
        pub session_key: String,
        pub agent_id: Option<String>,
        /// Include each widget's `localStorage`.
        pub with_storage: Option<bool>,
    }

    /// `board.import`: adds a file's tabs and widgets to a board, as one change.
    pub struct ImportBoard {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub board: Value,
        /// Leave out an invalid widget with a note, instead of refusing the file.
        pub skip_invalid: Option<bool>,
    }
}
