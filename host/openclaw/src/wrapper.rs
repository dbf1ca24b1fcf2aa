//! OpenClaw stores a widget inside a page that holds its own policy, theme and bridge. We serve it with ours.

use pegboard_protocol::board_requests::Content;
use serde_json::Value;

use crate::json::{self, Fields};

const A2UI_BEGINS: &str = "<script>globalThis.openclawA2UIBoot=";
const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none';"#;
const SCRIPT_BEGINS: &str = "<script>(()=>{if(!window.parent||window.parent===window";
const SCRIPT_ENDS: &str = "</script>";

/// A chat's document. One that only starts OpenClaw's A2UI renderer becomes the messages that it holds.
pub fn document(html: &str) -> Content {
    let html = unwrap(html);
    let boot = html.strip_prefix(A2UI_BEGINS).and_then(|rest| rest.split_once(";</script>"));
    match boot.and_then(|(boot, _)| json::parse::<Value>(boot).ok()?.word::<Vec<Value>>("messages")) {
        Some(messages) => {
            let source = messages.iter().map(|message| format!("{message}\n")).collect();
            Content::Registered { content_kind: "a2ui".into(), source }
        }
        None => Content::Html { html: html.into() },
    }
}

/// What the widget's author wrote. HTML that is not in the wrapper comes back whole.
pub fn unwrap(html: &str) -> &str {
    let html = html.trim_start_matches('\u{feff}');
    inside(html).unwrap_or(html)
}

fn inside(html: &str) -> Option<&str> {
    let (head, body) = html.split_once("</head><body")?;
    let whole = body.split_once('>')?.1.trim_end().strip_suffix("</body></html>")?;
    let mut code = whole;
    while let Some((_, rest)) = leading_script(code) {
        code = rest;
    }
    // Earlier releases measured the height with a script after the widget.
    let last =
        code.rfind(SCRIPT_BEGINS).filter(|&at| leading_script(&code[at..]).is_some_and(|it| it.1.is_empty()));
    code = &code[..last.unwrap_or(code.len())];
    (head.contains(POLICY) && code.len() < whole.len()).then_some(code)
}

fn leading_script(code: &str) -> Option<(&str, &str)> {
    let is_the_bridge = |script: &str| script.contains("openclaw:widget-") && !script.contains(SCRIPT_BEGINS);
    code.strip_prefix(SCRIPT_BEGINS)?.split_once(SCRIPT_ENDS).filter(|it| is_the_bridge(it.0))
}
