//! Reading HTML without rewriting it.

use lol_html::{HtmlRewriter, Settings};

/// A test that spares most documents a `scan`. `word` is in lower case.
pub fn mentions(html: &str, word: &str) -> bool {
    html.to_ascii_lowercase().contains(word)
}

/// Runs the handlers over the HTML.
pub fn scan(html: &str, handlers: Settings) {
    let mut reader = HtmlRewriter::new(handlers.with_strict(false), |_: &[u8]| {});
    // With no limit and no handler that fails, reading cannot.
    let _ = reader.write(html.as_bytes()).and_then(|()| reader.end());
}
