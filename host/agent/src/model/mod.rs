//! The built-in agent: a loop of model calls and tool calls.

mod call;
mod client;
mod compaction;
mod declaration;
mod failure;
mod ollama;
mod options;
mod prompt;
mod reply;
mod request;
mod run;
mod seen;
mod size;
mod spec;
mod stream;

pub use call::Call;
pub use client::ollama_models;
pub use prompt::framed;
pub use request::Request;
pub use run::Run;
pub use size::BYTES_PER_TOKEN;
pub use spec::{BaseUrl, Spec};
pub use stream::{MAX_REPLY_BYTES, TOO_LARGE};

/// Shorter keys are the placeholders that local servers take, such as "ollama".
const SHORTEST_SECRET: usize = 8;

/// A model that can be called.
#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub spec: Spec,
    pub key: Option<String>,
}

impl Model {
    pub fn without_key(&self, text: String) -> String {
        match &self.key {
            Some(key) if key.len() >= SHORTEST_SECRET && text.contains(key) => text.replace(key, "[key]"),
            _ => text,
        }
    }
}
