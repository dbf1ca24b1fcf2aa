use serde::{Deserialize, Serialize};

use crate::Value;

/// A `#[plan]` function's answer: what one call of its tool would do. The session's permission mode
/// decides on that, and the tool then finds the plan in its `Context`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// Without one, the tool's own applies.
    pub effect: Option<Effect>,
    /// Outside Full access, a person accepts the origin of each, once for the session.
    pub urls: Vec<String>,
    pub leaves: Vec<Leave>,
    /// Anything that the tool should know about what was planned.
    pub note: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
    Network,
    Exec,
}

/// Something that, outside Full access, a person allows once for the session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leave {
    /// What a yes is remembered by.
    pub key: String,
    /// Completes "The agent wants to".
    pub text: String,
}

impl From<Effect> for Plan {
    fn from(effect: Effect) -> Self {
        Self { effect: Some(effect), ..Self::default() }
    }
}
