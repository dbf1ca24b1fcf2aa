//! Keeps a tab's state in step with Chromium's events.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use base64::prelude::{BASE64_STANDARD, Engine};
use pegboard_protocol::stream::PageDialog;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::chromium::BLANK;
use super::commands::check_url;
use super::pipe::{Answer, Event, text};
use super::state::{Frame, Heard, Page, State};
use super::{Ending, Tab};
use crate::limits::KIB;
use crate::names::printable;

const MAX_EVENTS: usize = 256;
const MAX_EVENT_BYTES: usize = 16 * KIB;
const MAX_BLOCKED: usize = 8;
const MAX_TEXT_BYTES: usize = 4 * KIB;

/// A drop-down's own list is a window of its own, which no picture of the page shows.
const LISTS_IN_PAGE: &str = "{ const sheet = new CSSStyleSheet(); \
    sheet.replaceSync('select:not([multiple], [size]):is(:focus, :open), ::picker(select) { appearance: base-select !important }'); \
    addEventListener('focusin', (event) => { const target = event.composedPath()[0], root = target.getRootNode(); \
    if (target.localName == 'select' && !root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet) }, true) }";

/// Only Chromium's own error page names the cause.
const ERROR_CODE: &str = "document.querySelector('.error-code, #error-code').textContent.trim()";

static LAST_PAGE: AtomicU64 = AtomicU64::new(0);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Screencast<'a> {
    #[serde(borrow)]
    data: std::borrow::Cow<'a, str>,
    session_id: i64,
}

impl Tab {
    /// Puts a new page in front. The answer comes once it reports its events.
    pub(super) fn adopt(self: &Arc<Self>, attached: &Value) -> impl Future<Output = Answer> + use<> {
        let session = text(&attached["sessionId"]);
        let page = Page {
            number: LAST_PAGE.fetch_add(1, Relaxed) + 1,
            target: text(&attached["targetInfo"]["targetId"]).into(),
            session: session.into(),
            url: BLANK.into(),
            is_new: true,
            ..Page::default()
        };
        let ready = self.follow(session);
        self.state.send_modify(|state| {
            if let Some(behind) = state.pages.last() {
                self.pipe().tell(&behind.session, "Page.stopScreencast", json!({}));
            }
            state.pages.push(page);
            self.present(state);
        });
        self.pipe().tell(session, "Runtime.runIfWaitingForDebugger", json!({}));
        ready
    }

    /// For a page or an out-of-process frame, before it runs.
    fn follow(self: &Arc<Self>, session: &str) -> impl Future<Output = Answer> + use<> {
        self.chromium.routes.tabs.lock().insert(session.into(), Arc::downgrade(self));
        let tell = |method, params| self.pipe().tell(session, method, params);
        let frames = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "iframe" }] });
        let ready = self.pipe().ask(session, "Page.enable", json!({}));
        tell("Log.enable", json!({}));
        tell("Target.setAutoAttach", frames);
        tell("Page.setInterceptFileChooserDialog", json!({ "enabled": true, "cancel": true }));
        tell(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": LISTS_IN_PAGE, "worldName": "gateway" }),
        );
        ready
    }

    /// Gives the front page the tab's size, and its viewers.
    pub(super) fn present(&self, state: &State) {
        let Some(page) = state.front() else { return };
        let tell = |method, params| self.pipe().tell(&page.session, method, params);
        let (width, height) = (state.viewport.width, state.viewport.height);
        let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        tell("Emulation.setDeviceMetricsOverride", size);
        self.set_focus(state);
        // Starting afresh also brings a picture of a page that is not moving.
        tell("Page.stopScreencast", json!({}));
        if state.viewers > 0 {
            tell("Page.startScreencast", json!({ "format": "jpeg", "quality": 80 }));
        }
    }

    pub(super) fn lose(&self, session: &str) {
        self.state.send_modify(|state| {
            let was_front = state.is_front(session);
            state.pages.retain(|page| page.session != session);
            state.dialogs.retain(|(showing, _)| showing != session);
            for page in &mut state.pages {
                let mut gone = vec![session.to_owned()];
                while let Some(session) = gone.pop() {
                    gone.extend(
                        page.frames
                            .extract_if(.., |frame| frame.parent == session)
                            .map(|frame| frame.session),
                    );
                    page.frames.retain(|frame| frame.session != session);
                }
            }
            if was_front {
                self.present(state);
            }
        });
        if self.state.borrow().pages.is_empty() {
            self.end(Ending::Closed);
        }
    }

    pub(super) fn change_page(&self, session: &str, change: impl FnOnce(&mut Page)) {
        self.state.send_modify(|state| state.page_mut(session).map_or((), change));
    }

    pub(super) fn hear(self: &Arc<Self>, event: &Event) {
        if event.method == "Page.screencastFrame" {
            return self.show(event);
        }
        let (params, session) = (event.value(), event.session);
        let is_page = self.state.borrow().pages.iter().any(|page| page.session == session);
        match event.method {
            "Inspector.targetCrashed" if is_page => self.end(Ending::Crashed),
            "Target.attachedToTarget" => self.add_frame(session, &params),
            "Log.entryAdded" => self.note_failure(session, &params["entry"]),
            "Page.javascriptDialogOpening" => {
                let field = |name| printable(text(&params[name]), MAX_TEXT_BYTES);
                let dialog = PageDialog {
                    r#type: field("type"),
                    message: field("message"),
                    default_prompt: field("defaultPrompt"),
                };
                self.state.send_modify(|state| state.dialogs.push((session.into(), dialog)));
            }
            "Page.javascriptDialogClosed" => {
                self.state.send_modify(|state| state.dialogs.retain(|(showing, _)| showing != session));
            }
            method if method.starts_with("Page.") => self.follow_loading(session, method, &params),
            _ => {}
        }
        if event.params.get().len() <= MAX_EVENT_BYTES {
            self.state.send_modify(|state| {
                let (cursor, session) =
                    (state.cursor() + 1, (!is_page && !session.is_empty()).then(|| session.to_owned()));
                if state.events.len() == MAX_EVENTS {
                    state.events.pop_front();
                }
                let (method, params) = (event.method.into(), event.params.to_owned());
                state.events.push_back(Heard { cursor, method, params, session });
            });
        }
    }

    fn show(&self, event: &Event) {
        let Ok(frame) = serde_json::from_str::<Screencast>(event.params.get()) else { return };
        self.pipe().tell(event.session, "Page.screencastFrameAck", json!({ "sessionId": frame.session_id }));
        if self.state.borrow().is_front(event.session)
            && let Ok(jpeg) = BASE64_STANDARD.decode(frame.data.as_bytes())
        {
            self.picture.send_replace(jpeg.into());
        }
    }

    fn add_frame(self: &Arc<Self>, parent: &str, attached: &Value) {
        let (session, target) = (text(&attached["sessionId"]), &attached["targetInfo"]);
        let frame = Frame {
            session: session.into(),
            frame_id: text(&target["targetId"]).into(),
            url: text(&target["url"]).into(),
            parent: parent.into(),
        };
        self.change_page(parent, |page| {
            page.frame_ids.insert(frame.frame_id.clone());
            page.frames.push(frame);
        });
        drop(self.follow(session));
        self.pipe().tell(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn follow_loading(self: &Arc<Self>, session: &str, method: &str, params: &Value) {
        let frame = &params["frame"];
        let id = frame["id"].as_str().unwrap_or(text(&params["frameId"]));
        let mut has_moved = false;
        self.change_page(session, |page| match method {
            "Page.frameNavigated" if page.target != id => {
                let own = page.frames.iter_mut().filter(|own| own.frame_id == id);
                own.for_each(|own| own.url = text(&frame["url"]).into());
            }
            "Page.frameAttached" => drop(page.frame_ids.insert(id.into())),
            "Page.frameDetached" if params["reason"] != "swap" => drop(page.frame_ids.remove(id)),
            _ if page.target != id => {}
            "Page.frameStartedNavigating" | "Page.frameStartedLoading" => {
                page.is_navigating |= method == "Page.frameStartedNavigating";
                page.is_loading = true;
            }
            "Page.frameStoppedLoading"
                if page.failure.is_some() && std::mem::take(&mut page.is_unexplained) =>
            {
                tokio::spawn(self.clone().explain(session.to_owned(), page.url.clone()));
            }
            "Page.frameStoppedLoading" => {
                (page.is_loading, page.is_navigating, has_moved) = (false, false, true)
            }
            "Page.navigatedWithinDocument" => (page.url, has_moved) = (text(&params["url"]).into(), true),
            "Page.frameNavigated" => {
                if std::mem::take(&mut page.is_new) {
                    self.pipe().tell(session, "Page.resetNavigationHistory", json!({}));
                }
                (page.is_navigating, page.failure, page.blocked, has_moved) = (false, None, Vec::new(), true);
                page.frame_ids.clear();
                page.url = [text(&frame["url"]), text(&frame["urlFragment"])].concat();
                if let Some(url) = frame["unreachableUrl"].as_str() {
                    page.url = url.into();
                    let reason = self.note_refusal(page, url);
                    page.is_unexplained = reason.is_none();
                    page.failure = Some(reason.unwrap_or_else(|| format!("{url:.200} could not be loaded.")));
                }
            }
            _ => {}
        });
        // Chromium refuses to start a screencast while one document gives way to the next.
        let is_new_document = method == "Page.frameNavigated" && has_moved || method == "Page.loadEventFired";
        if is_new_document && self.state.borrow().is_front(session) {
            self.present(&self.state.borrow());
        }
        if has_moved {
            tokio::spawn(self.read_history(session.to_owned()));
        }
    }

    /// The page counts as loading until this is known.
    async fn explain(self: Arc<Self>, session: String, url: String) {
        let answer =
            self.pipe().value(&session, "Runtime.evaluate", json!({ "expression": ERROR_CODE })).await;
        self.change_page(&session, |page| {
            let Some(failure) = page.failure.as_mut().filter(|_| page.url == url) else { return };
            if let Some(code) = answer.unwrap_or_default()["result"]["value"].as_str() {
                *failure = format!("{url:.200} could not be loaded: {code:.80}.");
            }
            page.is_loading = page.is_navigating;
        });
    }

    /// The proxy knows only hosts and ports, so the page's log says who asked and for which origin.
    fn note_failure(&self, session: &str, entry: &Value) {
        let message = text(&entry["text"]);
        if entry["source"] == "network" && message.contains("ERR_SOCKS_CONNECTION_FAILED") {
            let socket =
                message.strip_prefix("WebSocket connection to 'ws").and_then(|rest| rest.split_once('\''));
            let url = socket.map_or(text(&entry["url"]).to_owned(), |(rest, _)| format!("http{rest}"));
            self.change_page(session, |page| drop(self.note_refusal(page, &url)));
        }
    }

    fn note_refusal(&self, page: &mut Page, url: &str) -> Option<String> {
        if let Err(refusal) = check_url(url) {
            return Some(refusal.message);
        }
        let url = Url::parse(url).ok()?;
        let (refusal, origin) = (self.chromium.policy.last_refusal(&url)?, crate::address::origin_of(&url));
        if refusal.can_be_allowed() && !page.blocked.contains(&origin) && page.blocked.len() < MAX_BLOCKED {
            page.blocked.push(origin.clone());
        }
        Some(refusal.explain(&origin))
    }

    /// No event tells of a new title, or of where back and forward lead.
    pub(super) fn read_history(&self, session: String) -> impl Future<Output = ()> + use<> {
        let (history, state) =
            (self.pipe().ask(&session, "Page.getNavigationHistory", json!({})), self.state.clone());
        async move {
            let Some(history) = history.await.ok().and_then(|json| serde_json::from_str::<Value>(&json).ok())
            else {
                return;
            };
            let (entries, now) =
                (&history["entries"], history["currentIndex"].as_u64().unwrap_or(0) as usize);
            state.send_modify(|state| {
                let Some(page) = state.page_mut(&session) else { return };
                page.title = printable(text(&entries[now]["title"]), MAX_TEXT_BYTES);
                let before =
                    now.checked_sub(1).map(|index| &entries[index]).filter(|entry| entry["url"] != BLANK);
                page.back = before.and_then(|entry| entry["id"].as_i64());
                page.forward = entries[now + 1]["id"].as_i64();
            });
        }
    }
}
