//! What stands in front of the handlers: credentials, the browser's origin, and the sandbox on every response.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pegboard_ops::Caller;
use url::Url;

use crate::listener::Peer;
use crate::refusal::Refusal;
use crate::{Gateway, Proxy};

/// Marks a response whose handler has set a policy of its own. All others are sandboxed with no rights.
#[derive(Clone)]
pub struct OwnPolicy;

/// The page's credential lives on this origin, so nothing that someone else wrote may run as it.
pub async fn contain(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let has_own_policy = response.extensions().get::<OwnPolicy>().is_some();
    let headers = response.headers_mut();
    if !has_own_policy {
        let policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
        headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(policy));
    }
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

pub fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The names under which the browser may have reached us: directly, and in front of a proxy.
pub fn own_hosts(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    [text(headers, header::HOST), text(headers, "x-forwarded-host")].into_iter().flatten()
}

pub fn is_forwarded(headers: &HeaderMap) -> bool {
    let names = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];
    names.iter().any(|name| headers.contains_key(*name))
}

impl Gateway {
    /// The proxy that the operator named, unless the request came past it, as through a tunnel.
    pub fn proxy_passed(&self, headers: &HeaderMap) -> Option<&Proxy> {
        let is_its =
            |proxy: &&Proxy| is_forwarded(headers) || own_hosts(headers).any(|host| proxy.is_called(host));
        self.proxy.as_ref().filter(is_its)
    }

    /// The address for links that the client may pass on: the proxy's, if there is one.
    pub fn address_for(&self, peer: &Peer, headers: &HeaderMap) -> String {
        self.proxy.as_ref().map_or_else(|| self.address_called(peer, headers), Proxy::to_string)
    }

    /// The address at which this client reached the gateway. It ends with no slash.
    pub fn address_called(&self, peer: &Peer, headers: &HeaderMap) -> String {
        if let Some(proxy) = self.proxy_passed(headers) {
            return proxy.to_string();
        }
        let is_https = peer.is_encrypted || text(headers, "x-forwarded-proto") == Some("https");
        let scheme = if is_https { "https" } else { "http" };
        let mount = text(headers, "x-forwarded-prefix").unwrap_or_default().trim_end_matches('/');
        own_hosts(headers).last().map(|host| format!("{scheme}://{host}{mount}")).unwrap_or_default()
    }

    /// A program sends no `Origin`. A browser's must be the address that it called, or a listed one.
    pub fn check_origin(&self, headers: &HeaderMap) -> Result<(), String> {
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        let is_own = Url::parse(origin).is_ok_and(|url| {
            let is_same = |host| {
                Url::parse(&format!("{}://{host}", url.scheme()))
                    .is_ok_and(|own| own.origin() == url.origin())
            };
            own_hosts(headers).any(is_same)
        });
        if is_own || self.allowed_origins.iter().any(|allowed| allowed == origin) {
            return Ok(());
        }
        Err(format!(
            "The origin {origin:.200} is not this gateway's. If it is your proxy's, name it as behind_proxy in config.toml."
        ))
    }
}

/// A request whose `Origin`, if it has one, is ours.
pub struct SameOrigin;

impl FromRequestParts<Arc<Gateway>> for SameOrigin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Refusal> {
        gateway
            .check_origin(&parts.headers)
            .map_err(|why| Refusal::new(StatusCode::FORBIDDEN, "forbidden", why))?;
        Ok(Self)
    }
}

/// Whoever holds the request's token. An agent's token counts only at a door for tools.
pub struct Bearer<const FOR_TOOLS: bool>(pub Caller);

pub type Operator = Bearer<false>;
pub type ToolCaller = Bearer<true>;

impl<const FOR_TOOLS: bool> FromRequestParts<Arc<Gateway>> for Bearer<FOR_TOOLS> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Refusal> {
        SameOrigin::from_request_parts(parts, gateway).await?;
        let caller = match secret(&parts.headers) {
            Some(secret) => gateway.ops.authenticate(&secret, FOR_TOOLS).await,
            None => None,
        };
        let caller = caller.ok_or_else(|| Refusal::unauthorized("Unauthorized"))?;
        gateway.ops.note_sign_in(&caller);
        parts.extensions.get::<Arc<Peer>>().inspect(|peer| peer.stranger.welcome());
        Ok(Self(caller))
    }
}

/// A bearer token, or the password of Basic authentication under any user name. Basic is accepted but never
/// asked for: a browser that answered the challenge would then send it unasked, with a widget's requests too.
fn secret(headers: &HeaderMap) -> Option<String> {
    let (scheme, value) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
        return Some(pair.split_once(':')?.1.into());
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| value.trim().into())
}
