//! `dashboard`: reads and arranges the board, and steers the pages that show it.

use pegboard_core::board::names::{self, slug};
use pegboard_core::board::{Layout, Owner, dimensions, report};
use pegboard_core::text::quoted;
use pegboard_ops::ToolCall;
use pegboard_protocol::board::{ChatDock, HeightMode, Snapshot, ViewCommand};
use pegboard_protocol::board_history::{RevisionRef, UndoChange};
use pegboard_protocol::board_requests::{BoardRef, Content, Op, Placement, PutWidget, Size, UpdateBoard};
use pegboard_protocol::sessions::{BoardFace, BoardPresentation, PatchSession};
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{outcome, slips};

pub const NAME: &str = "dashboard";

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Read,
    Screenshot,
    WidgetPut,
    WidgetMove,
    WidgetResize,
    WidgetRemove,
    TabCreate,
    TabUpdate,
    TabDelete,
    TabsReorder,
    History,
    Undo,
    Redo,
    FocusTab,
    SetPresentation,
    SetDefaultPresentation,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Args {
    action: Action,
    #[serde(alias = "tab")]
    tab_id: Option<String>,
    title: Option<String>,
    position: Option<usize>,
    tab_ids: Option<Vec<String>>,
    name: Option<String>,
    after: Option<String>,
    size_w: Option<i64>,
    size_h: Option<i64>,
    size: Option<Size>,
    height_mode: Option<HeightMode>,
    plugin_kind: Option<String>,
    props: Option<Value>,
    revision: Option<u32>,
    presentation: Option<BoardPresentation>,
}

pub async fn run(call: &ToolCall, args: Value) -> Result<Value> {
    let mut args: Args = parse_value(&args)?;
    let board = call.board().await?;
    let layout = &board.layout;
    args.name = args.name.map(|name| layout.widget_called(&name)).transpose()?;
    args.after = args.after.map(|name| layout.widget_called(&name)).transpose()?;
    // Names are made from the title before it is cut.
    let whole_title = args.title.clone();
    args.title = args.title.map(slips::title);
    let tab = |wanted: String| layout.tab_called(&wanted).unwrap_or(wanted);
    // No change has the revision 0, so a 0 is padding.
    let revision = args.revision.filter(|&revision| revision != 0);
    let mut notes = Vec::new();
    let ops = match args.action {
        Action::Read => return read(call, layout).await,
        Action::Screenshot => return screenshot(call, args.name, args.tab_id.map(tab)).await,
        Action::WidgetPut => return put(call, args, whole_title).await,
        Action::History => return history(call, revision).await,
        Action::Undo => {
            let request = UndoChange { session_key: call.key.to_string(), agent_id: None, revision };
            return call.ops.undo_change(&call.caller, request).await.map(for_a_model);
        }
        Action::Redo => return call.ops.redo_change(&call.caller, its_board(call)).await.map(for_a_model),
        Action::FocusTab => {
            let tab_id = tab(need(args.tab_id, "tabId")?);
            layout.tab_index(&tab_id)?;
            return Ok(command(call, ViewCommand::FocusTab { tab_id }));
        }
        Action::SetPresentation => {
            let expands = need(args.presentation, "presentation")? == BoardPresentation::Expanded;
            let dock = if expands { ChatDock::Hidden } else { ChatDock::Right };
            return Ok(command(call, ViewCommand::SetChatDock { dock }));
        }
        Action::SetDefaultPresentation => {
            return set_default(call, need(args.presentation, "presentation")?).await;
        }
        Action::WidgetMove => move_ops(layout, args, &mut notes)?,
        Action::WidgetResize => vec![resize_op(layout, args)?],
        Action::WidgetRemove => vec![Op::WidgetRemove { name: need(args.name, "name")? }],
        Action::TabCreate => {
            let wanted = need(args.tab_id.or(whole_title), "tabId")?;
            let tab_id = names::tab_id(&wanted);
            vec![Op::TabCreate { tab_id, title: args.title.unwrap_or(wanted), chat_dock: None }]
        }
        Action::TabUpdate => {
            let tab_id = tab(need(args.tab_id, "tabId")?);
            vec![Op::TabUpdate { tab_id, title: args.title, position: args.position, chat_dock: None }]
        }
        Action::TabDelete => vec![Op::TabDelete { tab_id: tab(need(args.tab_id, "tabId")?) }],
        Action::TabsReorder => {
            vec![Op::TabsReorder { tab_ids: need(args.tab_ids, "tabIds")?.into_iter().map(tab).collect() }]
        }
    };
    let request = UpdateBoard { session_key: call.key.to_string(), agent_id: None, ops };
    let snapshot = call.ops.update_board(&call.caller, request).await?;
    Ok(for_a_model(Snapshot { notes: Some(notes).filter(|notes| !notes.is_empty()), ..snapshot }))
}

async fn screenshot(call: &ToolCall, name: Option<String>, tab: Option<String>) -> Result<Value> {
    let picture = call.picture(name.as_deref(), tab.as_deref()).await?;
    let mut text = format!("A picture of {}.", name.unwrap_or_else(|| format!("the tab {}", picture.tab_id)));
    if picture.is_cut {
        text += " It goes on below the picture; name a widget to see it.";
    }
    if !picture.had_settled {
        text += " It was still loading or changing.";
    }
    let image = json!({ "type": "image", "mimeType": "image/png", "data": picture.data });
    Ok(json!({ crate::output::PARTS: [{ "type": "text", "text": text }, image] }))
}

fn need<T>(value: Option<T>, field: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("this action needs {field}")))
}

/// The snapshot without the fields that only a page has a use for.
fn for_a_model(snapshot: Snapshot) -> Value {
    let mut result = json!(snapshot);
    for (list, unwanted) in
        [("tabs", &["chatDock"][..]), ("widgets", &["asks", "viewGeneration", "kindLabel"])]
    {
        for item in result[list].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            item.retain(|field, _| !unwanted.contains(&field.as_str()));
        }
    }
    result
}

fn its_board(call: &ToolCall) -> BoardRef {
    BoardRef { session_key: call.key.to_string(), agent_id: None }
}

async fn history(call: &ToolCall, revision: Option<u32>) -> Result<Value> {
    let Some(revision) = revision else {
        return Ok(json!(call.ops.board_history(&call.caller, its_board(call)).await?));
    };
    let request = RevisionRef { session_key: call.key.to_string(), agent_id: None, revision };
    let detail = call.ops.board_change(&call.caller, request).await?;
    let differences: Vec<_> = detail.differences.into_iter().map(|difference| difference.text).collect();
    Ok(json!({ "revision": revision, "differences": differences, "canUndo": detail.can_undo }))
}

async fn read(call: &ToolCall, layout: &Layout) -> Result<Value> {
    let mut result = for_a_model(call.ops.get_board(&call.caller, its_board(call)).await?);
    result["defaultPresentation"] =
        json!(call.session().await?.board_presentation.unwrap_or(BoardPresentation::Split));
    let owners = layout.widgets.iter().map(|widget| &widget.content.owner);
    let path = |owner: &Owner| (owner.kind().unwrap_or("html").into(), owner.update_call().into());
    result["contentUpdatePaths"] = owners.map(path).collect::<Map<_, _>>().into();
    Ok(result)
}

async fn put(call: &ToolCall, args: Args, whole_title: Option<String>) -> Result<Value> {
    let plugin_kind = need(args.plugin_kind, "pluginKind; HTML goes through show_widget")?;
    let mut props = args.props.unwrap_or_else(|| json!({}));
    slips::unquote(&mut props);
    if plugin_kind == report::KIND {
        slips::mend_report(&mut props);
    } else if let Some(kind) = call.ops.registry().kind(&plugin_kind) {
        slips::drop_padding(&mut props, kind.schema.as_ref());
    }
    let request = PutWidget {
        session_key: call.key.to_string(),
        agent_id: None,
        generated_identity: args.name.is_none().then(|| json!({ "title": args.title })),
        name: need(args.name.or_else(|| whole_title.as_deref().map(slug)), "name")?,
        content: Content::Plugin { plugin_kind, props: Some(props) },
        title: args.title,
        presentation: None,
        height_mode: args.height_mode,
        placement: Some(Placement { tab_id: args.tab_id, size: args.size, after: args.after }),
        declared: None,
    };
    let snapshot = call.ops.put_widget(&call.caller, request).await?;
    let mut result = outcome::of_put(call, &snapshot, Vec::new())?;
    if let (Some(result), Value::Object(board)) = (result.as_object_mut(), for_a_model(snapshot)) {
        result.extend(board);
    }
    Ok(result)
}

/// A tab that does not exist is created, and an anchor that does not is dropped.
fn move_ops(layout: &Layout, args: Args, notes: &mut Vec<String>) -> Result<Vec<Op>> {
    let name = need(args.name, "name")?;
    layout.widget(&name)?;
    let mut ops = Vec::new();
    let mut tab_id = None;
    if let Some(wanted) = args.tab_id {
        let (id, creation) = layout.tab_for(&wanted);
        notes.extend(creation.is_some().then(|| format!("Created the tab {id:?}.")));
        ops.extend(creation);
        tab_id = Some(id);
    }
    let mut after = args.after;
    if let Some(anchor) = after.take_if(|anchor| !layout.can_follow(&name, anchor, tab_id.as_deref())) {
        let place =
            args.position.map_or("goes last".into(), |position| format!("goes to position {position}"));
        notes.push(format!("There is no widget {} to follow there, so this one {place}.", quoted(&anchor)));
    }
    ops.push(Op::WidgetMove { name, tab_id, position: args.position.filter(|_| after.is_none()), after });
    Ok(ops)
}

/// What is not given stays as it is. No side can be 0, so a 0 is padding.
fn resize_op(layout: &Layout, args: Args) -> Result<Op> {
    let name = need(args.name, "name")?;
    let (size_w, size_h) = (args.size_w.filter(|&side| side != 0), args.size_h.filter(|&side| side != 0));
    require!(
        size_w.is_some() || size_h.is_some() || args.size.is_some() || args.height_mode.is_some(),
        "this action needs size, or sizeW and sizeH"
    );
    let (width, height) = args.size.map_or(layout.widget(&name)?.size, dimensions);
    let (size_w, size_h) = (size_w.unwrap_or(width.into()), size_h.unwrap_or(height.into()));
    Ok(Op::WidgetResize { name, size_w, size_h, height_mode: args.height_mode })
}

fn command(call: &ToolCall, command: ViewCommand) -> Value {
    match call.command_pages(command) {
        0 => json!({
            "status": "unavailable",
            "code": "UNAVAILABLE",
            "message": "No page is open. Ask the person to open the dashboard, then try again.",
        }),
        delivered => json!({ "ok": true, "delivered": delivered }),
    }
}

async fn set_default(call: &ToolCall, presentation: BoardPresentation) -> Result<Value> {
    let patch = PatchSession {
        key: call.key.to_string(),
        board_face: Some(BoardFace::Dashboard),
        board_presentation: Some(Some(presentation)),
        ..PatchSession::default()
    };
    call.ops.patch_session(&call.caller, patch).await?;
    Ok(json!({ "ok": true, "sessionKey": call.key.as_str(), "defaultPresentation": presentation }))
}
