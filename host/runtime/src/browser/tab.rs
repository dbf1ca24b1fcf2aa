//! A tab: one page and its pop-ups, and what can be asked of them.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use pegboard_protocol::stream::Viewport;
use pegboard_protocol::{Error, Result};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::chromium::{BLANK, Chromium};
use super::commands::Command;
use super::pipe::{Answer, GONE, Pipe, text};
use super::state::{Ending, State};

const VIEWPORT: Viewport = Viewport { width: 1280, height: 720 };
pub const CLOSING: Duration = Duration::from_secs(5);
/// Longer than Chromium waits for a page's last handlers.
const CLOSE_AGAIN_AFTER: Duration = Duration::from_secs(1);
const CLOSE_TRIES: usize = 30;

pub(crate) struct Tab {
    pub(super) chromium: Arc<Chromium>,
    pub(super) context: String,
    pub(super) window: Value,
    pub(super) profile: Option<String>,
    pub(super) state: watch::Sender<State>,
    /// The newest JPEG, while someone looks.
    pub(super) picture: watch::Sender<Bytes>,
    /// Asks for a check that it still answers.
    pub(super) doubted: Notify,
}

impl Tab {
    /// A blank tab. Without a profile it gets a context of its own, which may have its own proxy.
    pub(super) async fn open(
        chromium: Arc<Chromium>,
        profile: Option<String>,
        proxy: Option<&str>,
    ) -> Result<Arc<Self>> {
        let mut target = json!({ "url": BLANK, "newWindow": true });
        if profile.is_none() {
            let options = proxy
                .map_or(json!({}), |url| json!({ "proxyServer": url, "proxyBypassList": "<-loopback>" }));
            let mut made = chromium.ask("Target.createBrowserContext", options).await?;
            target["browserContextId"] = made["browserContextId"].take();
            chromium.refuse_downloads(json!({ "browserContextId": target["browserContextId"] }));
        }
        let made = chromium.ask("Target.createTarget", target).await?;
        let attached = chromium.routes.unclaimed.lock().remove(text(&made["targetId"]));
        let attached =
            attached.ok_or_else(|| Error::unavailable("the browser did not attach to its new page"))?;
        let window = chromium.ask("Browser.getWindowForTarget", made).await?["windowId"].take();
        let tab = Arc::new(Self {
            window,
            context: text(&attached["targetInfo"]["browserContextId"]).to_owned(),
            chromium,
            profile,
            state: watch::Sender::new(State::new(VIEWPORT)),
            picture: watch::Sender::default(),
            doubted: Notify::new(),
        });
        if let Ok(Ok(_)) = timeout(tab.chromium.patience, tab.adopt(&attached)).await {
            return Ok(tab);
        }
        tab.discard();
        Err(Error::unavailable("the browser could not open a page").retryable())
    }

    pub(super) fn pipe(&self) -> &Pipe {
        &self.chromium.pipe
    }

    pub fn is_open(&self) -> bool {
        self.state.borrow().ending.is_none()
    }

    pub(super) fn end(&self, ending: Ending) {
        self.state.send_modify(|state| {
            state.ending.get_or_insert(if state.is_closing { Ending::Closed } else { ending });
        });
    }

    pub(super) async fn until(&self, holds: impl FnMut(&State) -> bool) {
        self.state.subscribe().wait_for(holds).await.ok();
    }

    pub(super) fn discard(&self) {
        if self.profile.is_none() {
            self.pipe().tell("", "Target.disposeBrowserContext", json!({ "browserContextId": self.context }));
            return;
        }
        for page in &self.state.borrow().pages {
            tokio::spawn(close_page(self.chromium.pipe.clone(), page.target.clone()));
        }
    }

    pub async fn close(&self) -> Result<()> {
        self.state.send_modify(|state| state.is_closing = true);
        self.discard();
        self.doubted.notify_one();
        timeout(CLOSING, self.until(|state| state.ending.is_some())).await.map_err(|_| unconfirmed())
    }

    /// Sends a checked command to the front page, or to one of its frames.
    pub(super) fn ask(&self, command: Command) -> impl Future<Output = Answer> + use<> {
        let Command { method, params, session } = command;
        let mut to = None;
        self.state.send_modify(|state| {
            self.wake(state);
            to = match (session, state.dialogs.last(), state.pages.last_mut()) {
                (_, Some((showing, _)), _) if method == "Page.handleJavaScriptDialog" => {
                    Some(showing.clone())
                }
                (Some(frame), _, Some(page)) => Some(frame).filter(|frame| page.has_frame(frame)),
                (None, _, Some(page)) => Some(page.session.clone()),
                (_, _, None) => None,
            };
        });
        let answer = to.map(|session| self.pipe().ask(&session, &method, params));
        async move { answer.ok_or(GONE)?.await }
    }

    /// Chromium reports that a page is loading before it answers the command that made it so.
    pub(super) fn navigate(self: &Arc<Self>, url: &str) {
        self.state.send_modify(|state| {
            if let Some(page) = state.pages.last_mut() {
                (page.is_loading, page.is_navigating) = (true, true);
                if page.is_new {
                    page.url = url.to_owned();
                }
            }
        });
        let (tab, session) = (Arc::downgrade(self), self.front_session());
        let answer = self.ask(Command::new("Page.navigate", json!({ "url": url })));
        tokio::spawn(async move {
            if let (Err(why), Some(tab)) = (answer.await, tab.upgrade()) {
                tab.change_page(&session, |page| {
                    (page.is_loading, page.is_navigating, page.failure) = (false, false, Some(why));
                });
            }
        });
    }

    pub(super) fn front_session(&self) -> String {
        self.state.borrow().pages.last().map(|page| page.session.clone()).unwrap_or_default()
    }

    pub async fn send(&self, commands: Vec<Command>, patience: Duration) -> Vec<Answer> {
        let deadline = Instant::now() + patience;
        // Those that the browser answers by itself get through a dialog.
        let answers_dialog = commands.iter().any(|command| command.method == "Page.handleJavaScriptDialog");
        let asked = commands.into_iter().map(|command| {
            let is_held_up = !answers_dialog && command.method != "Page.getNavigationHistory";
            let answer = self.ask(command);
            async move {
                tokio::select! {
                    biased;
                    answer = answer => answer,
                    () = self.until(|state| !state.dialogs.is_empty()), if is_held_up => Err("a dialog is open".into()),
                    () = self.until(|state| state.ending.is_some()) => Err(GONE.into()),
                    () = tokio::time::sleep_until(deadline) => {
                        self.doubted.notify_one();
                        Err(format!("the page did not answer within {} ms", patience.as_millis()))
                    }
                }
            }
        });
        join_all(asked).await
    }

    pub async fn settle(&self, patience: Duration) {
        self.state.send_modify(|state| self.wake(state));
        let has_settled =
            |state: &State| !state.dialogs.is_empty() || state.front().is_none_or(|page| !page.is_loading);
        let settling = async {
            self.until(has_settled).await;
            self.read_history(self.front_session()).await;
        };
        if timeout(patience, settling).await.is_err() {
            self.doubted.notify_one();
        }
    }

    pub async fn events(&self, after: u64, methods: &[String], patience: Duration) -> String {
        let wanted = |event: &&super::state::Heard| event.cursor > after && methods.contains(&event.method);
        let has_news =
            |state: &State| state.ending.is_some() || state.events.iter().any(|event| wanted(&event));
        timeout(patience, self.until(has_news)).await.ok();
        let state = self.state.borrow();
        serde_json::to_string(&state.events.iter().filter(wanted).collect::<Vec<_>>()).expect("it is JSON")
    }

    /// As wit/browser.wit has it.
    pub fn describe(&self, name: &str) -> Option<Value> {
        let state = self.state.borrow();
        let page = state.front()?;
        Some(json!({
            "name": name,
            "profile": self.profile,
            "url": page.url,
            "title": page.title,
            "loading": page.is_loading,
            "page": page.number,
            "cursor": state.cursor(),
            "frames": page.frames,
            "dialog": state.dialogs.last().map(|(_, dialog)| dialog),
            "failure": page.failure,
            "blocked": page.blocked,
            "viewers": state.viewers,
        }))
    }
}

/// Chromium forgets that it was closing a page when a new document arrives, so this asks until there is none.
pub(super) async fn close_page(pipe: Arc<Pipe>, target: String) {
    for _ in 0..CLOSE_TRIES {
        if pipe.ask("", "Target.closeTarget", json!({ "targetId": target })).await.is_err() {
            return;
        }
        sleep(CLOSE_AGAIN_AFTER).await;
    }
}

pub fn unconfirmed() -> Error {
    Error::unavailable("the browser has not confirmed that the tab is closed; try again").retryable()
}
