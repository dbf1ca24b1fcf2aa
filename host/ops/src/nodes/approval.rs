//! The second gate: a person approves the commands that a node declares.

use std::sync::Arc;

use pegboard_core::audit::Entry;
use pegboard_core::nodes::{self, Record};
use pegboard_core::now_ms;
use pegboard_core::text::listed;
use pegboard_protocol::access::Scope;
use pegboard_protocol::connect::Role;
use pegboard_protocol::devices::PairingId;
use pegboard_protocol::nodes::{NodeId, NodePairings, NodeRequest};
use pegboard_protocol::{Error, Nothing, Result};
use serde_json::{Value, json};

use crate::access::devices;
use crate::hub::Audience;
use crate::{Caller, Ops};

pub(super) const PAIRERS: Audience = Audience::Holders(Scope::Pairing);

impl Ops {
    pub(crate) fn node_requests(&self) -> Result<Vec<NodeRequest>> {
        Ok(self.store.read_now(nodes::all)?.iter().filter_map(Record::request).collect())
    }
}

pub async fn list(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<NodePairings> {
    let mut paired = ops.all_nodes()?;
    paired.retain(|node| node.approved_at_ms.is_some());
    Ok(NodePairings { pending: ops.node_requests()?, paired })
}

pub async fn approve(ops: &Arc<Ops>, caller: &Caller, PairingId { request_id }: PairingId) -> Result<Value> {
    let record = decide(ops, caller, &request_id, true).await?;
    Ok(json!({ "requestId": request_id, "node": ops.node_of(&record) }))
}

pub async fn reject(ops: &Arc<Ops>, caller: &Caller, PairingId { request_id }: PairingId) -> Result<Value> {
    let record = decide(ops, caller, &request_id, false).await?;
    Ok(json!({ "requestId": request_id, "nodeId": record.identity.node_id }))
}

async fn decide(ops: &Arc<Ops>, caller: &Caller, request_id: &str, approves: bool) -> Result<Record> {
    let (caller, id) = (caller.clone(), request_id.to_owned());
    let saved = ops.write(move |_, tx| {
        let waiting = nodes::by_request(tx, &id)?.and_then(|record| Some((record.request()?, record)));
        let (request, mut record) = waiting.ok_or_else(|| {
            Error::invalid(
                "requestId: no such request is waiting; `pegboard nodes pending` lists those that are",
            )
        })?;
        let (action, verb) =
            if approves { ("node.approved", "Approved") } else { ("node.rejected", "Rejected") };
        let (node, commands) =
            (&request.identity, listed(request.offering.commands.iter().map(String::as_str)));
        let text = format!("{verb} for {} ({:.12}): {commands}", node.name(), node.node_id);
        Entry::new(&caller, action, text).save(tx)?;
        if approves {
            request.required_approve_scopes.iter().try_for_each(|&scope| caller.require(scope))?;
            (record.approved, record.approved_at) = (request.offering, Some(now_ms()));
        }
        record.asking = None;
        nodes::save(tx, &record)?;
        Ok(record)
    });
    let record = saved.await?;

    let (node_id, decision) = (&record.identity.node_id, if approves { "approved" } else { "rejected" });
    let event = json!({ "requestId": request_id, "nodeId": node_id, "decision": decision, "ts": now_ms() });
    let own: Vec<_> = (ops.nodes.links.0.lock().iter())
        .filter(|(_, link)| link.node_id == *node_id)
        .map(|(&connection, _)| Audience::Connection(connection))
        .collect();
    for audience in own.into_iter().chain([PAIRERS]) {
        ops.hub.emit(audience, "node.pair.resolved", &event);
    }
    ops.inbox_changed();
    ops.nodes_changed();
    Ok(record)
}

/// A device that is an operator too stays one.
pub async fn remove(ops: &Arc<Ops>, caller: &Caller, NodeId { node_id }: NodeId) -> Result<NodeId> {
    let entry = Entry::new(caller, "node.removed", format!("Removed the node {node_id}"));
    ops.write(move |ops, tx| {
        if !devices::unpair(ops, tx, &node_id, Role::Node)? {
            return Err(super::unknown().into());
        }
        entry.save(tx)?;
        Ok(NodeId { node_id })
    })
    .await
}
