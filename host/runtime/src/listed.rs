//! Tools that a plugin lists at run time. Each is answered by one of its registered templates.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_protocol::plugins::{Effect, LogLevel};
use pegboard_protocol::{Result, parse, require};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::events::{Event, MCP_CHANGED};
use crate::limits::{KIB, MIB};
use crate::names::{CORE_TOOLS, is_name};
use crate::registry::{Export, Registry};
use crate::running::Running;
use crate::runtime::Runtime;

const MAX_TOOLS: usize = 1_024;
const MAX_BYTES: usize = 2 * MIB;
const MAX_DESCRIPTION_BYTES: usize = 16 * KIB;
/// How long a server that is starting can hold up a list of tools, and a call of a tool that is not listed yet.
const LIST_PATIENCE: Duration = Duration::from_secs(10);
const CALL_PATIENCE: Duration = Duration::from_secs(20);

#[derive(PartialEq, Deserialize)]
pub(crate) struct ListedTool {
    name: String,
    #[serde(default)]
    description: String,
    schema: Option<Value>,
    effect: Option<Effect>,
    /// Handed back to the template with each call.
    #[serde(default)]
    data: Value,
}

#[derive(Default)]
pub(crate) struct Listed {
    /// By template.
    tools: Mutex<BTreeMap<String, Vec<ListedTool>>>,
    /// The count of changes to MCP servers that the plugin has heard of.
    heard: AtomicU64,
}

pub(crate) fn read(json: &str) -> Result<Vec<ListedTool>> {
    require!(json.len() <= MAX_BYTES, "a list of tools may have {} MiB", MAX_BYTES / MIB);
    let tools: Vec<ListedTool> = parse(json)?;
    require!(tools.len() <= MAX_TOOLS, "a list may have {MAX_TOOLS} tools");
    for ListedTool { name, description, schema, .. } in &tools {
        require!(is_name(name, "_-"), "{name:.80}: a tool's name is up to 63 letters, digits, `_` and `-`");
        require!(!CORE_TOOLS.contains(&name.as_str()), "{name} belongs to the gateway itself");
        require!(
            description.len() <= MAX_DESCRIPTION_BYTES,
            "{name}: the description is over {} KiB",
            MAX_DESCRIPTION_BYTES / KIB
        );
        require!(
            schema.as_ref().is_none_or(|schema| schema["type"] == "object"),
            "{name}: a tool's schema must have \"type\": \"object\""
        );
    }
    Ok(tools)
}

impl Listed {
    pub fn exports(&self, template: &Export) -> Vec<Export> {
        let export = |tool: &ListedTool| Export {
            name: tool.name.clone(),
            description: tool.description.clone(),
            schema: tool.schema.clone(),
            effect: tool.effect.unwrap_or(template.effect),
            listed_with: Some(tool.data.clone()),
            checker: None,
            is_template: false,
            ..template.clone()
        };
        self.tools.lock().get(&template.own_name).into_iter().flatten().map(export).collect()
    }
}

impl Export {
    /// What the guest gets for these arguments.
    pub(crate) fn input(&self, arguments: String) -> String {
        match &self.listed_with {
            Some(data) => format!(r#"{{"name":{},"data":{data},"arguments":{arguments}}}"#, json!(self.name)),
            None => arguments,
        }
    }
}

impl Registry {
    /// Whether this is the gateway's own tool or a registered one, which no refresh could change.
    pub fn is_fixed_tool(&self, name: &str) -> bool {
        CORE_TOOLS.contains(&name) || self.tool(name).is_some_and(|tool| tool.listed_with.is_none())
    }
}

impl Runtime {
    /// Comes before agents' tools are listed.
    pub async fn refresh_tools(&self) {
        self.refresh_until(LIST_PATIENCE, || false).await;
    }

    /// Comes before a tool is called. One that is listed already waits for no server to start.
    pub async fn look_for_tool(&self, name: &str) {
        if !self.registry().is_fixed_tool(name) {
            self.refresh_until(CALL_PATIENCE, || self.registry().tool(name).is_some()).await;
        }
    }

    async fn refresh_until(&self, patience: Duration, is_enough: impl Fn() -> bool) {
        self.review_servers();
        self.tell_of_servers().await;
        let mut is_waiting = true;
        while is_waiting && !is_enough() {
            is_waiting = self.await_a_first_try(patience).await;
            self.tell_of_servers().await;
        }
    }

    /// Plugins hear of changes to MCP servers only now, so that no server starts until its tools are wanted.
    async fn tell_of_servers(&self) {
        for running in self.registry().all_running() {
            if running.loan.mcp && running.version.listens_for(MCP_CHANGED) && running.is_behind(self) {
                // It goes on if the caller hangs up, since others may be waiting for it.
                tokio::spawn(running.clone().hear_of_servers()).await.ok();
            }
        }
    }
}

impl Running {
    /// Says whether anything has changed.
    pub fn list_tools(&self, lists: BTreeMap<String, Vec<ListedTool>>) -> bool {
        let (registered, mut changed) = (&self.version.summary.registration.tools, false);
        for (template, list) in lists {
            if registered.iter().any(|tool| tool.name == template && tool.template == Some(true)) {
                let mut tools = self.listed.tools.lock();
                let kept = tools.entry(template).or_default();
                changed |= *kept != list;
                *kept = list;
            } else {
                self.loan.log(LogLevel::Warn, &format!("set-tools: there is no template `{template}`"));
            }
        }
        changed
    }

    fn is_behind(&self, runtime: &Runtime) -> bool {
        self.listed.heard.load(Ordering::SeqCst) != runtime.server_changes()
    }

    async fn hear_of_servers(self: Arc<Self>) {
        let _turn = self.inbox.hearing.lock().await;
        let Some(runtime) = self.runtime().ok().filter(|runtime| self.is_behind(runtime)) else { return };
        let changes = runtime.server_changes();
        // A failure is in the plugin's log already. One that may pass is worth another try.
        if !self.hear(&Event::McpChanged).await.is_err_and(|error| error.retryable == Some(true)) {
            self.listed.heard.store(changes, Ordering::SeqCst);
        }
    }
}
