//! Calling an agent's tools without a model.

use serde_json::Value;

use crate::plugins::Effect;
use crate::wire;

wire! {
    /// `tools.invoke`, and the body of `POST /tools/invoke`.
    pub struct InvokeTool {
        #[serde(alias = "tool")]
        pub name: String,
        pub args: Option<Value>,
        pub action: Option<String>,
        pub session_key: Option<String>,
        pub agent_id: Option<String>,
        /// For a caller that is not the session's agent, and so must not use up its notices.
        pub leave_notices: Option<bool>,
    }

    pub struct Tool {
        pub name: String,
        pub description: String,
        pub input_schema: Value,
        pub effect: Effect,
    }

    /// `tools.catalog`
    pub struct ToolList {
        pub tools: Vec<Tool>,
    }

    pub struct ToolOutput {
        pub content: Vec<ToolContent>,
        pub details: Value,
    }
}

wire! { tagged "type", "kebab-case";
    pub enum ToolContent {
        Text { text: String },
        /// Base64.
        Image { mime_type: String, data: String },
    }
}
