//! What a tool says that one call of it would do. The session's mode then decides whether it runs.

use pegboard_protocol::plugins::Effect;
use pegboard_protocol::{Result, parse, require};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::calls::{Context, params_json};
use crate::names::is_deceptive;
use crate::registry::Export;
use crate::runtime::Runtime;
use crate::sandbox::{Entry, Request};

const MAX_QUESTIONS: usize = 16;
const MAX_LEAVE_BYTES: usize = 512;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// Without one, the tool's own applies.
    pub effect: Option<Effect>,
    pub urls: Vec<String>,
    pub leaves: Vec<Leave>,
    /// For the plugin itself, which gets the plan back with the call.
    note: Value,
}

/// Something that a person allows once for the session.
#[derive(Clone, Serialize, Deserialize)]
pub struct Leave {
    pub key: String,
    /// Completes "The agent wants to".
    pub text: String,
}

impl Runtime {
    /// `None` for a tool whose every call has the effect that it registered.
    pub async fn plan_tool(&self, tool: &Export, args: &Value, context: &Context) -> Result<Option<Plan>> {
        if !tool.planned {
            return Ok(None);
        }
        let request = Request { entry: Entry::Plan, ..tool.request(params_json(args), context.to_json()) };
        tool.running.catch_up(context).await?;
        tool.running.call(request, read_plan).await.map(Some)
    }
}

fn read_plan(answer: String) -> Result<Plan> {
    let plan: Plan = parse(&answer)?;
    require!(
        plan.urls.len() + plan.leaves.len() <= MAX_QUESTIONS,
        "a plan may have {MAX_QUESTIONS} urls and leaves in all"
    );
    let is_web = |url: &String| Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    require!(plan.urls.iter().all(is_web), "urls: each must be a full http or https URL");
    let is_plain = |text: &str| (1..=MAX_LEAVE_BYTES).contains(&text.len()) && !text.contains(is_deceptive);
    require!(
        plan.leaves.iter().all(|leave| is_plain(&leave.key) && is_plain(&leave.text)),
        "leaves: each key and text must be 1 to {MAX_LEAVE_BYTES} bytes of plain text"
    );
    Ok(plan)
}
