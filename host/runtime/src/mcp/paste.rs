//! Reads the `mcpServers` JSON that servers' READMEs give and other clients keep.

use std::collections::BTreeMap;

use pegboard_core::text::quoted;
use pegboard_protocol::{Error, Result, parse_value, require};
use serde_json::{Map, Value};

use super::spec::{MAX_NAME_BYTES, Name, Spec};
use crate::limits::KIB;

const MAX_BYTES: usize = 256 * KIB;
/// This bounds the nesting, which the parser does not.
const MAX_BRACKETS: usize = 512;
const EXAMPLE: &str = r#"{"mcpServers": {"name": {"command": "…", "args": []}}}"#;
/// Settings of other clients that mean nothing here. None of them restricts a server.
const FOREIGN: [&str; 8] = [
    "type",
    "transport",
    "transportType",
    "disabled",
    "description",
    "autoApprove",
    "alwaysAllow",
    "timeout",
];

pub(super) fn read(text: &str) -> Result<BTreeMap<Name, Spec>> {
    require!(text.len() <= MAX_BYTES, "paste at most {} KiB", MAX_BYTES / KIB);
    require!(
        text.matches(['[', '{']).count() <= MAX_BRACKETS,
        "this is too large or deeply nested; paste only the servers"
    );
    let text = text.trim_start_matches('\u{feff}').trim();
    // People often copy one entry without the braces around it.
    let text = if text.starts_with('"') { format!("{{{text}}}") } else { text.into() };
    let whole: Value = json5::from_str(&text).map_err(|cause| {
        Error::invalid(format!("this is not JSON ({cause}); it should look like {EXAMPLE}"))
    })?;
    let listed =
        ["/mcpServers", "/servers", "/mcp/servers"].into_iter().find_map(|place| whole.pointer(place));
    let mut servers = BTreeMap::new();
    for (given, fields) in listed.unwrap_or(&whole).as_object().into_iter().flatten() {
        let Some(fields) = fields.as_object() else {
            return Err(Error::invalid(format!(
                "{} is not a server; paste the form {EXAMPLE}",
                quoted(given)
            )));
        };
        if fields.get("disabled") != Some(&Value::Bool(true)) {
            let (name, spec) = read_one(given, fields.clone()).map_err(|error| error.at(quoted(given)))?;
            require!(!servers.contains_key(&name), "two servers would be named {}; rename one", name.0);
            servers.insert(name, spec);
        }
    }
    require!(!servers.is_empty(), "there is no enabled server in this; paste the form {EXAMPLE}");
    Ok(servers)
}

fn read_one(given: &str, mut fields: Map<String, Value>) -> Result<(Name, Spec)> {
    require!(
        ["type", "transport", "transportType"]
            .iter()
            .all(|key| fields.get(*key).is_none_or(|kind| kind != "sse")),
        "the old HTTP+SSE transport is not supported; use the server's streamable HTTP address, often /mcp"
    );
    fields.retain(|key, value| !FOREIGN.contains(&key.as_str()) && !value.is_null());
    if let Some(url) = fields.remove("serverUrl").or_else(|| fields.remove("httpUrl")) {
        fields.insert("url".into(), url);
    }
    for key in ["env", "headers"] {
        let values = fields.get_mut(key).and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
        for value in values.filter(|value| value.is_number() || value.is_boolean()) {
            *value = value.to_string().into();
        }
    }
    Ok((Name::try_from(tidy(given)).map_err(Error::invalid)?, parse_value(&fields.into())?))
}

/// Other clients allow names such as "Brave Search" and "github.com/acme/tools".
fn tidy(name: &str) -> String {
    let words = name
        .split(|next: char| !next.is_ascii_alphanumeric() && next != '_')
        .flat_map(|word| word.split("__"));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if name.starts_with(|first: char| !first.is_ascii_alphabetic()) {
        name.insert_str(0, "mcp-");
    }
    name.truncate(MAX_NAME_BYTES);
    name.trim_end_matches(['_', '-']).into()
}
