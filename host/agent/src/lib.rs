//! The tools that agents call, written once for every door.

mod acp;
mod agents;
mod cron;
mod dashboard;
mod document;
mod excerpt;
mod model;
mod outcome;
mod output;
mod reviewer;
mod scan;
mod scripts;
mod secrets;
mod sessions;
mod setup;
mod show_widget;
mod slips;
mod subagents;
mod teaching;
mod workspace;

use std::sync::Arc;

use pegboard_core::session::SessionKey;
use pegboard_core::text::{listed, quoted};
use pegboard_ops::{Caller, Ops, ToolCall};
use pegboard_protocol::access::Scope;
use pegboard_protocol::tools::{InvokeTool, Tool, ToolList, ToolOutput};
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Export;
pub use scripts::check_for_parent as check_scripts_for_parent;
use serde_json::{Value, json};

pub use agents::open;
pub use document::loops::find_for_parent as find_loops_for_parent;
pub use document::runnable;
pub use model::Spec as ModelConfig;
use output::output;
pub use setup::{AgentConfig, Config, ReviewerConfig};

/// `details.code` of the error for a tool that does not exist.
pub const UNKNOWN_TOOL: &str = "UNKNOWN_TOOL";

/// What an MCP client may put in its model's instructions.
pub const INSTRUCTIONS: &str = "Pegboard shows your work on a live dashboard that a person has open. \
    Pin widgets with show_widget, update them by name, and arrange them with dashboard. \
    What the person does in a widget comes back as notices in later tool results.";

/// The tools as they are now: what they say depends on the plugins that are running.
pub async fn catalog(ops: &Arc<Ops>, caller: &Caller) -> Result<ToolList> {
    caller.require(Scope::OwnRead)?;
    ops.refresh_tools().await;
    let tools = match caller.own_session() {
        Some(key) => session_tools(&ToolCall::begin(ops, caller, key.clone())?),
        None => tools(ops, caller),
    };
    Ok(ToolList { tools })
}

fn tools(ops: &Ops, caller: &Caller) -> Vec<Tool> {
    let jobs = if caller.has(Scope::Read) { ops.job_names() } else { Vec::new() };
    let registry = &ops.registry();
    let of_plugin = |tool: &Export| Tool {
        name: tool.name.clone(),
        description: tool.description.clone(),
        input_schema: tool.schema.clone().unwrap_or_else(|| json!({ "type": "object" })),
        effect: tool.effect,
    };
    let core = [teaching::show_widget(registry, &jobs), teaching::dashboard(registry), teaching::sessions()];
    core.into_iter().chain(registry.tools().map(of_plugin)).collect()
}

/// The tools of an agent that works in a session. The session's own agent has a few more than an outside one.
pub fn session_tools(call: &ToolCall) -> Vec<Tool> {
    let mut tools = tools(&call.ops, &call.caller);
    if call.is_in_run() {
        tools.extend(subagents::tools());
        tools.extend(call.caller.has(Scope::Read).then(cron::describe));
    }
    tools
}

pub async fn invoke(ops: &Arc<Ops>, caller: &Caller, request: InvokeTool) -> Result<ToolOutput> {
    let key = request.session_key.as_deref().filter(|key| !key.is_empty()).unwrap_or("main");
    let call = ToolCall::begin(ops, caller, SessionKey::parse(key, request.agent_id.as_deref())?)?;
    let mut args = request.args.unwrap_or_else(|| json!({}));
    if let (Some(fields), Some(action)) = (args.as_object_mut(), request.action) {
        fields.entry("action").or_insert(action.into());
    }
    if request.leave_notices == Some(true) {
        return Ok(output(run(&call, &request.name, args).await?, &[]));
    }
    call_tool(&call, &request.name, args).await
}

/// The result carries the notices that have come since the last.
pub async fn call_tool(call: &ToolCall, name: &str, args: Value) -> Result<ToolOutput> {
    let result = run(call, name, args).await?;
    // The work is done, so notices that cannot be read now simply wait for the next call.
    Ok(output(result, &call.take_notices().await.unwrap_or_default()))
}

async fn run(call: &ToolCall, name: &str, mut args: Value) -> Result<Value> {
    require!(args.is_object(), "args must be a JSON object");
    if call.is_in_run() {
        call.ops.agents()?.check_no_key(&args)?;
    }
    call.ops.look_for_tool(name).await;
    let registry = call.ops.registry();
    let plugin_tool = registry.tool(name);
    // To someone else's tool, an empty value may mean "clear this".
    if plugin_tool.is_none() || registry.is_fixed_tool(name) {
        slips::drop_padding(&mut args, plugin_tool.and_then(|tool| tool.schema.as_ref()));
    }
    match (name, plugin_tool) {
        (show_widget::NAME, _) => show_widget::run(call, args).await,
        (dashboard::NAME, _) => dashboard::run(call, args).await,
        (sessions::NAME, _) => sessions::run(call, args).await,
        (subagents::SPAWN, _) if call.is_in_run() => subagents::spawn(call, args).await,
        (subagents::MIND, _) if call.is_in_run() => subagents::mind(call, args).await,
        (cron::NAME, _) if call.is_in_run() => cron::run(call, args).await,
        (_, Some(tool)) => call.show_result(call.plugin_tool(tool, &args).await?, tool).await,
        (name, None) => {
            let tools = session_tools(call);
            let known = listed(tools.iter().map(|tool| tool.name.as_str()));
            let message = format!("there is no tool {}; the tools are: {known}", quoted(name));
            Err(Error::invalid(message).because(UNKNOWN_TOOL))
        }
    }
}
