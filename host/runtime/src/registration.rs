//! What a component's `register` export says that it offers. wit/exports.wit describes the JSON.

use std::collections::HashSet;

use pegboard_protocol::access::Scope;
use pegboard_protocol::plugins::{Effect, Offer};
use pegboard_protocol::{Error, Result, require};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fault::Fault;
use crate::limits::KIB;
use crate::names::{self, is_lowercase_name, is_name};
use crate::sandbox::Entry;
use crate::schema;

const MAX_BYTES: usize = 256 * KIB;
const MAX_OFFERS: usize = 256;
const MAX_DESCRIPTION_BYTES: usize = 16 * KIB;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Registration {
    pub kinds: Vec<KindSpec>,
    pub feeds: Vec<ExportSpec>,
    pub actions: Vec<ExportSpec>,
    pub tools: Vec<ExportSpec>,
    pub presenters: Vec<ExportSpec>,
    pub routes: Vec<ExportSpec>,
    pub methods: Vec<ExportSpec>,
    pub assets: Vec<AssetSpec>,
    pub events: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KindInput {
    Props,
    Source,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct KindSpec {
    pub name: String,
    pub label: String,
    #[serde(default)]
    pub description: String,
    pub input: KindInput,
    pub schema: Option<Value>,
    pub effect: Option<Effect>,
    pub wire_name: Option<String>,
    pub panel: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ExportSpec {
    #[serde(alias = "path")]
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub schema: Option<Value>,
    pub subject: Option<String>,
    pub effect: Option<Effect>,
    pub scope: Option<Scope>,
    pub cache_ms: Option<u32>,
    pub per_widget: Option<bool>,
    pub planned: Option<bool>,
    pub template: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AssetSpec {
    pub path: String,
}

impl KindSpec {
    pub fn wire_name(&self, plugin: &str) -> String {
        self.wire_name.clone().unwrap_or_else(|| format!("{plugin}:{}", self.name))
    }
}

impl ExportSpec {
    /// The name that callers use.
    pub fn public_name(&self, plugin: &str, entry: Entry) -> String {
        match entry {
            Entry::Tool | Entry::Presenter => self.name.clone(),
            Entry::Route => {
                format!("/plugins/{plugin}/api/{}", self.name.trim_matches('/')).trim_end_matches('/').into()
            }
            _ => format!("{plugin}.{}", self.name),
        }
    }

    fn check(&self, entry: Entry, schemas: &mut schema::Size) -> Result<()> {
        let (fits, rule) = match entry {
            Entry::Tool | Entry::Presenter => (is_name(&self.name, "_-"), "letters, digits, `_` and `-`"),
            Entry::Route => (is_name(&format!("a{}", self.name), "_-/"), "letters, digits, `_`, `-` and `/`"),
            _ => (is_name(&self.name, "_-."), "letters, digits, `_`, `-` and `.`"),
        };
        require!(fits, "the name must be up to 63 {rule}");
        require!(self.scope.is_some() || !matches!(entry, Entry::Route | Entry::Method), "it needs a scope");
        if let Some((subject, schema)) = self.subject.as_ref().zip(self.schema.as_ref()) {
            let parameters: Vec<_> = schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, _)| name.as_str())
                .collect();
            let takes_any = parameters.is_empty() && schema["additionalProperties"] != false;
            let (is_known, known) =
                (takes_any || parameters.contains(&subject.as_str()), parameters.join(", "));
            require!(is_known, "the subject `{subject}` must be one of its parameters: {known}");
        }
        let takes_object = |schema: &Value| schema["type"] == "object";
        require!(
            entry != Entry::Tool || self.schema.as_ref().is_none_or(takes_object),
            "a tool's schema must have \"type\": \"object\""
        );
        check_documentation(&self.description, self.schema.as_ref(), schemas)
    }
}

impl AssetSpec {
    /// The `<name>` of `/__openclaw__/<name>/`.
    pub fn folder(&self) -> &str {
        self.path.strip_prefix(names::SHARED_ASSETS).unwrap_or_default().trim_end_matches('/')
    }
}

impl Registration {
    pub fn parse(plugin: &str, json: &str) -> Result<Self> {
        let parse = || -> Result<Self> {
            require!(json.len() <= MAX_BYTES, "the answer is over {} KiB", MAX_BYTES / KIB);
            let registration: Self = pegboard_protocol::parse(json)?;
            registration.check(plugin)?;
            Ok(registration)
        };
        let registration = parse().map_err(|error| {
            Fault::LoadFailed.error(names::printable(&error.message, 1_000)).at("register")
        })?;
        match registration.claims(plugin).into_iter().find(Claim::is_core) {
            Some(claim) => Err(claim.taken_by("the gateway itself")),
            None => Ok(registration),
        }
    }

    /// Everything but kinds and assets, with the export that answers for it.
    pub fn exports(&self) -> impl Iterator<Item = (Entry, &ExportSpec)> {
        let lists = [
            (Entry::Feed, &self.feeds),
            (Entry::Action, &self.actions),
            (Entry::Tool, &self.tools),
            (Entry::Presenter, &self.presenters),
            (Entry::Route, &self.routes),
            (Entry::Method, &self.methods),
        ];
        lists.into_iter().flat_map(|(entry, specs)| specs.iter().map(move |spec| (entry, spec)))
    }

    /// The exports that the component must have to keep its word.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let for_kinds = self.kinds.iter().flat_map(|_| [Entry::Prepare, Entry::Render, Entry::Message]);
        self.exports()
            .map(|(entry, _)| entry)
            .chain(for_kinds)
            .chain(self.tools.iter().filter(|tool| tool.planned == Some(true)).map(|_| Entry::Plan))
            .chain(self.events.iter().map(|_| Entry::Event))
    }

    pub fn offers(&self, plugin: &str) -> Vec<Offer> {
        let offer = |what: &str, name, description: &String| Offer {
            what: what.into(),
            name,
            description: Some(description.clone()).filter(|text| !text.is_empty()),
        };
        let kinds = self.kinds.iter().map(|kind| offer("kind", kind.wire_name(plugin), &kind.description));
        let exports = self
            .exports()
            .map(|(entry, spec)| offer(entry.noun(), spec.public_name(plugin, entry), &spec.description));
        kinds.chain(exports).collect()
    }

    /// The names that no other plugin may use, whether this one is enabled or not.
    pub fn claims(&self, plugin: &str) -> Vec<Claim> {
        let kinds = self.kinds.iter().map(|kind| Claim("kind", kind.wire_name(plugin)));
        let sources = self.kinds.iter().filter(|kind| kind.input == KindInput::Source);
        let sources = sources.map(|kind| Claim("kind", kind.name.clone()));
        let exports =
            self.exports().map(|(entry, spec)| Claim(entry.noun(), spec.public_name(plugin, entry)));
        let folders = self.assets.iter().map(|asset| Claim("asset folder", asset.folder().into()));
        kinds.chain(sources).chain(exports).chain(folders).collect()
    }

    fn check(&self, plugin: &str) -> Result<()> {
        let claims = self.claims(plugin);
        require!(claims.len() <= MAX_OFFERS, "a plugin may offer at most {MAX_OFFERS} things");
        let schemas = &mut schema::Size::default();
        for kind in &self.kinds {
            check_kind(plugin, kind, schemas).map_err(|error| error.at(format!("kind {:?}", kind.name)))?;
        }
        for (entry, spec) in self.exports() {
            spec.check(entry, schemas)
                .map_err(|error| error.at(format!("{} {:?}", entry.noun(), spec.name)))?;
        }
        for asset in &self.assets {
            require!(
                is_name(asset.folder(), "_-"),
                "assets {:?}: write {}<name>/",
                asset.path,
                names::SHARED_ASSETS
            );
        }
        let mut seen = HashSet::new();
        for claim in &claims {
            require!(seen.insert(claim), "the {} `{}` is registered twice", claim.0, claim.1);
        }
        Ok(())
    }
}

fn check_kind(plugin: &str, kind: &KindSpec, schemas: &mut schema::Size) -> Result<()> {
    let wire_name = kind.wire_name(plugin);
    let (owner, name) = wire_name.split_once(':').unwrap_or_default();
    require!(owner == plugin || owner == "session", "wireName must start with `{plugin}:` or `session:`");
    require!(
        is_lowercase_name(&kind.name, "._-") && is_lowercase_name(name, "._-"),
        "the name must be up to 63 lowercase letters, digits, `.`, `_` and `-`"
    );
    require!((1..=80).contains(&kind.label.chars().count()), "the label must be 1 to 80 characters");
    check_documentation(&kind.description, kind.schema.as_ref(), schemas)
}

fn check_documentation(description: &str, schema: Option<&Value>, schemas: &mut schema::Size) -> Result<()> {
    require!(
        description.len() <= MAX_DESCRIPTION_BYTES,
        "the description is over {} KiB",
        MAX_DESCRIPTION_BYTES / KIB
    );
    if let Some(schema) = schema {
        schema::compile(schema, schemas).map_err(|cause| Error::invalid(cause).at("schema"))?;
    }
    Ok(())
}

/// A sort of name, and the name.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Claim(&'static str, String);

impl Claim {
    fn is_core(&self) -> bool {
        let reserved = match self.0 {
            "kind" => names::CORE_KINDS,
            "tool" => names::CORE_TOOLS,
            "presenter" => names::CORE_PRESENTERS,
            "asset folder" => names::CORE_ASSET_FOLDERS,
            _ => &[],
        };
        reserved.contains(&self.1.as_str())
    }

    pub fn taken_by(&self, owner: &str) -> Error {
        Fault::NameTaken
            .error(format!("the {} `{}` belongs to {owner}; give it another name", self.0, self.1))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mistakes_are_named() {
        let kind = |wire_name| json!({ "name": "a", "label": "A", "input": "props", "wireName": wire_name });
        let paged =
            json!({ "name": "f", "subject": "page_name", "schema": { "properties": { "pageName": {} } } });
        let feed = |name, schema| json!({ "name": name, "schema": schema });
        let patterns = json!({ "allOf": vec![json!({ "pattern": "a" }); 40] });
        let closed = json!({ "name": "f", "subject": "page", "schema": { "additionalProperties": false } });
        let mistakes = [
            (json!({ "feeds": [feed("f", patterns.clone()), feed("g", patterns)] }), "64 patterns in all"),
            (json!({ "feeds": [feed("f", json!({ "pattern": "a".repeat(2_000) }))] }), "at most 1024 bytes"),
            (json!({ "feeds": [feed("f", json!({ "unevaluatedItems": false }))] }), "is not supported"),
            (json!({ "feeds": [closed] }), "must be one of its parameters"),
            (json!({ "feeds": [paged] }), "must be one of its parameters: pageName"),
            (json!({ "feeds": [{ "name": "f" }, { "name": "f" }] }), "`mine.f` is registered twice"),
            (json!({ "methods": [{ "name": "m" }] }), "it needs a scope"),
            (json!({ "routes": [{ "path": "../up", "scope": "operator.read" }] }), "the name must be"),
            (json!({ "kinds": [kind("theirs:a")] }), "wireName must start with `mine:`"),
            (json!({ "kinds": [kind("session:report")] }), "belongs to the gateway"),
            (json!({ "assets": [{ "path": "/app/" }] }), "write /__openclaw__/<name>/"),
            (json!({ "assets": [{ "path": "/__openclaw__/board/" }] }), "belongs to the gateway"),
        ];
        for (answer, expected) in mistakes {
            let message = Registration::parse("mine", &answer.to_string()).err().expect(expected).message;
            assert!(message.contains(expected), "{message}");
        }
    }
}
