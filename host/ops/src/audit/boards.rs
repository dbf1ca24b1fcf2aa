//! What an edit granted, rejected or took back. It is read off the layouts, so no way of changing a board can forget it.

use std::sync::Arc;

use pegboard_core::audit::{Actor, Entry};
use pegboard_core::board::{Edit, Widget, has_accepted};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::board::GrantState;
use pegboard_protocol::sessions::PermissionMode;

/// A widget that asks for nothing costs it two comparisons.
pub fn of_edit(edit: &Edit, tx: &Tx, by: &Actor, mode: PermissionMode) -> Stored<()> {
    let before = &edit.before.layout.widgets;
    for new in edit.layout.widgets.iter().filter(|new| new.grant.is_some() || new.content.site.is_some()) {
        let old = before.iter().find(|old| old.born == new.born);
        if old.is_some_and(|old| Arc::ptr_eq(old, new)) {
            continue;
        }
        let old = old.map(|old| &**old);
        for entry in [of_grant(old, new, by, mode), of_site(old, new, by, edit, tx)?].into_iter().flatten() {
            entry.in_session(&edit.before.session_key).save(tx)?;
        }
    }
    Ok(())
}

pub fn of_grant(old: Option<&Widget>, new: &Widget, by: &Actor, mode: PermissionMode) -> Option<Entry> {
    let grant = new.grant.as_ref()?;
    let had = old.filter(|old| old.content.sha256 == new.content.sha256).and_then(|old| old.grant.as_ref());
    let had = had.filter(|had| had.covers(grant));
    if had.is_some_and(|had| (had.state, had.revoked) == (grant.state, grant.revoked)) {
        return None;
    }
    // A put makes a new revision, and a person's decision leaves it as it is.
    let is_decision = had.is_some() && old.is_some_and(|old| old.revision == new.revision);
    let was_granted = had.is_some_and(|had| had.state == GrantState::Granted);
    let (action, opening) = match (grant.state, is_decision, mode) {
        (GrantState::Granted, true, _) => ("grant.allowed", "Allowed"),
        (_, true, _) if was_granted => ("grant.revoked", "Revoked the grant of"),
        (GrantState::Rejected, true, _) => ("grant.rejected", "Rejected"),
        (GrantState::Granted, _, PermissionMode::Full) => ("grant.automatic", "Full access allowed"),
        (GrantState::Granted, _, PermissionMode::Workspace) => ("grant.reviewed", "The reviewer allowed"),
        (GrantState::Granted, ..) => ("grant.automatic", "An earlier grant allowed"),
        // A mode gives its reason. Without one this is a copy, which carries a person's earlier no.
        (GrantState::Rejected, ..) if grant.reason.is_none() => return None,
        (GrantState::Rejected, _, PermissionMode::Workspace) => ("grant.refused", "Workspace mode rejected"),
        (GrantState::Rejected, ..) => ("grant.refused", "The session's mode rejected"),
        _ => return None,
    };
    let mut reach = [&grant.declared.net_origins[..], &grant.declared.tools[..]].concat();
    if grant.embed.is_some() || reach.is_empty() {
        reach.extend(new.content.owner.kind().map(|kind| format!("what its kind {kind} asks for")));
    }
    let text = format!(
        "{opening} the widget {} (SHA-256 {:.12}): {}",
        new.name,
        new.content.sha256,
        reach.join(", ")
    );
    Some(Entry::new(by.clone(), action, text))
}

/// A person's yes to an origin has an entry of its own, since it needs no widget.
fn of_site(old: Option<&Widget>, new: &Widget, by: &Actor, edit: &Edit, tx: &Tx) -> Stored<Option<Entry>> {
    let Some(site) = &new.content.site else { return Ok(None) };
    let (origin, name) = (&site.origin, &new.name);
    let old_site = old.and_then(|old| old.content.site.as_ref());
    let was_accepted = old_site.is_some_and(|old| old.accepted && old.origin == *origin);
    let (action, text) = match (was_accepted, site.accepted) {
        (true, false) => ("origin.revoked", format!("Stopped the widget {name} from loading {origin}")),
        (false, true) if !has_accepted(tx, edit.session.id, origin)? => {
            ("origin.automatic", format!("Added the widget {name}, which loads {origin} unasked"))
        }
        _ => return Ok(None),
    };
    Ok(Some(Entry::new(by.clone(), action, text)))
}
