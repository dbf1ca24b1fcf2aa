use serde::Serialize;

use crate::{Value, json};

/// A `#[tool]` function's answer in several parts, which the agent gets in order.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Output {
    #[serde(rename = "$content")]
    content: Vec<Value>,
}

impl Output {
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.content.push(json!({ "type": "text", "text": text.into() }));
        self
    }

    /// A PNG, JPEG, WebP or GIF, in base64.
    pub fn image(mut self, mime_type: &str, data: impl Into<String>) -> Self {
        self.content.push(json!({ "type": "image", "mimeType": mime_type, "data": data.into() }));
        self
    }
}
