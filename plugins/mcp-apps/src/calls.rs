//! An agent's call of a server's tool.

use pegboard_sdk::{Context, Failure, Result, Value, json, mcp};

use crate::app::{App, Run};
use crate::catalog::{self, Target, Tool};
use crate::view;

/// What the gateway stores for one widget.
const MAX_APP_BYTES: usize = 3 * 1024 * 1024;
/// A little under what it takes in one answer.
pub const MAX_ANSWER_BYTES: usize = 4_000_000;
/// Larger ones are kept only with the result, since props are small.
const MAX_SHOWN_ARGUMENT_BYTES: usize = 4 * 1024;
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

pub fn for_an_agent(
    Target { server, tool: name }: &Target,
    arguments: Value,
    context: &Context,
) -> Result<Value> {
    let tools = catalog::current(&catalog::server(server)?)?;
    let for_apps =
        tools.iter().filter(|tool| tool.is_for_apps()).map(|tool| tool.name().to_owned()).collect();
    let tool = tools.into_iter().find(|tool| tool.name() == name && tool.is_for_models());
    let tool =
        tool.ok_or_else(|| Failure::not_found(format!("The MCP server {server} no longer offers {name}.")))?;
    let result: Value = mcp::request(server, "tools/call", &json!({ "name": name, "arguments": arguments }))?;

    let mut answer = for_a_model(&result);
    let room = MAX_ANSWER_BYTES.checked_sub(answer.to_string().len()).ok_or_else(|| too_large(name))?;
    if tool.view_uri().is_some() && !context.text_only {
        match shown(server, tool, arguments, result, for_apps, room.min(MAX_APP_BYTES)) {
            Ok(shown) => answer["$show"] = shown,
            Err(failure) => {
                let note = text(format!("Its app cannot be shown. {failure}"));
                answer["$content"].as_array_mut().into_iter().for_each(|parts| parts.push(note.clone()));
            }
        }
    }
    Ok(answer)
}

pub fn too_large(what: &str) -> Failure {
    Failure::limit(format!(
        "{what} was answered with more than {} MB, which cannot be passed on.",
        MAX_ANSWER_BYTES / 1_000_000
    ))
}

fn shown(
    server: &str,
    tool: Tool,
    input: Value,
    result: Value,
    tools: Vec<String>,
    room: usize,
) -> Result<Value> {
    let view = view::fetch(server, tool.view_uri().unwrap_or_default())?;
    let title = tool.title().to_owned();
    let props = json!(App {
        server: server.into(),
        tool: tool.name().into(),
        arguments: (input.to_string().len() <= MAX_SHOWN_ARGUMENT_BYTES).then(|| input.clone()),
        run: Some(Run {
            input: tool.with_defaults(input),
            definition: tool,
            result,
            tools,
            origins: view.origins,
            view: view.packed
        }),
    });
    let size = props.to_string().len();
    if size > room {
        return Err(Failure::limit(format!(
            "With its result it takes {size} bytes, and there is room for {room}."
        )));
    }
    Ok(json!({ "kind": "mcp-apps:app", "title": title, "props": props }))
}

/// A result's `_meta` is for its app alone.
fn for_a_model(result: &Value) -> Value {
    let mut parts: Vec<_> =
        result["content"].as_array().into_iter().flatten().map(part_for_a_model).collect();
    let structured = result.get("structuredContent").filter(|value| !value.is_null());
    if parts.is_empty() {
        parts.push(text(structured.map_or("The tool gave no output.".into(), Value::to_string)));
    }
    let mut answer = json!({ "$content": parts });
    if let Some(structured) = structured {
        answer["structuredContent"] = structured.clone();
    }
    if result["isError"] == true {
        answer["$error"] = true.into();
    }
    answer
}

fn part_for_a_model(part: &Value) -> Value {
    let kind = part["type"].as_str().unwrap_or_default();
    let source = if kind == "resource" { &part["resource"] } else { part };
    let field = |name: &str| source[name].as_str().unwrap_or_default();
    match (kind, source["text"].as_str(), source["data"].as_str().or(source["blob"].as_str())) {
        (_, Some(words), _) => text(words.into()),
        (_, _, Some(data)) if IMAGES.contains(&field("mimeType")) => {
            json!({ "type": "image", "mimeType": field("mimeType"), "data": data })
        }
        ("resource_link", ..) => text(format!("[{}]({})", field("name"), field("uri"))),
        _ => text(format!("[{kind} of the type {:?}, which cannot be shown here]", field("mimeType"))),
    }
}

fn text(text: String) -> Value {
    json!({ "type": "text", "text": text })
}
