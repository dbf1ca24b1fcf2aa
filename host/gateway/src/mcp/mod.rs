//! The agent's tools as an MCP server, for any transport and every revision.

mod cancel;
pub(crate) mod door;

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, RequestId, ServerCapabilities, ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

pub(crate) use self::cancel::Calls;

/// Where the tools really are: in this process, or in a gateway that it relays to.
pub trait Toolbox: Send + Sync + 'static {
    fn list(&self) -> impl Future<Output = Result<Vec<Tool>, ErrorData>> + Send;
    fn call(
        &self,
        id: RequestId,
        request: CallToolRequestParams,
    ) -> impl Future<Output = Result<CallToolResult, ErrorData>> + Send;
    /// Changes when the list may have.
    fn changes(&self) -> watch::Receiver<u64>;
    /// Resolves when the client may no longer listen.
    fn closed(&self) -> impl Future<Output = ()> + Send;
}

fn cancelled() -> ErrorData {
    ErrorData::internal_error("the call was cancelled", None)
}

pub struct Server<T>(pub Arc<T>);

impl<T: Toolbox> ServerHandler for Server<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("pegboard", pegboard_ops::VERSION))
            .with_instructions(pegboard_agent::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.is_some_and(|page| page.cursor.is_some()) {
            return Err(ErrorData::invalid_params("the tools come in one page; leave out the cursor", None));
        }
        // An operator may switch a plugin at any moment, so no list stays fresh.
        Ok(ListToolsResult::with_all_items(self.0.list().await?)
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = context.ct.run_until_cancelled(self.0.call(context.id, request)).await;
        result.ok_or_else(cancelled)?.map(Into::into)
    }

    /// Before revision 2026-07-28, a client on a lasting transport is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if context.extensions.get::<axum::http::request::Parts>().is_none() {
            let mut changes = self.0.changes();
            tokio::spawn(async move {
                while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok()
                {
                }
            });
        }
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.0.changes();
        let tell = async {
            while changes.changed().await.is_ok() {
                // It fails for a client that did not ask for this, whose subscription still stands.
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = tell => {}
            () = context.cancelled() => {}
            () = self.0.closed() => {}
        }
        Ok(())
    }
}
