//! Short texts: checking those that name and title things, and wording messages.

use pegboard_protocol::{Result, require};

/// Requires `min` to `max` characters.
pub fn check_length(field: &str, text: &str, min: usize, max: usize) -> Result<()> {
    let length = text.chars().count();
    require!((min..=max).contains(&length), "{field} must have {min} to {max} characters, not {length}");
    Ok(())
}

/// Quotes what a caller sent, cut short enough for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Other people's text, as one line that cannot steer a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Such as "1 widget" and "2 widgets".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Lists the choices for an error message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
