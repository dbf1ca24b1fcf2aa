//! Tool calls that wait for a person.

use serde_json::Value;

use crate::board_requests::Decision;
use crate::plugins::Effect;
use crate::wire;

wire! { tagged "type", "kebab-case";
    /// What a call would do, in a form that a person can judge.
    pub enum Deed {
        Command { command: String, folder: String },
        /// With an `origin`, a yes accepts it for the rest of the session.
        Fetch { url: String, origin: Option<String> },
        Edit { edits: Vec<FileEdit> },
        /// A yes lasts for the rest of the session. `text` completes "The agent wants to".
        Leave { plugin: String, key: String, text: String },
    }
}

wire! {
    #[ts(rename = "ProposedEdit")]
    pub struct FileEdit {
        pub path: String,
        pub before: String,
        pub after: String,
    }

    pub struct Approval {
        pub id: String,
        pub session_key: String,
        /// The credential that the agent came with.
        pub agent: String,
        pub tool: String,
        pub effect: Effect,
        pub args: Value,
        pub deed: Option<Deed>,
        pub expires_at: i64,
    }

    /// `approvals.list`, and the event `approvals.changed`.
    pub struct ApprovalList {
        pub approvals: Vec<Approval>,
    }
}

wire! { closed
    /// `approvals.resolve`
    pub struct ResolveApproval {
        pub id: String,
        pub decision: Decision,
    }
}
