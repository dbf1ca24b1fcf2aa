//! A widget's HTML as it is served. The stored bytes, which a grant covers, stay as they are, and so does every line's number.

mod addresses;
mod libraries;
pub mod loops;
mod own_paths;

use std::ops::Range;

pub use addresses::notes;

/// Text that takes the place of a range of the source.
type Splice = (Range<usize>, String);

/// Points the chart libraries' addresses at the gateway, disarms preconnects and guards the loops.
/// Every path on the gateway then starts with `way_to_root`.
pub async fn runnable(html: String, granted: &[String], way_to_root: &str) -> String {
    let mut splices = addresses::redirections(&html, granted, way_to_root);
    splices.extend(addresses::without_preconnects(&html));
    splices.extend(loops::guards(&html).await);
    if splices.is_empty() {
        return html;
    }
    splices.sort_by_key(|(range, _)| range.start);
    let (mut served, mut copied) = (String::with_capacity(html.len()), 0);
    for (range, text) in splices {
        if let Some(between) = html.get(copied..range.start) {
            served.extend([between, &text]);
            copied = range.end;
        }
    }
    served + &html[copied..]
}
