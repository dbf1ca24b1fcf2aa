//! The MCP servers that the gateway connects to.

use crate::wire;

wire! { words
    pub enum McpState {
        /// It starts when it is first used.
        Idle,
        Starting,
        Ready,
        /// It ended or hung, and is about to be replaced.
        Restarting,
        /// It kept failing, and waits to be used again.
        Failed,
    }
}

wire! {
    pub struct McpServer {
        pub name: String,
        /// Its command line, or its URL without the query.
        pub target: String,
        pub is_remote: bool,
        /// Such a one cannot be changed from the page.
        pub in_config: bool,
        /// The names of its variables or headers. Their values are never shown.
        pub secrets: Vec<String>,
        pub state: McpState,
        pub restarts: u32,
        /// Why it last ended.
        pub problem: Option<String>,
    }

    /// `mcp.servers.list`
    pub struct McpServerList {
        pub servers: Vec<McpServer>,
        /// Whether a running plugin has the `mcp` capability. No server runs otherwise.
        pub in_use: bool,
    }
}

wire! { closed
    /// `mcp.servers.add`. A server replaces one of the same name.
    pub struct AddMcpServers {
        /// Text of the form `{"mcpServers": {"name": {…}}}`.
        pub json: String,
    }

    pub struct McpServerRef {
        pub name: String,
    }
}
