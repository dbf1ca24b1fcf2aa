//! Nodes, and the three gates that a command passes on its way to one.

pub mod approval;
pub mod calls;
pub mod documents;
mod gates;
mod links;

use std::sync::{Arc, OnceLock};

use pegboard_core::nodes::{self, Policy, Record};
use pegboard_core::now_ms;
use pegboard_core::text::check_length;
use pegboard_protocol::access::Scope;
use pegboard_protocol::nodes::*;
use pegboard_protocol::{Error, Nothing, Result};
use serde_json::{Value, json};

pub use self::links::offering_of;
use crate::access::devices;
use crate::hub::Audience;
use crate::{Caller, Ops};

pub struct Nodes {
    policy: Policy,
    links: links::Links,
    /// Signs the scoped URLs, which therefore die with the process.
    url_key: OnceLock<String>,
}

impl Nodes {
    pub fn new(policy: Policy) -> Self {
        Self { policy, links: Default::default(), url_key: OnceLock::new() }
    }
}

impl Ops {
    pub(crate) fn all_nodes(&self) -> Result<Vec<Node>> {
        Ok(self.store.read_now(nodes::all)?.iter().map(|record| self.node_of(record)).collect())
    }

    fn node_of(&self, record: &Record) -> Node {
        let Record { identity, declared, approved, .. } = record;
        let gates_of = |command: &String| CommandGates {
            command: command.clone(),
            approved: approved.commands.contains(command),
            allowed: self.nodes.policy.allows(&identity.platform, command),
            refusal: self.pass_gates(record, command).err().map(|refusal| refusal.message),
        };
        let gates: Vec<_> = declared.commands.iter().map(gates_of).collect();
        let passing = gates.iter().filter(|gates| gates.refusal.is_none());
        let connected_at_ms = self.nodes.links.connected_at(&identity.node_id);
        let pending = record.asking.as_ref().map(|_| declared);
        Node {
            identity: identity.clone(),
            offering: Offering {
                caps: &declared.caps & &approved.caps,
                commands: passing.map(|gates| gates.command.clone()).collect(),
            },
            paired: devices::is_paired_node(self, &identity.node_id),
            connected: connected_at_ms.is_some(),
            approval_state: record.approval_state(),
            pending_request_id: record.asking.clone().map(|(id, _)| id),
            pending_declared_caps: pending.map(|it| it.caps.clone()),
            pending_declared_commands: pending.map(|it| it.commands.clone()),
            created_at_ms: record.created_at,
            approved_at_ms: record.approved_at,
            last_seen_at_ms: connected_at_ms.map_or(record.last_seen_at, |_| now_ms()),
            connected_at_ms,
            gates,
        }
    }

    pub(crate) fn nodes_changed(&self) {
        self.hub.emit(Audience::Holders(Scope::Read), "node.changed", &Nothing {});
    }
}

fn unknown() -> Error {
    Error::invalid("nodeId: there is no such node; `pegboard nodes status` lists them")
}

pub async fn list(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<NodeList> {
    Ok(NodeList { ts: now_ms(), nodes: ops.all_nodes()? })
}

pub async fn describe(ops: &Arc<Ops>, _: &Caller, NodeId { node_id }: NodeId) -> Result<NodeDescription> {
    let record = ops.store.read_now(|db| nodes::find(db, &node_id))?.ok_or_else(unknown)?;
    Ok(NodeDescription { ts: now_ms(), node: ops.node_of(&record) })
}

pub async fn rename(ops: &Arc<Ops>, _: &Caller, request: RenameNode) -> Result<RenameNode> {
    let request = RenameNode { display_name: links::plain(&request.display_name), ..request };
    check_length("displayName", &request.display_name, 1, links::MAX_NAME_CHARACTERS)?;
    let RenameNode { node_id, display_name } = request.clone();
    ops.write(move |_, tx| {
        let mut record = nodes::find(tx, &node_id)?.ok_or_else(unknown)?;
        record.given_name = Some(display_name);
        record.identity.display_name.clone_from(&record.given_name);
        nodes::save(tx, &record)
    })
    .await?;
    ops.nodes_changed();
    Ok(request)
}

/// OpenClaw's nodes report such things as their presence. Nothing here acts on them, and the answer says so.
pub async fn event(_: &Arc<Ops>, _: &Caller, NodeEvent { event }: NodeEvent) -> Result<Value> {
    Ok(json!({ "ok": true, "event": event, "handled": false }))
}
