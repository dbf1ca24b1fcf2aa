//! What a widget holds, and who owns that.

use std::sync::Arc;

use pegboard_protocol::board::Declared;
use pegboard_protocol::plugins::Effect;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::report;

/// A widget keeps its owner for life, so another plugin that claims the kind's name inherits nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Html,
    Report,
    /// A plugin's kind that takes props.
    Props {
        plugin: String,
        kind: String,
    },
    /// A plugin's kind that takes source text, which agents know as `name`.
    Source {
        plugin: String,
        kind: String,
        name: String,
    },
}

impl Owner {
    pub fn plugin(&self) -> Option<&str> {
        match self {
            Self::Html | Self::Report => None,
            Self::Props { plugin, .. } | Self::Source { plugin, .. } => Some(plugin),
        }
    }

    /// The `pluginKind` on the wire.
    pub fn kind(&self) -> Option<&str> {
        match self {
            Self::Html => None,
            Self::Report => Some(report::KIND),
            Self::Props { kind, .. } | Self::Source { kind, .. } => Some(kind),
        }
    }

    pub fn takes_props(&self) -> bool {
        matches!(self, Self::Report | Self::Props { .. })
    }

    /// The tool call that replaces such content.
    pub fn update_call(&self) -> String {
        match self {
            Self::Html => "show_widget and widget_code".into(),
            Self::Report => "show_widget and report".into(),
            Self::Props { kind, .. } => format!("dashboard widget_put and pluginKind {kind}"),
            Self::Source { name, .. } => format!("show_widget, widget_code and kind {name}"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub url: String,
    pub origin: String,
    /// A person, or Full access, has let it load.
    pub accepted: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Content {
    pub owner: Owner,
    /// Its row in `documents`.
    pub document: i64,
    pub bytes: usize,
    pub sha256: String,
    pub site: Option<Site>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_stream: bool,
    /// Why its plugin has not checked it since it was imported. Until then it does not run.
    pub unchecked: Option<String>,
    /// The document itself, for an owner that takes props.
    #[serde(skip)]
    pub props: Option<Arc<RawValue>>,
    /// What a plugin made of it, when its view is a report.
    #[serde(skip)]
    pub report: Option<Arc<RawValue>>,
}

/// Content that its owner has checked, ready to store.
pub struct Prepared {
    pub content: Content,
    pub body: String,
    pub declared: Declared,
    pub effect: Effect,
    pub embed: Option<super::Embed>,
    /// In Workspace mode, the reviewer's yes, or the reason for its no.
    pub review: Option<Result<(), String>>,
}

impl Prepared {
    /// Content with no reach, view or effect of its own yet. Props must be JSON.
    pub fn new(owner: Owner, body: String) -> Self {
        let props = owner.takes_props().then(|| shown_props(body.clone())).flatten();
        let sha256 = digest(&body);
        let content = Content {
            owner,
            document: 0,
            bytes: body.len(),
            sha256,
            site: None,
            is_stream: false,
            unchecked: None,
            props,
            report: None,
        };
        Self { content, body, declared: Declared::default(), effect: Effect::Read, embed: None, review: None }
    }

    pub fn show_as_report(&mut self, report: String) {
        self.content.report = raw_json(report);
    }
}

/// Props without their large field.
pub(super) fn shown_props(body: String) -> Option<Arc<RawValue>> {
    if !body.contains(super::DATA_FIELD) {
        return raw_json(body);
    }
    let mut fields: std::collections::BTreeMap<String, &RawValue> = serde_json::from_str(&body).ok()?;
    fields.remove(super::DATA_FIELD);
    serde_json::value::to_raw_value(&fields).ok().map(Arc::from)
}

pub(super) fn raw_json(text: String) -> Option<Arc<RawValue>> {
    RawValue::from_string(text).ok().map(Arc::from)
}

pub(super) fn digest(body: &str) -> String {
    hex::encode(Sha256::digest(body))
}
