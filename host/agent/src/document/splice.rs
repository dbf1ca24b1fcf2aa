//! Changing parts of a text and keeping the rest as it was written.

use std::ops::Range;

/// Text that takes the place of a range of the source.
pub type Splice = (Range<usize>, String);

/// Of splices that overlap, the one that starts first is made.
pub fn apply(source: String, mut splices: Vec<Splice>) -> String {
    if splices.is_empty() {
        return source;
    }
    splices.sort_by_key(|(range, _)| range.start);
    let (mut changed, mut copied) = (String::with_capacity(source.len()), 0);
    for (range, text) in splices {
        if let Some(between) = source.get(copied..range.start) {
            changed.extend([between, &text]);
            copied = range.end;
        }
    }
    changed + &source[copied..]
}
