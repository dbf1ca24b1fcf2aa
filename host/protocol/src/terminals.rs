//! Shells for administrators.

use crate::wire;

wire! { closed
    /// `terminals.enable`
    pub struct EnableTerminals {
        pub enabled: bool,
    }

    /// `terminals.open`. A credential has one terminal in a session, and gets it again while it runs.
    pub struct OpenTerminal {
        pub session_key: String,
        pub size: TerminalSize,
    }

    /// `terminals.read`, which waits up to 25 seconds for output.
    pub struct ReadTerminal {
        pub id: String,
        /// How many bytes the reader has dealt with.
        pub from: u64,
    }

    /// `terminals.write`
    pub struct WriteTerminal {
        pub id: String,
        pub text: String,
    }

    /// `terminals.resize`
    pub struct ResizeTerminal {
        pub id: String,
        pub size: TerminalSize,
    }

    /// `terminals.close`
    pub struct TerminalRef {
        pub id: String,
    }

    #[derive(Copy)]
    pub struct TerminalSize {
        pub rows: u16,
        pub cols: u16,
    }
}

wire! {
    /// `terminals.status`
    pub struct TerminalSwitch {
        pub enabled: bool,
        /// config.toml decides, and `terminals.enable` is refused.
        pub in_config: bool,
    }

    pub struct TerminalOpened {
        pub id: String,
        pub folder: String,
        /// How many bytes a reader has been given before.
        pub seen: u64,
    }

    pub struct TerminalOutput {
        /// Base64. It may end within a character.
        pub data: String,
        /// The next read's `from`.
        pub next: u64,
        /// Why it ended, once there is no more to read.
        pub ending: Option<String>,
    }
}
