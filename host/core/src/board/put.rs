//! Putting content under a name: a new widget, or the next revision of one.

use std::sync::Arc;

use pegboard_protocol::board::{HeightMode, Presentation};
use pegboard_protocol::board_requests::{Op, Placement, Size};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Result, require};

use super::names::{self, check_title, check_widget_name, distinct_slug, fingerprint, is_widget_name};
use super::{Layout, MAX_WIDGETS, Prepared, Widget, grants};
use crate::text::{listed, quoted};

#[derive(Clone, Default)]
pub struct Put {
    pub name: String,
    /// The name was made from the title, so it must not take over a widget with another title.
    pub name_is_generated: bool,
    pub title: Option<String>,
    pub presentation: Option<Presentation>,
    pub height_mode: Option<HeightMode>,
    pub placement: Placement,
    /// Mends a placement that names nothing, instead of refusing it.
    pub forgiving: bool,
}

pub struct PutOutcome {
    pub name: String,
    pub is_new: bool,
    /// What was mended.
    pub notes: Vec<String>,
}

pub fn dimensions(size: Size) -> (u8, u8) {
    match size {
        Size::Sm => (3, 3),
        Size::Md => (6, 4),
        Size::Lg => (8, 6),
        Size::Xl | Size::Full => (12, 8),
    }
}

/// A widget made of props stays one instance through its updates.
pub(super) fn new_instance(old: Option<&Widget>) -> String {
    let kept = old.filter(|old| old.content.owner.takes_props()).map(|old| old.instance.clone());
    kept.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string())
}

impl Layout {
    /// What the put does not restate stays as it was, except the declaration.
    pub fn put(
        &mut self,
        mut put: Put,
        new: &Prepared,
        mode: PermissionMode,
        revision: u32,
    ) -> Result<PutOutcome> {
        check_widget_name(&put.name)?;
        put.title.as_deref().map_or(Ok(()), check_title)?;
        let name = self.resolve_name(&put);
        let old = self.find(&name).cloned();
        match &old {
            Some(old) => require!(
                old.content.owner == new.content.owner,
                "content: {name} holds {}{}. Update it with {}, pick another name, or remove it first with dashboard widget_remove",
                old.content.owner.kind().unwrap_or("HTML"),
                old.content.owner.plugin().map_or(String::new(), |plugin| format!(" of the plugin {plugin}")),
                old.content.owner.update_call()
            ),
            None => self.require_room()?,
        }
        let notes = if put.forgiving { self.mend(&name, &mut put.placement)? } else { Vec::new() };
        if self.tabs.is_empty() {
            self.create_tab("main", "Main", None)?;
        }

        let old = old.as_deref();
        let is_same = |old: &&Widget| {
            let declared = old.grant.as_ref().map(|grant| &grant.declared);
            old.content.sha256 == new.content.sha256
                && declared.map_or(new.declared.is_empty(), |declared| *declared == new.declared)
        };
        let Placement { tab_id, size, after } = put.placement;
        let widget = Widget {
            name: name.clone(),
            tab: old.map_or(&self.tabs[0].id, |old| &old.tab).clone(),
            title: put.title.or_else(|| old?.title.clone()),
            size: size.map(dimensions).or(old.map(|old| old.size)).unwrap_or(dimensions(Size::Md)),
            revision: old.map_or(1, |old| old.revision + 1),
            put_at: revision,
            born: old.map_or(revision, |old| old.born),
            edition: old.filter(is_same).map_or(revision, |old| old.edition),
            instance: new_instance(old),
            presentation: put.presentation.or_else(|| old?.presentation),
            height_mode: put.height_mode.or_else(|| old?.height_mode),
            content: new.content.clone(),
            grant: grants::assess(new, old, mode),
        };
        let moves = after.is_some() || tab_id.as_ref().is_some_and(|tab| *tab != widget.tab);
        match self.widgets.iter_mut().find(|widget| widget.name == name) {
            Some(place) => *place = Arc::new(widget),
            None => self.widgets.push(Arc::new(widget)),
        }
        if moves {
            self.move_widget(&name, tab_id.as_deref(), None, after.as_deref())
                .map_err(|error| error.at("placement"))?;
        }
        Ok(PutOutcome { name, is_new: old.is_none(), notes })
    }

    pub(super) fn require_room(&self) -> Result<()> {
        require!(
            self.widgets.len() < MAX_WIDGETS,
            "a board holds at most {MAX_WIDGETS} widgets; remove one, or update one by its name"
        );
        Ok(())
    }

    pub(super) fn resolve_name(&self, put: &Put) -> String {
        let is_taken =
            put.name_is_generated && self.find(&put.name).is_some_and(|other| other.title != put.title);
        match &put.title {
            Some(title) if is_taken => format!("{:.55}-{}", put.name, fingerprint(title)),
            _ => put.name.clone(),
        }
    }

    /// Makes a model's placement possible: a tab that it names is found or created, and a bad anchor is dropped.
    fn mend(&mut self, name: &str, placement: &mut Placement) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(wanted) = &placement.tab_id {
            let (id, creation) = self.tab_for(wanted);
            if let Some(creation) = creation {
                self.apply(&creation)?;
                notes.push(format!("Created the tab {id:?}."));
            }
            placement.tab_id = Some(id);
        }
        let tab = placement.tab_id.as_deref();
        if let Some(anchor) = placement.after.take_if(|anchor| !self.can_follow(name, anchor, tab)) {
            let outcome = if self.is_on(name, tab) { "keeps its place" } else { "goes last" };
            notes.push(format!(
                "There is no widget {} to follow there, so this one {outcome}.",
                quoted(&anchor)
            ));
        }
        Ok(notes)
    }

    pub fn can_follow(&self, name: &str, anchor: &str, tab: Option<&str>) -> bool {
        anchor != name && self.is_on(anchor, tab)
    }

    fn is_on(&self, name: &str, tab: Option<&str>) -> bool {
        self.find(name).is_some_and(|widget| tab.is_none_or(|tab| tab == widget.tab))
    }

    /// The id of the tab that a model means, and the op that creates it if there is none.
    pub fn tab_for(&self, wanted: &str) -> (String, Option<Op>) {
        if let Some(id) = self.tab_called(wanted) {
            return (id, None);
        }
        let id = names::tab_id(wanted);
        let mut title = format!("{wanted:.80}");
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        (id.clone(), Some(Op::TabCreate { tab_id: id, title, chat_dock: None }))
    }

    /// The id of the tab that a model means by an id or a title.
    pub fn tab_called(&self, wanted: &str) -> Option<String> {
        let by_id = |id: &str| self.tabs.iter().find(|tab| tab.id == id);
        let by_title = || self.tabs.iter().find(|tab| tab.title == wanted);
        let in_any_case = || self.tabs.iter().find(|tab| tab.title.to_lowercase() == wanted.to_lowercase());
        let tab = by_id(wanted).or_else(by_title).or_else(in_any_case);
        tab.or_else(|| by_id(&names::tab_id(wanted))).map(|tab| tab.id.clone())
    }

    /// The name that a model means by a name, a widget's exact title, or text such as "Revenue Graph".
    pub fn widget_called(&self, wanted: &str) -> Result<String> {
        if is_widget_name(wanted) {
            return Ok(wanted.into());
        }
        let titled = self.widgets.iter().filter(|widget| widget.title.as_deref() == Some(wanted));
        let titled: Vec<_> = titled.map(|widget| widget.name.as_str()).collect();
        let slug = distinct_slug(wanted);
        if titled.is_empty() || titled.contains(&slug.as_str()) {
            return Ok(slug);
        }
        require!(
            titled.len() == 1,
            "several widgets have the title {}; give one of their names: {}",
            quoted(wanted),
            listed(titled)
        );
        Ok(titled[0].into())
    }
}
