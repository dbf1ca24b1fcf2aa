//! OpenClaw's page around a widget: what an author wrote comes out of it whole.

#![no_main]

#[path = "../../openclaw/src/json.rs"]
mod json;
#[path = "../../openclaw/src/wrapper.rs"]
mod wrapper;

const BEFORE: &str =
    r#"<head><meta http-equiv="Content-Security-Policy" content="default-src 'none';"></head><body>"#;
const BRIDGE: &str =
    "<script>(()=>{if(!window.parent||window.parent===window)return;'openclaw:widget-size'})()</script>";

libfuzzer_sys::fuzz_target!(|html: &str| {
    wrapper::document(html);
    assert!(html.contains(wrapper::unwrap(html)));
    if !html.contains("openclaw:widget-") {
        assert_eq!(wrapper::unwrap(&format!("{BEFORE}{BRIDGE}{html}{BRIDGE}</body></html>\r\n")), html);
    }
});
