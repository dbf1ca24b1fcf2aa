//! Asking a server something, and finding out whether one that does not answer is slow or hung.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use pegboard_protocol::mcp::McpState;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, PingRequest};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::connection::{FAREWELL, announces_changes};
use super::send::send;
use super::server::{Link, START_PATIENCE, Server, Status};
use crate::fault::with_causes;

const PING_PATIENCE: Duration = Duration::from_secs(3);
/// An agent's turn waits for this one.
const LIST_PATIENCE: Duration = Duration::from_secs(15);
/// Or every call of any tool would list them again.
const SHORTEST_LIST_LIFE: Duration = Duration::from_secs(5);

pub(crate) enum Unanswered {
    /// The server said no.
    Refused(String),
    Unreachable(String),
}

impl Server {
    /// The longest that `request` takes.
    pub fn longest_wait(&self) -> Duration {
        START_PATIENCE * 2 + self.fields.timeout() + PING_PATIENCE * 2 + FAREWELL * 6
    }

    /// The rest of its very first try to start, if that has not yet lasted for `patience`.
    pub(super) fn first_try(
        self: &Arc<Self>,
        patience: Duration,
    ) -> Option<impl Future<Output = ()> + use<>> {
        let is_trying = |status: &Status| status.state == McpState::Starting && status.endings == 0;
        let began = Some(self.status.borrow()).filter(|status| is_trying(status))?.since;
        let (server, left) = (self.clone(), patience.checked_sub(began.elapsed())?);
        Some(async move { drop(timeout(left, server.next_status(|status| !is_trying(status))).await) })
    }

    /// As a guest sees it.
    pub fn summary(&self) -> Value {
        let status = self.status.borrow();
        json!({
            "name": self.name,
            "ready": status.state == McpState::Ready,
            "revision": self.revision.load(Ordering::SeqCst),
            "trustHints": self.fields.trust_hints,
            "restarts": status.restarts,
            "problem": status.problem,
        })
    }

    /// A request is never sent twice, since the server may have acted on it.
    pub async fn request(self: &Arc<Self>, method: &str, params: Value) -> Result<Value, Unanswered> {
        self.start();
        let endings = self.status.borrow().endings;
        let status = self.next_status(|status| status.link.is_some() || status.endings != endings).await;
        let Some(link) = &status.link else { return Err(self.lost(status)) };

        let patience = self.fields.timeout();
        let patience = if method == "tools/list" { patience.min(LIST_PATIENCE) } else { patience };
        let has_ended = |now: &Status| now.endings != status.endings;
        let outcome = tokio::select! {
            biased;
            outcome = timeout(patience, Box::pin(send(&link.peer, method, params))) => outcome,
            status = self.next_status(has_ended) => return Err(self.lost(status)),
        };
        let what = match outcome {
            Ok(Ok(mut result)) => {
                if method == "tools/list" {
                    self.note_expiry(link, &result);
                }
                self.keys.hide_in(&mut result);
                return Ok(result);
            }
            Ok(Err(ServiceError::McpError(error))) => {
                return Err(Unanswered::Refused(self.about(&format!("refused {method}: {}", error.message))));
            }
            Ok(Err(ServiceError::TransportClosed)) => {
                match timeout(PING_PATIENCE, self.next_status(has_ended)).await {
                    Ok(status) => return Err(self.lost(status)),
                    Err(_) => "closed the connection".into(),
                }
            }
            Ok(Err(ServiceError::TransportSend(error))) => format!("failed: {}", with_causes(&*error.error)),
            Ok(Err(error)) => format!("failed: {error}"),
            Err(_) => format!("did not answer within {} s (its timeout_seconds)", patience.as_secs()),
        };
        if is_alive(link).await {
            return Err(Unanswered::Unreachable(self.about(&what)));
        }
        link.dismissed.cancel();
        self.next_status(has_ended).await;
        Err(Unanswered::Unreachable(self.about(&what) + " It is being replaced; try again."))
    }

    /// A server that announces no changes to its tools may say how long its list holds instead.
    fn note_expiry(&self, link: &Link, list: &Value) {
        let lasts = list["ttlMs"].as_u64().filter(|_| !announces_changes(&link.peer));
        let expiry = lasts
            .and_then(|ms| Instant::now().checked_add(Duration::from_millis(ms).max(SHORTEST_LIST_LIFE)));
        *self.list_expiry.lock() = expiry;
    }

    /// The first status that fits, or in which the server is no longer kept running.
    async fn next_status(&self, fits: impl Fn(&Status) -> bool) -> Status {
        let mut changes = self.status.subscribe();
        let is_it =
            |status: &Status| fits(status) || matches!(status.state, McpState::Idle | McpState::Failed);
        changes.wait_for(is_it).await.expect("the server holds the sender").clone()
    }

    fn lost(&self, Status { state, problem, .. }: Status) -> Unanswered {
        let next = match state {
            McpState::Idle => "",
            McpState::Failed => " It kept failing; its log is on the MCP servers page.",
            _ => " It is being replaced; try again.",
        };
        Unanswered::Unreachable(problem.unwrap_or_else(|| self.about("was stopped")) + next)
    }
}

/// Revisions that have no ping refuse it, which is a sign of life too.
async fn is_alive(link: &Link) -> bool {
    let ping = link.peer.send_request(ClientRequest::PingRequest(PingRequest::default()));
    matches!(timeout(PING_PATIENCE, ping).await, Ok(Ok(_) | Err(ServiceError::McpError(_))))
}
