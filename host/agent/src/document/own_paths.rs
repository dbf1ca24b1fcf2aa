//! Paths from the gateway's root that a document loads. Behind a proxy at a sub-path they would lead elsewhere.

const STARTS: [&str; 3] = ["/plugins/", "/__openclaw__/", "/app/libraries/"];
/// What comes before a path that is shown, or put after an address.
const NOT_LOADED_AFTER: [&str; 4] = ["+", "textContent", "innerText", "writeText"];

pub(super) fn may_be_in(html: &str) -> bool {
    STARTS.iter().any(|start| html.contains(start))
}

/// Where each begins, in an attribute, a stylesheet or a script.
pub(super) fn find(text: &str, is_code: bool) -> impl Iterator<Item = usize> {
    STARTS.iter().flat_map(move |start| text.match_indices(start)).filter_map(move |(at, start)| {
        let (before, after) = (&text[..at], &text[at + start.len()..]);
        let after_name = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        let is_public = start != "/plugins/" || after_name.starts_with("/assets/");
        let is_whole = match before.strip_suffix(['"', '\'', '`']) {
            Some(lead) => {
                let lead = lead.trim_end_matches(['(', '=', ' ', '\t', '\r', '\n']);
                !NOT_LOADED_AFTER.iter().any(|word| lead.ends_with(word))
            }
            None if is_code => before.ends_with("url("),
            None => before.chars().next_back().is_none_or(|c| c.is_whitespace() || "(,".contains(c)),
        };
        (is_public && is_whole).then_some(at)
    })
}
