//! Reading JSON that JavaScript wrote, whose shapes change from release to release.

use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// A string that JavaScript cut in the middle of an emoji is written with half of a pair, which is not Unicode.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
            (Some(0xD800..0xE000), _) => (6, Some("\\ufffd")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// Fields that are missing, empty or of another type read as `None`.
pub trait Fields {
    fn text(&self, name: &str) -> Option<&str>;
    /// Moves it out, which spares a long text a copy.
    fn take_text(&mut self, name: &str) -> Option<String>;
    fn take_field(&mut self, name: &str) -> Value;
    /// Epoch milliseconds, from a number or from ISO 8601.
    fn time(&self, name: &str) -> Option<i64>;
    fn count(&self, name: &str) -> u64;
    fn word<T: DeserializeOwned>(&self, name: &str) -> Option<T>;
}

/// Far above any real count. It keeps sums from overflowing.
const MAX_COUNT: f64 = 1e12;

impl Fields for Value {
    fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str().filter(|text| !text.trim().is_empty())
    }

    fn take_text(&mut self, name: &str) -> Option<String> {
        match self.take_field(name) {
            Value::String(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    fn take_field(&mut self, name: &str) -> Value {
        self.get_mut(name).map(Value::take).unwrap_or_default()
    }

    fn time(&self, name: &str) -> Option<i64> {
        let time = match self.get(name)? {
            Value::String(text) => text.parse().ok()?,
            number => jiff::Timestamp::from_millisecond(number.as_f64()? as i64).ok()?,
        };
        Some(time.as_millisecond()).filter(|&time| time > 0)
    }

    fn count(&self, name: &str) -> u64 {
        self[name].as_f64().unwrap_or(0.0).min(MAX_COUNT) as u64
    }

    fn word<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.get(name)?).ok()
    }
}
