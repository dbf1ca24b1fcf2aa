//! Adding a file's tabs and widgets to a board. Each widget is checked like a new one, and none brings trust.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pegboard_core::board::names::{check_title, check_widget_name, numbered};
use pegboard_core::board::{self, Edit, MAX_WIDGETS, Prepared, Put, by_a_person};
use pegboard_core::session::SessionKey;
use pegboard_core::text::{counted, quoted};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::board::Snapshot;
use pegboard_protocol::board_file::{BoardFile, FileTab, FileWidget, ImportBoard};
use pegboard_protocol::board_requests::{Op, Placement};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Result, require};

use super::{Change, unchecked};
use crate::{Caller, Ops};

pub async fn import(ops: &Arc<Ops>, caller: &Caller, request: ImportBoard) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let BoardFile { tabs, widgets, .. } = board::file::read(&request.board)?;
    let board = ops.existing_board(&key).await?;
    let mut names: HashSet<_> = board.layout.widgets.iter().map(|widget| widget.name.clone()).collect();
    let wanted: HashSet<_> = widgets.iter().map(|widget| widget.name.clone()).collect();

    let (mut checked, mut notes) = (Vec::new(), Vec::new());
    for mut entry in widgets {
        let given = entry.name.clone();
        if names.contains(&given) {
            entry.name = numbered(&given, |name| names.contains(name) || wanted.contains(name));
            notes.push(format!("The board has a widget {given}, so the imported one is {}.", entry.name));
        }
        names.insert(entry.name.clone());
        match check(ops, caller, &key, &tabs, &entry).await {
            Ok(new) => {
                let reason = new.content.unchecked.as_ref();
                notes.extend(
                    reason.map(|reason| format!("{} is kept, but unavailable. {reason}", entry.name)),
                );
                checked.push((entry, new));
            }
            Err(error) if request.skip_invalid == Some(true) => {
                notes.push(format!("Left out the widget {}: {error}", quoted(&given)));
            }
            Err(error) => return Err(error.at(format_args!("widget {}", quoted(&given)))),
        }
    }

    let trust = ops.trust(caller);
    ops.edit(caller, key, move |edit, tx| {
        let (count, room) = (checked.len(), MAX_WIDGETS - edit.layout.widgets.len());
        require!(
            count <= room,
            "the file has {count} widgets and the board has room for {room}; use a new session"
        );
        let tab_ids = add_tabs(edit, &tabs)?;
        let mode = by_a_person(trust(edit).mode);
        for (entry, new) in checked {
            add_widget(edit, tx, tab_ids[entry.tab_id.as_str()].clone(), entry, new, mode)?;
        }
        let summary = format!("Imported {}", counted(count, "widget"));
        notes.insert(0, format!("{summary}."));
        Ok(Change { notes, ..Change::new(summary) })
    })
    .await
}

async fn check(
    ops: &Ops,
    caller: &Caller,
    key: &SessionKey,
    tabs: &[FileTab],
    entry: &FileWidget,
) -> Result<Prepared> {
    check_widget_name(&entry.name)?;
    entry.title.as_deref().map_or(Ok(()), check_title)?;
    require!(
        tabs.iter().any(|tab| tab.tab_id == entry.tab_id),
        "tabId: the file has no tab {}",
        quoted(&entry.tab_id)
    );
    unchecked::check_or_hold(ops, caller, key, entry).await
}

/// By its id in the file, each tab's id on the board. One with the same id and title is the same tab.
fn add_tabs<'a>(edit: &mut Edit, tabs: &'a [FileTab]) -> Result<HashMap<&'a str, String>> {
    let mut ids = HashMap::new();
    for FileTab { tab_id, title } in tabs {
        let present = &edit.layout.tabs;
        let mut id = tab_id.clone();
        if present.iter().any(|tab| tab.id == id && tab.title != *title) {
            id = numbered(&id, |id| {
                edit.layout.tab_index(id).is_ok() || tabs.iter().any(|tab| tab.tab_id == id)
            });
        }
        if edit.layout.tab_index(&id).is_err() {
            edit.layout.apply(&Op::TabCreate {
                tab_id: id.clone(),
                title: title.clone(),
                chat_dock: None,
            })?;
        }
        ids.insert(tab_id.as_str(), id);
    }
    Ok(ids)
}

fn add_widget(
    edit: &mut Edit,
    tx: &Tx,
    tab_id: String,
    entry: FileWidget,
    new: Prepared,
    mode: PermissionMode,
) -> Stored<()> {
    let FileWidget { name, title, size_w, size_h, presentation, height_mode, storage, .. } = entry;
    require!(edit.layout.find(&name).is_none(), "the board gained a widget {name} meanwhile; import again");
    let placement = Placement { tab_id: Some(tab_id), ..Placement::default() };
    edit.put(tx, Put { name: name.clone(), title, presentation, placement, ..Put::default() }, new, mode)?;
    edit.layout.apply(&Op::WidgetResize { name: name.clone(), size_w, size_h, height_mode })?;
    let widget = edit.layout.widget_mut(&name)?;
    widget.height_mode = height_mode;
    let born = widget.born;
    storage.map_or(Ok(()), |items| board::storage::seed(tx, edit.session.id, born, items))
}
