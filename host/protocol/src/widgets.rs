//! What a running widget keeps, and what goes wrong in it.

use std::collections::BTreeMap;

use crate::wire;

wire! { closed
    /// Which `localStorage` a document has. It needs no ticket, so that a page can still save what a widget wrote
    /// after the widget has been replaced or the gateway has restarted.
    pub struct Shelf {
        pub session_key: String,
        /// Tells the session from an earlier one with the same key.
        pub board: i64,
        pub born: u32,
        /// What code with a grant stores is kept from code without one.
        pub granted: bool,
    }

    /// `board.storage.write`. A null value removes its key.
    pub struct WriteStorage {
        pub shelf: Shelf,
        /// One load of one document. A `seq` that it has already reached changes nothing.
        pub writer: String,
        pub seq: u32,
        pub changes: BTreeMap<String, Option<String>>,
    }

    pub struct Fault {
        pub kind: FaultKind,
        pub message: String,
        /// In the author's source.
        pub line: Option<u32>,
        /// What did not load.
        pub url: Option<String>,
    }

    /// `board.widget.report`: a viewer has loaded the document, and this has gone wrong so far.
    pub struct ReportFaults {
        pub ticket: String,
        pub faults: Vec<Fault>,
    }

    /// A tab of a session's board, or without one its chat.
    #[derive(PartialEq)]
    pub struct Place {
        pub session_key: String,
        pub tab_id: Option<String>,
    }

    /// `board.viewing`: all that this connection has on screen.
    pub struct Viewing {
        pub places: Vec<Place>,
    }
}

wire! { words
    pub enum FaultKind {
        Error,
        /// The sandbox refused to load something.
        Blocked,
        Hung,
    }
}

wire! {
    /// `board.storage.get`
    #[derive(Default)]
    pub struct Saved {
        pub revision: u32,
        pub items: BTreeMap<String, String>,
        /// The latest writers, each with the last `seq` that `items` holds.
        pub writers: Vec<(String, u32)>,
    }

    /// What a document starts with.
    pub struct StorageSeed {
        pub shelf: Shelf,
        pub revision: u32,
        pub items: BTreeMap<String, String>,
    }

    /// The event `board.storage.changed`.
    pub struct StorageChanged {
        pub shelf: Shelf,
        pub revision: u32,
        pub writer: String,
        pub seq: u32,
    }

    /// The reported faults again, with the lines that the gateway could find.
    pub struct FaultList {
        pub faults: Vec<Fault>,
    }
}
