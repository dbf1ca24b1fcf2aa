//! `pegboard mcp`: an MCP server on stdio that relays to the running gateway's `/mcp`.
//! Each request stands alone, so the gateway may start late or restart.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use pegboard_gateway::mcp::{Server, Toolbox};
use reqwest::header::ACCEPT;
use reqwest::{Method, RequestBuilder, Url};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ListToolsResult, RequestId, Tool};
use rmcp::{ErrorData, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::client;
use crate::settings::Settings;

const RECONNECT_AFTER: Duration = Duration::from_secs(2);

pub async fn run(session: &str, settings: &Settings) -> Result<()> {
    let relay = Arc::new(Relay {
        http: client::http()?,
        url: Url::parse_with_params(&format!("http://{}/mcp", settings.address()), [("session", session)])?,
        token: client::token(settings)?.into(),
        absence: client::absent(settings).to_string(),
        changes: watch::Sender::new(0),
    });
    tokio::spawn(relay.clone().follow_changes());
    Server(relay).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

struct Relay {
    http: reqwest::Client,
    url: Url,
    token: String,
    absence: String,
    changes: watch::Sender<u64>,
}

impl Relay {
    fn request(&self, method: Method) -> RequestBuilder {
        let request = self.http.request(method, self.url.clone()).bearer_auth(&self.token);
        request
            .header(ACCEPT, "application/json, text/event-stream")
            .header("mcp-protocol-version", "2025-11-25")
    }

    /// The outer error is about reaching the gateway, and the inner one is its answer.
    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<Result<T, ErrorData>> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let response = self
            .request(Method::POST)
            .json(&message)
            .send()
            .await
            .ok()
            .with_context(|| self.absence.clone())?;
        if !response.status().is_success() {
            bail!("the gateway answered {}: {}", response.status(), response.text().await?);
        }
        let mut reply: Value = response.json().await?;
        Ok(match reply["error"].take() {
            Value::Null => Ok(serde_json::from_value(reply["result"].take())?),
            error => Err(serde_json::from_value(error)?),
        })
    }

    async fn follow_changes(self: Arc<Self>) {
        let announce = || self.changes.send_modify(|count| *count += 1);
        for attempt in 0_u64.. {
            let stream =
                self.request(Method::GET).send().await.and_then(|response| response.error_for_status());
            if let Ok(mut stream) = stream {
                // The tools may have changed while the gateway was away.
                if attempt > 0 {
                    announce();
                }
                while let Ok(Some(chunk)) = stream.chunk().await {
                    // The stream holds one kind of message, between comments that start with a colon.
                    if chunk.contains(&b'{') {
                        announce();
                    }
                }
            }
            tokio::time::sleep(RECONNECT_AFTER).await;
        }
    }
}

impl Toolbox for Relay {
    async fn list(&self) -> Result<Vec<Tool>, ErrorData> {
        let answer = self.ask::<ListToolsResult>("tools/list", json!({})).await;
        Ok(answer.map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))??.tools)
    }

    async fn call(&self, _: RequestId, request: CallToolRequestParams) -> Result<CallToolResult, ErrorData> {
        let answer = self.ask(
            "tools/call",
            json!({ "name": request.name, "arguments": request.arguments.unwrap_or_default() }),
        );
        answer
            .await
            .unwrap_or_else(|error| Ok(CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])))
    }

    fn changes(&self) -> watch::Receiver<u64> {
        self.changes.subscribe()
    }

    async fn closed(&self) {
        std::future::pending().await
    }
}
