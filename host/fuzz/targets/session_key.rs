//! Session keys: each has one spelling, which survives a path and a trip through a source.

#![no_main]

use pegboard_core::session::SessionKey;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, agent) = input.split_once('\n').map_or((input, None), |(text, agent)| (text, Some(agent)));
    let Ok(key) = SessionKey::parse(text, agent) else { return };
    assert_eq!(SessionKey::parse(key.as_str(), Some("other")).unwrap(), key);
    if let Some(agent) = agent.filter(|_| !text.trim().to_lowercase().starts_with("agent:")) {
        assert_eq!(key.agent(), agent.split('@').next().unwrap().to_lowercase());
    }
    let segment = key.path_segment().to_string();
    assert!(segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.%".contains(&byte)));
    assert_eq!(percent_encoding::percent_decode_str(&segment).decode_utf8().unwrap(), key.as_str());
    if let Ok(mirrored) = key.from_source("home") {
        assert_eq!((mirrored.source(), mirrored.at_source()), (Some("home"), key.to_string()));
        assert!(mirrored.is_reserved() && !mirrored.is_main());
    }
});
