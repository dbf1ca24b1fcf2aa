//! What a share link opens. Its token is its only credential.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_safe;
use pegboard_protocol::files::FileContent;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use crate::Gateway;
use crate::guard::OwnPolicy;
use crate::listener::Peer;
use crate::refusal::Refusal;

pub const DOWNLOAD: &str = "/api/files/serve/{token}";
pub const VIEW: &str = "/api/files/view/{token}";
const CHUNK_BYTES: usize = 256 * 1024;

/// Mail and chat programs send a HEAD before anyone clicks.
pub async fn leave_unused() -> StatusCode {
    StatusCode::METHOD_NOT_ALLOWED
}

pub async fn download(
    Extension(peer): Extension<Arc<Peer>>,
    State(gateway): State<Arc<Gateway>>,
    Path(token): Path<String>,
) -> Result<Response, Refusal> {
    let (name, file, bytes) = gateway.ops.download_share(&token).await?;
    peer.stranger.welcome();
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"._- ".contains(letter), "_");
    let exact = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}")),
        (header::CONTENT_SECURITY_POLICY, "sandbox allow-downloads; default-src 'none'".into()),
    ];
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file).take(bytes), CHUNK_BYTES);
    Ok((Extension(OwnPolicy), headers, Body::from_stream(chunks)).into_response())
}

pub async fn view(State(gateway): State<Arc<Gateway>>, Path(token): Path<String>) -> Response {
    let (name, content) = match gateway.ops.view_share(&token).await {
        Ok(found) => found,
        Err(error) => {
            let why = format!("<p>{}", encode_safe(&error.message));
            return (StatusCode::NOT_FOUND, page("No file here", &why)).into_response();
        }
    };
    let body = match content {
        FileContent::Text { text, is_cut: false, .. } => {
            let lines: String =
                text.lines().map(|line| format!("<span>{}\n</span>", encode_safe(line))).collect();
            format!("<pre>{lines}</pre>")
        }
        FileContent::Image { url, .. } => format!("<img src=\"{url}\" alt=\"{}\">", encode_safe(&name)),
        _ => format!(
            "<p>This file is too large to show, or is not text. <a href=\"../serve/{}\">Download it</a>",
            encode_safe(&token)
        ),
    };
    page(&name, &body)
}

fn page(title: &str, body: &str) -> Response {
    let policy = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    let (title, style) = (encode_safe(title), include_str!("viewer.css"));
    let html = format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>{title}</title><style>{style}</style><main><h1>{title}</h1>{body}</main>"
    );
    (Extension(OwnPolicy), [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}
