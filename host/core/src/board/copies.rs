//! Copies of stored widgets: those that come back from the history, and duplicates. No plugin runs for them.

use std::sync::Arc;

use pegboard_protocol::board::GrantState;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::sessions::PermissionMode;

use super::names::numbered;
use super::put::new_instance;
use super::records::{document, load_json, store_document};
use super::refusals::by_a_person;
use super::{Edit, Prepared, Widget, grants, storage};
use crate::{Stored, Tx};

/// What may stand in for a person's yes.
#[derive(Clone, Copy)]
pub struct Trust {
    pub mode: PermissionMode,
    /// The caller could accept an origin.
    pub vouches: bool,
}

impl Trust {
    pub fn accepts_origins(self) -> bool {
        self.vouches || self.mode == PermissionMode::Full
    }
}

impl Edit {
    /// A copy's grant is decided as if it were put over `present`, and is never more than the original had.
    pub(super) fn copy_of(
        &mut self,
        tx: &Tx,
        original: &Widget,
        present: Option<&Widget>,
        trust: Trust,
    ) -> Stored<Widget> {
        let mut content = original.content.clone();
        load_json(tx, &mut content)?;
        if let Some(site) = &mut content.site {
            site.accepted = self.may_load(tx, &site.origin, site.accepted && trust.accepts_origins())?;
        }
        let had = original.grant.as_ref();
        let mut new = Prepared {
            body: document(tx, &content)?,
            content,
            declared: had.map(|grant| grant.declared.clone()).unwrap_or_default(),
            effect: had.map_or(Effect::Read, |grant| grant.effect),
            embed: original.embed().cloned(),
            review: None,
        };
        store_document(tx, &mut new)?;

        let is_automatic = trust.mode == PermissionMode::Full && original.granted().is_some();
        let mode = if is_automatic { trust.mode } else { by_a_person(trust.mode) };
        let mut grant = grants::assess(&new, present, self.mode_for(tx, &original.name, &new, mode)?);
        if original.grant_state() == GrantState::Rejected
            && grant.as_ref().is_some_and(|grant| grant.state == GrantState::Pending)
        {
            grant = had.cloned();
        }
        Ok(Widget {
            revision: present.unwrap_or(original).revision + 1,
            put_at: self.stamp(),
            instance: new_instance(present),
            content: new.content,
            grant,
            ..original.clone()
        })
    }

    /// Returns the copy, which follows the original.
    pub fn duplicate(&mut self, tx: &Tx, name: &str, trust: Trust) -> Stored<Arc<Widget>> {
        self.layout.require_room()?;
        let original = self.layout.widget(name)?.clone();
        // Named first, since a person may have refused that name.
        let renamed = Widget {
            name: numbered(name, |name| self.layout.find(name).is_some()),
            title: Some(format!("{:.75} copy", original.title.as_deref().unwrap_or(name))),
            ..Widget::clone(&original)
        };
        let copy = self.copy_of(tx, &renamed, None, trust)?;
        let copy = Arc::new(Widget { revision: 1, born: copy.put_at, edition: copy.put_at, ..copy });
        storage::copy(tx, self.session.id, original.born, copy.born)?;
        self.layout.widgets.push(copy.clone());
        self.layout.move_widget(&copy.name, None, None, Some(name))?;
        Ok(copy)
    }
}
