//! Everything that waits for a person's decision, in one list.

use crate::approvals::Approval;
use crate::board_requests::Decision;
use crate::devices::PairingRequest;
use crate::nodes::NodeRequest;
use crate::wire;

wire! { tagged "type", "kebab-case";
    pub enum Matter {
        /// A tool call, or an ACP agent's request for permission.
        Call { approval: Approval },
        /// A widget that asks for access.
        Grant { widget: String, title: Option<String>, asks: Vec<String> },
        /// A website whose origin has not been accepted. Rejecting it takes it off the board.
        Site { widget: String, url: String, origin: String },
        Pairing { request: PairingRequest },
        /// A paired node whose commands have not been approved.
        Node { request: NodeRequest },
    }
}

wire! {
    pub struct InboxItem {
        /// Names exactly what was listed: a widget that is saved again gets another.
        pub id: String,
        pub session_key: Option<String>,
        /// When it counts as rejected. A widget waits, without running, for as long as it takes.
        pub expires_at: Option<i64>,
        pub matter: Matter,
    }

    /// `inbox.list`, with what expires first. The event `inbox.changed` says to read it again.
    pub struct Inbox {
        pub items: Vec<InboxItem>,
        /// More widgets wait, and are listed as these are decided.
        pub has_more: bool,
    }
}

wire! { closed
    /// `inbox.decide`
    pub struct DecideItem {
        pub id: String,
        pub decision: Decision,
    }
}
