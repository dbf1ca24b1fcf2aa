//! How words and tags are written in the full-text index, and in a query of it.

use pegboard_protocol::events::EventFilter;

use super::bit;

pub fn session_tag(session: i64) -> String {
    format!("session{session}")
}

pub fn filter_tag(filter: EventFilter) -> String {
    format!("filter{}", bit(filter))
}

/// Chinese, Japanese and Thai put no spaces between words, so each character counts as one and a word is a phrase.
pub fn spaced(text: String) -> String {
    let stands_alone = |character| matches!(character, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    if text.is_ascii() {
        return text;
    }
    let pad = |character| Some(' ').filter(|_| stands_alone(character));
    text.chars().flat_map(|character| [pad(character), Some(character), pad(character)]).flatten().collect()
}

/// Each word that was typed becomes a quoted phrase, so none is ever an operator. `None` if there are no words.
pub fn expression(text: &str, session: Option<i64>, filter: EventFilter) -> Option<String> {
    let typed =
        text.split(|character: char| character.is_whitespace() || character.is_control() || character == '"');
    let phrases: Vec<_> = typed
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(|word| format!("words:\"{}\"", spaced(word.into())))
        .collect();
    if phrases.is_empty() {
        return None;
    }
    // Side by side, unlike around AND, a phrase in which SQLite sees no word is passed over.
    let mut terms = vec![phrases.join(" ")];
    let tags = [session.map(session_tag), (filter != EventFilter::All).then(|| filter_tag(filter))];
    terms.extend(tags.into_iter().flatten().map(|tag| format!("tags:{tag}")));
    Some(terms.join(" AND "))
}
