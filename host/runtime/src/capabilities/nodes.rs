//! Commands to nodes: only those that the manifest names.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use pegboard_core::text::quoted;
use pegboard_protocol::ErrorCode;
use pegboard_protocol::nodes::{InvokeNode, Node};
use serde_json::{Value, json};

use super::{Failure, Guest, invalid, unavailable, wit};
use crate::runtime::Host;

const TIMEOUT_MS: u32 = 15_000;
const MAX_COMMANDS: usize = 16;

impl Guest {
    fn nodes(&self) -> Result<Arc<dyn Host>, Failure> {
        if self.loan.node_commands.is_empty() {
            let fix = "list its commands as `nodes = […]` under [capabilities] in plugin.toml";
            return Err(self.loan.deny(format!("nodes is not granted; {fix}")));
        }
        self.may_leave_a_trace("use nodes")?;
        self.host()
    }
}

fn as_seen_with(named: &[String], node: &Node) -> Option<Value> {
    let gates: Vec<_> = node.gates.iter().filter(|gates| named.contains(&gates.command)).collect();
    let commands: Vec<_> = named.iter().filter(|it| node.offering.commands.contains(*it)).collect();
    let refusals: BTreeMap<_, _> =
        gates.iter().filter_map(|gates| Some((&gates.command, gates.refusal.as_ref()?))).collect();
    gates.first().map(|_| {
        json!({
            "id": node.identity.node_id,
            "name": node.identity.name(),
            "platform": node.identity.platform,
            "connectedAt": node.connected_at_ms,
            "commands": commands,
            "refusals": refusals,
        })
    })
}

impl wit::nodes::Host for Guest {
    fn paired(&mut self) -> Result<String, Failure> {
        let nodes = self.nodes()?.nodes().map_err(unavailable)?;
        let seen = nodes.iter().filter_map(|node| as_seen_with(&self.loan.node_commands, node));
        Ok(seen.collect::<Value>().to_string())
    }

    async fn invoke(
        &mut self,
        node_id: String,
        command: String,
        params: String,
        session_key: Option<String>,
    ) -> Result<String, Failure> {
        let host = self.nodes()?;
        self.may_change("send a node a command")?;
        if !self.loan.node_commands.contains(&command) {
            let fix = "add it to `nodes` under [capabilities] in plugin.toml";
            return Err(self
                .loan
                .deny(format!("the node command {} is not granted; {fix}", quoted(&command))));
        }
        self.node_calls += 1;
        if self.node_calls > MAX_COMMANDS {
            return Err(self
                .loan
                .over_limit(format!("one call may send at most {MAX_COMMANDS} node commands")));
        }
        let params = serde_json::from_str(&params).map_err(|cause| invalid(format!("params: {cause}")))?;
        let request = InvokeNode {
            node_id,
            command,
            params,
            session_key,
            timeout_ms: Some(TIMEOUT_MS),
            idempotency_key: None,
        };
        match self.overtime.excuse(Duration::from_millis(TIMEOUT_MS.into()), host.invoke_node(request)).await
        {
            Ok(payload) => Ok(payload.to_string()),
            Err(error) if error.code == ErrorCode::InvalidRequest => Err(invalid(error.message)),
            Err(error) => Err(unavailable(error)),
        }
    }
}
