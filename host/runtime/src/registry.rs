//! What the running plugins offer at one moment. It is never changed, only replaced whole.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use pegboard_protocol::access::Scope;
use pegboard_protocol::plugins::Effect;
use serde_json::Value;

use crate::names::SHARED_ASSETS;
use crate::plugin::Plugin;
use crate::registration::KindInput;
use crate::running::Running;
use crate::sandbox::Entry;
use crate::schema::Schema;

const DEFAULT_CACHE_MS: u32 = 1_000;

pub struct Kind {
    pub plugin: String,
    pub name: String,
    pub wire_name: String,
    pub label: String,
    /// The label of its side panel, if it offers one.
    pub panel: Option<String>,
    pub description: String,
    pub input: KindInput,
    pub schema: Option<Value>,
    pub effect: Effect,
    /// Of the plugin's package.
    pub digest: String,
    pub(crate) checker: Option<Arc<Schema>>,
    pub(crate) running: Arc<Running>,
}

/// A feed, action, tool, presenter, route or method.
#[derive(Clone)]
pub struct Export {
    pub plugin: String,
    /// `<plugin>.<name>`, a tool's or presenter's own name, or a route's URL path.
    pub name: String,
    pub description: String,
    pub schema: Option<Value>,
    /// The parameter that a grant can pin.
    pub subject: Option<String>,
    pub effect: Effect,
    /// What a route or method needs.
    pub scope: Scope,
    pub(crate) entry: Entry,
    /// As the guest knows it.
    pub(crate) own_name: String,
    pub(crate) cache_for: Duration,
    pub(crate) per_widget: bool,
    pub(crate) planned: bool,
    pub(crate) is_template: bool,
    /// For a tool that was listed at run time, what its template is handed.
    pub(crate) listed_with: Option<Value>,
    pub(crate) checker: Option<Arc<Schema>>,
    pub(crate) running: Arc<Running>,
}

impl Export {
    /// What its plugin may send to nodes.
    pub fn node_commands(&self) -> &[String] {
        &self.running.loan.node_commands
    }
}

/// One running plugin's part of every registry.
pub(crate) struct Offers {
    pub running: Arc<Running>,
    kinds: Vec<Arc<Kind>>,
    exports: Vec<Arc<Export>>,
}

impl Offers {
    pub fn of(running: Arc<Running>) -> Self {
        let summary = &running.version.summary;
        let plugin = &summary.manifest.id;
        let checker = |schema: &Option<Value>| schema.clone().map(|schema| Arc::new(Schema::new(schema)));
        let kinds = summary.registration.kinds.iter().map(|spec| Kind {
            plugin: plugin.clone(),
            name: spec.name.clone(),
            wire_name: spec.wire_name(plugin),
            label: spec.label.clone(),
            panel: spec.panel.as_ref().map(|label| crate::names::printable(label, 40)),
            description: spec.description.clone(),
            input: spec.input,
            schema: spec.schema.clone(),
            effect: spec.effect.unwrap_or_default(),
            digest: summary.digest.clone(),
            checker: checker(&spec.schema).filter(|_| spec.input == KindInput::Props),
            running: running.clone(),
        });
        let exports = summary.registration.exports().map(|(entry, spec)| Export {
            plugin: plugin.clone(),
            name: spec.public_name(plugin, entry),
            description: spec.description.clone(),
            schema: spec.schema.clone(),
            subject: spec.subject.clone(),
            effect: spec.effect.unwrap_or_default(),
            scope: spec.scope.unwrap_or(Scope::Admin),
            entry,
            own_name: spec.name.clone(),
            cache_for: Duration::from_millis(spec.cache_ms.unwrap_or(DEFAULT_CACHE_MS).into()),
            per_widget: spec.per_widget.unwrap_or(false),
            planned: spec.planned.unwrap_or(false),
            is_template: entry == Entry::Tool && spec.template == Some(true),
            listed_with: None,
            checker: checker(&spec.schema),
            running: running.clone(),
        });
        Self { kinds: kinds.map(Arc::new).collect(), exports: exports.map(Arc::new).collect(), running }
    }
}

type ByName<T> = BTreeMap<String, Arc<T>>;

#[derive(Default)]
pub struct Registry {
    generation: u64,
    kinds: ByName<Kind>,
    exports: [ByName<Export>; Entry::ALL.len()],
    running: ByName<Running>,
    /// By the folder's name under `/__openclaw__/`.
    shared_assets: ByName<Running>,
    excuses: BTreeMap<String, String>,
}

impl Registry {
    pub(crate) fn of<'a>(generation: u64, plugins: impl Iterator<Item = &'a Plugin>) -> Self {
        let mut registry = Self { generation, ..Self::default() };
        for plugin in plugins {
            match &plugin.offers {
                Some(offers) => registry.add(offers),
                None => drop(registry.excuses.insert(plugin.id().to_owned(), plugin.excuse())),
            }
        }
        registry
    }

    fn add(&mut self, Offers { running, kinds, exports }: &Offers) {
        self.running.insert(running.loan.plugin.clone(), running.clone());
        self.kinds.extend(kinds.iter().map(|kind| (kind.wire_name.clone(), kind.clone())));
        let hidden = running.hidden_tools.lock();
        for export in
            exports.iter().filter(|export| export.entry != Entry::Tool || !hidden.contains(&export.name))
        {
            let by_name = &mut self.exports[export.entry as usize];
            if export.is_template {
                // A registered name wins, whichever plugin comes first.
                for tool in running.listed.exports(export) {
                    by_name.entry(tool.name.clone()).or_insert(Arc::new(tool));
                }
            } else {
                by_name.insert(export.name.clone(), export.clone());
            }
        }
        let folders = running.version.summary.registration.assets.iter();
        self.shared_assets.extend(folders.map(|asset| (asset.folder().to_owned(), running.clone())));
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn kind(&self, wire_name: &str) -> Option<&Kind> {
        self.kinds.get(wire_name).map(Arc::as_ref)
    }

    pub fn source_kind(&self, name: &str) -> Option<&Kind> {
        self.kinds().find(|kind| kind.input == KindInput::Source && kind.name == name)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.values().map(Arc::as_ref)
    }

    fn export(&self, entry: Entry, name: &str) -> Option<&Export> {
        self.exports[entry as usize].get(name).map(Arc::as_ref)
    }

    fn exports(&self, entry: Entry) -> impl Iterator<Item = &Export> {
        self.exports[entry as usize].values().map(Arc::as_ref)
    }

    pub fn feed(&self, name: &str) -> Option<&Export> {
        self.export(Entry::Feed, name)
    }

    pub fn action(&self, name: &str) -> Option<&Export> {
        self.export(Entry::Action, name)
    }

    pub fn tool(&self, name: &str) -> Option<&Export> {
        self.export(Entry::Tool, name)
    }

    pub fn presenter(&self, name: &str) -> Option<&Export> {
        self.export(Entry::Presenter, name)
    }

    pub fn method(&self, name: &str) -> Option<&Export> {
        self.export(Entry::Method, name)
    }

    pub fn feeds(&self) -> impl Iterator<Item = &Export> {
        self.exports(Entry::Feed)
    }

    pub fn actions(&self) -> impl Iterator<Item = &Export> {
        self.exports(Entry::Action)
    }

    pub fn tools(&self) -> impl Iterator<Item = &Export> {
        self.exports(Entry::Tool)
    }

    pub fn presenters(&self) -> impl Iterator<Item = &Export> {
        self.exports(Entry::Presenter)
    }

    pub fn methods(&self) -> impl Iterator<Item = &Export> {
        self.exports(Entry::Method)
    }

    /// The route that covers most of this path, and the rest of the path: empty, or starting with `/`.
    pub fn route<'p>(&self, url_path: &'p str) -> Option<(&Export, &'p str)> {
        let covering =
            self.exports(Entry::Route).filter_map(|route| Some((route, url_path.strip_prefix(&route.name)?)));
        covering
            .filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))
            .min_by_key(|(_, rest)| rest.len())
    }

    /// A sentence for the card that stands in for one of this plugin's widgets.
    pub fn why_unavailable(&self, plugin: &str) -> String {
        match (self.excuses.get(plugin), self.running.get(plugin)) {
            (Some(excuse), _) => excuse.clone(),
            (_, Some(running)) => {
                format!("The {} plugin no longer offers this.", running.version.manifest().title())
            }
            _ => format!("The {plugin} plugin is not installed."),
        }
    }

    pub(crate) fn running(&self, plugin: &str) -> Option<&Arc<Running>> {
        self.running.get(plugin)
    }

    pub(crate) fn all_running(&self) -> impl Iterator<Item = &Arc<Running>> {
        self.running.values()
    }

    /// The plugin that serves this path, and the path below its assets/.
    pub(crate) fn asset_owner<'p>(&self, url_path: &'p str) -> Option<(&Running, &'p str)> {
        if let Some(shared) = url_path.strip_prefix(SHARED_ASSETS) {
            let (folder, path) = shared.split_once('/')?;
            return Some((self.shared_assets.get(folder)?, path));
        }
        let (plugin, path) = url_path.strip_prefix("/plugins/")?.split_once("/assets/")?;
        Some((self.running.get(plugin)?, path))
    }
}
