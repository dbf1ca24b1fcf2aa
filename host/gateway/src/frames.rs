//! The documents inside widgets' frames, each under a policy that allows only what was granted.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_double_quoted_attribute as escape;
use pegboard_ops::Frame;
use pegboard_protocol::frame::to_json;
use serde::Deserialize;
use url::Url;

use crate::Gateway;
use crate::guard::{OwnPolicy, own_hosts};
use crate::mount::Mount;
use crate::refusal::Refusal;

/// All that a site needs to work, except navigating the page around it.
const SITE_SANDBOX: &str = "allow-scripts allow-forms allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-modals allow-downloads";

pub const HEAD: &str =
    r#"<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">"#;

#[derive(Deserialize)]
pub struct Ticket {
    #[serde(default)]
    bt: String,
    /// The page lends the document its theme and its bridge.
    #[serde(default)]
    lent: bool,
}

pub async fn serve(
    State(gateway): State<Arc<Gateway>>,
    Query(ticket): Query<Ticket>,
    mount: Mount,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    match gateway.ops.frame(&ticket.bt).await {
        Ok(Frame::Document { html, origins, storage, embed }) => {
            let prelude = gateway.app.widget_prelude(ticket.lent);
            let html = pegboard_agent::runnable(html, &origins, &mount.way_to_root).await;
            let storage = to_json(&storage);
            let seed = escape(&storage);
            let html = format!("{HEAD}<meta name=\"storage\" content=\"{seed}\">{prelude}{html}");
            Ok(crate::embed::police(document(html, &origins, &mount.source), embed, &mount.source))
        }
        Ok(Frame::Site { url, .. }) if is_own_host(&url, &request) => Ok(notice(
            StatusCode::FORBIDDEN,
            "A website on the gateway's own host name cannot be shown here.",
        )),
        Ok(Frame::Site { url, title }) => Ok(site(&url, &title)),
        Err(error) if error.detail_code() == Some(pegboard_ops::VOID_TICKET) => Err(error.into()),
        Err(error) => {
            Ok(notice(StatusCode::INTERNAL_SERVER_ERROR, &format!("This widget could not be drawn: {error}")))
        }
    }
}

/// `own` is the gateway, as a source.
pub fn document(html: String, origins: &[String], own: &str) -> Response {
    let granted = origins.join(" ");
    let connect = if origins.is_empty() { "'none'" } else { &granted };
    let policy = format!(
        "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline' {own} {granted}; \
         style-src 'unsafe-inline' {own} {granted}; font-src data: {own} {granted}; \
         img-src data: blob: {own} {granted}; \
         media-src data: blob: {granted}; connect-src {connect}; form-action 'none'; base-uri 'none'; \
         frame-ancestors 'self'"
    );
    // A policy alone lets out WebRTC packets, and the connection of a navigation that it then blocks.
    let patterns: String = origins.iter().map(|origin| format!(" \"{}\"", url_pattern(origin))).collect();
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (HeaderName::from_static("connection-allowlist"), format!("(response-origin{patterns})")),
        (header::X_DNS_PREFETCH_CONTROL, "off".into()),
    ];
    (Extension(OwnPolicy), headers, Html(html)).into_response()
}

/// In a URL pattern the colons of an IPv6 address need a backslash, which the header's string doubles.
fn url_pattern(origin: &str) -> String {
    match origin.split_once('[').and_then(|(scheme, rest)| Some((scheme, rest.split_once(']')?))) {
        Some((scheme, (address, port))) => format!("{scheme}[{}]{port}", address.replace(':', r"\\:")),
        None => origin.into(),
    }
}

/// The app may frame only its own origin, so a site sits in this page, which has no script and its own `frame-src`.
fn site(url: &str, title: &str) -> Response {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; frame-src https:; frame-ancestors 'self'; \
        base-uri 'none'; form-action 'none'";
    let html = format!(
        "<!doctype html><meta charset=\"utf-8\">\
         <style>html,body,iframe{{display:block;width:100%;height:100%;margin:0;border:0}}iframe{{background:#fff}}</style>\
         <iframe src=\"{}\" title=\"{}\" sandbox=\"{SITE_SANDBOX}\" referrerpolicy=\"no-referrer\"></iframe>",
        escape(url),
        escape(title)
    );
    (Extension(OwnPolicy), [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}

/// Another port counts too: cookies and a site's standing with the browser go by host name.
fn is_own_host(url: &str, request: &HeaderMap) -> bool {
    let name = |url: &str| Some(Url::parse(url).ok()?.host_str()?.trim_end_matches('.').to_owned());
    own_hosts(request).any(|host| name(&format!("https://{host}")) == name(url))
}

fn notice(status: StatusCode, message: &str) -> Response {
    let style = "font:14px/1.5 system-ui;color:GrayText;margin:16px;overflow-wrap:anywhere";
    (status, Html(format!("<!doctype html><meta charset=\"utf-8\"><p style=\"{style}\">{}", escape(message))))
        .into_response()
}
