//! The outline of a board's file: its format, its tabs and the names of its widgets.

use std::collections::HashSet;

use pegboard_protocol::board_file::{BoardFile, FORMAT, FileTab, VERSION};
use pegboard_protocol::{Result, parse_value, require};
use serde_json::Value;

use super::names::{check_tab_id, check_title};
use super::{MAX_TABS, MAX_WIDGETS};

/// The widgets are checked later, one by one, as new ones are.
pub fn read(file: &Value) -> Result<BoardFile> {
    require!(file["format"] == FORMAT, "this is not a board's file; export one from a board's menu");
    if let Some(version) = file["version"].as_u64() {
        require!(
            version == u64::from(VERSION),
            "the file has format version {version}, and this Pegboard reads version {VERSION}; upgrade Pegboard"
        );
    }
    let file: BoardFile = parse_value(file)?;
    require!(file.widgets.len() <= MAX_WIDGETS, "widgets: a board holds at most {MAX_WIDGETS}");
    require!(file.tabs.len() <= MAX_TABS, "tabs: a board holds at most {MAX_TABS}");
    require!(!file.tabs.is_empty(), "the file has no tabs, so there is nothing to import");
    let mut ids = HashSet::new();
    for FileTab { tab_id, title } in &file.tabs {
        check_tab_id(tab_id).and(check_title(title)).map_err(|error| error.at("tabs"))?;
        require!(ids.insert(tab_id), "tabs: two have the id {tab_id}; give each its own");
    }
    let names: HashSet<_> = file.widgets.iter().map(|widget| &widget.name).collect();
    require!(names.len() == file.widgets.len(), "widgets: two have the same name; give each its own");
    Ok(file)
}
