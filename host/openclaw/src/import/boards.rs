//! The boards in an agent's database. What was granted there is not read.

use std::path::Path;

use pegboard_core::board::Tab;
use pegboard_ops::Caller;
use pegboard_ops::sources::{Intake, OutsideBoard, OutsideWidget};
use pegboard_protocol::board::{ChatDock, Declared};
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::{Error, Result};
use serde_json::Value;
use tokio::runtime::Handle;

use super::folder::Folder;
use crate::database::{Database, failed};
use crate::json::{self, Fields};
use crate::{row, wrapper};

const WIDGET_COLUMNS: &str =
    "name, tab_id, title, size_w, size_h, CAST(html AS BLOB), descriptor_json, manifest";
type WidgetRow = (String, String, Option<String>, i64, i64, Option<Vec<u8>>, Option<String>, Option<String>);

pub fn bring(
    db: &Database,
    path: &Path,
    folder: &Folder,
    intake: &Intake,
    caller: &Caller,
    runtime: &Handle,
) -> Result<()> {
    const IN_ORDER: &str = "WHERE session_key = ? ORDER BY position";
    let agent = path.iter().nth(1).and_then(|agent| agent.to_str());
    for (theirs,) in db.select::<(String,)>("DISTINCT session_key", "board_tabs", "", [])? {
        let Some(key) = folder.attempt(path, row::key(&theirs, agent, &intake.source)) else { continue };
        let tabs = db.select("tab_id, title, chat_dock", "board_tabs", IN_ORDER, [&theirs])?;
        let tabs = tabs.into_iter().map(|(id, title, dock): (_, _, Option<String>)| Tab {
            id,
            title,
            dock: serde_json::from_value(dock.into()).unwrap_or(ChatDock::Right),
        });
        let widgets = db.select::<WidgetRow>(WIDGET_COLUMNS, "board_widgets", IN_ORDER, [&theirs])?;
        let widgets = widgets.into_iter().filter_map(|row| {
            let name = format!("widget {} of {theirs}", row.0);
            folder.attempt(path, widget(row).map_err(|error| error.at(name)))
        });
        let board = OutsideBoard { key, tabs: tabs.collect(), widgets: widgets.collect() };
        for problem in runtime.block_on(intake.board(caller, board))? {
            folder.problem(path, problem);
        }
    }
    Ok(())
}

fn widget((name, tab, title, width, height, html, descriptor, manifest): WidgetRow) -> Result<OutsideWidget> {
    let parse = |text: Option<String>| json::parse::<Value>(text.as_deref().unwrap_or("{}")).map_err(failed);
    let (mut descriptor, manifest) = (parse(descriptor)?, parse(manifest)?);
    let content = match (html, descriptor.take_text("pluginKind"), descriptor.take_text("source")) {
        (Some(html), None, _) => {
            Content::Html { html: wrapper::unwrap(&String::from_utf8(html).map_err(failed)?).into() }
        }
        (_, Some(kind), Some(source)) => {
            let name = manifest.text("registeredContentKind").or(kind.rsplit(':').next());
            Content::Registered { content_kind: name.unwrap_or_default().into(), source }
        }
        (_, Some(plugin_kind), None) => Content::Plugin { plugin_kind, props: descriptor.word("props") },
        (None, None, _) => {
            let (server, tool) =
                (descriptor.text("serverName").unwrap_or("?"), descriptor.text("toolName").unwrap_or("?"));
            return Err(Error::invalid(format!(
                "it is an MCP app, which only its server can draw. Add the server {server} here, and pin {tool} again"
            )));
        }
    };
    let declared = Declared {
        net_origins: manifest.word("netOrigins").unwrap_or_default(),
        tools: manifest.word("tools").unwrap_or_default(),
    };
    let (presentation, height_mode) = (manifest.word("presentation"), manifest.word("heightMode"));
    Ok(OutsideWidget {
        name,
        tab,
        title,
        size: (width, height),
        presentation,
        height_mode,
        content,
        declared,
    })
}
