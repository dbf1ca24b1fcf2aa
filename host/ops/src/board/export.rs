//! Writing a board as one file.

use std::sync::Arc;

use pegboard_core::board::{self, Owner, Past, Widget, report, storage};
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::board_file::{
    BoardFile, ExportBoard, FORMAT, FilePlugin, FileTab, FileWidget, VERSION,
};
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::frame::{MAX_FRAME_BYTES, to_json};
use pegboard_protocol::{Result, check_values, parse, require};

use crate::{Caller, Ops};

/// Leaves room for the request that imports it.
const MAX_FILE_BYTES: usize = MAX_FRAME_BYTES - (1 << 20);

pub async fn export(ops: &Arc<Ops>, _: &Caller, request: ExportBoard) -> Result<BoardFile> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    ops.store
        .read(move |db| {
            let session = session::get(db, &key)?;
            let layout = Past::of(db, session.id)?.now()?;
            let mut widgets = Vec::new();
            for widget in layout.tabs.iter().flat_map(|tab| layout.on_tab(&tab.id)) {
                let mut entry = entry_of(widget, board::document(db, &widget.content)?)?;
                if request.with_storage == Some(true) {
                    entry.storage =
                        Some(storage::read(db, session.id, widget)?.items).filter(|it| !it.is_empty());
                }
                widgets.push(entry);
            }
            let tabs =
                layout.tabs.into_iter().map(|tab| FileTab { tab_id: tab.id, title: tab.title }).collect();
            let file =
                BoardFile { format: FORMAT.into(), version: VERSION, title: session.label, tabs, widgets };
            let json = to_json(&file);
            check_values(&json).map_err(|error| error.at("the board's file could not be imported"))?;
            require!(
                json.len() <= MAX_FILE_BYTES,
                "a board's file holds at most {} MiB; remove its largest widgets first",
                MAX_FILE_BYTES >> 20
            );
            Ok(file)
        })
        .await
}

pub(super) fn entry_of(widget: &Widget, body: String) -> Result<FileWidget> {
    let owner = &widget.content.owner;
    let content = match owner {
        Owner::Html => Content::Html { html: body },
        Owner::Report => Content::Plugin { plugin_kind: report::KIND.into(), props: Some(parse(&body)?) },
        Owner::Props { kind, .. } => {
            Content::Plugin { plugin_kind: kind.clone(), props: Some(parse(&body)?) }
        }
        Owner::Source { name, .. } => Content::Registered { content_kind: name.clone(), source: body },
    };
    // What props need is for their plugin to say again.
    let declared = widget.grant.as_ref().filter(|_| !owner.takes_props()).map(|grant| grant.declared.clone());
    Ok(FileWidget {
        name: widget.name.clone(),
        tab_id: widget.tab.clone(),
        title: widget.title.clone(),
        size_w: widget.size.0.into(),
        size_h: widget.size.1.into(),
        presentation: widget.presentation,
        height_mode: widget.height_mode,
        plugin: owner
            .plugin()
            .zip(owner.kind())
            .map(|(id, kind)| FilePlugin { id: id.into(), kind: kind.into() }),
        declared: declared.filter(|declared| !declared.is_empty()),
        content,
        storage: None,
    })
}
