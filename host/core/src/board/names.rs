//! The names of widgets and tabs.

use pegboard_protocol::{Result, require};
use sha2::{Digest, Sha256};

use crate::text::{check_length, quoted};

const MAX_WIDGET_NAME: usize = 64;
const MAX_TAB_ID: usize = 40;

fn is_made_of(text: &str, max: usize, punctuation: &[u8]) -> bool {
    let allowed = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || punctuation.contains(&b);
    (1..=max).contains(&text.len()) && text.bytes().all(allowed)
}

pub fn is_widget_name(name: &str) -> bool {
    is_made_of(name, MAX_WIDGET_NAME, b"._-") && name.as_bytes()[0].is_ascii_alphanumeric()
}

fn is_tab_id(id: &str) -> bool {
    is_made_of(id, MAX_TAB_ID, b"-")
}

pub fn check_widget_name(name: &str) -> Result<()> {
    require!(
        is_widget_name(name),
        "name: {} must be 1 to {MAX_WIDGET_NAME} of a-z, 0-9, '.', '_' and '-', starting with a letter or digit; try {:?}",
        quoted(name),
        slug(name)
    );
    Ok(())
}

pub fn check_tab_id(id: &str) -> Result<()> {
    require!(
        is_tab_id(id),
        "tabId: {} must be 1 to {MAX_TAB_ID} of a-z, 0-9 and '-'; try {:?}",
        quoted(id),
        slug(id)
    );
    Ok(())
}

pub fn check_title(title: &str) -> Result<()> {
    check_length("title", title, 1, 80)
}

/// Makes a title into a name that suits both a widget and a tab. It may drop punctuation, but never letters.
pub fn slug(text: &str) -> String {
    slug_dropping(text, |c| !c.is_alphanumeric())
}

/// Makes a text that was given as a name into one. Texts share it only if they differ in case or separators.
pub fn distinct_slug(text: &str) -> String {
    slug_dropping(text, |c| c.is_whitespace() || matches!(c, '-' | '_'))
}

/// Ends in the text's fingerprint if it is cut, or loses a character that it may not drop.
fn slug_dropping(text: &str, may_drop: fn(char) -> bool) -> String {
    let lower = text.to_ascii_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    if is_tab_id(&slug) && text.chars().all(|c| c.is_ascii_alphanumeric() || may_drop(c)) {
        return slug;
    }
    let mark = fingerprint(text);
    let start = slug[..slug.len().min(MAX_TAB_ID - mark.len() - 1)].trim_end_matches('-');
    if start.is_empty() { mark } else { format!("{start}-{mark}") }
}

/// The id for a tab that a model names.
pub fn tab_id(wanted: &str) -> String {
    if is_tab_id(wanted) { wanted.into() } else { distinct_slug(wanted) }
}

/// The name with the first number that makes it free. It suits both a widget and a tab.
pub fn numbered(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    (2..).map(|number| format!("{name:.36}-{number}")).find(|name| !is_taken(name)).unwrap_or_default()
}

/// Tells apart two texts that have the same slug.
pub fn fingerprint(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..4])
}
