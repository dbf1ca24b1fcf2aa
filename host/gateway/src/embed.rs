//! The policy of a document that hosts someone else's app, which the app's own frame inherits.

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use pegboard_core::board::Embed;

/// Replaces a document's policy. Bundled apps make code, workers and files at run time, none of which leaves the frame.
pub fn police(document: Response, embed: Option<Embed>) -> Response {
    let Some(embed) = embed else { return document };
    let [connect, resources, frames, bases] = embed.lists().map(|(_, sources)| sources.join(" "));
    let or_none = |sources: String| if sources.is_empty() { "'none'".into() } else { sources };
    let (frames, bases) = (or_none(frames), or_none(bases));
    let policy = format!(
        "sandbox allow-scripts allow-forms; default-src 'none'; \
         script-src 'unsafe-inline' 'unsafe-eval' 'self' blob: data: {resources}; worker-src blob: data:; \
         style-src 'unsafe-inline' 'self' blob: data: {resources}; font-src blob: data: {resources}; \
         img-src blob: data: {resources}; media-src blob: data: {resources}; connect-src blob: data: {connect}; \
         frame-src {frames}; base-uri {bases}; form-action 'none'; frame-ancestors 'self'"
    );
    // A WebSocket is matched by the HTTP address that it connects to.
    let sources = embed.connect.iter().chain(&embed.resources).chain(&embed.frames);
    let as_http = |source: &String| source.strip_prefix("ws").map(|rest| format!("http{rest}"));
    let patterns: String = sources
        .flat_map(|source| as_http(source).into_iter().chain([source.clone()]))
        .map(|it| format!(" \"{it}\""))
        .collect();
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (HeaderName::from_static("connection-allowlist"), format!("(response-origin{patterns})")),
    ];
    (headers, document).into_response()
}
