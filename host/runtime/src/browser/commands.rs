//! The DevTools commands that a plugin may send. None reaches files, cookies, downloads or other targets.

use pegboard_protocol::{Result, parse, require};
use serde_json::Value;
use url::Url;

use super::chromium::BLANK;
use super::pipe::text;

const ALLOWED: &[(&str, &str)] = &[
    (
        "Accessibility",
        "disable enable getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode queryAXTree",
    ),
    (
        "DOM",
        "describeNode disable enable focus getAttributes getBoxModel getContentQuads getDocument getFrameOwner \
         getNodeForLocation getOuterHTML querySelector querySelectorAll requestNode resolveNode scrollIntoViewIfNeeded",
    ),
    ("DOMSnapshot", "captureSnapshot"),
    ("Input", "dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent imeSetComposition insertText"),
    (
        "Page",
        "addScriptToEvaluateOnNewDocument captureScreenshot createIsolatedWorld getFrameTree getLayoutMetrics \
         getNavigationHistory handleJavaScriptDialog navigate navigateToHistoryEntry reload \
         removeScriptToEvaluateOnNewDocument stopLoading",
    ),
    (
        "Runtime",
        "addBinding awaitPromise callFunctionOn disable enable evaluate getProperties releaseObject \
         releaseObjectGroup removeBinding",
    ),
];

/// Bits of an input event's `modifiers`.
const CONTROL_OR_META: u8 = 2 | 4;
const SHIFT: u8 = 8;
const INSERT: u8 = 45;

pub(crate) struct Command {
    pub(super) method: String,
    pub(super) params: Value,
    pub(super) session: Option<String>,
}

impl Command {
    pub(super) fn new(method: &str, params: Value) -> Self {
        Self { method: method.into(), params, session: None }
    }

    pub fn check(method: String, params: &str, session: Option<String>) -> Result<Self> {
        let (domain, name) = method.split_once('.').unwrap_or_default();
        let names = ALLOWED.iter().filter(|(allowed, _)| *allowed == domain);
        require!(
            names.flat_map(|(_, names)| names.split(' ')).any(|allowed| allowed == name),
            "{method:.80} is not among the DevTools commands that a plugin may send"
        );
        let params: Value = parse(params)?;
        require!(params.is_object(), "the params of {method} must be a JSON object");
        if method == "Page.navigate" {
            check_url(text(&params["url"]))?;
        }
        // With it, a key that the page leaves alone goes on to the browser's own shortcuts.
        require!(params.get("nativeVirtualKeyCode").is_none(), "leave out nativeVirtualKeyCode");
        let command = Self { method, params, session };
        require!(!command.pastes(), "the browser's clipboard cannot be pasted; type the text instead");
        Ok(command)
    }

    /// All contexts of a process share one clipboard, and one selection for the middle button to paste.
    pub(super) fn pastes(&self) -> bool {
        let params = &self.params;
        if self.method != "Input.dispatchKeyEvent" {
            return self.method == "Input.dispatchMouseEvent" && params["button"] == "middle";
        }
        // Chromium packs the two into one number, so either could stand in for the other if it were larger.
        let byte = |name| params.get(name).map_or(Some(0), |given| u8::try_from(given.as_u64()?).ok());
        let is_shortcut = match (byte("windowsVirtualKeyCode"), byte("modifiers")) {
            (Some(b'V'), Some(modifiers)) if modifiers & CONTROL_OR_META != 0 => true,
            (Some(INSERT), Some(modifiers)) if modifiers & SHIFT != 0 => true,
            (Some(_), Some(_)) => params["key"] == "Paste",
            _ => true,
        };
        let mut editing = params["commands"].as_array().into_iter().flatten();
        is_shortcut || editing.any(|name| text(name).to_ascii_lowercase().contains("paste"))
    }
}

/// Where it leads is the proxy's business.
pub(super) fn check_url(url: &str) -> Result<()> {
    let is_web = Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    require!(is_web || url == BLANK, "the browser opens only http:// and https:// addresses, not {url:.80}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_page_is_within_reach() {
        let allows = |method: &str, params| Command::check(method.into(), params, None).is_ok();
        assert!(
            allows("Runtime.evaluate", "{}") && allows("Page.navigate", r#"{"url":"https://example.com"}"#)
        );
        for method in [
            "DOM.setFileInputFiles",
            "Network.getAllCookies",
            "Target.getTargets",
            "Page.setDownloadBehavior",
            "Page.",
        ] {
            assert!(!allows(method, "{}"), "{method}");
        }
        for params in [r#"{"url":"file:///"}"#, r#"{"url":"view-source:https://example.com"}"#, "{}"] {
            assert!(!allows("Page.navigate", params), "{params}");
        }
    }
}
