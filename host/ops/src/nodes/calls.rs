//! Carries a command to a node, and its answer back.

use std::sync::Arc;
use std::time::Duration;

use pegboard_core::text::quoted;
use pegboard_protocol::access::Scope;
use pegboard_protocol::nodes::{InvokeNode, NodeError, NodeIdentity, NodeResult};
use pegboard_protocol::{Error, ErrorCode, Result, require};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::hub::Audience;
use crate::{Caller, Ops};

const DEFAULT_TIMEOUT_MS: u32 = 30_000;
const MAX_TIMEOUT_MS: u32 = 600_000;
const MAX_CALLS_PER_NODE: usize = 32;
const MAX_REQUEST_BYTES: usize = 1024 * 1024;

pub async fn invoke(ops: &Arc<Ops>, caller: &Caller, request: InvokeNode) -> Result<Value> {
    // These run programs on the node's machine.
    if request.command.starts_with("system.") {
        caller.require(Scope::Admin)?;
    }
    let payload = ops.call_node(&request).await?;
    let text = (!payload.is_null()).then(|| payload.to_string());
    let InvokeNode { node_id, command, .. } = request;
    Ok(json!({ "ok": true, "nodeId": node_id, "command": command, "payload": payload, "payloadJSON": text }))
}

/// Only the connection that was asked holds the call, so no other can answer it.
pub async fn result(ops: &Arc<Ops>, caller: &Caller, result: NodeResult) -> Result<Value> {
    let mut links = ops.nodes.links.0.lock();
    let link = caller.connection.and_then(|id| links.get_mut(&id)).filter(|it| it.node_id == result.node_id);
    let link = link.ok_or_else(|| Error::invalid("nodeId: a node answers only for itself"))?;
    let is_heard = link.calls.remove(&result.id).is_some_and(|waiting| waiting.send(result).is_ok());
    Ok(if is_heard { json!({ "ok": true }) } else { json!({ "ok": true, "ignored": true }) })
}

impl Ops {
    /// Returns the node's payload.
    pub(crate) async fn call_node(&self, request: &InvokeNode) -> Result<Value> {
        let InvokeNode { node_id, command, params, idempotency_key, session_key, .. } = request;
        let timeout_ms = request.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS);
        require!((1..=MAX_TIMEOUT_MS).contains(&timeout_ms), "timeoutMs must be from 1 to {MAX_TIMEOUT_MS}");
        let params = params.as_ref().map(Value::to_string);
        let bytes: usize =
            [&params, idempotency_key, session_key].into_iter().flatten().map(String::len).sum();
        require!(bytes <= MAX_REQUEST_BYTES, "params: a command may carry at most 1 MiB");
        let record = self.node_record(node_id)?;
        self.pass_gates(&record, command)?;

        let (call, answer) = Call::open(self, &record.identity)?;
        let mut event = json!({
            "id": call.id,
            "nodeId": node_id,
            "command": command,
            "paramsJSON": params,
            "timeoutMs": timeout_ms,
            "idempotencyKey": idempotency_key.as_ref().unwrap_or(&call.id),
        });
        if let Some(key) = session_key {
            event["sessionKey"] = json!(key);
        }
        self.hub.emit(Audience::Connection(call.connection), "node.invoke.request", &event);

        let fail = |kind, code: &str, message: &str| {
            let name = quoted(record.identity.name());
            Error::new(kind, format!("{command} failed on {name}: {code:.80}: {message:.500}")).with_details(
                json!({
                    "code": code,
                    "nodeError": { "code": code, "message": message },
                    "nodeCommandDispatched": true,
                }),
            )
        };
        match tokio::time::timeout(Duration::from_millis(timeout_ms.into()), answer).await {
            Err(_) => Err(fail(ErrorCode::Unavailable, "TIMEOUT", &format!("no answer in {timeout_ms} ms"))),
            Ok(Err(_)) => Err(fail(ErrorCode::Unavailable, "DISCONNECTED", "it left before it answered")),
            Ok(Ok(NodeResult { ok: false, error, .. })) => {
                let NodeError { code, message } = error.unwrap_or_default();
                let message = message.as_deref().unwrap_or("it gave no reason");
                Err(fail(ErrorCode::InvalidRequest, code.as_deref().unwrap_or("FAILED"), message))
            }
            Ok(Ok(NodeResult { payload_json: Some(text), .. })) => {
                serde_json::from_str(&text).map_err(|cause| {
                    fail(ErrorCode::Unavailable, "BAD_ANSWER", &format!("payloadJSON: {cause}"))
                })
            }
            Ok(Ok(NodeResult { payload, .. })) => Ok(payload.unwrap_or_default()),
        }
    }
}

/// A call that waits. Dropped unanswered, because time ran out or its caller left, it tells the node to stop.
struct Call<'a> {
    ops: &'a Ops,
    connection: u64,
    id: String,
}

impl<'a> Call<'a> {
    fn open(ops: &'a Ops, node: &NodeIdentity) -> Result<(Self, oneshot::Receiver<NodeResult>)> {
        let name = quoted(node.name());
        let mut links = ops.nodes.links.0.lock();
        let Some((&connection, link)) = links.iter_mut().rfind(|(_, link)| link.node_id == node.node_id)
        else {
            return Err(
                Error::unavailable(format!("{name} is not connected; start it")).because("NOT_CONNECTED")
            );
        };
        if link.calls.len() >= MAX_CALLS_PER_NODE {
            let message =
                format!("{name} has {MAX_CALLS_PER_NODE} commands to answer; try again when it has");
            return Err(Error::unavailable(message).because("NODE_BUSY").retryable());
        }
        let (id, (sender, answer)) = (uuid::Uuid::new_v4().to_string(), oneshot::channel());
        link.calls.insert(id.clone(), sender);
        Ok((Self { ops, connection, id }, answer))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let unanswered = (self.ops.nodes.links.0.lock().get_mut(&self.connection))
            .and_then(|link| link.calls.remove(&self.id).map(|_| link.node_id.clone()));
        if let Some(node_id) = unanswered {
            let event = json!({ "invokeId": self.id, "nodeId": node_id });
            self.ops.hub.emit(Audience::Connection(self.connection), "node.invoke.cancel", &event);
        }
    }
}
