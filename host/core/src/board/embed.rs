//! A document that hosts someone else's app. It runs before its grant, which opens the origins that the app declared.

use pegboard_protocol::{Result, require};
use serde::{Deserialize, Serialize};

use super::Widget;
use crate::text::quoted;

const MAX_SOURCES: usize = 32;
const MAX_PATH_BYTES: usize = 200;
const MAX_ASKS: usize = 8;
const MAX_ASK_BYTES: usize = 2_048;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Embed {
    /// The plugin's own words for the rights that it enforces itself.
    pub asks: Vec<String>,
    /// Origins for `fetch` and WebSockets.
    pub connect: Vec<String>,
    /// For scripts, styles, fonts, images and media.
    pub resources: Vec<String>,
    pub frames: Vec<String>,
    pub bases: Vec<String>,
}

impl Embed {
    pub fn checked(self) -> Result<Self> {
        let is_plain = |ask: &String| ask.len() <= MAX_ASK_BYTES && !ask.contains(char::is_control);
        require!(
            self.asks.len() <= MAX_ASKS && self.asks.iter().all(is_plain),
            "embed.asks: give at most {MAX_ASKS} lines of {MAX_ASK_BYTES} bytes"
        );
        for (_, sources) in self.lists() {
            require!(sources.len() <= MAX_SOURCES, "embed: a list may have {MAX_SOURCES} origins");
            for source in sources {
                require!(
                    is_source(source),
                    "embed: {} is not an origin such as https://*.example.com",
                    quoted(source)
                );
            }
        }
        Ok(self)
    }

    /// Each list, with what it allows.
    pub fn lists(&self) -> [(&'static str, &[String]); 4] {
        [
            ("Send data to and load data from", &self.connect),
            ("Load scripts, styles, fonts and media from", &self.resources),
            ("Show pages from", &self.frames),
            ("Resolve its links against", &self.bases),
        ]
    }

    pub fn in_plain_words(&self) -> impl Iterator<Item = String> {
        let used = self.lists().into_iter().filter(|(_, sources)| !sources.is_empty());
        self.asks
            .iter()
            .cloned()
            .chain(used.map(|(words, sources)| format!("{words} {}", sources.join(", "))))
    }
}

/// `scheme://[*.]host[:port][/path]`, with nothing that could widen or break out of a response header.
fn is_source(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let (place, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (host, port) = place.split_once(':').unwrap_or((place, "0"));
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    let name = host.strip_prefix("*.").filter(|name| name.contains('.')).unwrap_or(host);
    matches!(scheme, "https" | "wss" | "http" | "ws")
        && host.len() <= 253
        && name.split('.').all(is_label)
        && port.bytes().all(|b| b.is_ascii_digit())
        && port.parse::<u16>().is_ok()
        && path.len() <= MAX_PATH_BYTES
        && path.bytes().all(|b| b.is_ascii_alphanumeric() || b"/-._~@%+".contains(&b))
}

impl Widget {
    pub fn embed(&self) -> Option<&Embed> {
        self.grant.as_ref()?.embed.as_ref()
    }

    /// What its app may reach now, which is nothing before the grant.
    pub fn embed_now(&self) -> Option<Embed> {
        self.embed().map(|embed| if self.granted().is_some() { embed.clone() } else { Embed::default() })
    }
}
