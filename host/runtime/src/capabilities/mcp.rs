//! Requests to the configured MCP servers.

use std::sync::Arc;

use serde_json::Value;

use super::{Failure, Guest, invalid, unavailable, wit};
use crate::mcp::Unanswered;
use crate::runtime::Runtime;

const MAX_REQUESTS: usize = 1_024;

impl Guest {
    fn admit_mcp_request(&mut self) -> Result<Arc<Runtime>, Failure> {
        if !self.loan.mcp {
            return Err(self.loan.not_asked_for("mcp"));
        }
        self.may_leave_a_trace("use MCP servers")?;
        self.mcp_requests += 1;
        if self.mcp_requests > MAX_REQUESTS {
            return Err(self
                .loan
                .over_limit(format!("one call may send at most {MAX_REQUESTS} MCP requests")));
        }
        self.loan.runtime.upgrade().ok_or_else(|| unavailable("the gateway is stopping"))
    }
}

impl wit::mcp::Host for Guest {
    async fn servers(&mut self, start: bool) -> Result<String, Failure> {
        let servers = self.admit_mcp_request()?.all_servers().map_err(unavailable)?;
        if start {
            servers.iter().for_each(|server| server.start());
        }
        Ok(servers.iter().map(|server| server.summary()).collect::<Value>().to_string())
    }

    async fn request(&mut self, server: String, method: String, params: String) -> Result<String, Failure> {
        let runtime = self.admit_mcp_request()?;
        if method == "tools/call" {
            self.may_change("call an MCP server's tool")?;
        }
        let server = runtime
            .server(&server)
            .map_err(|error| Failure { code: "not-found".into(), message: error.message })?;
        let params = serde_json::from_str(&params).map_err(|cause| invalid(format!("params: {cause}")))?;
        match self.overtime.excuse(server.longest_wait(), server.request(&method, params)).await {
            Ok(result) => Ok(result.to_string()),
            Err(Unanswered::Refused(message)) => Err(invalid(message)),
            Err(Unanswered::Unreachable(message)) => Err(unavailable(message)),
        }
    }
}
