//! How two layouts differ, in words. Decisions on grants are not differences: they cannot be undone.

use pegboard_protocol::board::{HeightMode, Presentation};
use pegboard_protocol::board_history::{Difference, DifferenceKind};

use super::revert::out_of_order;
use super::{Layout, Widget};

fn said(kind: DifferenceKind, text: String) -> Difference {
    Difference { kind, text, widget: None }
}

fn changed(text: String) -> Difference {
    said(DifferenceKind::Changed, text)
}

fn with_source(kind: DifferenceKind, verb: &str, widget: &Widget) -> Difference {
    Difference { kind, text: format!("{verb} “{}”", title(widget)), widget: Some(widget.name.clone()) }
}

fn title(widget: &Widget) -> &str {
    widget.title.as_ref().unwrap_or(&widget.name)
}

pub fn differences(before: &Layout, after: &Layout) -> Vec<Difference> {
    let mut found = of_tabs(before, after);
    let removed = before.widgets.iter().filter(|old| after.by_birth(old.born).is_none());
    found.extend(removed.map(|old| with_source(DifferenceKind::Removed, "Removed", old)));
    for new in &after.widgets {
        match before.by_birth(new.born) {
            Some(old) => found.extend(of_widget(old, new, after)),
            None => found.push(with_source(DifferenceKind::Added, "Added", new)),
        }
    }
    for tab in &after.tabs {
        let (old, new) = (before.order_on(&tab.id), after.order_on(&tab.id));
        for widget in out_of_order(&old, &new).into_iter().filter_map(|&born| after.by_birth(born)) {
            let place = |order: &[u32]| order.iter().take_while(|&&born| born != widget.born).count() + 1;
            found.push(changed(format!(
                "Moved “{}” from place {} to {}",
                title(widget),
                place(&old),
                place(&new)
            )));
        }
    }
    found
}

fn of_tabs(before: &Layout, after: &Layout) -> Vec<Difference> {
    let deleted = before.tabs.iter().filter(|old| after.tab(&old.id).is_none());
    let mut found: Vec<_> = deleted
        .map(|old| said(DifferenceKind::Removed, format!("Deleted the tab “{}”", old.title)))
        .collect();
    for new in &after.tabs {
        found.extend(match before.tab(&new.id) {
            None => Some(said(DifferenceKind::Added, format!("Added the tab “{}”", new.title))),
            Some(old) if old.title != new.title => {
                Some(changed(format!("Renamed the tab “{}” to “{}”", old.title, new.title)))
            }
            Some(old) => {
                (old.dock != new.dock).then(|| changed(format!("Moved the chat of the tab “{}”", new.title)))
            }
        });
    }
    if !out_of_order(&before.tab_order(), &after.tab_order()).is_empty() {
        let titles: Vec<_> = after.tabs.iter().map(|tab| tab.title.as_str()).collect();
        found.push(changed(format!("Reordered the tabs: {}", titles.join(", "))));
    }
    found
}

fn of_widget(old: &Widget, new: &Widget, layout: &Layout) -> Vec<Difference> {
    let name = title(new);
    let mut found = Vec::new();
    if old.title != new.title {
        found.push(changed(format!("Renamed “{}” to “{name}”", title(old))));
    }
    if old.edition != new.edition {
        found.push(with_source(DifferenceKind::Changed, "Updated", new));
        let (had, has) = (reach(old), reach(new));
        if had != has {
            found.push(changed(format!("“{name}” asks for {has}, instead of {had}")));
        }
    }
    if let Some(tab) = layout.tab(&new.tab).filter(|_| old.tab != new.tab) {
        found.push(changed(format!("Moved “{name}” to the tab “{}”", tab.title)));
    }
    let (from, to) = (size(old), size(new));
    if from != to {
        found.push(changed(format!("Resized “{name}” from {from} to {to}")));
    }
    let frame = |widget: &Widget| widget.presentation.unwrap_or(Presentation::Card);
    if frame(old) != frame(new) {
        found.push(changed(format!("Changed the frame of “{name}”")));
    }
    found
}

fn reach(widget: &Widget) -> String {
    let declared = widget.grant.iter().map(|grant| &grant.declared);
    let all: Vec<_> =
        declared.flat_map(|it| it.net_origins.iter().chain(&it.tools)).map(String::as_str).collect();
    if all.is_empty() { "nothing".into() } else { all.join(", ") }
}

fn size(Widget { size: (columns, rows), height_mode, .. }: &Widget) -> String {
    let mode = if *height_mode == Some(HeightMode::Fixed) { "" } else { " (auto height)" };
    format!("{columns} × {rows}{mode}")
}
