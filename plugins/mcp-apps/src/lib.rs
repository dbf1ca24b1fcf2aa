//! Offers MCP servers' tools to agents, and hosts the apps that come with them.

mod app;
mod calls;
mod catalog;
mod names;
mod origins;
mod pages;
mod relay;
mod view;

#[pegboard_sdk::plugin]
mod mcp_apps {
    use pegboard_sdk::{Context, Prepared, Result, Value};

    use crate::app::App;
    use crate::catalog::{self, Target};
    use crate::{calls, relay};

    /// The app of an MCP server's tool, which you know as <server>__<tool>. Putting it runs the tool once.
    /// It can use its server only when that is granted.
    #[kind(name = "app", label = "MCP app", effect = "read")]
    fn widget(#[params] app: App) -> Result<Prepared> {
        app.prepare()
    }

    #[render(kind = "app")]
    fn document(#[params] app: App, context: Context) -> Result<String> {
        app.render(&context)
    }

    #[message(kind = "app")]
    fn ask_server(#[params] app: App, message: relay::Request, context: Context) -> Result<Value> {
        relay::answer(&app, message, &context)
    }

    /// Each tool of your MCP servers, as <server>__<tool>.
    #[tool(template)]
    fn mcp_server_tool(data: Target, arguments: Value, context: Context) -> Result<Value> {
        calls::for_an_agent(&data, arguments, &context)
    }

    #[event(mcp_changed)]
    fn list_tools() -> Result {
        catalog::offer("mcp_server_tool")
    }
}
