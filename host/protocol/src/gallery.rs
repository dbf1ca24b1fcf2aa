//! Finding boards, sessions and widgets, and a board's preview.

use std::collections::BTreeMap;

use crate::board::Snapshot;
use crate::sessions::Session;
use crate::wire;

wire! { words
    #[derive(Default)]
    pub enum BoardOrder {
        #[default]
        Activity,
        Title,
    }
}

wire! { closed
    /// `board.list`
    pub struct ListBoards {
        /// Words, each of which must be in the session's name, its author or a widget's title.
        pub search: Option<String>,
        pub author: Option<String>,
        pub sort: Option<BoardOrder>,
        pub limit: Option<usize>,
        pub offset: Option<usize>,
    }

    /// `board.find`
    pub struct FindByName {
        pub search: String,
    }
}

wire! {
    pub struct BoardPage {
        pub boards: Vec<BoardSummary>,
        pub total_count: usize,
        /// Of all boards, whatever the search.
        pub authors: Vec<String>,
    }

    pub struct BoardSummary {
        pub session: Session,
        pub revision: u32,
        pub tab_count: usize,
        pub widget_count: usize,
        /// The widget titles that have a word of the search.
        pub matches: Vec<String>,
    }

    /// `board.find`: the best few of each.
    pub struct FoundByName {
        pub sessions: Vec<Session>,
        pub widgets: Vec<FoundWidget>,
    }

    pub struct FoundWidget {
        pub session: Session,
        pub name: String,
        pub title: String,
        pub tab_id: String,
    }

    /// `board.preview`. It holds no ticket.
    pub struct BoardPreview {
        pub board: Snapshot,
        /// By name, the HTML of the first tab's widgets that ask for nothing, as far as it fits.
        pub documents: BTreeMap<String, String>,
    }
}
