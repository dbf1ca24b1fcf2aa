//! The files in agents' workspaces: looking at them, sharing one, and what a session changed.

use crate::wire;

wire! { closed
    /// `files.read`
    pub struct ReadFile {
        pub session_key: String,
        /// Within the workspace of the session's agent. Unset, the workspace itself.
        pub path: Option<String>,
    }

    /// `files.share`
    #[derive(schemars::JsonSchema)]
    pub struct ShareFile {
        /// Relative to the agent's workspace, or else the full path of a file in any agent's.
        #[serde(alias = "filePath")]
        pub path: String,
        /// Unset, the default agent.
        pub agent_id: Option<String>,
        /// Ten minutes unless given, and a day at most.
        pub expires_in_seconds: Option<u32>,
    }
}

wire! { tagged "type", "camelCase";
    pub enum FileContent {
        Folder { entries: Vec<FolderEntry>, has_more: bool },
        /// `text` is only the beginning when `isCut`.
        Text { text: String, bytes: u64, is_cut: bool },
        /// A `data:` URL.
        Image { url: String, bytes: u64 },
        Other { bytes: u64 },
    }
}

wire! {
    pub struct FolderEntry {
        pub name: String,
        pub is_folder: bool,
        pub bytes: u64,
    }

    /// Opening either link uses up both.
    #[derive(schemars::JsonSchema)]
    pub struct SharedFile {
        pub url: String,
        pub view_url: String,
        pub filename: String,
        pub expires_at: i64,
    }

    /// Changes to a file that followed one another, as one.
    pub struct FileEdit {
        pub id: i64,
        pub path: String,
        pub at: i64,
        pub is_new: bool,
        /// Absent when the texts were too large to keep, or the old one was not text.
        pub before: Option<String>,
        pub after: Option<String>,
    }

    /// `files.edits`, the latest first.
    pub struct FileEdits {
        pub edits: Vec<FileEdit>,
    }

    /// The event `files.changed`.
    pub struct FilesChanged {
        pub session_key: String,
    }
}
