//! The functions that a plugin may export.

use std::sync::Arc;

use crate::schema::Schema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Register,
    Prepare,
    Render,
    Message,
    Feed,
    Action,
    Tool,
    Plan,
    Presenter,
    Route,
    Method,
    Event,
}

impl Entry {
    pub const ALL: [Self; 12] = [
        Self::Register,
        Self::Prepare,
        Self::Render,
        Self::Message,
        Self::Feed,
        Self::Action,
        Self::Tool,
        Self::Plan,
        Self::Presenter,
        Self::Route,
        Self::Method,
        Self::Event,
    ];

    /// The interface and the function.
    pub fn wit_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Register => ("registration", "register"),
            Self::Prepare => ("kinds", "prepare"),
            Self::Render => ("kinds", "render"),
            Self::Message => ("kinds", "message"),
            Self::Feed => ("feeds", "read"),
            Self::Action => ("actions", "run"),
            Self::Tool => ("tools", "call"),
            Self::Plan => ("plans", "plan"),
            Self::Presenter => ("presenters", "present"),
            Self::Route => ("routes", "handle"),
            Self::Method => ("methods", "answer"),
            Self::Event => ("events", "hear"),
        }
    }

    /// `feed` for `feeds`, and so on.
    pub fn noun(self) -> &'static str {
        self.wit_name().0.trim_end_matches('s')
    }

    /// These store and announce nothing: they come before any approval, or from anyone who can look at a board.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Register | Self::Prepare | Self::Render | Self::Plan | Self::Feed)
    }
}

pub(crate) struct Request {
    pub entry: Entry,
    /// The kind, feed or other thing that is called; for an event, its type.
    pub name: String,
    /// Its parameters, its content or the event.
    pub input: String,
    /// What `input` must satisfy.
    pub schema: Option<Arc<Schema>>,
    /// Only for [`Entry::Message`].
    pub message: String,
    pub context: String,
    pub overtime: super::Overtime,
}

impl Request {
    pub fn new(entry: Entry, name: &str, input: String, context: String) -> Self {
        Self {
            entry,
            name: name.to_owned(),
            input,
            schema: None,
            message: String::new(),
            context,
            overtime: Default::default(),
        }
    }
}
