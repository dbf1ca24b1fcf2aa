//! What each node has declared, and how much of that a person has approved.

mod policy;

use pegboard_protocol::access::Scope;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::nodes::{ApprovalState, NodeIdentity, NodeRequest, Offering};
pub use policy::{Policy, is_command, is_for_panel};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::json_rows::json_rows;
use crate::{Stored, Tx, now_ms};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub identity: NodeIdentity,
    /// An operator's name for it, which outlasts the node's own.
    pub given_name: Option<String>,
    pub declared: Offering,
    pub approved: Offering,
    pub approved_at: Option<i64>,
    /// The id and time of the request to approve exactly `declared`.
    pub asking: Option<(String, i64)>,
    pub created_at: i64,
    pub last_seen_at: i64,
}

impl Record {
    /// A request that waits keeps its id only while it is about the same, so nobody approves what they did not see.
    pub fn declare(&mut self, mut identity: NodeIdentity, declared: Offering) {
        let is_covered = self.approved_at.is_some()
            && declared.commands.is_subset(&self.approved.commands)
            && declared.caps.is_subset(&self.approved.caps);
        let waiting = self.asking.take().filter(|_| declared == self.declared);
        self.asking = (!is_covered).then(|| waiting.unwrap_or((uuid::Uuid::new_v4().to_string(), now_ms())));
        identity.display_name = self.given_name.clone().or(identity.display_name);
        (self.identity, self.declared, self.last_seen_at) = (identity, declared, now_ms());
    }

    pub fn request(&self) -> Option<NodeRequest> {
        let (request_id, ts) = self.asking.clone()?;
        let commands = &self.declared.commands;
        let for_commands =
            if commands.iter().all(|it| is_for_panel(it)) { Scope::Write } else { Scope::Admin };
        Some(NodeRequest {
            request_id,
            identity: self.identity.clone(),
            offering: self.declared.clone(),
            required_approve_scopes: [Some(Scope::Pairing), commands.first().map(|_| for_commands)]
                .into_iter()
                .flatten()
                .collect(),
            ts,
        })
    }

    pub fn approval_state(&self) -> ApprovalState {
        match (&self.asking, self.approved_at) {
            (None, Some(_)) => ApprovalState::Approved,
            (None, None) => ApprovalState::Unapproved,
            (Some(_), Some(_)) => ApprovalState::PendingReapproval,
            (Some(_), None) => ApprovalState::PendingApproval,
        }
    }
}

fn select(db: &Connection, clause: &str, values: impl rusqlite::Params) -> Stored<Vec<Record>> {
    json_rows(db, &format!("SELECT details FROM nodes {clause}"), values)
}

/// Oldest first.
pub fn all(db: &Connection) -> Stored<Vec<Record>> {
    select(db, "ORDER BY details ->> 'created_at'", [])
}

pub fn find(db: &Connection, node_id: &str) -> Stored<Option<Record>> {
    Ok(select(db, "WHERE node_id = ?", [node_id])?.pop())
}

pub fn by_request(db: &Connection, request_id: &str) -> Stored<Option<Record>> {
    Ok(select(db, "WHERE details ->> '$.asking[0]' = ?", [request_id])?.pop())
}

pub fn save(tx: &Tx, record: &Record) -> Stored<()> {
    tx.execute("INSERT OR REPLACE INTO nodes VALUES (?, ?)", [&record.identity.node_id, &to_json(record)])?;
    Ok(())
}

pub fn remove(tx: &Tx, node_id: &str) -> Stored<()> {
    tx.execute("DELETE FROM nodes WHERE node_id = ?", [node_id])?;
    Ok(())
}
