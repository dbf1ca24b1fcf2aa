//! Faults that viewers see in a document, on their way to the agent: in the result of the call that is waiting for
//! them, or else as notices.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::board::faults::{self, MAX_FAULTS};
use pegboard_core::board::names::slug;
use pegboard_core::board::{self, Board};
use pegboard_core::chat::previews;
use pegboard_core::text::check_length;
use pegboard_core::{Stored, Tx, notices};
use pegboard_protocol::board_requests::TicketRef;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::notices::NoticeKind;
use pegboard_protocol::widgets::{Fault, FaultList, Place, ReportFaults, Viewing};
use pegboard_protocol::{Result, require};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::tickets::Holder;
use crate::{Caller, Ops, ToolCall};

/// Longer than a loop may run before it is stopped, so that the result can tell of that too.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_TEXT: usize = 600;
const MAX_PLACES: usize = 16;

type Call = oneshot::Sender<Vec<Fault>>;

/// The calls that wait for a viewer's report, by session and document.
#[derive(Default)]
pub struct Awaited(Mutex<HashMap<(i64, i64), Call>>);

/// What an agent can be told about a document that it has just made.
pub enum Sighting {
    Unwatched,
    /// A page shows its place, and has not reported in time.
    Late,
    Drawn(Vec<Fault>),
}

/// The document that a ticket stands for.
struct Shown {
    board: Arc<Board>,
    /// A widget's `put_at`, or a preview's negated id.
    document: i64,
    name: String,
    source: Source,
}

enum Source {
    Pinned(Arc<board::Widget>),
    Previewed(String),
}

pub async fn viewing(ops: &Arc<Ops>, caller: &Caller, request: Viewing) -> Result<Value> {
    require!(request.places.len() <= MAX_PLACES, "places: name at most {MAX_PLACES}");
    ops.hub.set_places(caller, request.places);
    Ok(json!({ "ok": true }))
}

pub async fn report(ops: &Arc<Ops>, _: &Caller, request: ReportFaults) -> Result<FaultList> {
    let ReportFaults { ticket, mut faults } = request;
    require!(faults.len() <= MAX_FAULTS, "faults: send at most {MAX_FAULTS}");
    for text in faults.iter().flat_map(|fault| fault.url.iter().chain([&fault.message])) {
        check_length("a fault's message or url", text, 1, LONGEST_TEXT)?;
    }
    let shown = ops.shown_by(&ticket).await?;
    if faults.is_empty() {
        ops.awaited.hand_over(&shown, &[]);
        return Ok(FaultList { faults });
    }
    if faults.iter().any(|fault| fault.line.is_none() && fault.url.is_some()) {
        let source = match &shown.source {
            Source::Pinned(widget) => ops.store.read_now(|db| board::document(db, &widget.content))?,
            Source::Previewed(body) => body.clone(),
        };
        for fault in faults.iter_mut().filter(|fault| fault.line.is_none()) {
            fault.line = fault.url.as_deref().and_then(|url| line_naming(&source, url));
        }
    }
    ops.write(move |ops, tx| {
        let new = faults::record(tx, &shown.board, shown.document, &faults)?;
        if !ops.awaited.hand_over(&shown, &faults) {
            ops.notify(tx, &shown, &new)?;
        }
        Ok(FaultList { faults })
    })
    .await
}

/// The prompt goes in the person's name, so it holds none of the widget's words. Those come as notices.
pub async fn ask_to_fix(ops: &Arc<Ops>, caller: &Caller, request: TicketRef) -> Result<Value> {
    let shown = ops.shown_by(&request.ticket).await?;
    let (board, name) = (shown.board.clone(), shown.name.clone());
    let text = match shown.source {
        Source::Pinned(_) => format!("The widget {name} is not working. Please fix it, under the same name."),
        Source::Previewed(_) => format!("The preview {name} in this chat is not working. Please fix it."),
    };
    ops.write(move |ops, tx| {
        let faults = faults::list(tx, shown.board.id, shown.document)?;
        require!(!faults.is_empty(), "no fault has been reported in this widget");
        let waiting: Vec<_> =
            notices::list(tx, &shown.board)?.into_iter().filter(|it| !it.delivered).collect();
        let is_waiting =
            |fault: &Fault| waiting.iter().any(|it| it.widget == shown.name && it.text == notice_text(fault));
        let heard: Vec<_> = faults.into_iter().filter(|fault| !is_waiting(fault)).collect();
        ops.notify(tx, &shown, &heard)
    })
    .await?;
    ops.pass_prompt(caller, board, name, text).await
}

fn notice_text(fault: &Fault) -> String {
    to_json(&json!({ "fault": fault }))
}

/// Browsers name no line for much that markup loads. They give the whole address, or only its origin.
fn line_naming(source: &str, url: &str) -> Option<u32> {
    let address = url.split_once("//").map_or(url, |(_, rest)| rest);
    let at = source.find(address).or_else(|| source.find(address.split(['/', '?']).next()?))?;
    Some(source[..at].matches('\n').count() as u32 + 1)
}

impl Awaited {
    /// Whether a call took them.
    fn hand_over(&self, shown: &Shown, faults: &[Fault]) -> bool {
        let waiting = self.0.lock().remove(&(shown.board.id, shown.document));
        waiting.is_some_and(|call| call.send(faults.to_vec()).is_ok())
    }
}

impl Ops {
    async fn shown_by(&self, ticket: &str) -> Result<Shown> {
        let claims = self.claims(ticket)?;
        let Some(id) = claims.preview() else {
            let Holder { board, widget } = self.holder_of(claims).await?;
            let source = Source::Pinned(widget.clone());
            return Ok(Shown { board, document: widget.put_at.into(), name: widget.name.clone(), source });
        };
        let (preview, key) = self
            .store
            .read(move |db| Ok((previews::by_id(db, id)?, previews::session_by_id(db, id)?)))
            .await?;
        let (name, source) = (slug(&preview.title), Source::Previewed(preview.body));
        Ok(Shown { board: self.existing_board(&key).await?, document: -id, name, source })
    }

    fn notify(self: &Arc<Self>, tx: &mut Tx, shown: &Shown, faults: &[Fault]) -> Stored<()> {
        let mut added = Vec::new();
        for fault in faults {
            added.extend(notices::add(
                tx,
                &shown.board,
                &shown.name,
                NoticeKind::Event,
                &notice_text(fault),
            )?);
        }
        self.announce_notices(tx, added);
        Ok(())
    }
}

impl ToolCall {
    /// Waits for a page to draw the widget, if one shows its tab and it is a document that may run.
    pub async fn sighting_of_widget(&self, name: &str) -> Result<Sighting> {
        let (board, registry) = (self.board().await?, self.ops.registry());
        let is_drawn = |widget: &&Arc<board::Widget>| {
            widget.may_run() && super::snapshot::is_document(&self.ops, &registry, widget)
        };
        let Some(widget) = board.layout.find(name).filter(is_drawn) else { return Ok(Sighting::Unwatched) };
        let place = Place { session_key: self.key.to_string(), tab_id: Some(widget.tab.clone()) };
        // A page that shows a board with no tabs yet names the empty id, and goes on to show the first.
        let first = Place { tab_id: Some(String::new()), ..place.clone() };
        let is_first = board.layout.tabs.first().is_some_and(|tab| tab.id == widget.tab);
        let is_watched =
            self.ops.hub.shows(&self.key, &place) || (is_first && self.ops.hub.shows(&self.key, &first));
        Ok(if is_watched {
            self.await_report(board.id, widget.put_at.into()).await
        } else {
            Sighting::Unwatched
        })
    }

    /// Waits for a page to draw the preview, if one shows the chat.
    pub async fn sighting_of_preview(&self, doc_id: &str) -> Result<Sighting> {
        if !self.ops.hub.shows(&self.key, &Place { session_key: self.key.to_string(), tab_id: None }) {
            return Ok(Sighting::Unwatched);
        }
        let id = self.ops.store.read_now(|db| previews::by_doc_id(db, doc_id))?.id;
        Ok(self.await_report(self.board().await?.id, -id).await)
    }

    async fn await_report(&self, session: i64, document: i64) -> Sighting {
        let (sender, report) = oneshot::channel();
        {
            let mut awaited = self.ops.awaited.0.lock();
            awaited.retain(|_, call| !call.is_closed());
            awaited.insert((session, document), sender);
        }
        match tokio::time::timeout(PATIENCE, report).await {
            Ok(Ok(faults)) => Sighting::Drawn(faults),
            _ => Sighting::Late,
        }
    }
}
