//! `/mcp`: Streamable HTTP without MCP sessions, so a client carries on across a restart.
//! The token says who is calling, and `?session=` whose board it is.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::http::{Method, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use pegboard_ops::Caller;
use pegboard_protocol::access::Scope;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::tools::{self, InvokeTool, ToolContent};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ContentBlock, MetaObject, RequestId, Tool, ToolAnnotations,
};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

use super::cancel::Client;
use super::{Server, Toolbox, cancelled};
use crate::Gateway;
use crate::guard::{Bearer, ToolCaller};
use crate::refusal::Refusal;
use crate::routes::MAX_BODY_BYTES;

#[derive(Deserialize)]
pub struct Address {
    session: Option<String>,
}

pub async fn handle(
    State(gateway): State<Arc<Gateway>>,
    Bearer(caller): ToolCaller,
    Query(Address { session }): Query<Address>,
    request: Request,
) -> Result<Response, Refusal> {
    caller.require(Scope::OwnWrite)?;
    let client = Client { authorization: request.headers().get(header::AUTHORIZATION).cloned(), session };
    let tools = Arc::new(Tools { gateway, caller, client });
    if request.method() == Method::GET {
        return Ok(announce_changes(tools));
    }
    let request = tools.gateway.mcp_calls.overhear(&tools.client, request).await;
    // The token and the origin have been checked, so the host's name proves nothing more.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(Server(tools.clone())),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Ok(service.handle(request).await.map(Body::new))
}

/// The stream that clients open before revision 2026-07-28. The library offers it only with sessions.
fn announce_changes(tools: Arc<Tools>) -> Response {
    let changes = stream::unfold(tools.changes(), |mut changes| async {
        changes.changed().await.ok()?;
        Some((
            Event::default().data(r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#),
            changes,
        ))
    });
    let events = stream::iter([Event::default().comment("open")])
        .chain(changes)
        .take_until(async move { tools.closed().await });
    let stream = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    // Or nginx holds the events back.
    ([("x-accel-buffering", "no")], stream).into_response()
}

struct Tools {
    gateway: Arc<Gateway>,
    caller: Caller,
    client: Client,
}

impl Toolbox for Tools {
    async fn list(&self) -> Result<Vec<Tool>, ErrorData> {
        let catalog = pegboard_agent::catalog(&self.gateway.ops, &self.caller).await;
        Ok(catalog
            .map_err(|error| ErrorData::invalid_request(error.message, None))?
            .tools
            .into_iter()
            .map(describe)
            .collect())
    }

    async fn call(&self, id: RequestId, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let request = InvokeTool {
            name: request.name.into(),
            args: request.arguments.map(Value::Object),
            action: None,
            session_key: self.client.session.clone(),
            agent_id: None,
            leave_notices: None,
        };
        let work = Box::pin(pegboard_agent::invoke(&self.gateway.ops, &self.caller, request));
        match self.gateway.mcp_calls.run(self.client.clone(), id, work).await.ok_or_else(cancelled)? {
            Ok(output) => {
                // Some clients show a model only the structured content, where there is any.
                let is_text = output.content.iter().all(|part| matches!(part, ToolContent::Text { .. }));
                let content = output.content.into_iter().map(|part| match part {
                    ToolContent::Text { text } => ContentBlock::text(text),
                    ToolContent::Image { mime_type, data } => ContentBlock::image(data, mime_type),
                });
                let mut result = CallToolResult::success(content.collect());
                result.structured_content = is_text.then_some(output.details);
                Ok(result)
            }
            Err(error) if error.detail_code() == Some(pegboard_agent::UNKNOWN_TOOL) => {
                Err(ErrorData::invalid_params(error.message, None))
            }
            // As a result, and not a protocol error, the model gets to read it and try again.
            Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.message)])),
        }
    }

    fn changes(&self) -> watch::Receiver<u64> {
        self.gateway.ops.watch_plugins()
    }

    async fn closed(&self) {
        self.gateway.stopping.run_until_cancelled(self.caller.revoked()).await;
    }
}

fn describe(tool: tools::Tool) -> Tool {
    let schema = tool.input_schema.as_object().cloned().unwrap_or_default();
    let reaches_out = matches!(tool.effect, Effect::Network | Effect::Exec);
    // Claude Code otherwise hides an MCP tool behind a search.
    let always_load = MetaObject([("anthropic/alwaysLoad".into(), true.into())].into_iter().collect());
    Tool::new(tool.name, tool.description, schema)
        .with_annotations(ToolAnnotations::new().open_world(reaches_out))
        .with_meta(always_load)
}
