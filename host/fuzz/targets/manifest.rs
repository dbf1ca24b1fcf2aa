//! plugin.toml: how it was saved changes nothing, it survives being stored, and no refusal can steer a terminal.

#![no_main]

#[path = "../../runtime/src/address.rs"]
mod address;
#[path = "../../runtime/src/fault.rs"]
mod fault;
#[path = "../../runtime/src/limits.rs"]
mod limits;
#[path = "../../runtime/src/manifest/mod.rs"]
mod manifest;
#[path = "../../runtime/src/names.rs"]
mod names;

use manifest::Manifest;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Manifest::parse(text) {
        Ok(manifest) => {
            let stored = json!(manifest);
            assert_eq!(json!(serde_json::from_value::<Manifest>(stored.clone()).unwrap()), stored);
            let resaved = format!(
                "\u{feff}{}",
                text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\n', "\r\n")
            );
            assert_eq!(
                json!(Manifest::parse(&resaved).unwrap()),
                json!(Manifest::parse(&text.replace("\r\n", "\n")).unwrap())
            );
        }
        Err(refusal) => assert!(!refusal.message.contains(names::is_deceptive), "{refusal:?}"),
    }
});
