//! One Chromium process, and which tab each of its pages belongs to.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_protocol::{Error, Result};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::pipe::{self, Event, Pipe, text};
use super::proxy::Proxy;
use super::tab::close_page;
use super::{Browsers, Ending, Policy, Tab, launch};
use crate::names::printable;
use crate::process::{Group, drain, with_last_output};

const START: Duration = Duration::from_secs(60);
/// For saving the profile.
pub const FAREWELL: Duration = Duration::from_secs(3);
const LAST_WORDS_BYTES: usize = 600;
pub const BLANK: &str = "about:blank";

/// Dropping it ends the process.
pub struct Chromium {
    pub pipe: Arc<Pipe>,
    pub policy: Arc<Policy>,
    pub routes: Arc<Routes>,
    pub patience: Duration,
    /// Kills it at once.
    pub hung: CancellationToken,
    _ending: DropGuard,
}

#[derive(Default)]
pub struct Routes {
    /// By the sessions of their pages and frames.
    pub tabs: Mutex<HashMap<String, Weak<Tab>>>,
    /// The blank pages that we asked for, by target. Chromium attaches to one before it says which it made.
    pub unclaimed: Mutex<HashMap<String, Value>>,
}

impl Chromium {
    pub async fn start(browsers: &Browsers, folder: &Path) -> Result<Arc<Self>> {
        let program = launch::find(browsers.program.as_deref())?;
        let failed = |why: String| Error::unavailable(format!("{} did not start: {why}", program.display()));
        let proxy = Proxy::start(browsers.policy.clone(), false).await?;
        let mut group = launch::command(&program, folder, &proxy.url)
            .and_then(|mut command| Group::spawn(&mut command))
            .map_err(|cause| failed(cause.to_string()))?;
        let (outgoing, unsent) = mpsc::unbounded_channel();
        let (pipe, routes, hung) = (Arc::new(Pipe::new(outgoing)), Arc::default(), CancellationToken::new());
        let process = Arc::new(Self {
            pipe: pipe.clone(),
            policy: browsers.policy.clone(),
            routes: Arc::clone(&routes),
            patience: browsers.patience,
            hung: hung.clone(),
            _ending: pipe.ending.clone().drop_guard(),
        });
        let life = tokio::spawn(async move {
            let (said, stderr) = (Mutex::new(Vec::new()), group.child.stderr.take());
            let keep = |bytes: &[u8]| {
                let mut said = said.lock();
                said.extend(bytes);
                let excess = said.len().saturating_sub(LAST_WORDS_BYTES);
                said.drain(..excess);
            };
            with_last_output(live(group, &pipe, unsent, &routes, &hung), drain(stderr, keep)).await;
            drop(proxy);
            pipe.ended.cancel();
            printable(String::from_utf8_lossy(&said.into_inner()).trim(), LAST_WORDS_BYTES)
        });
        let attach = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }] });
        process.refuse_downloads(json!({}));
        if let Ok(Ok(_)) = timeout(START, process.pipe.ask("", "Target.setAutoAttach", attach)).await {
            return Ok(process);
        }
        process.hung.cancel();
        let said = life.await.ok().filter(|said| !said.is_empty());
        Err(failed(said.unwrap_or_else(|| "it did not answer as Chromium does".into())))
    }

    /// `context` has a `browserContextId`, unless it is the profile's own.
    pub fn refuse_downloads(&self, mut context: Value) {
        (context["behavior"], context["eventsEnabled"]) = ("deny".into(), true.into());
        self.pipe.tell("", "Browser.setDownloadBehavior", context);
    }

    /// A command for the browser itself, which is killed if it does not answer.
    pub async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        let answer = timeout(self.patience, self.pipe.value("", method, params)).await.unwrap_or_else(|_| {
            self.hung.cancel();
            Err("it stopped responding".into())
        });
        answer.map_err(|why| Error::unavailable(format!("the browser failed: {why}")).retryable())
    }
}

async fn live(
    mut group: Group,
    pipe: &Arc<Pipe>,
    unsent: mpsc::UnboundedReceiver<Vec<u8>>,
    routes: &Routes,
    hung: &CancellationToken,
) {
    let (Some(stdin), Some(stdout)) = (group.child.stdin.take(), group.child.stdout.take()) else { return };
    let dismissed = async {
        pipe.ending.cancelled().await;
        pipe.tell("", "Browser.close", json!({}));
        sleep(FAREWELL).await;
    };
    let talking = async {
        tokio::select! {
            () = pipe.read(stdout, |event| routes.deliver(pipe, &event)) => {}
            () = pipe::write_all(stdin, unsent) => {}
        }
        // It closes its pipes before it has finished saving.
        sleep(FAREWELL).await;
    };
    tokio::select! {
        _ = group.child.wait() => {}
        () = talking => {}
        () = dismissed => {}
        () = hung.cancelled() => {}
    }
    pipe.ending.cancel();
    group.child.kill().await.ok();
    let ending = if hung.is_cancelled() { Ending::Hung } else { Ending::Crashed };
    routes.all().iter().for_each(|tab| tab.end(ending));
}

impl Routes {
    fn all(&self) -> Vec<Arc<Tab>> {
        self.tabs.lock().values().filter_map(Weak::upgrade).collect()
    }

    fn tab(&self, session: &str) -> Option<Arc<Tab>> {
        self.tabs.lock().get(session)?.upgrade()
    }

    fn deliver(&self, pipe: &Arc<Pipe>, event: &Event) {
        match event.method {
            "Target.attachedToTarget" if event.session.is_empty() => self.place(pipe, event.value()),
            "Browser.downloadWillBegin" => {
                let params = event.value();
                let is_source = |tab: &Arc<Tab>| tab.state.borrow().has_frame_id(text(&params["frameId"]));
                self.all().into_iter().find(is_source).inspect(|tab| tab.hear(event));
            }
            "Target.detachedFromTarget" => {
                let params = event.value();
                let session = text(&params["sessionId"]);
                self.tab(session).inspect(|tab| tab.lose(session));
                self.tabs.lock().remove(session);
                pipe.abandon(session);
            }
            _ => drop(self.tab(event.session).inspect(|tab| tab.hear(event))),
        }
    }

    /// A page that a click opened has no opener, and goes to the tab of its context that was last used.
    fn place(&self, pipe: &Arc<Pipe>, attached: Value) {
        let target = &attached["targetInfo"];
        let (id, opener) = (text(&target["targetId"]).to_owned(), target["openerId"].as_str());
        // One that a page opened has no URL yet, even if it will be blank.
        if opener.is_none() && target["url"] == BLANK {
            self.unclaimed.lock().insert(id, attached);
            return;
        }
        let tabs = self.all().into_iter().filter(|tab| tab.context == text(&target["browserContextId"]));
        let owner = tabs
            .filter(|tab| opener.is_none_or(|opener| tab.state.borrow().has_frame_id(opener)))
            .max_by_key(|tab| tab.state.borrow().used);
        match owner.filter(|tab| tab.state.borrow().has_room()) {
            Some(tab) => drop(tab.adopt(&attached)),
            None => {
                // Its opener waits until it runs.
                pipe.tell(text(&attached["sessionId"]), "Runtime.runIfWaitingForDebugger", json!({}));
                tokio::spawn(close_page(pipe.clone(), id));
            }
        }
    }
}
