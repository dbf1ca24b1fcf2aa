//! Managing plugins, the doors that they add, and what the runtime asks of the gateway.

use std::sync::Arc;

use futures_util::future::{BoxFuture, join_all};
use pegboard_core::board::Board;
use pegboard_core::session::SessionKey;
use pegboard_core::text::quoted;
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::FeedChanged;
use pegboard_protocol::nodes::{InvokeNode, Node};
use pegboard_protocol::notices::NoticeKind;
use pegboard_protocol::plugins::*;
use pegboard_protocol::{Error, ErrorCode, Nothing, Result, parse, require};
use pegboard_runtime::{Asset, Host, RouteReply};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::board::{Change, json_within_limit};
use crate::hub::Audience;
use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<PluginList> {
    let mut list = ops.runtime.list();
    if !caller.has(Scope::Read) {
        // These tell of the machine, and of what others do.
        list.diagnostics.clear();
        for plugin in &mut list.plugins {
            (plugin.source, plugin.error, plugin.stats) = Default::default();
        }
    }
    Ok(list)
}

pub async fn logs(ops: &Arc<Ops>, _: &Caller, request: ReadLog) -> Result<PluginLog> {
    ops.runtime.logs(request)
}

pub async fn show(ops: &Arc<Ops>, _: &Caller, request: PluginRef) -> Result<PluginDetail> {
    ops.runtime.show(request).await
}

pub async fn impact(ops: &Arc<Ops>, _: &Caller, request: PluginRef) -> Result<PluginImpact> {
    ops.store.impact_of(request.plugin_id).await
}

/// Defines changes that only a person makes, and that run to their end even if the caller hangs up.
macro_rules! changes {
    ($($name:ident($request:ty) -> $output:ty = $change:ident;)*) => { $(
        pub async fn $name(ops: &Arc<Ops>, caller: &Caller, request: $request) -> Result<$output> {
            caller.require_person("change plugins")?;
            let (ops, caller) = (ops.clone(), caller.clone());
            to_its_end(async move {
                let output = ops.runtime.$change(request, (&caller).into()).await?;
                crate::board::unchecked::check_all(&ops, &caller).await;
                Ok(output)
            })
            .await
        }
    )* };
}

changes! {
    set_enabled(SetEnabled) -> PluginSaved = set_enabled;
    configure(ConfigurePlugin) -> PluginDetail = configure;
    install(InstallPlugin) -> PluginSaved = install;
    rollback(PluginRef) -> PluginSaved = rollback;
}

pub async fn inspect(ops: &Arc<Ops>, caller: &Caller, request: InspectPlugin) -> Result<PluginReview> {
    caller.require_person("change plugins")?;
    ops.runtime.inspect(request).await
}

pub async fn remove(ops: &Arc<Ops>, caller: &Caller, request: RemovePlugin) -> Result<Value> {
    caller.require_person("change plugins")?;
    let (ops, caller, plugin) = (ops.clone(), caller.clone(), request.plugin_id.clone());
    to_its_end(async move {
        ops.runtime.remove(request, (&caller).into(), withdraw_grants(&ops, &caller, &plugin)).await
    })
    .await?;
    Ok(json!({ "ok": true }))
}

/// The next plugin with this id may be someone else's.
async fn withdraw_grants(ops: &Arc<Ops>, caller: &Caller, plugin: &str) -> Result<()> {
    let id = plugin.to_owned();
    ops.write(move |_, tx| pegboard_core::leaves::forget_plugin(tx, &id)).await?;
    let tied = ops.store.widgets_tied_to(plugin).await?;
    let edits = tied.into_iter().filter(|(_, widget)| widget.granted().is_some()).map(|(key, widget)| {
        let plugin = plugin.to_owned();
        ops.edit(caller, key, move |edit, _| {
            let revision = edit.before.revision + 1;
            edit.layout.widget_mut(&widget.name)?.ask_again(&plugin, revision)?;
            Ok(Change::new(format!("Took back the grant of {}, on removing {plugin}", widget.name)))
        })
    });
    // An edit is invalid if its widget has gone or changed meanwhile, which leaves nothing to take back.
    let mut failures = join_all(edits).await.into_iter().filter_map(Result::err);
    failures.find(|error| error.code != ErrorCode::InvalidRequest).map_or(Ok(()), Err)
}

pub async fn to_its_end<T: Send + 'static>(
    change: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(change).await.map_err(|error| Error::unavailable(format!("the change failed: {error}")))?
}

pub async fn answer_method(ops: &Ops, caller: &Caller, name: &str, params: &str) -> Result<String> {
    caller.require(None)?;
    let registry = ops.registry();
    let method =
        registry.method(name).ok_or_else(|| Error::invalid(format!("unknown method: {name:.80}")))?;
    caller.require(method.scope)?;
    ops.runtime.answer_method(method, &parse(params)?, &caller.context()).await
}

impl Ops {
    /// A running plugin's static file. Like the web app's own, these are public.
    pub async fn plugin_asset(&self, path: &str) -> Option<Asset> {
        self.runtime.asset(path).await
    }

    /// `None` if no running plugin has such a route.
    pub async fn plugin_route(
        &self,
        caller: &Caller,
        path: &str,
        mut request: Value,
    ) -> Result<Option<RouteReply>> {
        let registry = self.registry();
        let Some((route, rest)) = registry.route(path) else { return Ok(None) };
        caller.require(route.scope)?;
        request["path"] = rest.into();
        self.runtime.handle_route(route, &request, &caller.context()).await.map(Some)
    }

    /// Changes whenever what the plugins offer may have.
    pub fn watch_plugins(&self) -> watch::Receiver<u64> {
        self.plugin_changes.subscribe()
    }
}

/// The gateway, as the runtime sees it.
pub struct PluginHost(pub std::sync::Weak<Ops>);

impl PluginHost {
    fn with<T, F>(&self, task: impl FnOnce(Arc<Ops>) -> F) -> BoxFuture<'static, Result<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let task = self.0.upgrade().map(task);
        Box::pin(async { task.ok_or_else(|| Error::unavailable("the gateway is stopping"))?.await })
    }
}

fn own_widgets(board: &Board, plugin: &str) -> Vec<Value> {
    let own = board.layout.widgets.iter().filter(|widget| widget.content.owner.plugin() == Some(plugin));
    own.filter(|widget| widget.content.unchecked.is_none())
        .map(|widget| {
            json!({
                "sessionKey": board.session_key.as_str(),
                "name": widget.name,
                "kind": widget.content.owner.kind(),
                "instance": widget.instance,
                "mayRun": widget.may_run(),
                "title": widget.title,
                "props": widget.content.props,
            })
        })
        .collect()
}

impl Host for PluginHost {
    fn plugins_changed(&self, generation: u64) {
        if let Some(ops) = self.0.upgrade() {
            ops.plugin_changes.send_replace(generation);
            ops.hub.emit(
                Audience::Holders(Scope::OwnRead),
                "plugins.changed",
                &PluginsChanged { generation },
            );
        }
    }

    fn servers_changed(&self) {
        if let Some(ops) = self.0.upgrade() {
            ops.hub.emit(Audience::Holders(Scope::Admin), "mcp.servers.changed", &json!({}));
        }
    }

    fn feed_changed(&self, change: FeedChanged) {
        if let Some(ops) = self.0.upgrade() {
            ops.hub.emit(Audience::Holders(Scope::Read), "board.feed.changed", &change);
            // A subject could name what is in someone else's session.
            ops.hub.emit(Audience::Confined, "board.feed.changed", &FeedChanged { subject: None, ..change });
        }
    }

    fn nodes(&self) -> Result<Vec<Node>> {
        self.0.upgrade().map_or(Ok(Vec::new()), |ops| ops.all_nodes())
    }

    fn invoke_node(&self, request: InvokeNode) -> BoxFuture<'static, Result<Value>> {
        self.with(|ops| async move { ops.call_node(&request).await })
    }

    fn widgets(&self, plugin: &str) -> BoxFuture<'static, Result<Vec<Value>>> {
        let plugin = plugin.to_owned();
        self.with(|ops| async move {
            let boards = ops.store.boards_tied_to(&plugin).await?;
            Ok(boards.iter().flat_map(|board| own_widgets(board, &plugin)).collect())
        })
    }

    fn session(&self, plugin: &str, key: String) -> BoxFuture<'static, Result<Value>> {
        let plugin = plugin.to_owned();
        self.with(|ops| async move {
            let key = SessionKey::parse(&key, None)?;
            let session = ops.store.read_now(|db| pegboard_core::session::find(db, &key))?;
            Ok(session.zip(ops.store.board(&key).await?).map_or(Value::Null, |(session, board)| {
                let resets = session.details.resets.unwrap_or(0);
                json!({ "id": session.uuid, "resets": resets, "widgets": own_widgets(&board, &plugin) })
            }))
        })
    }

    fn notify(
        &self,
        plugin: &str,
        key: String,
        widget: String,
        payload: Value,
    ) -> BoxFuture<'static, Result<()>> {
        let plugin = plugin.to_owned();
        self.with(|ops| async move {
            let board = ops.existing_board(&SessionKey::parse(&key, None)?).await?;
            let is_own =
                board.layout.find(&widget).is_some_and(|found| found.content.owner.plugin() == Some(&plugin));
            require!(is_own, "{key} has no widget {} of this plugin", quoted(&widget));
            ops.add_notice(board, widget, NoticeKind::Event, json_within_limit("payload", &payload)?)
                .await
                .map(drop)
        })
    }
}
