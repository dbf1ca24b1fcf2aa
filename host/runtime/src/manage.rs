//! Looking at plugins, switching them, setting them up and removing them.

use std::sync::Arc;

use pegboard_core::audit::{Actor, Entry};
use pegboard_core::disk::unusable;
use pegboard_core::plugins::{self as stored, Choices};
use pegboard_protocol::plugins::{
    ConfigurePlugin, PluginDetail, PluginList, PluginLog, PluginRef, PluginSaved, ReadLog, RemovePlugin,
    SetEnabled,
};
use pegboard_protocol::{Result, require};

use crate::capabilities::folder_bytes;
use crate::plugin::Plugin;
use crate::running::Running;
use crate::runtime::Runtime;
use crate::version::blocking;

impl Runtime {
    pub fn list(&self) -> PluginList {
        let plugins = self.plugins.lock();
        PluginList {
            plugins: plugins.values().map(Plugin::describe).collect(),
            diagnostics: self.diagnostics.lock().values().cloned().collect(),
            mutation_allowed: true,
            generation: self.registry().generation(),
        }
    }

    pub fn logs(&self, ReadLog { plugin_id, after }: ReadLog) -> Result<PluginLog> {
        self.with_plugin(&plugin_id, |plugin| PluginLog {
            lines: plugin.journal.lines_after(after.unwrap_or(0)),
        })
    }

    pub async fn show(&self, PluginRef { plugin_id }: PluginRef) -> Result<PluginDetail> {
        let look = |plugin: &Plugin| (plugin.describe(), plugin.version.manifest().form(&plugin.choices));
        let (plugin, settings) = self.with_plugin(&plugin_id, look)?;
        Ok(PluginDetail { plugin, settings, stored_bytes: self.stored_bytes(plugin_id).await? })
    }

    pub(crate) async fn stored_bytes(&self, id: String) -> Result<u64> {
        let folder = self.files_folder(&id);
        let in_files = blocking(move || Ok(folder_bytes(&folder).unwrap_or(0))).await?;
        let in_storage = self.store.read(move |db| stored::stored_bytes(db, &id)).await?;
        Ok(in_storage.saturating_add(in_files))
    }

    pub async fn configure(
        &self,
        ConfigurePlugin { plugin_id, values }: ConfigurePlugin,
        by: Actor,
    ) -> Result<PluginDetail> {
        let _managing = self.managing.lock().await;
        let (version, mut choices) =
            self.with_plugin(&plugin_id, |p| (p.version.clone(), p.choices.clone()))?;
        let keys = values.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let entry = Entry::new(
            by,
            "plugin.configured",
            format!("Changed settings of the plugin {plugin_id}: {keys}"),
        );
        values
            .into_iter()
            .try_for_each(|(key, value)| version.manifest().choose(&mut choices, &key, value))?;
        self.save_choices(&plugin_id, choices, entry).await?;
        self.show(PluginRef { plugin_id }).await
    }

    pub async fn set_enabled(
        &self,
        SetEnabled { plugin_id, enabled }: SetEnabled,
        by: Actor,
    ) -> Result<PluginSaved> {
        let _managing = self.managing.lock().await;
        let (choices, troubled) =
            self.with_plugin(&plugin_id, |p| (p.choices.clone(), p.trouble.is_some()))?;
        if troubled || choices.enabled != enabled {
            let (action, state) = if enabled { ("plugin.enabled", "on") } else { ("plugin.disabled", "off") };
            let entry = Entry::new(by, action, format!("Switched the plugin {plugin_id} {state}"));
            self.save_choices(&plugin_id, Choices { enabled, ..choices }, entry).await?;
        }
        self.saved(&plugin_id)
    }

    async fn save_choices(&self, id: &str, choices: Choices, entry: Entry) -> Result<()> {
        let (plugin, kept) = (id.to_owned(), choices.clone());
        self.store
            .write(move |db| stored::save_choices(db, &plugin, kept).and_then(|()| entry.save(db)))
            .await?;
        self.restart(id, |plugin| plugin.choices = choices).await;
        Ok(())
    }

    /// Changes a plugin and starts it afresh, in one step as callers see it.
    pub(crate) async fn restart(&self, id: &str, change: impl FnOnce(&mut Plugin)) {
        let (before, after, storage) = {
            let mut plugins = self.plugins.lock();
            let Some(plugin) = plugins.get_mut(id) else { return };
            change(plugin);
            plugin.trouble = None;
            let parts = (plugin.renew(self), plugin.running().cloned(), plugin.storage.clone());
            self.publish(plugins);
            parts
        };
        stop(before).await;
        match after {
            Some(running) => running.greet(),
            None => storage.close().await,
        }
    }

    pub(crate) fn saved(&self, id: &str) -> Result<PluginSaved> {
        Ok(PluginSaved { ok: true, plugin: self.with_plugin(id, Plugin::describe)?, restart_required: false })
    }

    /// `withdraw_grants` runs once the plugin has stopped, and before its id is free for another.
    pub async fn remove(
        &self,
        RemovePlugin { plugin_id, delete_data }: RemovePlugin,
        by: Actor,
        withdraw_grants: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let _managing = self.managing.lock().await;
        let is_unlisted = self.diagnostics.lock().contains_key(&plugin_id);
        let was_enabled = self.with_plugin(&plugin_id, |plugin| plugin.choices.enabled).unwrap_or(false);
        if !is_unlisted {
            let is_bundled = self.with_plugin(&plugin_id, |plugin| plugin.version.is_bundled())?;
            require!(
                !is_bundled,
                "{plugin_id} is part of the gateway and cannot be removed; disable it instead"
            );
            // It stops first, so that nothing is written after its data has been deleted.
            self.restart(&plugin_id, |plugin| plugin.choices.enabled = false).await;
        }
        let (id, delete_data) = (plugin_id.clone(), delete_data.unwrap_or(false));
        let data = if delete_data { "with" } else { "but not" };
        let entry = Entry::new(by, "plugin.removed", format!("Removed the plugin {id}, {data} its data"));
        let uninstall = async {
            withdraw_grants.await?;
            self.store
                .write(move |db| stored::uninstall(db, &id, delete_data).and_then(|()| entry.save(db)))
                .await
        };
        if let Err(error) = uninstall.await {
            self.restart(&plugin_id, |plugin| plugin.choices.enabled = was_enabled).await;
            return Err(error);
        }
        self.diagnostics.lock().remove(&plugin_id);
        let removed = if is_unlisted { None } else { self.plugins.lock().remove(&plugin_id) };
        self.republish();
        for version in
            removed.into_iter().flat_map(|plugin| plugin.previous.into_iter().chain([plugin.version]))
        {
            self.discard(&version.summary);
        }
        for folder in [self.files_folder(&plugin_id), self.browsers.profiles_folder(&plugin_id)] {
            if delete_data && folder.exists() {
                self.browsers.close_within(&folder).await;
                tokio::fs::remove_dir_all(&folder).await.map_err(|cause| unusable(&folder, cause))?;
            }
        }
        Ok(())
    }
}

async fn stop(running: Option<Arc<Running>>) {
    if let Some(running) = running {
        running.stopped.cancel();
        running.say_farewell().await;
    }
}
