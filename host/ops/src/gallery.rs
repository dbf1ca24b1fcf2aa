//! The gallery's list and previews, and the search behind the command palette.

use std::collections::BTreeMap;
use std::sync::Arc;

use pegboard_core::board::{self, Owner};
use pegboard_core::gallery::{self, Viewer};
use pegboard_core::session::SessionKey;
use pegboard_protocol::Result;
use pegboard_protocol::board_requests::BoardRef;
use pegboard_protocol::gallery::{BoardPage, BoardPreview, FindByName, FoundByName, ListBoards};

use crate::{Caller, Ops};

/// For all the documents of one preview together.
const MAX_PREVIEW_BYTES: usize = 256 * 1024;

fn viewer(ops: &Ops, caller: &Caller) -> Viewer {
    Viewer { only_by: caller.only_maker(), default_mode: ops.default_mode }
}

pub async fn list(ops: &Arc<Ops>, caller: &Caller, request: ListBoards) -> Result<BoardPage> {
    let viewer = viewer(ops, caller);
    ops.store.read(move |db| gallery::list(db, &viewer, request)).await
}

pub async fn find(ops: &Arc<Ops>, caller: &Caller, request: FindByName) -> Result<FoundByName> {
    let viewer = viewer(ops, caller);
    ops.store.read(move |db| gallery::find(db, &viewer, &request.search)).await
}

/// It runs no plugin and issues no ticket.
pub async fn preview(ops: &Arc<Ops>, _: &Caller, request: BoardRef) -> Result<BoardPreview> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let stored = ops.existing_board(&key).await?;
    let board = ops.snapshot(&stored, None);
    let documents = ops.store.read(move |db| {
        let layout = &stored.layout;
        let (mut documents, mut room) = (BTreeMap::new(), MAX_PREVIEW_BYTES);
        for widget in layout.tabs.iter().flat_map(|tab| layout.on_tab(&tab.id)) {
            let content = &widget.content;
            if content.owner == Owner::Html && widget.grant.is_none() && content.bytes <= room {
                room -= content.bytes;
                // One that was replaced and freed just now gets a stand-in until the next preview.
                documents.extend(board::document(db, content).ok().map(|html| (widget.name.clone(), html)));
            }
        }
        Ok(documents)
    });
    Ok(BoardPreview { board, documents: documents.await? })
}
