//! A server's list, a page at a time.

use std::collections::HashSet;

use pegboard_sdk::{Result, Value, json, mcp};

const MAX_PAGES: usize = 100;

/// Reads `tools` or `resources` to the end, or until there `is_enough`.
pub fn list(server: &str, what: &str, is_enough: impl Fn(&[Value]) -> bool) -> Result<Vec<Value>> {
    let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
    for _ in 0..MAX_PAGES {
        let mut page: Value = mcp::request(server, &format!("{what}/list"), &params)?;
        items.extend(page[what].as_array_mut().into_iter().flatten().map(Value::take));
        // An empty cursor is a cursor too. A server that means the end by it sends it again.
        let cursor = page["nextCursor"].as_str().filter(|&cursor| cursors.insert(cursor.to_owned()));
        match cursor.filter(|_| !is_enough(&items)) {
            Some(cursor) => params = json!({ "cursor": cursor }),
            None => break,
        }
    }
    Ok(items)
}
