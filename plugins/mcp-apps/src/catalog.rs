//! Each server's tools, and who may use which.

use std::collections::HashSet;

use pegboard_sdk::changes::{self, ListedTool};
use pegboard_sdk::mcp::{self, Server};
use pegboard_sdk::{Effect, Failure, Result, Value, data, json, log, scratch};

use crate::{names, pages};

/// What the gateway takes in one list.
const MAX_TOOLS: usize = 1_024;
const MAX_LIST_BYTES: usize = 2_000_000;
const MAX_DESCRIPTION_BYTES: usize = 8 * 1024;

#[data]
pub struct Target {
    pub server: String,
    pub tool: String,
}

/// A tool as its server describes it.
#[data]
#[serde(transparent)]
pub struct Tool(pub Value);

#[data]
struct Catalog {
    revision: u64,
    tools: Vec<Tool>,
}

impl Tool {
    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub fn title(&self) -> &str {
        let title = self.0["title"].as_str().or(self.0["annotations"]["title"].as_str());
        title.filter(|title| !title.trim().is_empty()).unwrap_or(self.name())
    }

    pub fn view_uri(&self) -> Option<&str> {
        let meta = &self.0["_meta"];
        meta["ui"]["resourceUri"]
            .as_str()
            .or(meta["ui/resourceUri"].as_str())
            .filter(|uri| uri.starts_with("ui://"))
    }

    /// The arguments as the server understood them. Some apps draw from those alone.
    pub fn with_defaults(&self, mut arguments: Value) -> Value {
        for (name, schema) in self.0["inputSchema"]["properties"].as_object().into_iter().flatten() {
            if let Some((given, default)) = arguments.as_object_mut().zip(schema.get("default")) {
                given.entry(name).or_insert(default.clone());
            }
        }
        arguments
    }

    pub fn is_for_models(&self) -> bool {
        self.is_visible_to("model")
    }

    pub fn is_for_apps(&self) -> bool {
        self.is_visible_to("app")
    }

    fn is_visible_to(&self, who: &str) -> bool {
        match &self.0["_meta"]["ui"]["visibility"] {
            Value::Null => true,
            Value::Array(all) => all.iter().any(|one| one == who),
            one => one == who,
        }
    }

    /// A server can say anything about itself, so its hints count only if the operator has vouched for it.
    fn effect(&self, server: &Server) -> Effect {
        let hint = |name: &str| self.0["annotations"][name].as_bool().filter(|_| server.trust_hints);
        match (hint("readOnlyHint"), hint("destructiveHint"), hint("openWorldHint")) {
            (Some(true), _, Some(false)) => Effect::Read,
            (Some(true), ..) => Effect::Network,
            (_, Some(false), Some(false)) => Effect::Write,
            _ => Effect::Exec,
        }
    }

    fn listing(&self, server: &Server) -> ListedTool {
        let said = self.0["description"].as_str().unwrap_or(self.title());
        let mut description = said[..said.floor_char_boundary(MAX_DESCRIPTION_BYTES)].to_owned();
        let target = json!(Target { server: server.name.clone(), tool: self.name().into() });
        if self.view_uri().is_some() {
            description += &format!(
                "\nIt has an app. To pin that, use dashboard widget_put with pluginKind mcp-apps:app and the props {target} plus `arguments`."
            );
        }
        let mut schema = self.0["inputSchema"].as_object().cloned().unwrap_or_default();
        schema.remove("$schema");
        schema.insert("type".into(), "object".into());
        // Some providers refuse an object without them.
        schema.entry("properties").or_insert(json!({}));
        let name = names::for_agents(&server.name, self.name());
        ListedTool { name, description, schema: schema.into(), effect: self.effect(server), data: target }
    }
}

pub fn server(name: &str) -> Result<Server> {
    let found = mcp::servers()?.into_iter().find(|server| server.name == name);
    found.ok_or_else(|| {
        Failure::not_found(format!("There is no MCP server {name:.40}. Add it on the MCP servers page."))
    })
}

/// What the server last said, which starts nothing.
pub fn remembered(server: &str) -> Result<Option<Vec<Tool>>> {
    Ok(scratch::get::<Catalog>(server)?.map(|catalog| catalog.tools))
}

pub fn current(server: &Server) -> Result<Vec<Tool>> {
    let is_fresh = |catalog: &Catalog| server.ready && catalog.revision == server.revision;
    if let Some(catalog) = scratch::get(&server.name)?.filter(is_fresh) {
        return Ok(catalog.tools);
    }
    let listed = pages::list(&server.name, "tools", |tools| tools.len() >= MAX_TOOLS)?;
    let mut tools: Vec<_> = listed.into_iter().map(Tool).collect();
    let mut seen = HashSet::new();
    tools.retain(|tool| seen.insert(tool.name().to_owned()));
    let catalog = Catalog { revision: server.revision, tools };
    // With scratch full, the list is only asked for more often.
    scratch::set(&server.name, &catalog).ok();
    Ok(catalog.tools)
}

/// A server that is down keeps its tools on offer, so that calling one says what is wrong.
pub fn offer(template: &str) -> Result {
    let (mut listed, mut bytes) = (Vec::new(), 0);
    for server in mcp::start_servers()? {
        let fresh =
            server.ready.then(|| current(&server).inspect_err(|failure| log::warn(&failure.message)).ok());
        let tools = fresh.flatten().or(remembered(&server.name)?).unwrap_or_default();
        for tool in tools.iter().filter(|tool| tool.is_for_models()) {
            let listing = tool.listing(&server);
            let size = json!(listing).to_string().len() + 1;
            if listed.len() == MAX_TOOLS || bytes + size > MAX_LIST_BYTES {
                log::warn(format!(
                    "{} is left out, since the servers' tools are too many or too large",
                    listing.name
                ));
                continue;
            }
            bytes += size;
            listed.push(listing);
        }
    }
    changes::set_tools(template, &listed)
}
