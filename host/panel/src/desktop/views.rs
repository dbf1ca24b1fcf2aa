//! Two web views: the panel's own frame, and on it the document, which can reach neither the frame nor the network.

use std::borrow::Cow;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use tao::window::{ResizeDirection, Window};
use wry::http::{Response, StatusCode};
use wry::{
    NewWindowResponse, PermissionResponse, ProxyConfig, ProxyEndpoint, WebContext, WebView, WebViewBuilder,
};

use super::stack::Stack;
use super::{Layer, Message, Remote};
use crate::document::{Document, File, SCHEME};
use crate::folder::Folder;

const FRAME_SCHEME: &str = "pegboard-panel";
/// No policy governs WebRTC, and wry lets a page close its view.
const PRELUDE: &str =
    "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; close = () => {};";

pub struct Views {
    document: Option<WebView>,
    frame: WebView,
    stack: Stack,
    engine: Engine,
}

impl Views {
    pub fn new(window: &Window, folder: &Folder, remote: Remote) -> Result<Self> {
        let (stack, mut engine) = (Stack::new(window)?, Engine::new(folder)?);
        let frame = engine.view(&format!("{FRAME_SCHEME}://frame/")).with_custom_protocol(
            FRAME_SCHEME.into(),
            move |_, request| {
                let gesture = gesture(request.uri().path());
                let page = if gesture.is_some() { "" } else { include_str!("frame.html") };
                gesture.into_iter().for_each(|message| remote.send(message));
                let response = Response::builder().header("content-type", "text/html; charset=utf-8");
                response.body(page.as_bytes().into()).unwrap_or_default()
            },
        );
        let frame = stack.add(window, Layer::Frame, frame)?;
        Ok(Self { document: None, frame, stack, engine })
    }

    pub fn is_empty(&self) -> bool {
        self.document.is_none()
    }

    /// Each document gets a new view, so nothing of the last is left: no storage, no history, no endless loop.
    pub fn load(&mut self, window: &Window, document: Arc<Document>) -> Result<()> {
        let view = self
            .engine
            .view(document.url.as_str())
            .with_initialization_script_for_main_only(PRELUDE, false)
            .with_asynchronous_custom_protocol(SCHEME.into(), move |_, request, responder| {
                let document = document.clone();
                std::thread::spawn(move || {
                    responder.respond(confined(document.read(&request.uri().to_string())));
                });
            });
        let view = self.stack.add(window, Layer::Document, view)?;
        self.document.replace(view).into_iter().for_each(Stack::remove);
        Ok(())
    }

    pub fn fit(&self, window: &Window) -> Result<()> {
        self.stack.fit(window, Layer::Frame, &self.frame)?;
        self.document.iter().try_for_each(|view| self.stack.fit(window, Layer::Document, view))
    }
}

/// What frame.html asks for when it is pressed.
fn gesture(path: &str) -> Option<Message> {
    Some(match path {
        "/close" => Message::Close,
        "/move" => Message::Move,
        "/n" => Message::Resize(ResizeDirection::North),
        "/ne" => Message::Resize(ResizeDirection::NorthEast),
        "/e" => Message::Resize(ResizeDirection::East),
        "/se" => Message::Resize(ResizeDirection::SouthEast),
        "/s" => Message::Resize(ResizeDirection::South),
        "/sw" => Message::Resize(ResizeDirection::SouthWest),
        "/w" => Message::Resize(ResizeDirection::West),
        "/nw" => Message::Resize(ResizeDirection::NorthWest),
        _ => return None,
    })
}

fn confined(file: Result<File>) -> Response<Cow<'static, [u8]>> {
    let policy = "sandbox allow-scripts allow-same-origin; default-src 'self' data: blob: 'unsafe-inline'; \
        frame-src 'none'; object-src 'none'; worker-src 'none'; form-action 'none'; base-uri 'none'";
    let response = Response::builder()
        .header("content-security-policy", policy)
        .header("connection-allowlist", "(response-origin)")
        .header("x-dns-prefetch-control", "off");
    match file {
        Ok(file) => response.header("content-type", file.content_type).body(file.bytes.into()),
        Err(_) => response.status(StatusCode::NOT_FOUND).body(Cow::default()),
    }
    .unwrap_or_default()
}

/// What both views have in common.
struct Engine {
    /// Only WebView2 needs a folder, which would otherwise be beside the program.
    context: Option<WebContext>,
    /// A proxy that hangs up, for what a policy lets through, such as `<link rel=preconnect>`.
    dead_end: ProxyEndpoint,
}

impl Engine {
    fn new(folder: &Folder) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        std::thread::spawn(move || listener.incoming().for_each(drop));
        Ok(Self {
            context: cfg!(windows).then(|| WebContext::new(Some(folder.path("webview")))),
            dead_end: ProxyEndpoint { host: address.ip().to_string(), port: address.port().to_string() },
        })
    }

    /// A view that stays on its first page.
    fn view(&mut self, url: &str) -> WebViewBuilder<'_> {
        let first = OnceLock::new();
        (self.context.as_mut().map_or_else(WebViewBuilder::new, WebViewBuilder::new_with_web_context))
            .with_url(url)
            .with_incognito(true)
            .with_proxy_config(ProxyConfig::Socks5(self.dead_end.clone()))
            .with_focused(false)
            .with_accept_first_mouse(true)
            .with_autoplay(false)
            .with_devtools(false)
            .with_navigation_handler(move |url| {
                let page = url.split('#').next().unwrap_or_default();
                first.get_or_init(|| page.to_owned()) == page
            })
            .with_new_window_req_handler(|_, _| NewWindowResponse::Deny)
            .with_download_started_handler(|_, _| false)
            .with_permission_handler(|_| PermissionResponse::Deny)
    }
}
