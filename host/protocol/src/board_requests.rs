//! The requests that read and change a board, and those that a widget makes through its ticket.

use serde_json::Value;

use crate::board::{ChatDock, Declared, HeightMode, Presentation};
use crate::wire;

wire! { words
    pub enum Size {
        Sm,
        Md,
        Lg,
        Xl,
        Full,
    }

    pub enum Decision {
        Granted,
        Rejected,
    }
}

wire! { tagged "kind", "snake_case";
    pub enum Op {
        TabCreate { tab_id: String, title: String, chat_dock: Option<ChatDock> },
        TabUpdate { tab_id: String, title: Option<String>, chat_dock: Option<ChatDock>, position: Option<usize> },
        TabDelete { tab_id: String },
        TabsReorder { tab_ids: Vec<String> },
        WidgetMove { name: String, tab_id: Option<String>, position: Option<usize>, after: Option<String> },
        WidgetResize { name: String, size_w: i64, size_h: i64, height_mode: Option<HeightMode> },
        WidgetRename { name: String, title: String },
        WidgetRemove { name: String },
    }
}

wire! { tagged "kind", "kebab-case";
    pub enum Content {
        Html { html: String },
        Plugin { plugin_kind: String, props: Option<Value> },
        Registered { content_kind: String, source: String },
        /// A copy of a chat's preview.
        CanvasDoc { doc_id: String },
    }
}

wire! { closed
    /// `board.get` and `board.history`
    pub struct BoardRef {
        pub session_key: String,
        pub agent_id: Option<String>,
    }

    /// `board.update`
    pub struct UpdateBoard {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub ops: Vec<Op>,
    }

    #[derive(Default)]
    pub struct Placement {
        pub tab_id: Option<String>,
        pub size: Option<Size>,
        pub after: Option<String>,
    }

    /// `board.widget.put`
    pub struct PutWidget {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub name: String,
        pub content: Content,
        pub title: Option<String>,
        pub presentation: Option<Presentation>,
        pub height_mode: Option<HeightMode>,
        pub placement: Option<Placement>,
        pub declared: Option<Declared>,
        /// Present when `name` was made from the title: a widget with another title then keeps that name.
        pub generated_identity: Option<Value>,
    }

    /// `board.widget.grant`
    pub struct DecideGrant {
        pub session_key: String,
        pub agent_id: Option<String>,
        pub name: String,
        pub decision: Decision,
        pub revision: u32,
        pub instance_id: String,
    }

    /// `board.origin.accept`: lets this session's websites load from an origin.
    pub struct AcceptOrigin {
        pub session_key: String,
        pub origin: String,
    }

    /// `board.event`: a ticket, or else a session and a widget.
    pub struct WidgetEvent {
        pub ticket: Option<String>,
        pub session_key: Option<String>,
        pub agent_id: Option<String>,
        pub widget: Option<String>,
        pub payload: Value,
    }

    /// `board.prompt.authorize`, which answers `{confirmationRequired}`.
    pub struct TicketRef {
        pub ticket: String,
    }

    /// `board.prompt.send`. Without the `prompt` grant, a person must have `confirmed` the text.
    pub struct SendPrompt {
        pub ticket: String,
        pub text: String,
        pub confirmed: Option<bool>,
    }

    /// `board.data.read`
    pub struct ReadFeed {
        pub ticket: String,
        pub binding_id: String,
        pub params: Option<Value>,
    }

    /// `board.action`
    pub struct RunAction {
        pub ticket: String,
        pub action: String,
        pub job_id: Option<String>,
        pub params: Option<Value>,
    }

    /// `board.widget.message`: from a document to the plugin that owns its kind.
    pub struct WidgetMessage {
        pub ticket: String,
        pub message: Value,
    }
}
