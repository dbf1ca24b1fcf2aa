//! The paired nodes, such as desktop panels.
//!
//! Needs the commands named under `[capabilities]`: `nodes = ["canvas.present"]`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Failure, Result, host};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub id: String,
    pub name: String,
    pub platform: String,
    /// `None` while it is away.
    pub connected_at: Option<u64>,
    /// Those of the plugin's commands that have passed the gateway's gates.
    pub commands: Vec<String>,
    /// For each that has not, what a person must do.
    pub refusals: BTreeMap<String, String>,
}

/// Those that declare any of the plugin's commands.
pub fn paired() -> Result<Vec<Node>> {
    Ok(serde_json::from_str(&host::nodes::paired().map_err(Failure::from_host)?)?)
}

/// Sends a command, and waits up to 15 s for the node's payload.
pub fn invoke<T: DeserializeOwned>(
    node_id: &str,
    command: &str,
    params: &impl Serialize,
    session_key: Option<&str>,
) -> Result<T> {
    let answer = host::nodes::invoke(node_id, command, &serde_json::to_string(params)?, session_key);
    Ok(serde_json::from_str(&answer.map_err(Failure::from_host)?)?)
}
