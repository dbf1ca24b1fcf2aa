//! Reviewing, installing, updating and rolling back. The old version runs until the new one has proved that it loads.

use std::sync::Arc;

use pegboard_core::audit::{Actor, Entry};
use pegboard_core::disk;
use pegboard_core::plugins::{self as stored, Choices, Install};
use pegboard_protocol::plugins::{
    InspectPlugin, InstallPlugin, LogLevel, PluginRef, PluginReview, PluginSaved, Replaced,
};
use pegboard_protocol::{Error, Result};

use crate::capabilities::Loan;
use crate::fault::Fault;
use crate::journal::Journal;
use crate::plugin::Plugin;
use crate::runtime::Runtime;
use crate::sources;
use crate::version::{Summary, Version, blocking, register};

impl Runtime {
    /// Reads a package and says what it asks for. None of it is compiled or run.
    pub async fn inspect(&self, InspectPlugin { source }: InspectPlugin) -> Result<PluginReview> {
        let (package, source) = sources::fetch(source).await?;
        let manifest = &package.manifest;
        let installed = self.with_plugin(&manifest.id, |plugin| plugin.version.clone()).ok();
        if installed.as_ref().is_some_and(|version| version.is_bundled()) {
            let message =
                format!("plugin.toml: the id `{}` belongs to a bundled plugin; choose another", manifest.id);
            return Err(Fault::NameTaken.error(message));
        }
        let choices = self.stored_choices(&manifest.id).await?;
        let permissions = manifest.permissions(&choices);
        let inherits =
            if installed.is_none() { self.left_under(&manifest.id, &choices).await? } else { Vec::new() };
        let replaces = installed.map(|version| {
            let held = version.manifest().permissions(&choices);
            let only_in = |these: &[String], those: &[String]| {
                these.iter().filter(|p| !those.contains(p)).cloned().collect()
            };
            Replaced {
                version: version.manifest().version.to_string(),
                digest: version.summary.digest.clone(),
                source: version.summary.source.clone(),
                added: only_in(&permissions, &held),
                removed: only_in(&held, &permissions),
            }
        });
        let review = PluginReview {
            id: manifest.id.clone(),
            name: manifest.title().to_owned(),
            version: manifest.version.to_string(),
            description: manifest.description.clone(),
            source: source.clone(),
            digest: package.digest.clone(),
            permissions,
            replaces,
            inherits,
        };
        self.reviewed.keep(package, source, &self.packages_folder()).await?;
        Ok(review)
    }

    /// What a new plugin with this id would take over, a sentence each.
    async fn left_under(&self, id: &str, choices: &Choices) -> Result<Vec<String>> {
        let tied = self.store.widgets_tied_to(id).await?;
        let own = tied.iter().filter(|(_, widget)| widget.content.owner.plugin() == Some(id)).count();
        let (others, earlier) = (tied.len() - own, "a removed plugin with the same id");
        let left = [
            (self.stored_bytes(id.to_owned()).await? > 0, format!("The data of {earlier}")),
            (!choices.settings.is_empty(), format!("The settings of {earlier}")),
            (own > 0, format!("The widgets of {earlier}, and their content ({own})")),
            (others > 0, format!("Calls from widgets that already ask for `{id}.*` ({others})")),
        ];
        Ok(left.into_iter().filter_map(|(is_there, what)| is_there.then_some(what)).collect())
    }

    pub async fn install(&self, InstallPlugin { digest }: InstallPlugin, by: Actor) -> Result<PluginSaved> {
        let (summary, packed) = self.reviewed.take(&digest).await?;
        let path = self.package_path(&summary.digest);
        blocking(move || disk::replace(&path, &packed).map_err(|cause| disk::unusable(&path, cause))).await?;
        let mut version = self.installed_version(summary);
        // Compiling can take long, and switches must keep working meanwhile.
        let proof = self.prove(&mut version).await;
        let _managing = self.managing.lock().await;
        let version = Arc::new(version);
        let outcome = async { self.switch_to(version.clone(), Some(proof?), by).await }.await;
        if outcome.is_err() {
            self.discard(&version.summary);
        }
        outcome
    }

    pub async fn rollback(&self, PluginRef { plugin_id }: PluginRef, by: Actor) -> Result<PluginSaved> {
        let _managing = self.managing.lock().await;
        let previous = self.with_plugin(&plugin_id, |plugin| plugin.previous.clone())?;
        let previous = previous
            .ok_or_else(|| Error::invalid(format!("{plugin_id} has no earlier version to go back to")))?;
        previous.load(&self.cache).await?;
        self.switch_to(previous, None, by).await
    }

    /// Loads the component and fills in what it offers. Gives the log that it wrote to.
    async fn prove(&self, version: &mut Version) -> Result<Arc<Journal>> {
        let id = &version.manifest().id;
        let journal = self.with_plugin(id, |plugin| plugin.journal.clone()).unwrap_or_default();
        let logged = journal.lines_after(0).last().map_or(0, |line| line.seq);
        let loan = Loan::nothing(id, self.limits.clone(), journal.clone());
        let registration = register(version.load(&self.cache).await?, loan).await;
        version.summary.registration = registration.map_err(|mut error| {
            // A plugin that fails to install has no log to look at afterwards.
            let lines = journal.lines_after(logged);
            error.message.extend(
                lines[lines.len().saturating_sub(20)..].iter().map(|line| format!("\n  {}", line.message)),
            );
            error
        })?;
        Ok(journal)
    }

    async fn switch_to(
        &self,
        version: Arc<Version>,
        journal: Option<Arc<Journal>>,
        by: Actor,
    ) -> Result<PluginSaved> {
        let id = version.manifest().id.clone();
        self.check_claims(&version.summary)?;
        let (current, earlier) =
            self.with_plugin(&id, |p| (Some(p.version.clone()), p.previous.clone())).unwrap_or_default();
        let new = format!("{}, SHA-256 {}", version.manifest().version, version.summary.digest);
        let entry = match current.as_ref().map(|current| &current.manifest().version) {
            Some(old) => {
                Entry::new(by, "plugin.updated", format!("Changed the plugin {id} from {old} to {new}"))
            }
            None => Entry::new(by, "plugin.installed", format!("Installed the plugin {id} {new}")),
        };
        // Installing the same bytes again must not cost the way back.
        let previous =
            current.filter(|current| current.summary.digest != version.summary.digest).or(earlier.clone());
        let choices = self.stored_choices(&id).await?;
        let install = Install {
            plugin: id.clone(),
            current: version.summary.to_json(),
            previous: previous.as_ref().map(|previous| previous.summary.to_json()),
        };
        self.store.write(move |db| stored::save_install(db, &install).and_then(|()| entry.save(db))).await?;

        self.diagnostics.lock().remove(&id);
        let fresh = || Plugin {
            journal: journal.unwrap_or_default(),
            ..Plugin::new(version.clone(), choices, &self.store)
        };
        self.plugins.lock().entry(id.clone()).or_insert_with(fresh);
        let note =
            format!("now at version {}, digest {:.12}", version.manifest().version, version.summary.digest);
        self.restart(&id, |plugin| {
            plugin.journal.note(LogLevel::Info, &note);
            (plugin.version, plugin.previous) = (version, previous);
        })
        .await;
        if let Some(earlier) = earlier {
            self.discard(&earlier.summary);
        }
        self.saved(&id)
    }

    fn check_claims(&self, summary: &Summary) -> Result<()> {
        let id = &summary.manifest.id;
        let wanted = summary.registration.claims(id);
        for (owner, plugin) in self.plugins.lock().iter().filter(|(owner, _)| *owner != id) {
            if let Some(claim) =
                plugin.version.summary.registration.claims(owner).iter().find(|c| wanted.contains(c))
            {
                return Err(claim.taken_by(&format!("the {owner} plugin")));
            }
        }
        Ok(())
    }

    /// They outlive a removal that keeps the plugin's data.
    async fn stored_choices(&self, id: &str) -> Result<Choices> {
        Ok(self.store.read(stored::choices).await?.remove(id).unwrap_or_default())
    }

    /// Deletes a version's package and machine code, unless a plugin still needs them.
    pub(crate) fn discard(&self, summary: &Summary) {
        let plugins = self.plugins.lock();
        let kept = || plugins.values().flat_map(|plugin| plugin.previous.iter().chain([&plugin.version]));
        if kept().all(|version| version.summary.digest != summary.digest) {
            // A file that stays behind wastes space and does no harm.
            std::fs::remove_file(self.package_path(&summary.digest)).ok();
        }
        if kept().all(|version| version.summary.component != summary.component) {
            self.cache.forget(&summary.component);
        }
    }
}
