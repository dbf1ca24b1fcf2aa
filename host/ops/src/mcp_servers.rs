//! Managing the MCP servers. Adding one runs a program of the caller's choosing, so only a person may.

use std::sync::Arc;

use pegboard_protocol::mcp::{AddMcpServers, McpServerList, McpServerRef};
use pegboard_protocol::plugins::PluginLog;
use pegboard_protocol::{Nothing, Result};

use crate::plugins::to_its_end;
use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<McpServerList> {
    ops.runtime.list_servers()
}

pub async fn logs(ops: &Arc<Ops>, _: &Caller, request: McpServerRef) -> Result<PluginLog> {
    ops.runtime.server_log(request)
}

macro_rules! changes {
    ($($name:ident($request:ty) = $change:ident;)*) => { $(
        pub async fn $name(ops: &Arc<Ops>, caller: &Caller, request: $request) -> Result<McpServerList> {
            caller.require_person("change MCP servers")?;
            let runtime = ops.runtime.clone();
            to_its_end(async move { runtime.$change(request).await }).await
        }
    )* };
}

changes! {
    add(AddMcpServers) = add_servers;
    remove(McpServerRef) = remove_server;
    restart(McpServerRef) = restart_server;
}

impl Ops {
    /// Comes before agents' tools are listed or a plugin's tool is looked up.
    pub async fn refresh_tools(&self) {
        self.runtime.refresh_tools().await;
    }
}
