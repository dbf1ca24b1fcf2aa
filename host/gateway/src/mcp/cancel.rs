//! Before revision 2026-07-28 a client cancels a call with a second request, which the library drops
//! where there are no sessions.

use std::sync::{Arc, Weak};

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::HeaderValue;
use parking_lot::Mutex;
use rmcp::model::{CancelledNotification, RequestId};
use tokio_util::sync::CancellationToken;

/// A larger message is no cancellation, and is not read twice.
const MAX_NOTICE_BYTES: usize = 4 * 1024;

/// All that tells one client from another.
#[derive(Clone, PartialEq)]
pub(super) struct Client {
    pub authorization: Option<HeaderValue>,
    pub session: Option<String>,
}

struct Call {
    client: Client,
    id: RequestId,
    cancelled: CancellationToken,
}

#[derive(Default)]
pub(crate) struct Calls(Mutex<Vec<Weak<Call>>>);

impl Calls {
    /// `None` if the client cancels it.
    pub(super) async fn run<T>(
        &self,
        client: Client,
        id: RequestId,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let call = Arc::new(Call { client, id, cancelled: CancellationToken::new() });
        {
            let mut calls = self.0.lock();
            calls.retain(|call| call.strong_count() > 0);
            calls.push(Arc::downgrade(&call));
        }
        call.cancelled.run_until_cancelled(work).await
    }

    /// Acts on the request if it is a cancellation, and hands it on.
    pub(super) async fn overhear(&self, client: &Client, request: Request) -> Request {
        if request.body().size_hint().exact().is_none_or(|size| size > MAX_NOTICE_BYTES as u64) {
            return request;
        }
        let (parts, body) = request.into_parts();
        let bytes = to_bytes(body, MAX_NOTICE_BYTES).await.unwrap_or_default();
        if let Ok(CancelledNotification { params, .. }) = serde_json::from_slice(&bytes)
            && let Some(id) = params.request_id
        {
            self.cancel(client, &id);
        }
        Request::from_parts(parts, Body::from(bytes))
    }

    /// Two programs with one token and one session may use the same id. Then neither's call is ended.
    fn cancel(&self, client: &Client, id: &RequestId) {
        let calls = self.0.lock();
        let mut meant =
            calls.iter().filter_map(Weak::upgrade).filter(|call| call.client == *client && call.id == *id);
        if let (Some(call), None) = (meant.next(), meant.next()) {
            call.cancelled.cancel();
        }
    }
}
