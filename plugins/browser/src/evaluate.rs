//! `evaluate`: the agent's own script.

use pegboard_sdk::{Failure, Result, Value, json};

use crate::arguments::{Step, missing};
use crate::page::{Page, stale};
use crate::report;
use crate::target::Target;

/// Runs in the page's own world, where its variables are.
pub fn evaluate(page: &mut Page, target: &Target, step: &Step) -> Result<String> {
    let source =
        step.r#fn.as_deref().ok_or_else(|| missing("evaluate", "fn, such as () => document.title"))?;
    let world = page.world_of(target)?;
    let node = page.describe(&world, &target.to_json())?["backendNodeId"].take();
    if node.is_null() {
        return Err(stale(target));
    }
    let element = page.command(&world, "DOM.resolveNode", json!({ "backendNodeId": node }))?["object"].take();
    let function = format!(
        "async function () {{ const given = ({}\n); const value = await (typeof given === 'function' ? given(this) : given); \
         return String(JSON.stringify(value)).slice(0, 20000).toWellFormed(); }}",
        source.trim_end_matches([';', ' ', '\n'])
    );
    let params =
        json!({ "objectId": element["objectId"], "functionDeclaration": function, "awaitPromise": true });
    let outcome: Value = page.command(&world, "Runtime.callFunctionOn", params)?;
    let text = |field: &str| outcome["result"][field].as_str();
    if outcome["exceptionDetails"].is_null() {
        return Ok(format!("It returned:\n{}", report::untrusted(text("value").unwrap_or_default())));
    }
    let thrown = text("description").or(text("value")).unwrap_or_default();
    Err(Failure::invalid(format!("fn threw:\n{}", report::untrusted(&format!("{thrown:.2000}")))))
}
