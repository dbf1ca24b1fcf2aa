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
            let (runtime, by) = (ops.runtime.clone(), caller.into());
            to_its_end(async move { runtime.$change(request, by).await }).await
        }
    )* };
}

changes! {
    add(AddMcpServers) = add_servers;
    remove(McpServerRef) = remove_server;
}

pub async fn restart(ops: &Arc<Ops>, caller: &Caller, request: McpServerRef) -> Result<McpServerList> {
    caller.require_person("change MCP servers")?;
    ops.runtime.restart_server(request).await
}

impl Ops {
    /// Comes before agents' tools are listed.
    pub async fn refresh_tools(&self) {
        self.runtime.refresh_tools().await;
    }

    /// Comes before a tool is called.
    pub async fn look_for_tool(&self, name: &str) {
        self.runtime.look_for_tool(name).await;
    }
}
