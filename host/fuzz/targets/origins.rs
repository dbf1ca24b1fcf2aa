//! Origins and allow-lists: what passes is stable, exact, and cannot break out of a response header.

#![no_main]

#[path = "../../runtime/src/address.rs"]
mod address;

use address::Zone;
use pegboard_core::board::{Embed, reach};
use pegboard_protocol::board::Declared;
use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_one_source =
        |source: &str| source.bytes().all(|b| b.is_ascii_graphic() && !b";,'\"()\\".contains(&b));
    if let Ok(declared) = reach::normalize(Declared { net_origins: vec![text.into()], tools: Vec::new() }) {
        let origin = &declared.net_origins[0];
        assert!(is_one_source(origin) && !origin.contains('*') && origin.starts_with("https://"));
        assert_eq!(Url::parse(origin).unwrap().origin(), Url::parse(text).unwrap().origin());
        assert_eq!(reach::normalize(declared.clone()).unwrap(), declared);
    }
    if (Embed { connect: vec![text.into()], ..Embed::default() }).checked().is_ok() {
        assert!(is_one_source(text) && !text.replacen("://*.", "", 1).contains('*'));
    }
    if let Ok(url) = address::grantable(text) {
        let (origin, zone) = (address::origin_of(&url), Zone::named_by(&url));
        assert!(zone == Zone::Private || (zone == Zone::Public && url.scheme() == "https"));
        assert_eq!(Zone::named_by(&address::grantable(&origin).unwrap()), zone);
    }
});
