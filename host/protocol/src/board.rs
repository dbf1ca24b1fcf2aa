//! A board as clients see it, and its events.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::wire;

wire! { words
    #[derive(Default)]
    pub enum ChatDock {
        Left,
        #[default]
        Right,
        Bottom,
        Hidden,
    }

    pub enum Presentation {
        Card,
        FullBleed,
        Frameless,
    }

    pub enum HeightMode {
        Auto,
        Fixed,
    }

    pub enum GrantState {
        None,
        Pending,
        Granted,
        Rejected,
    }

    pub enum ContentKind {
        Html,
        Plugin,
    }

    pub enum ContentOwner {
        Html,
        Plugin,
        Registered,
    }

    pub enum AuthorKind {
        Person,
        Agent,
    }
}

wire! { closed
    /// What a widget asks to reach.
    #[derive(Default, PartialEq, Eq)]
    pub struct Declared {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[ts(as = "Option<Vec<String>>")]
        pub net_origins: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[ts(as = "Option<Vec<String>>")]
        pub tools: Vec<String>,
    }
}

impl Declared {
    pub fn is_empty(&self) -> bool {
        self.net_origins.is_empty() && self.tools.is_empty()
    }
}

wire! { tagged "type", "kebab-case";
    /// How a widget is drawn, when it is not a sandboxed document at `frameUrl`.
    pub enum View {
        /// Drawn by the page, from `report` or else from the widget's `props`.
        Report {
            #[ts(as = "Option<crate::report::Report>")]
            report: Option<serde_json::Value>,
        },
        /// A website. It has a `frameUrl` once a person has accepted its origin.
        Site { url: String, origin: String, accepted: bool },
        /// A live picture of a browser tab, from `stream.open`. `awaits` is an origin that a person has yet to accept.
        Stream { url: Option<String>, awaits: Option<String> },
        /// Its plugin is off, paused or gone. The content is kept.
        Unavailable { plugin_id: String, reason: String },
    }
}

wire! { tagged "kind", "snake_case";
    pub enum ViewCommand {
        FocusTab { tab_id: String },
        /// `hidden` expands the board, and `right` splits it.
        SetChatDock { dock: ChatDock },
    }
}

wire! {
    pub struct Snapshot {
        pub session_key: String,
        pub revision: u32,
        pub tabs: Vec<Tab>,
        /// In the order of their tabs, then of their positions.
        pub widgets: Vec<Widget>,
        /// In the answer to a put.
        pub resolved_widget_name: Option<String>,
        /// What a put repaired, or what an undo or an import did.
        pub notes: Option<Vec<String>>,
    }

    pub struct Tab {
        pub tab_id: String,
        pub title: String,
        pub position: usize,
        pub chat_dock: ChatDock,
    }

    pub struct Widget {
        pub name: String,
        pub tab_id: String,
        pub title: Option<String>,
        pub position: usize,
        pub size_w: u8,
        pub size_h: u8,
        pub revision: u32,
        pub instance_id: String,
        pub content_kind: ContentKind,
        pub content_owner: ContentOwner,
        pub registered_content_kind: Option<String>,
        pub plugin_kind: Option<String>,
        pub kind_label: Option<String>,
        #[ts(as = "Option<serde_json::Value>")]
        pub props: Option<Arc<RawValue>>,
        pub presentation: Option<Presentation>,
        /// A document's height follows its content unless this is `fixed`.
        pub height_mode: Option<HeightMode>,
        pub grant_state: GrantState,
        /// It hosts someone else's app, which runs without its reach until that is granted.
        pub embeds: Option<bool>,
        /// Why the session's mode rejected the request.
        pub grant_reason: Option<String>,
        /// A person took its grant back, and may give it again.
        pub revoked: Option<bool>,
        /// The origin of its website, once that may load.
        pub accepted_origin: Option<String>,
        pub declared: Option<Declared>,
        pub declared_summary: Option<Vec<String>>,
        /// Each thing asked for, in plain words.
        pub asks: Option<Vec<String>>,
        pub view: Option<View>,
        /// This and the fields below come only from `board.get`, and only when the widget may run.
        pub frame_url: Option<String>,
        pub view_ticket: Option<String>,
        pub view_ticket_ttl_ms: Option<u32>,
        /// Changes when the same content would be drawn differently, as after its plugin is updated.
        pub view_generation: Option<String>,
    }

    pub struct Author {
        pub kind: AuthorKind,
        pub name: String,
    }

    pub struct Revision {
        pub revision: u32,
        pub author: Author,
        pub at: i64,
        pub summary: String,
    }

    /// `board.history`, newest first.
    pub struct History {
        pub session_key: String,
        pub revisions: Vec<Revision>,
    }

    /// The event `board.changed`.
    pub struct BoardChanged {
        pub session_key: String,
        pub revision: u32,
        pub widget: Option<String>,
    }

    /// The event `board.command`.
    pub struct BoardCommand {
        pub session_key: String,
        pub agent_id: String,
        pub command: ViewCommand,
    }

    /// The event `board.feed.changed`. Without a subject, it is about all of them.
    pub struct FeedChanged {
        pub feed: String,
        pub subject: Option<String>,
    }
}
