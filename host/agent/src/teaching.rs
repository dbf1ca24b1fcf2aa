//! The core tools' descriptions and schemas. What depends on plugins is read from the registry.

use std::fmt::Write;

use pegboard_core::board::reach::CRON_TRIGGER;
use pegboard_core::board::report;
use pegboard_ops::Grantable;
use pegboard_protocol::cards::WIDGET_KIND as AGENTS_KIND;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::tools::Tool;
use pegboard_runtime::{Kind, KindInput, Registry};
use serde_json::{Value, json};

use crate::{dashboard, sessions, show_widget};

/// Clients cut long tool descriptions, so the detail is in the fields' own.
const SHOW_WIDGET: &str = "Pin a widget to the dashboard that the person is looking at. \
    Give `report` for plain data (metrics, tables, simple charts, links): it is the shortest to write and always looks right. \
    Give `widget_code` for anything custom or interactive. To update a widget, call again with the same `name`; it stays in its place. \
    `status` in the result is `pinned`, or `pending` while a person decides, or `rejected`. \
    If it throws, hangs or is blocked from loading something, you get `faults` with line numbers: in the result when a page shows it, and otherwise as a later notice.";

const HTML: &str = "The widget's source, up to 256 KB. For kind `html`: a self-contained fragment with inline <style> and <script>.
- It runs in a sandbox with no network. Chart.js 4 and D3 7 work all the same, from their usual CDN script tags or imports. Any other outside script, style, font, image or fetch needs its origin in capabilities.netOrigins.
- `localStorage` (64 KiB) is the widget's own, and lasts across reloads, updates and devices. Keep the person's input there.
- A loop that runs for 3 seconds without a pause stops the widget.
- The card already has a title, a border and padding, and its height follows the content. Do not use 100vh. Let widths be fluid.
- Follow light and dark with the CSS variables --text --text-strong --muted --card --elevated --border --accent --accent-subtle --ok --warn --danger --info --radius --font-mono. \
Buttons, inputs and tables are styled, and so are the classes .card .row .metric .muted .badge (with .ok .warn .danger .info) and button.primary.
- `openclaw.state.emit(json)` tells you what the person did, as a notice in your next tool result. `openclaw.prompt.send(text)`, in a click handler, sends you a message from them.
- With `capabilities`: `await openclaw.data.read(feed, params)`, `openclaw.data.subscribe(feed, params, value => {})`, `await openclaw.action.run(action, params)`, and fetch() to the granted origins.
- A top-level await needs <script type=\"module\">.";

const REPORT: &str = "A native report, instead of widget_code: 1 to 24 blocks, 8 KB in all, plain text only. Each block is one of:
{type:\"text\", text, title?}
{type:\"metrics\", items:[{label, value:string, detail?}]} (up to 8)
{type:\"table\", columns:[string], rows:[[string]], title?} (up to 8 columns and 40 rows)
{type:\"chart\", style?:\"bar\"|\"line\", points:[{label, value:number}], title?} (up to 40)
{type:\"links\", items:[{label, url, detail?}], title?} (up to 20)";

const DASHBOARD: &str = "Read and arrange the dashboard, a 12-column grid with tabs. Actions, with their arguments:
read: the tabs and widgets, and any notices from them
screenshot (name? or tabId?): see a widget, or a whole tab, as it is drawn
widget_put (name, pluginKind, props, title?, tabId?, size?, after?): add or update a widget of a kind listed under pluginKind. For HTML and reports use show_widget
widget_move (name, tabId?, position? or after?)
widget_resize (name, size or sizeW and sizeH)
widget_remove (name)
tab_create (tabId, title), tab_update (tabId, title?, position?), tab_delete (tabId; its widgets move to the first tab), tabs_reorder (tabIds)
history (revision?): who changed what, or one change's differences
undo (revision?): take back that change, or else your latest. Repeat it to go further back; redo reverses it
focus_tab (tabId), set_presentation (presentation): change what an open page shows now
set_default_presentation (presentation): how the dashboard opens from now on";

const SESSIONS: &str = "Manage sessions, each of which has one dashboard. `list` finds them. \
    `patch` names, pins or archives one: the current one unless `sessionKey` is given. \
    `reset` keeps the dashboard and `delete` removes it; both need an administrator's token.";

pub fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

pub fn choice<'a>(options: impl IntoIterator<Item = &'a str>, description: &str) -> Value {
    json!({ "type": "string", "enum": options.into_iter().collect::<Value>(), "description": description })
}

fn texts(description: &str) -> Value {
    json!({ "type": "array", "items": { "type": "string" }, "description": description })
}

fn size() -> Value {
    choice(
        ["sm", "md", "lg", "xl", "full"],
        "Columns by rows: sm 3x3, md 6x4 (the default), lg 8x6, xl and full 12x8.",
    )
}

pub fn tool(name: &str, description: &str, effect: Effect, required: &str, properties: Value) -> Tool {
    let input_schema = json!({ "type": "object", "properties": properties, "required": [required] });
    Tool { name: name.into(), description: description.into(), input_schema, effect }
}

fn kinds(registry: &Registry, takes_props: bool) -> impl Iterator<Item = &Kind> {
    registry.kinds().filter(move |kind| matches!(kind.input, KindInput::Props) == takes_props)
}

pub fn source_kinds(registry: &Registry) -> impl Iterator<Item = &str> {
    ["html"].into_iter().chain(kinds(registry, false).map(|kind| kind.name.as_str()))
}

/// Adds a line about one choice to a field's description.
fn explain(list: &mut String, name: &str, description: &str, schema: Option<(&str, &Value)>) {
    let _ = write!(list, "\n`{name}`: {description}");
    if let Some((label, schema)) =
        schema.filter(|(_, schema)| schema["properties"].as_object().is_some_and(|fields| !fields.is_empty()))
    {
        let mut schema = schema.clone();
        let is_noise = |field: &str| ["$schema", "title", "additionalProperties"].contains(&field);
        schema.as_object_mut().into_iter().for_each(|fields| fields.retain(|field, _| !is_noise(field)));
        let _ = write!(list, " {label}: {schema}");
    }
}

fn capabilities(registry: &Registry, jobs: &[(String, String)]) -> Value {
    const JOBS_NAMED: usize = 20;
    let mut tools = String::from("What the widget's script uses, out of:");
    for offer in Grantable::all(registry) {
        if offer.name == CRON_TRIGGER {
            explain(
                &mut tools,
                &format!("{CRON_TRIGGER}:<jobId>"),
                &format!("(action) {}", offer.description),
                None,
            );
            for (id, name) in jobs.iter().take(JOBS_NAMED) {
                explain(
                    &mut tools,
                    &format!("{CRON_TRIGGER}:{id}"),
                    &format!("the job {}", json!(name)),
                    None,
                );
            }
            continue;
        }
        let subject = offer.export.and_then(|export| export.subject.as_ref());
        let name =
            format!("{}{}", offer.name, subject.map_or(String::new(), |subject| format!(":<{subject}>")));
        let params = offer.export.and_then(|export| Some(("Params", export.schema.as_ref()?)));
        explain(&mut tools, &name, &format!("({}) {}", offer.sort, offer.description), params);
    }
    json!({
        "type": "object",
        "description": "Leave this out unless the widget needs reach: a person may have to allow it, again after each change of its source.",
        "properties": {
            "netOrigins": texts("Exact HTTPS origins to fetch from, or to load scripts, styles, fonts, images or media from, such as https://api.example.com."),
            "tools": texts(&tools),
        },
    })
}

pub fn show_widget(registry: &Registry, jobs: &[(String, String)]) -> Tool {
    let mut about_kinds = String::from("What widget_code is written in. The default is html.");
    for kind in kinds(registry, false) {
        explain(&mut about_kinds, &kind.name, &kind.description, None);
    }
    let mut presentation = json!({
        "frame": choice(["card", "full-bleed", "frameless"], "full-bleed drops the card's padding, and frameless its border too."),
    });
    if registry.presenters().next().is_some() {
        let mut about_targets =
            String::from("Show it somewhere else instead; with pin, on the dashboard too.");
        registry
            .presenters()
            .for_each(|target| explain(&mut about_targets, &target.name, &target.description, None));
        presentation["target"] =
            choice(registry.presenters().map(|target| target.name.as_str()), &about_targets);
    }
    let properties = json!({
        "title": text("Shown on the card; up to 80 characters."),
        "widget_code": text(HTML),
        "kind": choice(source_kinds(registry), &about_kinds),
        "report": {
            "type": "object",
            "description": REPORT,
            "properties": { "blocks": { "type": "array", "items": { "type": "object", "additionalProperties": true } } },
        },
        "name": text("A stable id such as revenue-chart. The default is made from the title."),
        "pin": { "type": "boolean", "description": "Keep it on the dashboard. Otherwise it is only previewed in the chat, where the person can pin it. With no chat, and for a report, it is always pinned." },
        "tab": text("The tab to put it on, which is created if need be."),
        "size": size(),
        "after": text("The name of the widget that it follows. The default is last."),
        "presentation": { "type": "object", "properties": presentation },
        "capabilities": capabilities(registry, jobs),
    });
    tool(show_widget::NAME, SHOW_WIDGET, Effect::Read, "title", properties)
}

pub fn dashboard(registry: &Registry) -> Tool {
    let mut about_kinds = String::from("For widget_put.");
    explain(&mut about_kinds, report::KIND, "A native report; props are as show_widget's report.", None);
    explain(
        &mut about_kinds,
        AGENTS_KIND,
        "Live cards of all agents at work. Its one prop is excludeCron.",
        None,
    );
    for kind in kinds(registry, true) {
        explain(
            &mut about_kinds,
            &kind.wire_name,
            &kind.description,
            kind.schema.as_ref().map(|schema| ("Props", schema)),
        );
    }
    let plugin_kinds = [report::KIND, AGENTS_KIND]
        .into_iter()
        .chain(kinds(registry, true).map(|kind| kind.wire_name.as_str()));
    let actions = "read screenshot widget_put widget_move widget_resize widget_remove tab_create tab_update tab_delete tabs_reorder \
        history undo redo focus_tab set_presentation set_default_presentation";
    let properties = json!({
        "action": choice(actions.split_whitespace(), "What to do."),
        "name": text("A widget's name."),
        "title": text("A widget's or a tab's title."),
        "pluginKind": choice(plugin_kinds, &about_kinds),
        "props": { "type": "object", "additionalProperties": true, "description": "The kind's settings, up to 8 KB." },
        "tabId": text("A tab's id: a-z, 0-9 and '-'."),
        "tabIds": texts("Every tab, in the new order."),
        "position": { "type": "integer", "minimum": 0, "description": "Counted from 0." },
        "after": text("The name of the widget to follow."),
        "size": size(),
        "sizeW": { "type": "integer", "description": "Columns, 1 to 12." },
        "sizeH": { "type": "integer", "description": "Rows, 1 to 20." },
        "revision": { "type": "integer", "description": "A change, as history numbers it." },
        "heightMode": choice(["auto", "fixed"], "Resizing fixes the height, unless this is auto."),
        "presentation": choice(["split", "expanded"], "expanded gives the dashboard the whole window."),
    });
    tool(dashboard::NAME, DASHBOARD, Effect::Read, "action", properties)
}

pub fn sessions() -> Tool {
    let properties = json!({
        "action": choice(["list", "patch", "reset", "delete"], "What to do."),
        "sessionKey": text("The session to act on. The default is the current one."),
        "expectedSessionId": text("Act only if the session still has this id."),
        "search": text("For list: words in the key or label."),
        "label": text("The name shown in the sidebar; no two sessions share one."),
        "pinned": { "type": "boolean", "description": "Keep it at the top of the sidebar." },
        "archived": { "type": "boolean" },
        "icon": { "type": "string" },
        "color": { "type": "string" },
        "group": { "type": "string" },
    });
    tool(sessions::NAME, SESSIONS, Effect::Write, "action", properties)
}
