//! The shape of what a widget may ask to reach.

use pegboard_protocol::board::Declared;
use pegboard_protocol::{Error, Result, require};
use url::Url;

use crate::text::quoted;

/// Granted for one job at a time, as `cron.trigger:<jobId>`.
pub const CRON_TRIGGER: &str = "cron.trigger";

const MAX_ORIGINS: usize = 32;
const MAX_TOOLS: usize = 64;
const MAX_TOOL_BYTES: usize = 269;

/// Checks a declaration, and sorts it so that equal ones compare equal.
pub fn normalize(mut declared: Declared) -> Result<Declared> {
    require!(declared.net_origins.len() <= MAX_ORIGINS, "netOrigins: ask for at most {MAX_ORIGINS}");
    require!(declared.tools.len() <= MAX_TOOLS, "tools: ask for at most {MAX_TOOLS}");
    for origin in &mut declared.net_origins {
        *origin = exact_origin(origin).map_err(|error| error.at("netOrigins"))?;
    }
    for tool in &declared.tools {
        // Printable ASCII, so that a subject cannot pass for other words on an approval card.
        let is_plain =
            (1..=MAX_TOOL_BYTES).contains(&tool.len()) && tool.bytes().all(|b| b.is_ascii_graphic());
        require!(is_plain, "tools: {} is not a name such as \"health\" or \"prompt\"", quoted(tool));
        require!(tool != CRON_TRIGGER, "tools: name the job, as in \"{CRON_TRIGGER}:<jobId>\"");
    }
    for list in [&mut declared.net_origins, &mut declared.tools] {
        list.sort();
        list.dedup();
    }
    Ok(declared)
}

/// `https://host[:port]`, with nothing that could widen or break out of a response header.
fn exact_origin(text: &str) -> Result<String> {
    let origin = https_origin(text)?;
    require!(
        Url::parse(text).is_ok_and(|url| url.as_str().strip_suffix('/') == Some(&origin)),
        "{} is more than an origin; ask for {origin:?}",
        quoted(text)
    );
    Ok(origin)
}

/// The origin of an HTTPS URL.
pub fn https_origin(text: &str) -> Result<String> {
    web_origin(text).ok().filter(|origin| origin.starts_with("https:")).ok_or_else(|| {
        let example = "https://api.example.com";
        Error::invalid(format!("{} must be HTTPS with one exact host, such as {example}", quoted(text)))
    })
}

/// The origin of an HTTP or HTTPS URL.
pub fn web_origin(text: &str) -> Result<String> {
    let is_plain_host = |host: &str| {
        host.len() <= 253 && host.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._[]:".contains(&b))
    };
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.host_str().is_some_and(is_plain_host))
        .map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| Error::invalid(format!("{} must be an http:// or https:// address", quoted(text))))
}

pub(super) fn is_within(narrow: &Declared, wide: &Declared) -> bool {
    narrow.net_origins.iter().all(|origin| wide.net_origins.contains(origin))
        && narrow.tools.iter().all(|tool| wide.tools.contains(tool))
}

/// Splits `name:subject`.
pub fn split_subject(tool: &str) -> (&str, Option<&str>) {
    tool.split_once(':').map_or((tool, None), |(name, subject)| (name, Some(subject)))
}
