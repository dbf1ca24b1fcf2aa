//! plugin.toml: who a plugin is, what it asks for and what an operator can set.

mod permissions;
mod settings;

use std::collections::BTreeMap;

use pegboard_protocol::{Error, Result, require};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

pub use self::settings::SettingSpec;
use crate::address::grantable;
use crate::fault::Fault;
use crate::limits::KIB;
use crate::names::{CORE_IDS, is_deceptive, is_lowercase_name};

/// The version of the WIT package that this gateway implements.
pub const API_VERSION: Version = Version::new(0, 1, 0);

const MAX_BYTES: usize = 64 * KIB;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub id: String,
    pub name: Option<String>,
    pub version: Version,
    pub api: VersionReq,
    pub description: Option<String>,
    #[serde(default)]
    pub capabilities: Capabilities,
    #[serde(default)]
    pub settings: BTreeMap<String, SettingSpec>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Capabilities {
    pub storage: bool,
    pub scratch: bool,
    pub timers: bool,
    pub files: bool,
    pub boards: bool,
    pub mcp: bool,
    pub browser: bool,
    /// Origins, or `{key}` for the origin of that setting's value.
    pub http: Vec<String>,
    /// The commands that it may send to nodes.
    pub nodes: Vec<String>,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let bad = |cause: String| Fault::BadPackage.error(cause.replace(is_deceptive, "")).at("plugin.toml");
        if text.len() > MAX_BYTES {
            return Err(bad(format!("the file is over {} KiB", MAX_BYTES / KIB)));
        }
        let manifest: Self =
            toml::from_str(text).map_err(|cause| bad(cause.to_string().trim_end().into()))?;
        manifest.check_api()?;
        if CORE_IDS.contains(&manifest.id.as_str()) {
            let message =
                format!("plugin.toml: the id `{}` is the gateway's own; choose another", manifest.id);
            return Err(Fault::NameTaken.error(message));
        }
        manifest.check().map_err(|error| bad(error.message))?;
        Ok(manifest)
    }

    /// What people call it.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn check_api(&self) -> Result<()> {
        if self.api.matches(&API_VERSION) {
            return Ok(());
        }
        Err(api_mismatch("plugin.toml asks for", &self.api))
    }

    fn check(&self) -> Result<()> {
        require!(
            is_lowercase_name(&self.id, "-"),
            "id: {:?} must be up to 63 lowercase letters, digits and hyphens, starting with a letter",
            self.id
        );
        require!(self.version.to_string().len() <= 64, "version: must be at most 64 characters");
        check_line("name", self.name.as_deref(), 80)?;
        check_line("description", self.description.as_deref(), 500)?;
        require!(self.capabilities.http.len() <= 32, "capabilities.http: list at most 32 origins");
        for entry in &self.capabilities.http {
            self.check_origin(entry).map_err(|error| error.at("capabilities.http"))?;
        }
        let commands = &self.capabilities.nodes;
        require!(
            commands.len() <= 32 && commands.iter().all(|command| pegboard_core::nodes::is_command(command)),
            "capabilities.nodes: list at most 32 commands, each by its whole name, such as \"canvas.present\""
        );
        require!(self.settings.len() <= 64, "settings: declare at most 64");
        self.settings.iter().try_for_each(|(key, spec)| {
            self.check_setting(key, spec).map_err(|e| e.at(format!("settings.{key}")))
        })
    }

    fn check_origin(&self, entry: &str) -> Result<()> {
        if let Some(key) = setting_named_by(entry) {
            let is_text = self.settings.get(key).is_some_and(SettingSpec::is_text);
            require!(is_text, "{entry:?} needs a [settings.{key}] table with type = \"string\"");
            return Ok(());
        }
        let url = grantable(entry).map_err(Error::invalid)?;
        let origin = crate::address::origin_of(&url);
        require!(url.as_str() == format!("{origin}/"), "{entry:?} must be an origin alone: write {origin:?}");
        Ok(())
    }
}

pub(crate) fn api_mismatch(who: &str, wanted: impl std::fmt::Display) -> Error {
    Fault::ApiMismatch.error(format!(
        "{who} plugin API {wanted}, but this gateway has {API_VERSION}; update the gateway, or build the plugin with it"
    ))
}

/// The `key` of an http entry written `{key}`.
fn setting_named_by(entry: &str) -> Option<&str> {
    entry.strip_prefix('{')?.strip_suffix('}')
}

/// These words are shown while an operator decides whether to trust the plugin.
fn check_line(field: &str, text: Option<&str>, limit: usize) -> Result<()> {
    let Some(text) = text else { return Ok(()) };
    require!(
        (1..=limit).contains(&text.chars().count())
            && !text.contains(|next| next == '\n' || is_deceptive(next)),
        "{field}: must be one line of 1 to {limit} characters"
    );
    Ok(())
}
