//! What the runtime asks of the gateway.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use pegboard_core::board::Board;
use pegboard_core::session::SessionKey;
use pegboard_core::text::quoted;
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::FeedChanged;
use pegboard_protocol::nodes::{InvokeNode, Node};
use pegboard_protocol::notices::NoticeKind;
use pegboard_protocol::plugins::PluginsChanged;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Host;
use serde_json::{Value, json};

use crate::Ops;
use crate::board::json_within_limit;
use crate::hub::Audience;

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
