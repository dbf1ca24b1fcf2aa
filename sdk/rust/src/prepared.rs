use serde::Serialize;

use crate::{Reach, Value};

/// A `#[kind]` function's answer: how its widget is shown. A `String` converts to [`Prepared::html`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Prepared {
    /// Replaces what the author gave: props as JSON, or source text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    pub notes: Vec<String>,
    pub reach: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embed: Option<Embed>,
    pub view: View,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum View {
    Document {
        #[serde(skip)]
        html: Option<String>,
    },
    Report {
        report: Value,
    },
    Tool {
        name: String,
        arguments: Value,
    },
    Site {
        url: String,
    },
    Stream {
        url: Option<String>,
    },
}

/// What a document that hosts someone else's app asks for. Origins may start with `*.`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Embed {
    /// The reach's `tools`, in words for a person.
    pub asks: Vec<String>,
    /// For `fetch` and WebSockets.
    pub connect: Vec<String>,
    /// For scripts, styles, fonts, images and media.
    pub resources: Vec<String>,
    pub frames: Vec<String>,
    pub bases: Vec<String>,
}

impl Prepared {
    /// A sandboxed document. The gateway adds the theme and `window.openclaw`.
    pub fn html(html: impl Into<String>) -> Self {
        Self::showing(View::Document { html: Some(html.into()) })
    }

    /// A sandboxed document that the kind's `#[render]` function draws.
    pub fn document() -> Self {
        Self::showing(View::Document { html: None })
    }

    /// A native report, in the form of `session:report`'s props.
    pub fn report(report: Value) -> Self {
        Self::showing(View::Report { report })
    }

    /// A framed website.
    pub fn site(url: impl Into<String>) -> Self {
        Self::showing(View::Site { url: url.into() })
    }

    /// A live picture of a browser tab, which the kind's `#[message]` function names.
    /// With the URL that it will open, an agent's widget waits until a person accepts that origin.
    pub fn stream(url: Option<&str>) -> Self {
        Self::showing(View::Stream { url: url.map(str::to_owned) })
    }

    /// A put runs this tool of the plugin under the session's mode, and stores the props in its `$show` instead.
    pub fn from_tool(name: impl Into<String>, arguments: Value) -> Self {
        Self::showing(View::Tool { name: name.into(), arguments })
    }

    /// The document runs before its grant, and may use `eval`, WebAssembly, workers and blob URLs.
    pub fn embed(mut self, embed: Embed) -> Self {
        self.embed = Some(embed);
        self
    }

    /// Stores this instead of what the author gave: props as JSON, or source text.
    pub fn content(mut self, content: impl Into<String>) -> Self {
        self.content = Some(content.into());
        self
    }

    /// Tells the author what was repaired.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Asks for reach, which needs a grant like any that the author declares.
    pub fn reach(mut self, reach: Reach) -> Self {
        self.reach = reach;
        self
    }

    fn showing(view: View) -> Self {
        Self { content: None, notes: Vec::new(), reach: Reach::default(), embed: None, view }
    }
}

impl From<String> for Prepared {
    fn from(html: String) -> Self {
        Self::html(html)
    }
}

impl From<&str> for Prepared {
    fn from(html: &str) -> Self {
        Self::html(html)
    }
}
