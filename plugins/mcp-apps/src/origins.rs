//! The origins that a view declares, in the form that a person can be asked about.

use pegboard_sdk::{Value, data};

const MAX_IN_A_LIST: usize = 32;
const MAX_PATH_BYTES: usize = 200;

#[data]
#[derive(Default, Clone)]
#[serde(default)]
pub struct Origins {
    pub connect_domains: Vec<String>,
    pub resource_domains: Vec<String>,
    pub frame_domains: Vec<String>,
    pub base_uri_domains: Vec<String>,
}

impl Origins {
    /// What is not one site, such as `*` or `https:`, is left out and so stays blocked.
    pub fn declared_in(csp: &Value) -> Self {
        let list = |name: &str| {
            let declared = csp[name].as_array().into_iter().flatten().filter_map(Value::as_str);
            let mut origins: Vec<_> = declared.filter_map(origin).take(MAX_IN_A_LIST).collect();
            origins.sort();
            origins.dedup();
            origins
        };
        Self {
            connect_domains: list("connectDomains"),
            resource_domains: list("resourceDomains"),
            frame_domains: list("frameDomains"),
            base_uri_domains: list("baseUriDomains"),
        }
    }
}

/// A path stays, since without it the app could reach more than it declared.
fn origin(declared: &str) -> Option<String> {
    let (scheme, rest) = declared.trim().split_once("://").unwrap_or(("https", declared.trim()));
    let (place, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (scheme, place, path) =
        (scheme.to_ascii_lowercase(), place.to_ascii_lowercase(), path.trim_end_matches('*'));
    let (host, port) = place.split_once(':').unwrap_or((&place, "0"));
    let name = host.strip_prefix("*.").filter(|name| name.contains('.')).unwrap_or(host);
    let is_word = |text: &str, marks: &[u8]| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
    };
    let is_origin = ["https", "wss", "http", "ws"].contains(&scheme.as_str())
        && host.len() <= 253
        && name.split('.').all(|label| is_word(label, b"-"))
        && is_word(port, b"")
        && port.parse::<u16>().is_ok();
    let is_path = path.len() <= MAX_PATH_BYTES && is_word(path, b"/-._~@%+");
    match path {
        "" => is_origin.then(|| format!("{scheme}://{place}")),
        _ => (is_origin && is_path).then(|| format!("{scheme}://{place}/{path}")),
    }
}
