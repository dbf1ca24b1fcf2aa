//! What the gateway says about itself.

use crate::wire;

wire! {
    /// `status`
    #[derive(schemars::JsonSchema)]
    pub struct Status {
        pub runtime_version: String,
        pub pid: u32,
        pub uptime_ms: u64,
        pub sessions: SessionsInBrief,
        /// The sockets that have signed in.
        pub clients: usize,
    }

    #[derive(schemars::JsonSchema)]
    pub struct SessionsInBrief {
        /// Of those that are not archived.
        pub count: u32,
        pub recent: Vec<RecentSession>,
    }

    #[derive(schemars::JsonSchema)]
    pub struct RecentSession {
        pub key: String,
        pub updated_at: i64,
        /// In milliseconds.
        pub age: i64,
    }
}
