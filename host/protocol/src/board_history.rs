//! Looking into a board's past, and going back.

use crate::wire;

wire! { words
    pub enum DifferenceKind {
        Added,
        Removed,
        Changed,
    }
}

wire! { closed
    /// `board.undo`. With no revision, it takes the caller's latest change, or else anyone's.
    pub struct UndoChange {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub revision: Option<u32>,
    }

    /// `board.change` and `board.restore`
    pub struct RevisionRef {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub revision: u32,
    }

    /// `board.widget.duplicate` and `board.widget.revoke`
    pub struct WidgetRef {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub name: String,
    }

    /// `board.widget.source`
    pub struct ReadSource {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub name: String,
        /// As it was at this revision of the board.
        pub revision: Option<u32>,
    }
}

wire! {
    pub struct Difference {
        pub kind: DifferenceKind,
        pub text: String,
        /// The widget whose source differs, if one does.
        pub widget: Option<String>,
    }

    /// `board.change`
    pub struct ChangeDetail {
        pub differences: Vec<Difference>,
        /// Something of it still stands.
        pub can_undo: bool,
        /// The board is no longer as this change left it.
        pub can_restore: bool,
    }

    pub struct WidgetSource {
        /// HTML, a kind's source, or props as indented JSON.
        pub source: String,
        /// For a widget that is not granted now: its latest version in the history that was.
        pub last_granted: Option<GrantedSource>,
    }

    pub struct GrantedSource {
        pub source: String,
        pub asks: Vec<String>,
    }
}
