//! Taking one change out of a layout, and leaving what has happened since.

use std::sync::Arc;

use super::{Layout, Tab, Widget};

impl Layout {
    pub fn by_birth(&self, born: u32) -> Option<&Arc<Widget>> {
        self.widgets.iter().find(|widget| widget.born == born)
    }

    pub(super) fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    /// Puts back each thing that differs between `before` and `after`, unless it has changed again since.
    /// Content that comes back still has the document and the grant that it had then.
    pub(super) fn without(&self, before: &Self, after: &Self) -> Self {
        let mut layout = self.clone();
        for old in &before.tabs {
            match (after.tab(&old.id), layout.tabs.iter_mut().find(|tab| tab.id == old.id)) {
                (None, None) => layout.tabs.push(old.clone()),
                (Some(made), Some(tab)) => {
                    put_back(&mut tab.title, &old.title, &made.title);
                    put_back(&mut tab.dock, &old.dock, &made.dock);
                }
                _ => {}
            }
        }
        layout.widgets.retain(|widget| {
            let added = after.by_birth(widget.born).filter(|_| before.by_birth(widget.born).is_none());
            added.is_none_or(|added| added.edition != widget.edition)
        });
        for old in &before.widgets {
            match after.by_birth(old.born) {
                Some(made) => layout.revert_widget(old, made),
                None if layout.find(&old.name).is_some() => {}
                None => {
                    layout
                        .tabs
                        .extend(before.tab(&old.tab).filter(|_| layout.tab(&old.tab).is_none()).cloned());
                    layout.widgets.push(old.clone());
                }
            }
        }
        layout.tabs.retain(|tab| {
            let is_added = after.tab(&tab.id).is_some() && before.tab(&tab.id).is_none();
            !is_added || layout.widgets.iter().any(|widget| widget.tab == tab.id)
        });

        reorder(&mut layout.tabs, [before, after, self].map(Self::tab_order), |tab| tab.id.clone());
        for tab in &before.tabs {
            let mut row: Vec<_> = layout.widgets.extract_if(.., |widget| widget.tab == tab.id).collect();
            reorder(&mut row, [before, after, self].map(|it| it.order_on(&tab.id)), |widget| widget.born);
            layout.widgets.append(&mut row);
        }
        layout
    }

    fn revert_widget(&mut self, old: &Widget, made: &Widget) {
        let has_its_tab = self.tab(&old.tab).is_some();
        let Some(widget) = self.widgets.iter_mut().find(|widget| widget.born == old.born) else { return };
        let widget = Arc::make_mut(widget);
        put_back(&mut widget.title, &old.title, &made.title);
        if (widget.size, widget.height_mode) == (made.size, made.height_mode) {
            (widget.size, widget.height_mode) = (old.size, old.height_mode);
        }
        put_back(&mut widget.presentation, &old.presentation, &made.presentation);
        if has_its_tab {
            put_back(&mut widget.tab, &old.tab, &made.tab);
        }
        if widget.edition == made.edition && made.edition != old.edition {
            (widget.edition, widget.content, widget.grant) =
                (old.edition, old.content.clone(), old.grant.clone());
        }
    }

    pub(super) fn tab_order(&self) -> Vec<String> {
        self.tabs.iter().map(|tab| tab.id.clone()).collect()
    }

    pub(super) fn order_on(&self, tab: &str) -> Vec<u32> {
        self.on_tab(tab).map(|widget| widget.born).collect()
    }
}

fn put_back<T: PartialEq + Clone>(now: &mut T, old: &T, made: &T) {
    if now == made {
        now.clone_from(old);
    }
}

/// Sets whatever the change moved or took away behind the neighbour that it had before.
fn reorder<T, K: PartialEq>(items: &mut Vec<T>, [before, after, now]: [Vec<K>; 3], key: impl Fn(&T) -> K) {
    let (moved, moved_since) = (out_of_order(&before, &after), out_of_order(&after, &now));
    let find = |items: &[T], wanted: &K| items.iter().position(|item| key(item) == *wanted);
    for (index, id) in before.iter().enumerate() {
        let is_back = !after.contains(id) && !now.contains(id);
        if let Some(from) =
            find(items, id).filter(|_| is_back || moved.contains(&id) && !moved_since.contains(&id))
        {
            let item = items.remove(from);
            let neighbour = before[..index].iter().rev().find_map(|earlier| find(items, earlier));
            items.insert(neighbour.map_or(0, |at| at + 1), item);
        }
    }
}

/// The fewest items that must have moved, among those that both lists have.
pub(super) fn out_of_order<'a, K: PartialEq>(before: &'a [K], after: &[K]) -> Vec<&'a K> {
    let ranked: Vec<_> =
        before.iter().filter_map(|id| Some((id, after.iter().position(|other| other == id)?))).collect();
    // For each item, the longest run of rising ranks that ends in it.
    let mut runs: Vec<Vec<usize>> = Vec::new();
    for &(_, rank) in &ranked {
        let longest = runs.iter().filter(|run| run.last() < Some(&rank)).max_by_key(|run| run.len());
        runs.push(longest.into_iter().flatten().copied().chain([rank]).collect());
    }
    let still = runs.into_iter().max_by_key(Vec::len).unwrap_or_default();
    ranked.into_iter().filter(|(_, rank)| !still.contains(rank)).map(|(id, _)| id).collect()
}
