//! The web app's own files.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use flate2::read::GzDecoder;

use crate::Gateway;
use crate::guard::{OwnPolicy, text};
use crate::mount::Mount;
use crate::refusal::Refusal;

fn policy(frames: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
         connect-src 'self'; frame-src {frames}; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    )
}

/// Finds a file of the built web app by its path, gzipped.
pub type WebFiles = fn(&str) -> Option<&'static [u8]>;

pub struct App {
    files: WebFiles,
    /// With the theme and the bridge, and with what borrows them from the page.
    widget_preludes: [OnceLock<String>; 2],
}

impl App {
    pub fn new(files: WebFiles) -> Self {
        Self { files, widget_preludes: Default::default() }
    }

    /// What goes in front of every widget's HTML. It is one line, so the author's line numbers hold.
    pub fn widget_prelude(&self, borrows: bool) -> &str {
        self.widget_preludes[usize::from(borrows)].get_or_init(|| {
            let [seal, borrow, theme, bridge] =
                ["seal.js", "borrow.js", "theme.css", "bridge.js"].map(|name| self.widget_part(name));
            if borrows {
                format!("<script>{seal}{borrow}</script>")
            } else {
                format!("<style>{theme}</style><script>{seal}{bridge}</script>")
            }
        })
    }

    /// The same for a document that is a page of its own, and has no bridge.
    pub fn hosted_prelude(&self) -> String {
        let [theme, seal, hosted] = ["theme.css", "seal.js", "hosted.js"].map(|name| self.widget_part(name));
        let page = "@layer pegboard{html{background:var(--card)}body{padding:16px}}";
        format!("<style>{theme}{page}</style><script>{seal}{hosted}</script>")
    }

    fn widget_part(&self, name: &str) -> String {
        self.text(&format!("widget/{name}"))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8((self.files)(path).map(gunzip).unwrap_or_default()).unwrap_or_default()
    }

    fn respond(&self, path: &str, caching: &'static str, request: &HeaderMap) -> Result<Response, Refusal> {
        let gzipped = (self.files)(path).ok_or_else(Refusal::not_found)?;
        let media_type = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
        let policy = policy("'self'");
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, policy.as_str()),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
        ];
        Ok(if text(request, header::ACCEPT_ENCODING).is_some_and(|accepted| accepted.contains("gzip")) {
            (Extension(OwnPolicy), headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response()
        } else {
            (Extension(OwnPolicy), headers, gunzip(gzipped)).into_response()
        })
    }
}

fn gunzip(gzipped: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(gzipped).read_to_end(&mut bytes).expect("the bundle is made of gzip files");
    bytes
}

pub async fn page(State(gateway): State<Arc<Gateway>>, mount: Mount) -> Response {
    let html = gateway.app.text("index.html").replace("\"/app/", &format!("\"{}/app/", mount.way_to_root));
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy(&mount.source)),
        (header::CACHE_CONTROL, "no-cache".into()),
    ];
    (Extension(OwnPolicy), headers, Html(html)).into_response()
}

/// A person who mistypes an address gets a way back, and a program the usual error.
pub async fn not_found(mount: Mount, uri: Uri, request: HeaderMap) -> Response {
    if !text(&request, header::ACCEPT).is_some_and(|accepted| accepted.starts_with("text/html")) {
        return crate::http::not_found(uri).await.into_response();
    }
    let html = include_str!("not_found.html").replace("WAY_TO_ROOT", &mount.way_to_root);
    (StatusCode::NOT_FOUND, Html(html)).into_response()
}

/// These have the hash of their content in their names.
pub async fn file(
    State(gateway): State<Arc<Gateway>>,
    Path(file): Path<String>,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    gateway.app.respond(&format!("app/{file}"), "public, max-age=31536000, immutable", &request)
}

/// The chart libraries and their licences. A widget's origin is opaque, so it loads them as a stranger.
pub async fn library(
    State(gateway): State<Arc<Gateway>>,
    Path(file): Path<String>,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    let mut response = gateway.app.respond(&format!("libraries/{file}"), "public, max-age=3600", &request)?;
    response.extensions_mut().remove::<OwnPolicy>();
    Ok(([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], response).into_response())
}
