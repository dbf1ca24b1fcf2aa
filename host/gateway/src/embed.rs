//! The policy of a document that hosts someone else's app, which the app's own frame inherits.

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use pegboard_core::board::Embed;

/// Replaces a document's policy. Bundled apps make code, workers and files at run time, none of which leaves the frame.
pub fn police(document: Response, embed: Option<Embed>, own: &str) -> Response {
    let Some(embed) = embed else { return document };
    let [connect, resources, frames, bases] = embed.lists().map(|(_, sources)| sources.join(" "));
    let or_none = |sources: String| if sources.is_empty() { "'none'".into() } else { sources };
    let (frames, bases) = (or_none(frames), or_none(bases));
    let policy = format!(
        "sandbox allow-scripts allow-forms; default-src 'none'; \
         script-src 'unsafe-inline' 'unsafe-eval' {own} blob: data: {resources}; worker-src blob: data:; \
         style-src 'unsafe-inline' {own} blob: data: {resources}; font-src blob: data: {resources}; \
         img-src blob: data: {resources}; media-src blob: data: {resources}; connect-src blob: data: {connect}; \
         frame-src {frames}; base-uri {bases}; form-action 'none'; frame-ancestors 'self'"
    );
    let sources = embed.connect.iter().chain(&embed.resources).chain(&embed.frames);
    let patterns: String = sources.map(|source| format!(" \"{}\"", connection_to(source))).collect();
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (HeaderName::from_static("connection-allowlist"), format!("(response-origin{patterns})")),
    ];
    (headers, document).into_response()
}

/// A connection is to a whole origin, and a WebSocket's is matched by its HTTP address.
fn connection_to(source: &str) -> String {
    let origin = source.split('/').take(3).collect::<Vec<_>>().join("/");
    origin.strip_prefix("ws").map_or(origin.clone(), |rest| format!("http{rest}"))
}
