//! Puts a hosted document on a node's panel.

use std::cmp::Reverse;

use pegboard_sdk::nodes::{self, Node};
use pegboard_sdk::{Code, Failure, Result, Value, json};

const PRESENT: &str = "canvas.present";

/// Tries the node that connected last first. One that refuses passes it on; one that is silent may yet show it.
pub fn present(path: &str, session_key: Option<&str>) -> Result<Value> {
    let mut nodes = nodes::paired()?;
    nodes.sort_by_key(|node| Reverse(node.connected_at));
    let mut refusal = None;
    for node in
        nodes.iter().filter(|node| node.connected_at.is_some() && !node.refusals.contains_key(PRESENT))
    {
        match nodes::invoke::<Value>(&node.id, PRESENT, &json!({ "url": path }), session_key) {
            Ok(_) => {
                let text = format!("Shown on the panel of {}.", node.name);
                return Ok(json!({ "nodeId": node.id, "nodeName": node.name, "text": text }));
            }
            Err(failure) if failure.code == Code::Invalid => refusal = refusal.or(Some(failure)),
            Err(failure) => return Err(failure),
        }
    }
    Err(refusal.unwrap_or_else(|| Failure::unavailable(why_none(nodes.first()))))
}

fn why_none(nearest: Option<&Node>) -> String {
    match nearest {
        Some(node) => match node.refusals.get(PRESENT) {
            Some(refusal) => refusal.clone(),
            None => format!("the node {} is not connected. A person must start its panel", node.name),
        },
        None => "no node has a panel. A person must start pegboard-panel, and approve it on the Devices page"
            .into(),
    }
}
