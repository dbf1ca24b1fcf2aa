//! Slugs: any text gives a name that a widget and a tab may have.

#![no_main]

use pegboard_core::board::names::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in [slug(text), distinct_slug(text)] {
        let second = numbered(&name, |taken| taken == name);
        assert!(
            [&name, &second].iter().all(|name| is_widget_name(name) && check_tab_id(name).is_ok()),
            "{name}"
        );
    }
    assert_eq!(tab_id(&tab_id(text)), tab_id(text));
});
