//! `pegboard approvals`

use anyhow::Result;
use pegboard_core::now_ms;
use pegboard_protocol::approvals::{Approval, Deed};
use pegboard_protocol::board_requests::Decision;
use pegboard_protocol::inbox::{DecideItem, Inbox, InboxItem, Matter};
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{OrJson, print_json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show everything that waits for a decision (the default)
    List,
    /// Say yes
    Allow { id: String },
    /// Say no
    Reject { id: String },
}

pub async fn run(OrJson { command, json }: OrJson<Command>, settings: &Settings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    let (id, decision, done) = match command.unwrap_or(Command::List) {
        Command::Allow { id } => (id, Decision::Granted, "Allowed."),
        Command::Reject { id } => (id, Decision::Rejected, "Rejected."),
        Command::List => {
            let inbox: Inbox = client.call("inbox.list", &json!({})).await?;
            if json {
                return print_json(&inbox);
            }
            print(inbox);
            return Ok(());
        }
    };
    let answer: Value = client.call("inbox.decide", &DecideItem { id, decision }).await?;
    if json {
        return print_json(&answer);
    }
    println!("{done}");
    Ok(())
}

fn print(Inbox { items, has_more }: Inbox) {
    if items.is_empty() {
        return println!("Nothing waits for a decision.");
    }
    for InboxItem { id, session_key, expires_at, matter } in items {
        let place = session_key.map(|key| format!("  in {key}"));
        let expiry = expires_at.map(|at| format!("  expires in {} s", (at - now_ms()).max(0) / 1000));
        println!("{id}{}{}", visible(&place.unwrap_or_default()), expiry.unwrap_or_default());
        for line in describe(matter).split('\n') {
            println!("  {}", visible(line));
        }
        println!();
    }
    if has_more {
        println!("More widgets wait, and are listed as these are decided.");
    }
    println!("Decide with `pegboard approvals allow ID` or `pegboard approvals reject ID`.");
}

fn describe(matter: Matter) -> String {
    match matter {
        Matter::Call { approval } => describe_call(approval),
        Matter::Grant { widget, asks, .. } => {
            format!("The widget {widget} asks to:\n{}", marked("  - ", &asks.join("\n")))
        }
        Matter::Site { widget, url, .. } => {
            format!("The widget {widget} would load {url}. Rejecting removes it.")
        }
        Matter::Node { request } => format!(
            "The node {:?} ({:.12}) offers these commands: {}",
            request.identity.name(),
            request.identity.node_id,
            pegboard_core::text::listed(request.offering.commands.iter().map(String::as_str))
        ),
        Matter::Pairing { request } => {
            let scopes: Vec<_> = request.scopes.iter().map(|scope| scope.name()).collect();
            let name = request.display_name.unwrap_or(request.client_id);
            format!(
                "The device {name:?} ({:.12}) asks to pair as {}, with: {}",
                request.device_id,
                request.role.name(),
                pegboard_core::text::listed(scopes)
            )
        }
    }
}

fn describe_call(Approval { agent, tool, args, deed, .. }: Approval) -> String {
    match deed {
        Some(Deed::Command { command, folder }) => format!(
            "{agent} wants to run a command in {folder}\n{}\nA command can read the operator's token.",
            marked("  $ ", &command)
        ),
        Some(Deed::Fetch { url, origin: Some(origin) }) => {
            format!("{agent} wants to fetch {url}\nAllowing accepts {origin} for the session.")
        }
        Some(Deed::Fetch { url, origin: None }) => format!("{agent} wants to fetch {url}"),
        Some(Deed::Edit { edits }) => {
            let edits = edits.iter().map(|edit| {
                format!("\n{}\n{}\n{}", edit.path, marked("  - ", &edit.before), marked("  + ", &edit.after))
            });
            format!("{agent} wants to edit:{}", edits.collect::<String>())
        }
        Some(Deed::Leave { plugin, text, .. }) => {
            format!("{agent} wants to {text}\nThe {plugin} plugin asks. Allowing lasts for the session.")
        }
        None => format!("{agent} wants to run {tool} with {args}"),
    }
}

fn marked(mark: &str, text: &str) -> String {
    text.split_terminator('\n').map(|line| format!("{mark}{line}")).collect::<Vec<_>>().join("\n")
}

/// Spells out the characters that would steer the terminal, or hide part of what is approved.
fn visible(line: &str) -> String {
    let spell = |c: char| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    line.chars().map(spell).collect()
}
