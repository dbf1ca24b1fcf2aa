//! A board's file: what is read is written back the same, and mending breaks no report that was right.

#![no_main]

#[path = "../../agent/src/slips.rs"]
mod slips;

use pegboard_core::board::{file, report};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(value) = serde_json::from_str::<Value>(text) else { return };
    let Ok(board) = file::read(&value) else { return };
    let written = json!(board);
    assert_eq!(json!(file::read(&written).unwrap()), written);
    for widget in written["widgets"].as_array().unwrap() {
        let mut props = widget["content"]["props"].clone();
        let was_right = report::check(&props).is_ok();
        slips::mend_report(&mut props);
        assert!(!was_right || report::check(&props).is_ok(), "{props}");
    }
});
