//! Keeps a server's variables, headers and keys out of what it says.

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
        Self::of(fields, names_a_key)
    }

    fn of(fields: &Fields, is_secret: impl Fn(&str) -> bool) -> Self {
        let mut values = Vec::new();
        for (name, written) in fields.private_values() {
            let Ok(value) = expand(written) else { continue };
            values.extend(password_in(&value));
            if is_secret(name) {
                let token = after_scheme(&value).map(String::from);
                // Logs are read a line at a time.
                values.extend(token.into_iter().chain(value.lines().map(String::from)));
            }
        }
        for (index, argument) in fields.args.iter().enumerate() {
            let flag =
                fields.args[..index].last().filter(|flag| flag.starts_with('-') && !flag.contains('='));
            let inline = argument.split_once(['=', ':']).filter(|(name, _)| !name.contains(['/', '@']));
            let named = flag.map(|flag| (flag.as_str(), argument.as_str())).into_iter().chain(inline);
            let keys = named.filter(|(name, value)| names_a_key(name) && !value.starts_with("--"));
            values.extend(keys.map(|(_, key)| after_scheme(key.trim()).unwrap_or(key.trim()).into()));
            values.extend(password_in(argument).or_else(|| password_in(inline?.1)));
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

fn names_a_key(name: &str) -> bool {
    let name = name.to_uppercase();
    let is_about_an_author = |word: &&str| matches!(*word, "AUTHOR" | "AUTHORS");
    let mut words = name.split(['_', '-']).filter(|word| !is_about_an_author(word));
    words.any(|word| word == "PAT" || TELLING_WORDS.iter().any(|telling| word.contains(telling)))
}

fn password_in(url: &str) -> Option<String> {
    url::Url::parse(url).ok()?.password().map(String::from)
}

/// The token in a value such as `Bearer TOKEN`.
fn after_scheme(value: &str) -> Option<&str> {
    value.split_once(' ').map(|(_, token)| token)
}
