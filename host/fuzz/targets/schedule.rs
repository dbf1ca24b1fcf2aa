//! Schedules: each next run is later than the last, and can be put in words.

#![no_main]

use pegboard_core::cron::Times;

const NOW: i64 = 1_800_000_000_000;

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(times) = pegboard_protocol::parse(json).and_then(|schedule| Times::of(&schedule, NOW)) else {
        return;
    };
    assert!(!times.in_words().is_empty());
    let Ok(first) = times.first(NOW) else { return };
    assert!(times.after(first).is_none_or(|second| second > first));
});
