//! The audit log.

use crate::wire;

wire! {
    pub struct AuditEntry {
        pub id: i64,
        pub at: i64,
        /// A subject and what befell it, such as `grant.allowed`.
        pub action: String,
        /// The token's name, or that of the token that a browser or an agent acts for. Empty for a stranger.
        pub person: String,
        /// The browser or agent that acted for the person.
        pub through: Option<String>,
        pub session_key: Option<String>,
        pub text: String,
    }

    /// Newest first.
    pub struct AuditPage {
        pub entries: Vec<AuditEntry>,
        pub has_more: bool,
    }
}

wire! { closed
    /// `audit.list`
    pub struct ListAudit {
        /// Only entries older than the one with this id.
        pub before: Option<i64>,
        pub limit: Option<u32>,
        /// Only entries that hold this text.
        pub search: Option<String>,
    }
}
