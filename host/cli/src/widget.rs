//! `pegboard widget`: the agent's tools, from a shell.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pegboard_protocol::board::{Snapshot, View, Widget};
use pegboard_protocol::frame::word;
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{headed_table, parse_json, print_json, read_text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pin a widget, or update the one with its name
    Put(Box<Put>),
    /// List a board's widgets
    List {
        #[command(flatten)]
        common: Common,
    },
    /// Take a widget off its board
    Remove {
        name: String,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub struct Common {
    /// The session that owns the board
    #[arg(long, value_name = "KEY", default_value = "main")]
    session: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Put {
    /// The content; standard input if left out or -
    file: Option<PathBuf>,
    /// html, report, or a plugin's kind. A report, and a kind with a colon in its name, take JSON [default: html]
    #[arg(long)]
    kind: Option<String>,
    /// [default: from the title, or else the file's name]
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    title: Option<String>,
    #[arg(long)]
    tab: Option<String>,
    #[arg(long, value_parser = ["sm", "md", "lg", "xl", "full"])]
    size: Option<String>,
    /// The widget that it follows
    #[arg(long, value_name = "NAME")]
    after: Option<String>,
    /// Ask to reach this HTTPS origin; may be repeated
    #[arg(long = "origin", value_name = "ORIGIN")]
    origins: Vec<String>,
    /// Ask for this feed or action, or for prompt; may be repeated
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    let (tool, args, common) = match command {
        Command::List { common } => return list(&common, settings).await,
        Command::Remove { name, common } => {
            ("dashboard", json!({ "action": "widget_remove", "name": name }), common)
        }
        Command::Put(put) => {
            let (tool, args) = call_for(&put)?;
            (tool, args, put.common)
        }
    };
    // Notices are for the session's agent, which this is not.
    let request = json!({ "name": tool, "args": args, "sessionKey": common.session, "leaveNotices": true });
    let reply: Value = Client::connect(settings).await?.call("tools.invoke", &request).await?;
    let details = &reply["output"]["details"];
    if common.json {
        return print_json(details);
    }
    println!("{}", details["text"].as_str().unwrap_or("Removed."));
    details["notes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .for_each(|note| println!("{note}"));
    Ok(())
}

fn call_for(put: &Put) -> Result<(&'static str, Value)> {
    let file = put.file.as_deref().filter(|file| *file != Path::new("-"));
    let extension = file.and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
    let kind = match (put.kind.as_deref(), extension) {
        (Some(kind), _) => kind,
        (None, Some(other)) if !["html", "htm", "svg"].iter().any(|html| other == *html) => {
            bail!("say with --kind what a .{} file holds", other.display())
        }
        (None, _) => "html",
    };
    let stem = || Some(file?.file_stem()?.to_string_lossy().into_owned());
    let name = put.name.clone().or_else(|| stem().filter(|_| put.title.is_none()));
    ensure!(name.is_some() || put.title.is_some(), "give the widget a --name or a --title");
    let text = read_text(file)?;
    ensure!(!text.trim().is_empty(), "the content is empty");
    let parsed = || parse_json(&text)?.with_context(|| format!("a {kind} is JSON, and this is not"));

    let mut args =
        json!({ "name": name, "title": put.title, "tab": put.tab, "size": put.size, "after": put.after });
    if kind.contains(':') {
        ensure!(
            put.origins.is_empty() && put.tools.is_empty(),
            "a {kind} cannot ask for an --origin or a --tool"
        );
        (args["action"], args["pluginKind"], args["props"]) = ("widget_put".into(), kind.into(), parsed()?);
        return Ok(("dashboard", args));
    }
    args["capabilities"] = json!({ "netOrigins": put.origins, "tools": put.tools });
    if kind == "report" {
        args["report"] = parsed()?;
    } else {
        (args["kind"], args["widget_code"]) = (kind.into(), text.into());
    }
    Ok(("show_widget", args))
}

async fn list(common: &Common, settings: &Settings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    let mut board: Snapshot = client.call("board.get", &json!({ "sessionKey": common.session })).await?;
    if common.json {
        // Tickets are secrets, and output ends up in logs.
        for widget in &mut board.widgets {
            (widget.frame_url, widget.view_ticket, widget.view_ticket_ttl_ms) = (None, None, None);
        }
        return print_json(&board);
    }
    let heading = ["NAME", "KIND", "TAB", "SIZE", "STATE", "TITLE"];
    headed_table(heading, board.widgets.into_iter().map(row));
    Ok(())
}

fn row(widget: Widget) -> [String; 6] {
    let state = match widget.view {
        Some(View::Unavailable { .. }) => "unavailable".into(),
        Some(View::Site { accepted: false, .. } | View::Stream { awaits: Some(_), .. }) => "pending".into(),
        _ => word(widget.grant_state).replace("none", "ready"),
    };
    let kind = widget.registered_content_kind.or(widget.plugin_kind).unwrap_or("html".into());
    let size = format!("{}x{}", widget.size_w, widget.size_h);
    [widget.name, kind, widget.tab_id, size, state, widget.title.unwrap_or_default()]
}
