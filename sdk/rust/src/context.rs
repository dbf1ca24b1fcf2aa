use serde::{Deserialize, Serialize};

/// Who is asking. Add an argument of this type to any exported function.
///
/// A feed's is empty unless the feed is `per_widget`, because identical reads share one answer.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub session_key: Option<String>,
    pub widget: Option<String>,
    pub caller: Option<Caller>,
    /// What the widget has been allowed to reach.
    pub granted: Reach,
    /// The caller is an administrator, or an agent that acts for one.
    pub admin: bool,
    /// The viewer of a `stream` may look at the session, but not change it.
    pub read_only: bool,
    /// Nothing will display a `$show` in this tool's answer, so one that is costly to make can be left out.
    pub text_only: bool,
    /// What the tool's `#[plan]` function answered for this call, all of which has been allowed.
    pub plan: Option<crate::Plan>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Caller {
    Agent,
    Widget,
    Operator,
    /// One that is newer than this SDK.
    #[serde(other)]
    Other,
}

/// What a widget may use outside its sandbox.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reach {
    pub net_origins: Vec<String>,
    /// Feeds, actions and `prompt`.
    pub tools: Vec<String>,
}
