//! One person looking at one stream: asking its plugin what to show, and passing pictures and input.

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use pegboard_core::board::{self, Board, Owner};
use pegboard_core::session::SessionKey;
use pegboard_core::text::quoted;
use pegboard_protocol::access::Scope;
use pegboard_protocol::stream::*;
use pegboard_protocol::{Error, Result, parse, require};
use pegboard_runtime::{Context, Ending, Kind, Sight, Viewer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, Sender};

use crate::access::ownership::Subject;
use crate::board::snapshot::kind_of;
use crate::{Caller, Ops};

/// One is being drawn while the next is on its way. A viewer that is behind skips the rest.
const PICTURES_AHEAD: u32 = 2;
const MAX_UNTAKEN_INPUT: usize = 512;
/// A tab that goes this often in so long is not opened again unasked.
const MAX_LOSSES: usize = 3;
const LOSSES_WITHIN: Duration = Duration::from_secs(60);

pub enum ToViewer {
    Picture(Bytes),
    News(StreamNews),
}

pub struct Viewing {
    caller: Caller,
    key: SessionKey,
    board: i64,
    /// With the board's revision at its put. A panel has none.
    widget: Option<(String, u32)>,
    owner: Owner,
    content: String,
}

/// The plugin's answer.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Showing {
    tab: Option<String>,
    title: Option<String>,
    text: Option<String>,
    label: Option<String>,
    buttons: Vec<StreamButton>,
}

/// What is on the viewer's screen.
struct Screen<'a> {
    out: &'a Sender<ToViewer>,
    state: StreamState,
    viewer: Option<Viewer>,
    losses: Vec<Instant>,
}

impl Viewing {
    pub(super) async fn of_widget(ops: &Ops, caller: &Caller, board: &Board, name: &str) -> Result<Self> {
        let widget = board.layout.widget(name)?.clone();
        require!(widget.content.is_stream, "widget: {} is not a stream", quoted(name));
        require!(widget.may_run(), "widget: {} has not been allowed to run", quoted(name));
        let (owner, put_at) = (widget.content.owner.clone(), widget.put_at);
        let registry = ops.registry();
        kind_of(&registry, &owner).map_err(|plugin| Error::unavailable(registry.why_unavailable(plugin)))?;
        let content = ops.store.read(move |db| board::document(db, &widget.content)).await?;
        Ok(Self { widget: Some((name.into(), put_at)), content, ..Self::new(caller, board, owner) })
    }

    pub(super) fn of_panel(ops: &Ops, caller: &Caller, board: &Board, name: &str) -> Result<Self> {
        let registry = ops.registry();
        let kind = registry.kind(name).filter(|kind| kind.panel.is_some());
        let kind =
            kind.ok_or_else(|| Error::invalid(format!("panel: no enabled plugin offers {}", quoted(name))))?;
        Ok(Self::new(caller, board, Owner::Props { plugin: kind.plugin.clone(), kind: name.into() }))
    }

    fn new(caller: &Caller, board: &Board, owner: Owner) -> Self {
        let (caller, key) = (caller.clone(), board.session_key.clone());
        Self { caller, key, board: board.id, widget: None, owner, content: "{}".into() }
    }

    /// Returns when `inputs` closes or the view has to end, with the reason.
    pub async fn run(&self, ops: &Ops, inputs: Receiver<StreamInput>, out: Sender<ToViewer>) -> &'static str {
        let registry = ops.registry();
        let Ok(Some(kind)) = kind_of(&registry, &self.owner) else { return "its plugin has stopped" };
        let state = StreamState {
            may_act: self.caller.has(Scope::OwnWrite)
                && ops
                    .require_own(&self.caller, Scope::OwnWrite, Subject::Session(self.key.as_str(), None))
                    .is_ok(),
            may_allow: self.caller.has(Scope::Admin),
            ..StreamState::default()
        };
        let screen = Screen { out: &out, state, viewer: None, losses: Vec::new() };
        tokio::select! {
            biased;
            () = self.caller.revoked() => "the credential has been revoked",
            () = kind.stopped() => "its plugin has stopped",
            () = self.gone(ops) => "it has changed or is gone",
            () = self.serve(ops, kind, screen, inputs) => "",
        }
    }

    async fn gone(&self, ops: &Ops) {
        let mut changes = ops.streams.board_changes.subscribe();
        let stands = |board: Arc<Board>| {
            self.widget.as_ref().is_none_or(|(name, put_at)| {
                board.layout.find(name).is_some_and(|widget| widget.put_at == *put_at && widget.may_run())
            })
        };
        while ops.store.board_by_id(self.board).await.ok().flatten().is_some_and(stands)
            && changes.changed().await.is_ok()
        {}
    }

    async fn serve(&self, ops: &Ops, kind: &Kind, mut screen: Screen<'_>, mut inputs: Receiver<StreamInput>) {
        let mut changes = match kind.view_changes() {
            Ok(changes) => changes,
            Err(error) => return screen.fail(error.message).await,
        };
        let (mut ahead, mut untaken) = (0, FuturesUnordered::new());
        let mut question = Some(json!({ "type": "view" }));
        loop {
            if let Some(asked) = question.take() {
                screen.show(kind, self.ask(ops, kind, &asked, !screen.state.may_act).await).await;
            }
            let sight = async {
                match &mut screen.viewer {
                    Some(viewer) => viewer.next(ahead < PICTURES_AHEAD).await,
                    None => pending().await,
                }
            };
            tokio::select! {
                input = inputs.recv() => match (input, &screen.viewer) {
                    (None, _) => return,
                    (Some(StreamInput::Drawn), _) => ahead = ahead.saturating_sub(1),
                    _ if !screen.state.may_act => {}
                    (Some(StreamInput::Button { id }), _) => {
                        let is_offered = screen.state.buttons.iter().any(|button| button.id == id);
                        question = is_offered.then(|| json!({ "type": "button", "id": id }));
                    }
                    (Some(input), Some(viewer))
                        if untaken.len() < MAX_UNTAKEN_INPUT || matches!(input, StreamInput::Answer { .. }) =>
                    {
                        match viewer.act(input) {
                            Ok(taken) => untaken.push(taken),
                            Err(error) => screen.tell(StreamNews::Notice { text: error.message }).await,
                        }
                    }
                    _ => {}
                },
                Some(copied) = untaken.next() => if let Some(text) = copied {
                    screen.tell(StreamNews::Copied { text }).await;
                },
                change = changes.recv() => if change.map_or(true, |(key, widget)| self.is_about(&key, widget)) {
                    screen.losses.clear();
                    question = Some(json!({ "type": "view" }));
                },
                sight = sight => match sight {
                    Sight::Picture(jpeg) => {
                        ahead += 1;
                        screen.out.send(ToViewer::Picture(jpeg)).await.ok();
                    }
                    Sight::Page(page) => {
                        screen.state.page = Some(page);
                        screen.update().await;
                    }
                    Sight::FileRefused => {
                        let text = "This browser does not download or upload files.".into();
                        screen.tell(StreamNews::Notice { text }).await;
                    }
                    Sight::Ended(ending) => question = screen.lose(ending).await.then(|| json!({ "type": "view" })),
                },
            }
        }
    }

    fn is_about(&self, key: &str, widget: Option<String>) -> bool {
        key == self.key.as_str()
            && widget.is_none_or(|name| self.widget.as_ref().is_some_and(|own| own.0 == name))
    }

    async fn ask(&self, ops: &Ops, kind: &Kind, question: &Value, read_only: bool) -> Result<Showing> {
        let context = Context {
            session_key: Some(self.key.to_string()),
            widget: self.widget.as_ref().map(|(name, _)| name.clone()),
            read_only,
            ..self.caller.context()
        };
        parse(&ops.runtime.message(kind, &self.content, question, &context).await?)
    }
}

impl Screen<'_> {
    async fn tell(&self, news: StreamNews) {
        self.out.send(ToViewer::News(news)).await.ok();
    }

    async fn update(&self) {
        self.tell(StreamNews::State { state: Box::new(self.state.clone()) }).await;
    }

    async fn show(&mut self, kind: &Kind, answer: Result<Showing>) {
        let Showing { tab, title, text, label, buttons } = match answer {
            Ok(showing) => showing,
            Err(error) => return self.fail(error.message).await,
        };
        self.viewer = tab.as_ref().and_then(|tab| kind.view(tab));
        self.state = StreamState { page: None, title, text, label, buttons, failed: false, ..self.state };
        match (tab, &self.viewer) {
            (Some(_), None) => self.fail("The page closed as soon as it opened.".into()).await,
            (None, _) => self.update().await,
            // Its first sight is the page, which updates the screen.
            (Some(_), Some(_)) => self.tell(StreamNews::Tab).await,
        }
    }

    async fn fail(&mut self, why: String) {
        let StreamState { may_act, may_allow, .. } = self.state;
        self.viewer = None;
        self.state =
            StreamState { text: Some(why), failed: true, may_act, may_allow, ..StreamState::default() };
        self.update().await;
    }

    /// Says whether to ask the plugin for another tab.
    async fn lose(&mut self, ending: Ending) -> bool {
        self.viewer = None;
        self.losses.retain(|at| at.elapsed() < LOSSES_WITHIN);
        self.losses.push(Instant::now());
        let what = match ending {
            Ending::Closed => "The page closed",
            Ending::Crashed => "The browser crashed",
            Ending::Hung => "The page stopped responding",
        };
        if self.losses.len() > MAX_LOSSES {
            self.fail(format!("{what} again and again, so it was not reopened.")).await;
            return false;
        }
        if ending != Ending::Closed {
            self.tell(StreamNews::Notice { text: format!("{what}, and was restarted.") }).await;
        }
        true
    }
}
