//! An imported widget whose plugin cannot check it yet is kept as it came. It does not run until the plugin has.

use std::sync::Arc;

use pegboard_core::board::{
    self, Board, MAX_DOCUMENT_BYTES, Owner, Prepared, Put, Widget, by_a_person, reach, report,
};
use pegboard_core::session::SessionKey;
use pegboard_protocol::board_file::{FilePlugin, FileWidget};
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::{ErrorCode, Result, require};
use pegboard_runtime::Context;
use serde_json::json;

use super::export::entry_of;
use super::put::{check_content, check_declarable};
use super::snapshot::kind_of;
use super::{Change, from_tools, within_limit};
use crate::{Caller, Ops};

const MAX_NAME_BYTES: usize = 128;

pub async fn check_or_hold(
    ops: &Ops,
    caller: &Caller,
    key: &SessionKey,
    entry: &FileWidget,
) -> Result<Prepared> {
    check_declarable(&entry.content, &entry.declared.clone().unwrap_or_default())?;
    let Some(mut held) = as_it_came(entry)? else { return check(ops, caller, key, entry).await };
    let registry = ops.registry();
    let reason = match kind_of(&registry, &held.content.owner) {
        Err(plugin) => registry.why_unavailable(plugin),
        Ok(_) => match check(ops, caller, key, entry).await {
            Err(error) if error.code != ErrorCode::InvalidRequest => error.message,
            outcome => {
                let new = outcome?;
                require!(
                    new.content.owner == held.content.owner,
                    "plugin: that is not the kind of its content"
                );
                return Ok(new);
            }
        },
    };
    held.content.unchecked = Some(reason);
    Ok(held)
}

async fn check(ops: &Ops, caller: &Caller, key: &SessionKey, entry: &FileWidget) -> Result<Prepared> {
    let context =
        Context { session_key: Some(key.to_string()), widget: Some(entry.name.clone()), ..caller.context() };
    let declared = entry.declared.clone().unwrap_or_default();
    Ok(check_content(ops, entry.content.clone(), declared, &context).await?.0)
}

/// A plugin's content, held to the limits that all content has. `None` for any other.
fn as_it_came(entry: &FileWidget) -> Result<Option<Prepared>> {
    let Some(FilePlugin { id: plugin, kind }) = entry.plugin.clone() else { return Ok(None) };
    let is_name = |name: &str| {
        (1..=MAX_NAME_BYTES).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
    };
    require!(
        is_name(&plugin) && is_name(&kind),
        "plugin: its id and kind must be names such as \"notes:list\""
    );
    let (owner, body) = match &entry.content {
        Content::Plugin { plugin_kind, props } if *plugin_kind == kind && kind != report::KIND => {
            (Owner::Props { plugin, kind }, from_tools::props_text(props.as_ref().unwrap_or(&json!({})))?)
        }
        Content::Registered { content_kind, source } if is_name(content_kind) => {
            within_limit("source", source, MAX_DOCUMENT_BYTES)?;
            (Owner::Source { plugin, kind, name: content_kind.clone() }, source.clone())
        }
        _ => return Ok(None),
    };
    let declared = reach::normalize(entry.declared.clone().unwrap_or_default())?;
    Ok(Some(Prepared { declared, ..Prepared::new(owner, body) }))
}

/// For when a plugin may have come on.
pub async fn check_all(ops: &Arc<Ops>, caller: &Caller) {
    for board in ops.store.boards_with_unchecked().await.into_iter().flatten() {
        check_board(ops, caller, &board).await;
    }
}

pub async fn check_board(ops: &Arc<Ops>, caller: &Caller, board: &Board) {
    for widget in board.layout.widgets.iter().filter(|widget| widget.content.unchecked.is_some()) {
        if kind_of(&ops.registry(), &widget.content.owner).is_ok()
            && let Err(error) = Box::pin(check_again(ops, caller, &board.session_key, widget.clone())).await
        {
            tracing::warn!("the imported widget {} stays unchecked: {error}", widget.name);
        }
    }
}

async fn check_again(ops: &Arc<Ops>, caller: &Caller, key: &SessionKey, held: Arc<Widget>) -> Result<()> {
    let content = held.content.clone();
    let body = ops.store.read(move |db| board::document(db, &content)).await?;
    let outcome = check_or_hold(ops, caller, key, &entry_of(&held, body)?).await;
    let reason = match &outcome {
        Ok(new) => new.content.unchecked.clone(),
        Err(error) => Some(format!("Its plugin refused it: {error}")),
    };
    if reason == held.content.unchecked {
        return Ok(());
    }
    let trust = ops.trust(caller);
    ops.edit(caller, key.clone(), move |edit, tx| {
        let name = &held.name;
        require!(edit.layout.widget(name)?.put_at == held.put_at, "it has changed meanwhile");
        if let (Ok(new), None) = (outcome, &reason) {
            let mode = by_a_person(trust(edit).mode);
            edit.put(tx, Put { name: name.clone(), ..Put::default() }, new, mode)?;
        }
        // The same edition, so that undo sees no change here and can still take back the import.
        let widget = edit.layout.widget_mut(name)?;
        (widget.edition, widget.content.unchecked) = (held.edition, reason);
        Ok(Change::new(format!("Had its plugin check the imported widget {name}")))
    })
    .await
    .map(drop)
}
