//! What an app asks of its server. Its grant is checked on every request, and it never names the server itself.

use pegboard_sdk::mcp::{self, Server};
use pegboard_sdk::{Code, Context, Failure, Result, Value, data, json};

use crate::app::App;
use crate::calls::{MAX_ANSWER_BYTES, too_large};
use crate::catalog::{self, Tool};

#[data]
pub struct Request {
    method: String,
    #[serde(default)]
    params: Value,
}

/// `{result, restarts, problem}`, or `{outage}` while the server is away.
pub fn answer(app: &App, request: Request, context: &Context) -> Result<Value> {
    if !app.is_granted(context) {
        return Err(Failure::denied("This app has no access to its server until a person allows it."));
    }
    let server = match catalog::server(&app.server) {
        Ok(server) => server,
        Err(failure) => return Ok(json!({ "outage": failure.message })),
    };
    match forward(app, &server, &request) {
        Ok(result) if result.to_string().len() > MAX_ANSWER_BYTES => Err(too_large(&request.method)),
        Ok(result) => Ok(json!({ "result": result, "restarts": server.restarts, "problem": server.problem })),
        Err(failure) if failure.code == Code::Unavailable => Ok(json!({ "outage": failure.message })),
        Err(failure) => Err(failure),
    }
}

fn forward(app: &App, server: &Server, Request { method, params }: &Request) -> Result<Value> {
    let send = |fields: &[&str]| {
        let mut kept = params.as_object().cloned().unwrap_or_default();
        kept.retain(|name, value| fields.contains(&name.as_str()) && !value.is_null());
        mcp::request(&server.name, method, &kept)
    };
    match method.as_str() {
        "tools/list" => Ok(json!({ "tools": callable(app, server)? })),
        "tools/call" if callable(app, server)?.iter().any(|tool| params["name"] == tool.name()) => {
            send(&["name", "arguments"])
        }
        "tools/call" => {
            let name = params["name"].to_string();
            Err(Failure::denied(format!("{name:.200} is not one of the tools that this app was granted.")))
        }
        "resources/read" => send(&["uri"]),
        "resources/list" | "resources/templates/list" => send(&["cursor"]),
        _ => Err(Failure::invalid(format!("An app cannot send {method:.80}."))),
    }
}

/// A tool must have been declared with the grant, and still be for apps.
fn callable(app: &App, server: &Server) -> Result<Vec<Tool>> {
    let declared = &app.stored_run()?.tools;
    let mut tools = catalog::current(server)?;
    tools.retain(|tool| tool.is_for_apps() && declared.iter().any(|name| name == tool.name()));
    Ok(tools)
}
