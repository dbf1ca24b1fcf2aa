//! The set of plugins, and the one place that publishes it.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use arc_swap::ArcSwap;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use pegboard_core::plugins::{self as stored, Choices, Install};
use pegboard_core::{Store, disk};
use pegboard_protocol::board::FeedChanged;
use pegboard_protocol::nodes::{InvokeNode, Node};
use pegboard_protocol::plugins::LogLevel;
use pegboard_protocol::{Error, Result};
use serde_json::Value;
use tokio::runtime::Handle;

use crate::browser::Browsers;
use crate::capabilities::http::client::SharedClient;
use crate::limits::Limits;
use crate::mcp::{McpConfig, Servers};
use crate::plugin::{Plugin, Trouble};
use crate::registration::Claim;
use crate::registry::Registry;
use crate::running::Running;
use crate::sandbox::compile::Cache;
use crate::sources::Reviewed;
use crate::version::{Packed, Summary, Version};

/// A plugin that is part of the binary.
pub struct Bundled {
    /// What [`crate::summarize`] gave.
    pub summary: &'static str,
    pub package: &'static [u8],
}

pub struct Options {
    pub store: Store,
    pub state_dir: PathBuf,
    pub cache_dir: PathBuf,
    pub bundled: Vec<Bundled>,
    pub limits: Limits,
    pub browsers: Browsers,
    pub mcp: McpConfig,
}

/// What the runtime needs from the rest of the gateway.
pub trait Host: Send + Sync + 'static {
    /// After any change of the registry or of a plugin's state.
    fn plugins_changed(&self, generation: u64);
    fn feed_changed(&self, change: FeedChanged);
    /// After any change of the MCP servers or their states.
    fn servers_changed(&self);
    fn nodes(&self) -> Result<Vec<Node>>;
    /// Gives the node's payload.
    fn invoke_node(&self, request: InvokeNode) -> BoxFuture<'static, Result<Value>>;
    fn widgets(&self, plugin: &str) -> BoxFuture<'static, Result<Vec<Value>>>;
    /// Null if there is no such session.
    fn session(&self, plugin: &str, session_key: String) -> BoxFuture<'static, Result<Value>>;
    fn notify(
        &self,
        plugin: &str,
        session_key: String,
        widget: String,
        payload: Value,
    ) -> BoxFuture<'static, Result<()>>;
}

pub(crate) type Plugins = BTreeMap<String, Plugin>;

pub struct Runtime {
    pub browsers: Browsers,
    pub(crate) this: Weak<Self>,
    pub(crate) store: Store,
    pub(crate) limits: Arc<Limits>,
    pub(crate) cache: Cache,
    pub(crate) http: SharedClient,
    pub(crate) public_http: SharedClient,
    pub(crate) reviewed: Reviewed,
    pub(crate) mcp: Servers,
    /// Stored plugins that could not even be listed.
    pub(crate) diagnostics: Mutex<BTreeMap<String, String>>,
    /// Held from reading a plugin's state until its change is on disk and published.
    pub(crate) managing: tokio::sync::Mutex<()>,
    pub(crate) plugins: Mutex<Plugins>,
    folder: PathBuf,
    registry: ArcSwap<Registry>,
    started: OnceLock<(Weak<dyn Host>, Handle)>,
}

impl Runtime {
    /// Reads two small tables. The engine, the compiler and the packages wait for the first call.
    pub fn open(
        Options { store, state_dir, cache_dir, bundled, limits, browsers, mcp }: Options,
    ) -> Result<Arc<Self>> {
        let (mut choices, installs) =
            store.read_now(|db| Ok((stored::choices(db)?, stored::installs(db)?)))?;
        let limits = Arc::new(limits);
        let runtime = Arc::new_cyclic(|this| Self {
            browsers,
            this: this.clone(),
            store,
            cache: Cache::new(cache_dir.join("compiled"), limits.clone()),
            limits,
            http: SharedClient::default(),
            public_http: SharedClient::default(),
            reviewed: Reviewed::default(),
            mcp: Servers::new(mcp),
            diagnostics: Mutex::default(),
            managing: tokio::sync::Mutex::default(),
            plugins: Mutex::default(),
            folder: state_dir.join("plugins"),
            registry: ArcSwap::default(),
            started: OnceLock::new(),
        });
        runtime.sweep_packages(&installs);
        let mut plugins = runtime.plugins.lock();
        let mut owners = HashMap::new();
        let mut adopt = |name: &str, found: Result<(Version, Option<Version>)>| {
            let found = found.and_then(|(version, previous)| {
                let choices = choices.remove(&version.manifest().id).unwrap_or_default();
                runtime.adopt(&mut plugins, &mut owners, version, previous, choices)
            });
            if let Err(error) = found {
                runtime.diagnostics.lock().insert(name.to_owned(), format!("{name} is not loaded: {error}"));
            }
        };
        for Bundled { summary, package } in bundled {
            let version = pegboard_protocol::parse(summary)
                .map(|summary| Version::new(summary, Packed::Bundled(package)));
            adopt("A bundled plugin", version.map(|version| (version, None)));
        }
        for Install { plugin, current, previous } in installs {
            let read =
                |json: &str| pegboard_protocol::parse(json).map(|summary| runtime.installed_version(summary));
            adopt(
                &plugin,
                read(&current).map(|version| (version, previous.and_then(|json| read(&json).ok()))),
            );
        }
        runtime.publish(plugins);
        Ok(runtime)
    }

    /// Deletes what an install or a removal left when the gateway was killed.
    fn sweep_packages(&self, installs: &[Install]) {
        let summaries =
            || installs.iter().flat_map(|install| install.previous.iter().chain([&install.current]));
        // An older package may belong to a database that was moved aside, and will be put back.
        let is_this_stores =
            |path: &Path| -> io::Result<bool> { Ok(self.store.created()? <= path.metadata()?.modified()?) };
        disk::sweep(&self.packages_folder(), |path| {
            let digest = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".tar.gz"));
            // As text, so that a summary which this gateway cannot read keeps its package too.
            disk::is_draft(path)
                || digest.is_some_and(|digest| summaries().all(|json| !json.contains(digest)))
                    && is_this_stores(path).unwrap_or(false)
        });
    }

    /// Fails while the cache folder refuses the plugins' machine code, which they then run from memory.
    pub async fn check_cache(&self) -> Result<()> {
        self.cache.save_unsaved().await
    }

    /// A newer gateway may bundle a name, or drop an API, that an installed plugin was relying on.
    fn adopt(
        &self,
        plugins: &mut Plugins,
        owners: &mut HashMap<Claim, String>,
        version: Version,
        previous: Option<Version>,
        choices: Choices,
    ) -> Result<()> {
        let id = version.manifest().id.clone();
        pegboard_protocol::require!(!plugins.contains_key(&id), "a bundled plugin now has its id");
        version.manifest().check_api()?;
        let claims = version.summary.registration.claims(&id);
        if let Some((claim, owner)) = claims.iter().find_map(|claim| owners.get_key_value(claim)) {
            return Err(claim.taken_by(&format!("the {owner} plugin")));
        }
        owners.extend(claims.into_iter().map(|claim| (claim, id.clone())));
        let mut plugin = Plugin::new(Arc::new(version), choices, &self.store);
        plugin.previous = previous.map(Arc::new);
        plugin.renew(self);
        plugins.insert(id, plugin);
        Ok(())
    }

    /// Call it inside tokio, once the gateway is listening.
    pub fn start(self: &Arc<Self>, host: Weak<dyn Host>) {
        self.started.get_or_init(|| (host, Handle::current()));
        let runtime = self.clone();
        tokio::spawn(async move {
            let registry = runtime.registry();
            registry.all_running().for_each(|running| running.greet());
            for running in registry.all_running() {
                if let Err(error) = running.version.fill_cache(&runtime.cache).await {
                    running.give_up(&error);
                }
            }
            let wanted = registry.all_running().map(|running| running.version.summary.component.as_str());
            runtime.cache.sweep(&wanted.collect::<Vec<_>>());
        });
    }

    pub fn registry(&self) -> Arc<Registry> {
        self.registry.load_full()
    }

    pub(crate) fn host(&self) -> Option<Arc<dyn Host>> {
        self.started.get()?.0.upgrade()
    }

    /// The gateway's own threads.
    pub(crate) fn tasks(&self) -> Option<Handle> {
        self.started.get().map(|(_, tasks)| tasks.clone())
    }

    pub(crate) fn packages_folder(&self) -> PathBuf {
        self.folder.join("packages")
    }

    pub(crate) fn files_folder(&self, plugin: &str) -> PathBuf {
        self.folder.join("files").join(plugin)
    }

    pub(crate) fn package_path(&self, digest: &str) -> PathBuf {
        self.packages_folder().join(format!("{digest}.tar.gz"))
    }

    pub(crate) fn installed_version(&self, summary: Summary) -> Version {
        let path = self.package_path(&summary.digest);
        Version::new(summary, Packed::Installed(path))
    }

    pub(crate) fn with_plugin<T>(&self, id: &str, look: impl FnOnce(&Plugin) -> T) -> Result<T> {
        let plugins = self.plugins.lock();
        plugins.get(id).map(look).ok_or_else(|| {
            let known = plugins.keys().cloned().collect::<Vec<_>>().join(", ");
            Error::invalid(format!("unknown plugin {id:?}; the plugins are: {known}"))
                .because("PLUGIN_UNKNOWN")
        })
    }

    /// Swaps in the registry of these plugins, and tells the host once their lock is free.
    pub(crate) fn publish(&self, plugins: MutexGuard<'_, Plugins>) {
        let generation = self.registry.load().generation() + 1;
        self.registry.store(Arc::new(Registry::of(generation, plugins.values())));
        drop(plugins);
        self.stop_unused_servers();
        if let Some(host) = self.host() {
            host.plugins_changed(generation);
        }
    }

    pub(crate) fn republish(&self) {
        self.publish(self.plugins.lock());
    }

    /// Stops a plugin that is in trouble, unless it has been replaced in the meantime.
    pub(crate) fn set_aside(&self, running: &Running, trouble: Trouble) {
        let mut plugins = self.plugins.lock();
        let is_current =
            |plugin: &&mut Plugin| plugin.running().is_some_and(|now| std::ptr::eq(&**now, running));
        let Some(plugin) = plugins.get_mut(&running.loan.plugin).filter(is_current) else { return };
        tracing::warn!("plugin {}: {}", plugin.id(), trouble.reason());
        plugin.journal.note(LogLevel::Error, trouble.reason());
        plugin.trouble = Some(trouble);
        plugin.renew(self);
        self.publish(plugins);
        running.stopped.cancel();
    }
}
