//! The MCP servers that the operator has configured. The gateway runs them and holds their secrets.
//!
//! Needs `mcp = true` under `[capabilities]`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Failure, Result, host};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    pub name: String,
    pub ready: bool,
    /// Changes whenever its tools may have.
    pub revision: u64,
    /// The operator believes what its tools say about their own effects.
    pub trust_hints: bool,
    pub restarts: u32,
    /// Why it last ended.
    pub problem: Option<String>,
}

/// Starts none of them.
pub fn servers() -> Result<Vec<Server>> {
    Ok(serde_json::from_str(&host::mcp::servers(false).map_err(Failure::from_host)?)?)
}

/// Starts them all side by side. `mcp_changed` follows as each comes up.
pub fn start_servers() -> Result<Vec<Server>> {
    Ok(serde_json::from_str(&host::mcp::servers(true).map_err(Failure::from_host)?)?)
}

/// Sends a request such as `tools/call` or `resources/read`, starting the server if it must.
pub fn request<T: DeserializeOwned>(server: &str, method: &str, params: &impl Serialize) -> Result<T> {
    let params = serde_json::to_string(params)?;
    Ok(serde_json::from_str(&host::mcp::request(server, method, &params).map_err(Failure::from_host)?)?)
}
