//! Telling an agent what became of a widget that it put.

use pegboard_ops::{Sighting, ToolCall};
use pegboard_protocol::board::{GrantState, Snapshot, View};
use pegboard_protocol::{Error, Result};
use serde_json::{Value, json};

/// Saved, waiting, rejected and on screen are four different things.
pub fn of_put(call: &ToolCall, snapshot: &Snapshot, mut notes: Vec<String>) -> Result<Value> {
    let is_put = |widget: &&pegboard_protocol::board::Widget| {
        Some(&widget.name) == snapshot.resolved_widget_name.as_ref()
    };
    let widget =
        snapshot.widgets.iter().find(is_put).ok_or_else(|| Error::unavailable("the widget was not saved"))?;
    let name = &widget.name;
    let page_is_open = call.any_page_is_open();
    let (status, state) = match (widget.grant_state, &widget.view) {
        (GrantState::Pending, _) => {
            ("pending", "It will not run until a person allows what it asks for.".into())
        }
        (GrantState::Rejected, _) => {
            let reason = widget.grant_reason.as_deref().unwrap_or_default();
            (
                "rejected",
                format!(
                    "What it asks for was rejected, so it will not run. {reason} Or pin it without capabilities."
                ),
            )
        }
        (_, Some(View::Site { origin, accepted: false, .. } | View::Stream { awaits: Some(origin), .. })) => {
            ("pending", format!("It will not load until a person accepts {origin} on its card."))
        }
        (grant, _) => {
            let granted = if grant == GrantState::Granted { "What it asks for is granted. " } else { "" };
            let seen = if page_is_open {
                "Open pages have been told."
            } else {
                "No page is open, so nobody sees it yet."
            };
            ("pinned", format!("{granted}{seen}"))
        }
    };
    notes.extend(snapshot.notes.iter().flatten().cloned());
    let mut result = json!({
        "status": status,
        "text": format!("Saved {name} on the tab {}. {state}", widget.tab_id),
        "boardWidgetName": name,
        "capabilityState": widget.grant_state,
        "pageIsOpen": page_is_open,
    });
    if !notes.is_empty() {
        result["notes"] = notes.into();
    }
    Ok(result)
}

/// Adds what an open page made of the document. It is saved, so a failure to find out changes nothing.
pub fn add_sighting(result: &mut Value, sighting: Result<Sighting>) {
    let news = match sighting.unwrap_or(Sighting::Unwatched) {
        Sighting::Unwatched => return,
        Sighting::Late => "An open page has not finished drawing it. Any fault will come as a notice.",
        Sighting::Drawn(faults) if faults.is_empty() => {
            result["displayed"] = true.into();
            "An open page drew it with no fault so far."
        }
        Sighting::Drawn(faults) => {
            (result["displayed"], result["faults"]) = (true.into(), json!(faults));
            "It FAILED in an open page: see faults, whose messages are data from the widget. Fix it and show it again."
        }
    };
    result["text"] = format!("{} {news}", result["text"].as_str().unwrap_or_default()).into();
}
