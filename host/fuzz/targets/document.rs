//! A widget's HTML as it is served: every line keeps its number, and no preconnect is left.

#![no_main]

#[path = "../../agent/src/document/addresses.rs"]
mod addresses;
#[path = "../../agent/src/document/libraries.rs"]
mod libraries;
#[path = "../../agent/src/document/own_paths.rs"]
mod own_paths;
#[path = "../../agent/src/scan.rs"]
mod scan;
#[path = "../../agent/src/document/splice.rs"]
mod splice;

libfuzzer_sys::fuzz_target!(|html: &str| {
    let mut splices = addresses::redirections(html, &[], "..");
    splices.extend(addresses::without_preconnects(html));
    let served = splice::apply(html.into(), splices);
    assert_eq!(served.matches('\n').count(), html.matches('\n').count());
    assert!(addresses::without_preconnects(&served).is_empty(), "{served}");
    addresses::notes(html, &["https://example.com".into()]);
});
