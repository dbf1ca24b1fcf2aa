//! Fetches the HTML of a tool's app.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pegboard_sdk::{Failure, Result, Value, json, mcp};

use crate::origins::Origins;
use crate::pages;

/// Nearly as small as the default, in half the time.
const COMPRESSION: u8 = 3;

pub struct View {
    /// The HTML, deflated and in base64.
    pub packed: String,
    pub origins: Origins,
}

pub fn fetch(server: &str, uri: &str) -> Result<View> {
    let mut answer: Value = mcp::request(server, "resources/read", &json!({ "uri": uri }))?;
    let is_html =
        |part: &&mut Value| part["mimeType"].as_str().is_none_or(|kind| kind.starts_with("text/html"));
    let part = answer["contents"].as_array_mut().into_iter().flatten().find(is_html).map(Value::take);
    let part = part.unwrap_or_default();
    let html = match (part["text"].as_str(), part["blob"].as_str()) {
        (Some(text), _) => text.as_bytes().to_vec(),
        (_, Some(blob)) => BASE64_STANDARD.decode(blob)?,
        _ => return Err(Failure::failed(format!("{uri:.200} holds no HTML."))),
    };
    let origins = match &part["_meta"]["ui"]["csp"] {
        Value::Null => listed_origins(server, uri).unwrap_or_default(),
        csp => Origins::declared_in(csp),
    };
    Ok(View {
        packed: BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&html, COMPRESSION)),
        origins,
    })
}

/// Some servers declare them only in their list of resources.
fn listed_origins(server: &str, uri: &str) -> Option<Origins> {
    let is_it = |entry: &Value| entry["uri"] == uri;
    let list = pages::list(server, "resources", |list| list.iter().any(is_it)).ok()?;
    let entry = list.into_iter().find(is_it)?;
    Some(Origins::declared_in(&entry["_meta"]["ui"]["csp"]))
}
