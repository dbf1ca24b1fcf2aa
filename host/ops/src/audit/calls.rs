//! A person's decision on a tool call.

use pegboard_core::audit::Entry;
use pegboard_core::session::SessionKey;
use pegboard_protocol::Result;
use pegboard_protocol::approvals::{Approval, Deed};
use pegboard_protocol::board_requests::Decision;
use url::Url;

use crate::Caller;

/// Arguments often hold secrets, so it names only the program, the origin or the files.
pub fn of_call(by: &Caller, call: &Approval, decision: Decision) -> Result<Entry> {
    let detail = match &call.deed {
        Some(Deed::Command { command, .. }) => {
            // An assignment's value may run on past a space.
            command.split_whitespace().next().filter(|word| !word.contains('=')).map(Into::into)
        }
        Some(Deed::Fetch { url, .. }) => Url::parse(url).ok().map(|url| url.origin().ascii_serialization()),
        Some(Deed::Edit { edits }) => {
            Some(edits.iter().map(|edit| &*edit.path).collect::<Vec<_>>().join(", "))
        }
        Some(Deed::Leave { text, .. }) => Some(text.clone()),
        None => None,
    };
    let (action, verb) = match decision {
        Decision::Granted => ("call.allowed", "Allowed"),
        Decision::Rejected => ("call.rejected", "Rejected"),
    };
    let detail = detail.map_or(String::new(), |detail| format!(": {detail}"));
    let text = format!("{verb} a call of {} by {}{detail}", call.tool, call.agent);
    Ok(Entry::new(by, action, text).in_session(&SessionKey::parse(&call.session_key, None)?))
}
