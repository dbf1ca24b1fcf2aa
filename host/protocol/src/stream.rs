//! The `stream` view: a live picture of a browser tab. Its socket carries JPEGs as binary messages,
//! [`StreamState`] and [`StreamNews`] to the page, and [`StreamInput`] from it.

use crate::wire;

wire! { closed
    /// `stream.open`, for a widget or else for the side panel of a kind.
    pub struct OpenStream {
        pub session_key: String,
        pub widget: Option<String>,
        pub panel: Option<String>,
    }

    /// `stream.origins.allow` and `stream.origins.revoke`
    pub struct OriginRef {
        pub origin: String,
    }

    #[derive(Copy, PartialEq, Eq)]
    pub struct Viewport {
        pub width: u32,
        pub height: u32,
    }

    pub struct TouchPoint {
        pub id: u32,
        pub x: f32,
        pub y: f32,
    }
}

wire! {
    pub struct StreamOpened {
        /// A WebSocket's path, good once and for 30 seconds.
        pub path: String,
    }

    /// `stream.panels`
    pub struct StreamPanels {
        pub panels: Vec<StreamPanel>,
    }

    pub struct StreamPanel {
        pub kind: String,
        pub label: String,
    }

    /// `stream.origins.list`: the private origins that the browser may open.
    pub struct AllowedOrigins {
        pub origins: Vec<AllowedOrigin>,
    }

    pub struct AllowedOrigin {
        pub origin: String,
        pub in_config: bool,
    }

    #[derive(Default)]
    pub struct StreamState {
        /// Without a page, `title` and `text` say why there is none.
        pub page: Option<StreamPage>,
        pub title: Option<String>,
        pub text: Option<String>,
        pub label: Option<String>,
        pub buttons: Vec<StreamButton>,
        /// Opening the stream again is worth a try.
        pub failed: bool,
        pub may_act: bool,
        pub may_allow: bool,
    }

    pub struct StreamButton {
        pub id: String,
        pub label: String,
    }

    #[derive(PartialEq, Eq)]
    pub struct StreamPage {
        pub url: String,
        pub title: String,
        pub loading: bool,
        pub is_popup: bool,
        pub can_go_back: bool,
        pub can_go_forward: bool,
        pub viewport: Viewport,
        pub dialog: Option<PageDialog>,
        pub failure: Option<String>,
        /// Private origins that the page asked for.
        pub blocked: Vec<String>,
    }

    #[derive(PartialEq, Eq)]
    pub struct PageDialog {
        /// `alert`, `confirm`, `prompt` or `beforeunload`.
        pub r#type: String,
        pub message: String,
        pub default_prompt: String,
    }

    /// `button` and `buttons` are as in the DOM. `modifiers` adds up Alt 1, Control 2, Meta 4 and Shift 8.
    pub struct MouseInput {
        pub phase: Phase,
        pub x: f32,
        pub y: f32,
        pub button: i8,
        pub buttons: u8,
        pub clicks: u32,
        pub modifiers: u8,
    }

    pub struct KeyInput {
        /// `move` for a key that repeats because it is held.
        pub phase: Phase,
        pub key: String,
        pub code: String,
        pub key_code: u16,
        /// What it types.
        pub text: Option<String>,
        pub modifiers: u8,
        /// An editing command such as `selectAll`, since shortcuts differ between systems.
        pub command: Option<String>,
    }
}

wire! { words
    pub enum Phase {
        Down,
        Move,
        Up,
    }
}

wire! { tagged "type", "kebab-case";
    pub enum StreamNews {
        State { state: Box<StreamState> },
        /// The pictures that follow are of a tab that the plugin has just named.
        Tab,
        Notice { text: String },
        Copied { text: String },
    }

    pub enum StreamInput {
        /// One for each picture. At most two are on their way.
        Drawn,
        Mouse(MouseInput),
        Wheel { x: f32, y: f32, delta_x: f32, delta_y: f32, modifiers: u8 },
        /// `points` are the fingers that came down, moved or lifted.
        Touch { phase: Phase, points: Vec<TouchPoint> },
        Key(KeyInput),
        Text { text: String },
        /// Text that an input method has not settled yet.
        Compose { text: String },
        Copy,
        Resize(Viewport),
        Navigate { url: String },
        Back,
        Forward,
        Reload,
        StopLoading,
        ClosePopup,
        /// To the page's dialog.
        Answer { accept: bool, text: Option<String> },
        /// One of the plugin's.
        Button { id: String },
    }
}
