//! Arranging tabs and widgets.

use std::sync::Arc;

use pegboard_protocol::board::{ChatDock, HeightMode};
use pegboard_protocol::board_requests::Op;
use pegboard_protocol::{Error, Result, require};

use super::names::{check_tab_id, check_title};
use super::{Layout, MAX_TABS, Tab, Widget};
use crate::text::{listed, quoted};

const COLUMNS: i64 = 12;
const MAX_ROWS: i64 = 20;

impl Layout {
    pub fn find(&self, name: &str) -> Option<&Arc<Widget>> {
        self.widgets.iter().find(|widget| widget.name == name)
    }

    /// A widget as the history speaks of it: by its title, if it has one.
    pub fn called(&self, name: &str) -> String {
        let title = self.find(name).and_then(|widget| widget.title.as_ref());
        title.map_or_else(|| name.into(), |title| format!("“{title}”"))
    }

    pub fn widget(&self, name: &str) -> Result<&Arc<Widget>> {
        Ok(&self.widgets[self.widget_index(name)?])
    }

    pub fn widget_mut(&mut self, name: &str) -> Result<&mut Widget> {
        let index = self.widget_index(name)?;
        Ok(Arc::make_mut(&mut self.widgets[index]))
    }

    pub fn on_tab(&self, tab: &str) -> impl Iterator<Item = &Arc<Widget>> {
        self.widgets.iter().filter(move |widget| widget.tab == tab)
    }

    pub fn tab_index(&self, id: &str) -> Result<usize> {
        self.tabs.iter().position(|tab| tab.id == id).ok_or_else(|| {
            let known = listed(self.tabs.iter().map(|tab| tab.id.as_str()));
            Error::invalid(format!("the board has no tab {}; its tabs are: {known}", quoted(id)))
        })
    }

    fn widget_index(&self, name: &str) -> Result<usize> {
        self.widgets.iter().position(|widget| widget.name == name).ok_or_else(|| {
            let known = listed(self.widgets.iter().map(|widget| widget.name.as_str()));
            Error::invalid(format!("the board has no widget {}; its widgets are: {known}", quoted(name)))
        })
    }

    /// After an error the layout may be half changed, so callers work on a copy.
    pub fn apply(&mut self, op: &Op) -> Result<()> {
        match op {
            Op::TabCreate { tab_id, title, chat_dock } => self.create_tab(tab_id, title, *chat_dock),
            Op::TabUpdate { tab_id, title, chat_dock, position } => {
                self.update_tab(tab_id, title.as_deref(), *chat_dock, *position)
            }
            Op::TabDelete { tab_id } => self.delete_tab(tab_id),
            Op::TabsReorder { tab_ids } => self.reorder_tabs(tab_ids),
            Op::WidgetMove { name, tab_id, position, after } => {
                self.move_widget(name, tab_id.as_deref(), *position, after.as_deref())
            }
            Op::WidgetResize { name, size_w, size_h, height_mode } => {
                let widget = self.widget_mut(name)?;
                widget.size = ((*size_w).clamp(1, COLUMNS) as u8, (*size_h).clamp(1, MAX_ROWS) as u8);
                widget.height_mode = Some(height_mode.unwrap_or(HeightMode::Fixed));
                Ok(())
            }
            Op::WidgetRename { name, title } => {
                check_title(title)?;
                self.widget_mut(name)?.title = Some(title.clone());
                Ok(())
            }
            Op::WidgetRemove { name } => {
                self.widgets.remove(self.widget_index(name)?);
                Ok(())
            }
        }
    }

    pub(super) fn create_tab(&mut self, id: &str, title: &str, dock: Option<ChatDock>) -> Result<()> {
        check_tab_id(id)?;
        check_title(title)?;
        require!(self.tabs.iter().all(|tab| tab.id != id), "tabId: {id:?} exists; change it with tab_update");
        require!(self.tabs.len() < MAX_TABS, "a board holds at most {MAX_TABS} tabs; delete one first");
        self.tabs.push(Tab { id: id.into(), title: title.into(), dock: dock.unwrap_or_default() });
        Ok(())
    }

    fn update_tab(
        &mut self,
        id: &str,
        title: Option<&str>,
        dock: Option<ChatDock>,
        to: Option<usize>,
    ) -> Result<()> {
        require!(title.is_some() || dock.is_some() || to.is_some(), "give a title, a position or a chatDock");
        let index = self.tab_index(id)?;
        let mut tab = self.tabs.remove(index);
        if let Some(title) = title {
            check_title(title)?;
            tab.title = title.into();
        }
        tab.dock = dock.unwrap_or(tab.dock);
        self.tabs.insert(to.unwrap_or(index).min(self.tabs.len()), tab);
        Ok(())
    }

    fn delete_tab(&mut self, id: &str) -> Result<()> {
        self.tabs.remove(self.tab_index(id)?);
        let orphans: Vec<_> = self.widgets.extract_if(.., |widget| widget.tab == id).collect();
        for mut widget in orphans {
            let home = self.tabs.first().ok_or_else(|| {
                Error::invalid("the last tab can be deleted only when it is empty; remove its widgets first")
            })?;
            Arc::make_mut(&mut widget).tab.clone_from(&home.id);
            self.widgets.push(widget);
        }
        Ok(())
    }

    fn reorder_tabs(&mut self, ids: &[String]) -> Result<()> {
        require!(
            ids.len() == self.tabs.len() && self.tabs.iter().all(|tab| ids.contains(&tab.id)),
            "tabIds must name every tab once: {}",
            listed(self.tabs.iter().map(|tab| tab.id.as_str()))
        );
        self.tabs.sort_by_key(|tab| ids.iter().position(|id| *id == tab.id));
        Ok(())
    }

    /// With no tab, the widget joins its anchor's or stays on its own. With no place, it goes last.
    pub(super) fn move_widget(
        &mut self,
        name: &str,
        tab: Option<&str>,
        position: Option<usize>,
        after: Option<&str>,
    ) -> Result<()> {
        require!(position.is_none() || after.is_none(), "give position or after, not both");
        require!(after != Some(name), "after: a widget cannot follow itself; name another widget");
        let mut widget = self.widgets.remove(self.widget_index(name)?);
        let anchor =
            after.map(|after| self.widget_index(after).map_err(|error| error.at("after"))).transpose()?;
        let anchor_tab = anchor.map(|index| self.widgets[index].tab.as_str());
        let tab = tab.or(anchor_tab).unwrap_or(&widget.tab).to_owned();
        self.tab_index(&tab).map_err(|error| error.at("tabId"))?;
        require!(
            anchor_tab.is_none_or(|anchor_tab| anchor_tab == tab),
            "after: that widget is not on the tab {tab:?}; name one that is, or leave tabId out"
        );
        let mut neighbours = (0..self.widgets.len()).filter(|&index| self.widgets[index].tab == tab);
        let index = anchor.map(|index| index + 1).or_else(|| neighbours.nth(position?));
        if widget.tab != tab {
            Arc::make_mut(&mut widget).tab = tab;
        }
        self.widgets.insert(index.unwrap_or(self.widgets.len()), widget);
        Ok(())
    }
}

/// One line for the board's history.
pub fn describe(ops: &[Op], before: &Layout) -> String {
    let tab = |verb: &str, id: &String| {
        let title = before.tabs.iter().find(|tab| tab.id == *id).map_or(id, |tab| &tab.title);
        format!("{verb} the tab “{title}”")
    };
    let first = match ops.first() {
        Some(Op::TabCreate { title, .. }) => format!("Added the tab “{title}”"),
        Some(Op::TabUpdate { tab_id, .. }) => tab("Changed", tab_id),
        Some(Op::TabDelete { tab_id }) => tab("Deleted", tab_id),
        Some(Op::TabsReorder { .. }) => "Reordered the tabs".into(),
        Some(Op::WidgetMove { name, .. }) => format!("Moved {}", before.called(name)),
        Some(Op::WidgetResize { name, .. }) => format!("Resized {}", before.called(name)),
        Some(Op::WidgetRename { name, .. }) => format!("Renamed {}", before.called(name)),
        Some(Op::WidgetRemove { name }) => format!("Removed {}", before.called(name)),
        None => "Changed nothing".into(),
    };
    if ops.len() > 1 { format!("{first}, and {} more", ops.len() - 1) } else { first }
}
