//! OpenClaw stores a widget inside a page that holds its own policy, theme and bridge. We serve it with ours.

const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none';"#;
const SCRIPT_BEGINS: &str = "<script>(()=>{if(!window.parent||window.parent===window";
const SCRIPT_ENDS: &str = "</script>";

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
    code.strip_prefix(SCRIPT_BEGINS)?.split_once(SCRIPT_ENDS).filter(|it| it.0.contains("openclaw:widget-"))
}
