//! The one check of a command against all three gates. Each refusal names its gate and the way through it.

use pegboard_core::nodes::{self, Record};
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::{Error, Result};
use serde_json::json;

use crate::Ops;
use crate::access::devices;

impl Ops {
    pub(super) fn node_record(&self, node_id: &str) -> Result<Record> {
        self.store.read_now(|db| nodes::find(db, node_id))?.ok_or_else(|| not_paired(node_id))
    }

    pub(super) fn pass_gates(&self, record: &Record, command: &str) -> Result<()> {
        let Record { identity, declared, approved, asking, .. } = record;
        if !devices::is_paired_node(self, &identity.node_id) {
            return Err(not_paired(identity.name()));
        }
        let name = quoted(identity.name());
        if !declared.commands.contains(command) {
            let offered = listed(declared.commands.iter().map(String::as_str));
            let why = format!("{name} does not declare {}; it declares: {offered}", quoted(command));
            return Err(not_allowed(why, "declaration", "command not declared by node", command));
        }
        if !approved.commands.contains(command) {
            let way = match asking {
                Some((id, _)) => {
                    format!("Approve them on the Devices page, or with `pegboard nodes approve {id}`")
                }
                None => "They were rejected; reconnect the node, and it asks again".into(),
            };
            return Err(not_yet(
                format!("command approval: {name} declares commands that nobody has approved. {way}"),
                "approval",
            ));
        }
        let policy = &self.nodes.policy;
        if !policy.allows(&identity.platform, command) {
            let change = if policy.denies(command) {
                "Take it out of deny_commands"
            } else {
                "Add it to allow_commands"
            };
            let why = format!(
                "gateway policy does not allow {command} on {}. {change} under [nodes] in config.toml, and restart the gateway",
                identity.platform
            );
            return Err(not_allowed(why, "policy", "command not allowlisted", command));
        }
        Ok(())
    }
}

fn not_paired(node: &str) -> Error {
    let way = "Connect it, then approve the request that `pegboard nodes pending` lists";
    not_yet(format!("device pairing: {} is not paired as a node. {way}", quoted(node)), "pairing")
}

fn not_yet(message: String, gate: &str) -> Error {
    Error::unavailable(message).with_details(json!({ "code": "PAIRING_CHANGED", "gate": gate })).retryable()
}

fn not_allowed(why: String, gate: &str, reason: &str, command: &str) -> Error {
    Error::invalid(format!("node command not allowed: {why}"))
        .with_details(json!({ "gate": gate, "reason": reason, "command": command }))
}
