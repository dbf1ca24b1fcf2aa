//! Sources: the OpenClaw gateways that are attached to this one, or were imported into it.

use crate::wire;

wire! { words
    pub enum SourceState {
        Connecting,
        /// It is connected, and reading what it has missed.
        Syncing,
        Connected,
        Offline,
        /// Someone at the source has to approve this device.
        Pairing,
        /// The source will not take the credential.
        Refused,
        /// Only imported, or no longer attached.
        Detached,
    }
}

wire! {
    pub struct Source {
        /// Its sessions' keys are `agent:<agentId>@<name>:<rest>`.
        pub name: String,
        pub state: SourceState,
        /// What is wrong, and what to do about it.
        pub problem: Option<String>,
        pub url: Option<String>,
        /// The folder that was last imported.
        pub folder: Option<String>,
        pub imported_at: Option<i64>,
    }

    /// `sources.list`
    pub struct SourceList {
        pub sources: Vec<Source>,
        pub importing: Option<ImportProgress>,
    }

    #[derive(Default, Copy)]
    pub struct ImportProgress {
        pub read_bytes: u64,
        pub total_bytes: u64,
    }

    /// What `sources.import` added or changed, or in a dry run would have.
    #[derive(Default)]
    pub struct ImportReport {
        pub source: String,
        pub sessions: usize,
        pub messages: usize,
        pub subagent_runs: usize,
        pub widgets: usize,
        pub documents: usize,
        pub schedules: usize,
        /// What could not come in, each with its file and line.
        pub problems: Vec<String>,
        /// What was left alone on purpose, or read from elsewhere.
        pub notes: Vec<String>,
    }
}

wire! { closed
    /// `sources.attach`
    #[derive(Default)]
    pub struct AttachSource {
        /// Unset, it is that of the source with the same sessions or address, or else a new one.
        pub name: Option<String>,
        pub url: String,
        /// The source's shared token or password.
        pub token: Option<String>,
        /// The 32 secret bytes of an Ed25519 key, in base64url. Unset, this gateway uses a key of its own.
        pub device_key: Option<String>,
        pub device_token: Option<String>,
        /// What the device token is good for.
        pub device_scopes: Option<Vec<String>>,
        /// The SHA-256 of the one certificate to trust, in place of the system's authorities.
        pub fingerprint: Option<String>,
    }

    /// `sources.detach`
    pub struct SourceRef {
        pub name: String,
    }

    /// `sources.import`. Paths are on the gateway's machine.
    pub struct ImportSource {
        pub folder: String,
        pub name: Option<String>,
        /// The retired custom root of canvas documents.
        pub canvas_root: Option<String>,
        pub dry_run: Option<bool>,
    }
}
