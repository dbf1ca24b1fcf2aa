//! Managing plugins, and the doors that they add.

use std::sync::Arc;

use futures_util::future::{FutureExt, join_all};
use pegboard_protocol::access::Scope;
use pegboard_protocol::plugins::*;
use pegboard_protocol::{Error, ErrorCode, Nothing, Result, parse};
use pegboard_runtime::{Asset, RouteReply};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::board::Change;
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
    tokio::spawn(change.boxed())
        .await
        .map_err(|error| Error::unavailable(format!("the change failed: {error}")))?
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
