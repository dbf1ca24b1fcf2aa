//! A tool's result as its caller gets it: text, perhaps images, and the notices that have come.

use pegboard_core::notices;
use pegboard_protocol::chat::{Block, IMAGE_TYPES, MAX_IMAGE_TEXT};
use pegboard_protocol::notices::Notice;
use pegboard_protocol::tools::{ToolContent, ToolOutput};
use serde_json::{Value, json};

/// The field of a result that gives it in parts.
pub const PARTS: &str = "$content";
const MAX_IMAGES: usize = 8;

pub fn output(mut result: Value, notices: &[Notice]) -> ToolOutput {
    let parts = result.as_object_mut().and_then(|fields| fields.shift_remove(PARTS));
    let (mut content, mut details) = match (parts, result) {
        (Some(parts), mut details) => {
            let content = checked(parts);
            details["text"] = texts(&content).into();
            (content, details)
        }
        (None, Value::String(text)) => (vec![words(&text)], json!({ "text": text })),
        (None, result @ Value::Object(_)) => (vec![words(&result)], result),
        (None, result) => (vec![words(&result)], json!({ "result": result })),
    };
    if !notices.is_empty() {
        content.push(words(notices::for_a_model(notices)));
        details["notices"] = notices::lines(notices).into();
    }
    ToolOutput { content, details }
}

pub fn texts(content: &[ToolContent]) -> String {
    let texts = content.iter().filter_map(|part| match part {
        ToolContent::Text { text } => Some(text.as_str()),
        ToolContent::Image { .. } => None,
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// The images, as a transcript holds them.
pub fn images(content: Vec<ToolContent>) -> impl Iterator<Item = Block> {
    content.into_iter().filter_map(|part| match part {
        ToolContent::Image { mime_type, data } => Some(Block::Image { mime_type, data }),
        ToolContent::Text { .. } => None,
    })
}

/// The tool has run, so a part that cannot be used becomes words that say why.
pub fn checked(parts: Value) -> Vec<ToolContent> {
    let parts = if let Value::Array(parts) = parts { parts } else { vec![parts] };
    let mut images = 0;
    let check = |part| match serde_json::from_value(part) {
        Ok(ToolContent::Image { mime_type, data }) => {
            images += 1;
            let is_base64 = data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
            if images > MAX_IMAGES {
                words(format!("[An image was left out: a result may have {MAX_IMAGES}.]"))
            } else if !IMAGE_TYPES.contains(&mime_type.as_str()) || !is_base64 || data.len() > MAX_IMAGE_TEXT
            {
                words(
                    "[An image was left out: it must be a PNG, JPEG, GIF or WebP of up to 3.75 MiB, in base64.]",
                )
            } else {
                ToolContent::Image { mime_type, data }
            }
        }
        Ok(text) => text,
        Err(cause) => words(format!("[A part was left out: {cause}.]")),
    };
    parts.into_iter().map(check).collect()
}

fn words(text: impl ToString) -> ToolContent {
    ToolContent::Text { text: text.to_string() }
}
