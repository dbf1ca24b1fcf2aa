//! Plugins as operators see and manage them.

use serde_json::{Map, Value};

use crate::wire;

wire! { words
    /// The most that a tool or a widget kind does.
    #[derive(Default)]
    pub enum Effect {
        Read,
        Write,
        Network,
        #[default]
        Exec,
    }

    pub enum PluginState {
        Enabled,
        Disabled,
        /// A required setting has no value.
        NeedsSetup,
        /// It failed again and again. Enabling it resumes it.
        Paused,
        Error,
    }

    pub enum PluginOrigin {
        Bundled,
        Installed,
    }

    pub enum SettingType {
        String,
        Integer,
        Number,
        Boolean,
        /// Kept by the host, and shown to neither the plugin nor a client.
        Secret,
    }

    pub enum LogLevel {
        Debug,
        Info,
        Warn,
        Error,
    }
}

wire! {
    pub struct Plugin {
        pub id: String,
        pub name: String,
        pub version: String,
        pub description: Option<String>,
        pub installed: bool,
        pub enabled: bool,
        pub state: PluginState,
        pub error: Option<String>,
        pub origin: PluginOrigin,
        /// The path, file name or URL that it came from.
        pub source: Option<String>,
        pub digest: String,
        /// The version that `plugins.rollback` would bring back.
        pub previous_version: Option<String>,
        /// Each right that it holds, in plain words.
        pub permissions: Vec<String>,
        pub offers: Vec<Offer>,
        pub stats: PluginStats,
    }

    /// One thing that a plugin adds.
    pub struct Offer {
        /// `kind`, `feed`, `action`, `tool`, `presenter`, `route` or `method`
        pub what: String,
        pub name: String,
        pub description: Option<String>,
    }

    /// Since the gateway started.
    #[derive(Default)]
    pub struct PluginStats {
        pub calls: u64,
        pub errors: u64,
        pub denials: u64,
        /// Over the latest calls.
        pub p50_ms: Option<f64>,
        pub p99_ms: Option<f64>,
    }

    /// `plugins.list`
    pub struct PluginList {
        pub plugins: Vec<Plugin>,
        pub diagnostics: Vec<String>,
        pub mutation_allowed: bool,
        pub generation: u64,
    }

    /// `plugins.show` and `plugins.configure`
    pub struct PluginDetail {
        pub plugin: Plugin,
        pub settings: Vec<Setting>,
        /// What removing its data would delete.
        pub stored_bytes: u64,
    }

    pub struct Setting {
        pub key: String,
        #[serde(rename = "type")]
        pub kind: SettingType,
        pub label: String,
        pub description: Option<String>,
        pub required: bool,
        pub choices: Option<Vec<Value>>,
        pub default: Option<Value>,
        /// The operator's value. A secret's is never sent.
        pub value: Option<Value>,
        pub is_set: bool,
    }

    /// The answer to `plugins.setEnabled`, `plugins.install` and `plugins.rollback`.
    pub struct PluginSaved {
        pub ok: bool,
        pub plugin: Plugin,
        pub restart_required: bool,
    }

    /// `plugins.inspect`: what a package asks for, read without running any of it.
    pub struct PluginReview {
        pub id: String,
        pub name: String,
        pub version: String,
        pub description: Option<String>,
        pub source: String,
        /// Hand this to `plugins.install` to accept exactly these bytes.
        pub digest: String,
        pub permissions: Vec<String>,
        pub replaces: Option<Replaced>,
        /// What is left under this id, which a new plugin would take over.
        pub inherits: Vec<String>,
    }

    /// The installed version, and how the rights differ from it.
    pub struct Replaced {
        pub version: String,
        pub digest: String,
        pub source: Option<String>,
        pub added: Vec<String>,
        pub removed: Vec<String>,
    }

    pub struct LogLine {
        pub seq: u64,
        pub at: i64,
        pub level: LogLevel,
        pub message: String,
    }

    /// `plugins.logs`, oldest first.
    pub struct PluginLog {
        pub lines: Vec<LogLine>,
    }

    /// The event `plugins.changed`.
    pub struct PluginsChanged {
        pub generation: u64,
    }
}

wire! { tagged "from", "kebab-case";
    pub enum PluginSource {
        /// A folder or a packed file on the gateway's machine.
        Path { path: String },
        /// A packed file's bytes.
        Upload { name: String, base64: String },
        /// An HTTPS URL of a packed file, which must have this digest.
        Url { url: String, digest: String },
    }
}

wire! { closed
    /// `plugins.show` and `plugins.rollback`
    pub struct PluginRef {
        pub plugin_id: String,
    }

    /// `plugins.setEnabled`
    pub struct SetEnabled {
        pub plugin_id: String,
        pub enabled: bool,
    }

    /// `plugins.inspect`
    pub struct InspectPlugin {
        pub source: PluginSource,
    }

    /// `plugins.install`, after `plugins.inspect`.
    pub struct InstallPlugin {
        pub digest: String,
    }

    /// `plugins.remove`. Its widgets stay on their boards either way.
    pub struct RemovePlugin {
        pub plugin_id: String,
        pub delete_data: Option<bool>,
    }

    /// `plugins.configure`. Settings that are left out stay, and `null` clears one.
    pub struct ConfigurePlugin {
        pub plugin_id: String,
        pub values: Map<String, Value>,
    }

    /// `plugins.logs`
    pub struct ReadLog {
        pub plugin_id: String,
        /// Only lines with a greater `seq`.
        pub after: Option<u64>,
    }
}

wire! {
    /// `plugins.impact`: the widgets that a plugin draws, or that ask for its feeds or actions.
    pub struct PluginImpact {
        pub widgets: usize,
        pub boards: usize,
    }
}
