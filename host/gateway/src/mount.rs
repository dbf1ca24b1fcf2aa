//! Where the gateway is, as a browser sees it. A proxy may have put it at a sub-path.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::listener::Peer;
use crate::{Gateway, Proxy};

pub struct Mount {
    /// From the document asked for to the gateway's root, such as `../..`. It is right behind any proxy.
    pub way_to_root: String,
    /// The gateway as a policy's source. At a sub-path, `'self'` would take in the host's other applications.
    pub source: String,
}

impl FromRequestParts<Arc<Gateway>> for Mount {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Infallible> {
        let depth = parts.uri.path().matches('/').count().saturating_sub(1);
        let way_to_root = if depth == 0 { ".".into() } else { vec![".."; depth].join("/") };
        let source = proxy_in_front(parts, gateway).and_then(|proxy| proxy.policy_source());
        Ok(Self { way_to_root, source: source.unwrap_or_else(|| "'self'".into()) })
    }
}

fn proxy_in_front(Parts { headers, extensions, .. }: &Parts, gateway: &Gateway) -> Option<Proxy> {
    if gateway.proxy.is_none() && headers.contains_key("x-forwarded-prefix") {
        return gateway.address_called(extensions.get::<Arc<Peer>>()?, headers).parse().ok();
    }
    gateway.proxy_passed(headers).cloned()
}
