//! Keeps a server's variables and headers out of what it says.

use std::cmp::Reverse;

use serde_json::Value;

use super::spec::{Fields, expand};

const MARK: &str = "[secret]";
/// Anything shorter would match ordinary words.
const MIN_BYTES: usize = 8;
const TELLING_WORDS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL", "COOKIE"];

/// The longest first, since one may contain another.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    /// For logs and errors.
    pub fn all(fields: &Fields) -> Self {
        Self::of(fields, |_| true)
    }

    /// For results, where hiding a value such as a folder's path would spoil them.
    pub fn named_like_keys(fields: &Fields) -> Self {
        Self::of(fields, |name| {
            let name = name.to_uppercase();
            name.ends_with("_PAT") || TELLING_WORDS.iter().any(|word| name.contains(word))
        })
    }

    fn of(fields: &Fields, is_secret: impl Fn(&str) -> bool) -> Self {
        let mut values = Vec::new();
        for (name, written) in fields.private_values() {
            let Ok(value) = expand(written) else { continue };
            values.extend(url::Url::parse(&value).ok().and_then(|url| url.password().map(String::from)));
            if is_secret(name) {
                let token =
                    value.split_once(' ').filter(|_| fields.url.is_some()).map(|(_, token)| token.into());
                // Logs are read a line at a time.
                values.extend(token.into_iter().chain(value.lines().map(String::from)));
            }
        }
        if let Some(url) = &fields.url {
            values.extend(url.password().map(String::from));
            values
                .extend(url.query_pairs().filter(|(name, _)| is_secret(name)).map(|(_, value)| value.into()));
            values.extend(url.query().filter(|query| is_secret(query)).map(String::from));
        }
        values.retain(|value| value.len() >= MIN_BYTES);
        values.sort_by_key(|value| Reverse(value.len()));
        Self(values)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text: String, secret| text.replace(secret, MARK))
    }

    pub fn hide_in(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_in(field)),
            _ => {}
        }
    }
}
