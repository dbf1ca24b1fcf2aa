//! The URLs that a tab may be sent to. The gateway's policy then decides which addresses it reaches.

use pegboard_sdk::{Failure, Result};
use url::Url;

const MAX_CHARACTERS: usize = 2048;

/// The URL as a browser reads it, so that the origin a person accepts is the one that loads.
pub fn web_url(field: &str, text: &str) -> Result<Url> {
    let refuse = |rule: &str| Failure::invalid(format!("{field} {rule}."));
    let url = parse_web(text).ok_or_else(|| refuse("must be a full http:// or https:// URL"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse("must not hold a username or password. Sign in on the page instead"));
    }
    if text.chars().count() > MAX_CHARACTERS {
        return Err(refuse(&format!("may have at most {MAX_CHARACTERS} characters")));
    }
    Ok(url)
}

pub fn parse_web(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
