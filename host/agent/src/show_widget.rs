//! `show_widget`: pins HTML, a report, or the source of a registered kind.

use pegboard_core::board::names::slug;
use pegboard_core::board::{MAX_DOCUMENT_BYTES, report};
use pegboard_core::text::{listed, quoted};
use pegboard_ops::ToolCall;
use pegboard_protocol::board::{Declared, Presentation};
use pegboard_protocol::board_requests::{Content, Placement, PutWidget, Size};
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{document, outcome, scripts, slips, teaching};

pub const NAME: &str = "show_widget";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Args {
    title: Option<String>,
    widget_code: Option<Value>,
    report: Option<Value>,
    kind: Option<String>,
    pin: Option<bool>,
    name: Option<String>,
    tab: Option<String>,
    size: Option<Size>,
    after: Option<String>,
    #[serde(default)]
    presentation: Showing,
    capabilities: Option<Declared>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Showing {
    target: Option<String>,
    frame: Option<Presentation>,
}

pub async fn run(call: &ToolCall, mut args: Value) -> Result<Value> {
    for field in ["presentation", "capabilities"] {
        if let Some(object) = args.get_mut(field) {
            slips::unquote(object);
            slips::drop_padding(object, None);
        }
    }
    let mut args: Args = parse_value(&args)?;
    let content = content(call, &mut args).await?;
    let title_as_name = args.title.as_deref().map(slug);
    let title = args.title.map(slips::title);

    let mut notes = match &content {
        Content::Html { html } => {
            let is_pinned = args.pin == Some(true) || !call.is_in_run();
            let declared = args.capabilities.as_ref().filter(|_| is_pinned);
            document::notes(html, declared.map_or(&[], |declared| &declared.net_origins))
        }
        _ => Vec::new(),
    };
    let target = args.presentation.target.as_deref().filter(|&target| target != "assistant_message");
    let presented = match target {
        Some(target) => present(call, target, &title, &content, &mut notes).await?,
        None => None,
    };
    match &presented {
        Some((answer, path)) if args.pin != Some(true) => {
            let mut result =
                json!({ "status": "presented", "target": target, "result": answer, "notes": notes });
            if let Some(path) = path {
                result["view"] = json!({ "url": path });
            }
            return Ok(result);
        }
        None if args.pin != Some(true) && call.is_in_run() => {
            if let Some((id, repairs)) = preview(call, &title, &content, None).await? {
                let text = "Shown in the chat, with no capabilities. It is not on the dashboard unless the person pins it, or you call again with pin: true.";
                notes.extend(repairs);
                let mut result = json!({ "kind": "canvas", "status": "shown", "text": text, "view": { "id": id }, "notes": notes });
                outcome::add_sighting(&mut result, call.sighting_of_preview(&id).await);
                return Ok(result);
            }
        }
        None if args.pin == Some(false) => {
            notes.push("The board is the only place to show it, so it is pinned.".into());
        }
        _ => {}
    }

    let generated_identity = args.name.is_none().then(|| json!({ "title": title }));
    let board = call.board().await?;
    let called = |wanted: Option<String>| wanted.map(|name| board.layout.widget_called(&name)).transpose();
    let (name, after) = (called(args.name)?.or(title_as_name), called(args.after)?);
    let for_chat = call.is_in_run().then(|| (title.clone(), content.clone()));
    let request = PutWidget {
        session_key: call.key.to_string(),
        agent_id: None,
        name: name.ok_or_else(|| Error::invalid("give a title, or the name of the widget to update"))?,
        content,
        title,
        presentation: args.presentation.frame,
        height_mode: None,
        placement: Some(Placement { tab_id: args.tab, size: args.size, after }),
        declared: args.capabilities,
        generated_identity,
    };
    let mut result = outcome::of_put(call, &call.ops.put_widget(&call.caller, request).await?, notes)?;
    let sighting = call.sighting_of_widget(result["boardWidgetName"].as_str().unwrap_or_default()).await;
    outcome::add_sighting(&mut result, sighting);
    result["view"] = json!({ "boardWidgetName": result["boardWidgetName"] });
    if let Some((title, content)) = for_chat {
        // It is saved, so a preview that fails must not make it look otherwise.
        let pinned_as = result["boardWidgetName"].as_str().map(Into::into);
        if let Ok(Some((id, _))) = preview(call, &title, &content, pinned_as).await {
            (result["kind"], result["view"]["id"]) = ("canvas".into(), id.into());
        }
    }
    if let Some((answer, _)) = presented {
        result["result"] = answer;
    }
    Ok(result)
}

/// `None`, with a note on how to retry, if the widget has to be shown here instead.
async fn present(
    call: &ToolCall,
    target: &str,
    title: &Option<String>,
    content: &Content,
    notes: &mut Vec<String>,
) -> Result<Option<(Value, Option<String>)>> {
    let registry = call.ops.registry();
    let Some(presenter) = registry.presenter(target) else {
        notes.push(format!("Nothing offers the target {}, so it is shown here instead.", quoted(target)));
        return Ok(None);
    };
    let widget = for_presenter(title, content);
    call.permit(target, presenter.effect, &widget).await?;
    let presented = call.present(presenter, widget, content).await;
    notes.extend(presented.as_ref().err().map(|error| {
        format!("It is shown here instead of on {target}: {error}. To retry once that is mended, make the same call again.")
    }));
    Ok(presented.ok())
}

async fn preview(
    call: &ToolCall,
    title: &Option<String>,
    content: &Content,
    pinned_as: Option<String>,
) -> Result<Option<(String, Vec<String>)>> {
    let title = title.clone().or(pinned_as.clone()).unwrap_or("Widget".into());
    call.preview(title, content.clone(), pinned_as).await
}

async fn content(call: &ToolCall, args: &mut Args) -> Result<Content> {
    let code = match (args.widget_code.take(), args.report.take()) {
        (None, Some(mut props)) => {
            require!(
                args.capabilities.is_none(),
                "capabilities: a report only shows data; for reach, use widget_code"
            );
            slips::mend_report(&mut props);
            report::check(&props).map_err(|error| error.at("report"))?;
            return Ok(Content::Plugin { plugin_kind: report::KIND.into(), props: Some(props) });
        }
        (Some(code), None) => code,
        (Some(_), Some(_)) => return Err(Error::invalid("give widget_code or report, not both")),
        (None, None) => {
            return Err(Error::invalid("give widget_code (the widget's source) or report (its data)"));
        }
    };
    let kind = args.kind.take().filter(|kind| kind != "html");
    let source = match (code, &kind) {
        (Value::String(source), _) => source,
        // The source of a kind is often JSON, which models then forget to quote.
        (json, Some(_)) => json.to_string(),
        (_, None) => return Err(Error::invalid("widget_code must be a string of HTML")),
    };
    let size = source.len();
    require!(
        size <= MAX_DOCUMENT_BYTES,
        "widget_code has {size} bytes, and the limit is {MAX_DOCUMENT_BYTES}; make it smaller"
    );
    let Some(content_kind) = kind else {
        return Ok(Content::Html {
            html: scripts::check(source).await.map_err(|error| error.at("widget_code"))?,
        });
    };
    let registry = call.ops.registry();
    require!(
        registry.source_kind(&content_kind).is_some(),
        "kind: no enabled plugin offers {}; use one of: {}",
        quoted(&content_kind),
        listed(teaching::source_kinds(&registry))
    );
    Ok(Content::Registered { content_kind, source })
}

fn for_presenter(title: &Option<String>, content: &Content) -> Value {
    let (kind, content) = match content {
        Content::CanvasDoc { doc_id } => ("canvas-doc", json!(doc_id)),
        Content::Html { html } => ("html", json!(html)),
        Content::Plugin { plugin_kind, props } => (plugin_kind.as_str(), json!(json!(props).to_string())),
        Content::Registered { content_kind, source } => (content_kind.as_str(), json!(source)),
    };
    json!({ "title": title.as_deref().unwrap_or_default(), "kind": kind, "content": content })
}
