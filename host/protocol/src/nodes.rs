//! Nodes: devices that run commands for the gateway.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::access::Scope;
use crate::wire;

wire! { words
    pub enum ApprovalState {
        Approved,
        PendingApproval,
        /// It has declared more than was approved.
        PendingReapproval,
        Unapproved,
    }
}

wire! { closed
    /// `node.describe` and `node.pair.remove`
    pub struct NodeId {
        pub node_id: String,
    }

    /// `node.rename`
    pub struct RenameNode {
        pub node_id: String,
        pub display_name: String,
    }
}

wire! {
    /// What a node offers.
    #[derive(Default, PartialEq)]
    pub struct Offering {
        pub caps: BTreeSet<String>,
        pub commands: BTreeSet<String>,
    }

    /// What a node says of itself.
    #[derive(Default, PartialEq)]
    pub struct NodeIdentity {
        pub node_id: String,
        pub display_name: Option<String>,
        pub platform: String,
        pub version: String,
        pub device_family: Option<String>,
        pub client_id: String,
        pub client_mode: String,
    }

    /// The event `node.pair.requested`.
    pub struct NodeRequest {
        pub request_id: String,
        #[serde(flatten)]
        pub identity: NodeIdentity,
        #[serde(flatten)]
        pub offering: Offering,
        pub required_approve_scopes: Vec<Scope>,
        pub ts: i64,
    }

    /// Where one declared command stands at the second and third gates.
    pub struct CommandGates {
        pub command: String,
        pub approved: bool,
        pub allowed: bool,
        /// Names the first gate that stops it, and how to pass it.
        pub refusal: Option<String>,
    }

    #[ts(rename = "PairedNode")]
    pub struct Node {
        #[serde(flatten)]
        pub identity: NodeIdentity,
        /// What has passed every gate.
        #[serde(flatten)]
        pub offering: Offering,
        pub gates: Vec<CommandGates>,
        pub paired: bool,
        pub connected: bool,
        pub approval_state: ApprovalState,
        pub pending_request_id: Option<String>,
        pub pending_declared_caps: Option<BTreeSet<String>>,
        pub pending_declared_commands: Option<BTreeSet<String>>,
        pub created_at_ms: i64,
        pub approved_at_ms: Option<i64>,
        pub connected_at_ms: Option<i64>,
        pub last_seen_at_ms: i64,
    }

    /// `node.list`
    pub struct NodeList {
        pub ts: i64,
        pub nodes: Vec<Node>,
    }

    /// `node.describe`
    pub struct NodeDescription {
        pub ts: i64,
        #[serde(flatten)]
        pub node: Node,
    }

    /// `node.pair.list`
    pub struct NodePairings {
        pub pending: Vec<NodeRequest>,
        pub paired: Vec<Node>,
    }

    /// `node.invoke`. Open to unknown fields, since OpenClaw's clients add where a turn came from.
    #[derive(Default)]
    pub struct InvokeNode {
        pub node_id: String,
        pub command: String,
        pub params: Option<Value>,
        pub timeout_ms: Option<u32>,
        pub idempotency_key: Option<String>,
        pub session_key: Option<String>,
    }

    /// `node.invoke.result`
    pub struct NodeResult {
        pub id: String,
        pub node_id: String,
        pub ok: bool,
        pub payload: Option<Value>,
        #[serde(rename = "payloadJSON")]
        pub payload_json: Option<String>,
        pub error: Option<NodeError>,
    }

    #[derive(Default)]
    pub struct NodeError {
        pub code: Option<String>,
        pub message: Option<String>,
    }

    /// `node.event`
    pub struct NodeEvent {
        pub event: String,
    }

    /// `node.pluginSurface.refresh` and `plugin.surface.refresh`
    pub struct RefreshSurface {
        pub surface: String,
    }

    /// Put in front of a hosted document's path, each opens it.
    pub struct SurfaceUrls {
        pub canvas: String,
    }
}

impl NodeIdentity {
    /// What people call it.
    pub fn name(&self) -> &str {
        self.display_name.as_deref().unwrap_or(&self.node_id[..self.node_id.floor_char_boundary(12)])
    }
}
