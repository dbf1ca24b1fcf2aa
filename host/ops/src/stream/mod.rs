//! Opening `stream` views, and the private origins that their browser may reach.

mod viewing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pegboard_core::credentials::new_secret;
use pegboard_core::session::SessionKey;
use pegboard_protocol::stream::*;
use pegboard_protocol::{Error, Nothing, Result};
use pegboard_runtime::PrivateOrigin;
use tokio::sync::watch;

pub use self::viewing::{ToViewer, Viewing};
use crate::{Caller, Ops};

const INVITATION: Duration = Duration::from_secs(30);
const MAX_INVITATIONS: usize = 1024;

#[derive(Default)]
pub struct Streams {
    /// Views whose socket has yet to come, by ticket.
    invited: Mutex<HashMap<String, (Instant, Viewing)>>,
    board_changes: watch::Sender<()>,
}

impl Streams {
    /// Has each viewer check that its widget and session are still there.
    pub fn recheck(&self) {
        if self.board_changes.receiver_count() > 0 {
            self.board_changes.send_replace(());
        }
    }
}

impl Ops {
    /// The view that a ticket from `stream.open` stands for. It works once.
    pub fn viewing(&self, ticket: &str) -> Option<Viewing> {
        let (at, viewing) = self.streams.invited.lock().remove(ticket)?;
        (at.elapsed() < INVITATION).then_some(viewing)
    }

    /// Lets browsers and MCP servers save their work before the gateway exits.
    pub async fn close_children(&self) {
        tokio::join!(self.runtime.browsers.close(), self.runtime.close_servers());
    }
}

pub async fn open(ops: &Arc<Ops>, caller: &Caller, request: OpenStream) -> Result<StreamOpened> {
    caller.require_person("look at a stream")?;
    let board = ops.existing_board(&SessionKey::parse(&request.session_key, None)?).await?;
    let viewing = match (request.widget, request.panel) {
        (Some(name), None) => Viewing::of_widget(ops, caller, &board, &name).await?,
        (None, Some(kind)) => Viewing::of_panel(ops, caller, &board, &kind)?,
        _ => return Err(Error::invalid("give a widget, or else a panel")),
    };
    let (ticket, mut invited) = (new_secret(), ops.streams.invited.lock());
    invited.retain(|_, (at, _)| at.elapsed() < INVITATION);
    if invited.len() >= MAX_INVITATIONS {
        return Err(Error::unavailable("too many streams are being opened; try again soon").retryable());
    }
    let path = format!("/stream?ticket={ticket}");
    invited.insert(ticket, (Instant::now(), viewing));
    Ok(StreamOpened { path })
}

pub async fn panels(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<StreamPanels> {
    let registry = ops.registry();
    let panels = registry
        .kinds()
        .filter_map(|kind| Some(StreamPanel { kind: kind.wire_name.clone(), label: kind.panel.clone()? }));
    Ok(StreamPanels { panels: panels.collect() })
}

pub async fn origins(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<AllowedOrigins> {
    ops.runtime.browsers.policy.allowed().await
}

pub async fn allow(ops: &Arc<Ops>, caller: &Caller, request: OriginRef) -> Result<AllowedOrigins> {
    ops.runtime.browsers.policy.allow(chosen(caller, request)?, caller.into()).await?;
    origins(ops, caller, Nothing {}).await
}

pub async fn revoke(ops: &Arc<Ops>, caller: &Caller, request: OriginRef) -> Result<AllowedOrigins> {
    ops.runtime.browsers.policy.revoke(chosen(caller, request)?, caller.into()).await?;
    origins(ops, caller, Nothing {}).await
}

fn chosen(caller: &Caller, request: OriginRef) -> Result<PrivateOrigin> {
    caller.require_person("choose what the browser may reach")?;
    PrivateOrigin::try_from(request.origin).map_err(|error| error.at("origin"))
}
