//! A pinned or previewed app. It holds its view and its tool's result, so showing it again needs no server.

use pegboard_sdk::{Context, Embed, Failure, Prepared, Reach, Result, Value, data, html, json};

use crate::catalog::{self, Tool};
use crate::names;
use crate::origins::Origins;

const MAX_NAMED_TOOLS_BYTES: usize = 1_800;

#[data]
pub struct App {
    pub server: String,
    /// As the server names it, without <server>__.
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<pegboard_sdk::serde_json::Map<String, Value>>")]
    pub arguments: Option<Value>,
    #[serde(rename = "$data")]
    #[schemars(skip)]
    pub run: Option<Run>,
}

/// All that came of running the tool. The grant is bound to every byte of it.
#[data]
pub struct Run {
    pub definition: Tool,
    pub input: Value,
    pub result: Value,
    /// Those that the server offered to apps at the time.
    pub tools: Vec<String>,
    pub origins: Origins,
    /// Under this name, the gateway unpacks it for a person who reads the source.
    #[serde(rename = "$packed")]
    pub view: String,
}

impl App {
    pub fn prepare(self) -> Result<Prepared> {
        let Some(run) = &self.run else { return self.ask_for_a_run() };
        let is_plain = self.server.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=32).contains(&self.server.len()) {
            return Err(Failure::invalid("server: this is not the name of an MCP server."));
        }
        let Origins { connect_domains, resource_domains, frame_domains, base_uri_domains } =
            run.origins.clone();
        let embed = Embed {
            asks: self.asks(run),
            connect: connect_domains,
            resources: resource_domains,
            frames: frame_domains,
            bases: base_uri_domains,
        };
        Ok(Prepared::document().embed(embed).reach(Reach { tools: vec![self.right()], ..Reach::default() }))
    }

    fn ask_for_a_run(self) -> Result<Prepared> {
        let known = catalog::remembered(&self.server)?.unwrap_or_default();
        let is_meant = |tool: &&Tool| {
            tool.name() == self.tool || names::for_agents(&self.server, tool.name()) == self.tool
        };
        let tool = known.iter().filter(|tool| tool.is_for_models()).find(is_meant);
        if tool.is_some_and(|tool| tool.view_uri().is_none()) {
            return Err(Failure::invalid(format!(
                "{} has no app to show. Call it as a tool instead.",
                self.tool
            )));
        }
        let name = names::for_agents(&self.server, tool.map_or(&self.tool, Tool::name));
        Ok(Prepared::from_tool(name, self.arguments.unwrap_or(json!({}))))
    }

    fn asks(&self, run: &Run) -> Vec<String> {
        let (server, count) = (&self.server, run.tools.len());
        let named = run.tools.join(", ").replace(|next: char| next != ' ' && !next.is_ascii_graphic(), "?");
        let tools = match count {
            0 => None,
            _ if named.len() > MAX_NAMED_TOOLS_BYTES => {
                Some(format!("Call any of {count} tools of the MCP server {server}"))
            }
            _ => Some(format!("Call these tools of the MCP server {server}: {named}")),
        };
        tools.into_iter().chain([format!("Read the resources of the MCP server {server}")]).collect()
    }

    fn right(&self) -> String {
        format!("mcp-apps.server:{}", self.server)
    }

    pub fn is_granted(&self, context: &Context) -> bool {
        context.granted.tools.contains(&self.right())
    }

    pub fn stored_run(&self) -> Result<&Run> {
        self.run.as_ref().ok_or_else(|| Failure::invalid("This app holds no result. Put it again."))
    }

    pub fn render(&self, context: &Context) -> Result<String> {
        let run = self.stored_run()?;
        let launch = json!({
            "run": run,
            "isGranted": self.is_granted(context),
            "version": env!("CARGO_PKG_VERSION"),
        });
        Ok(format!(
            r#"<link rel="stylesheet" href="/plugins/mcp-apps/assets/frame.css"><body><script type="application/json" id="launch">{}</script><script src="/plugins/mcp-apps/assets/frame.js"></script>"#,
            html::json(&launch)?
        ))
    }
}
