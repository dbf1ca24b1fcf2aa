//! The shapes of names, and those that the gateway keeps for itself.

/// A plugin's id starts its method and feed names, so it cannot be the start of the gateway's own.
pub(crate) const CORE_IDS: &[&str] = &[
    "agent",
    "agents",
    "approvals",
    "audit",
    "auth",
    "board",
    "canvas-doc",
    "chat",
    "config",
    "connect",
    "cron",
    "device",
    "events",
    "exec",
    "files",
    "gateway",
    "health",
    "html",
    "inbox",
    "mcp",
    "models",
    "node",
    "openclaw",
    "operator",
    "pegboard",
    "plugin",
    "plugins",
    "prompt",
    "session",
    "sessions",
    "shutdown",
    "sources",
    "status",
    "stream",
    "system",
    "terminals",
    "tick",
    "tokens",
    "tools",
    "usage",
];
pub(crate) const CORE_KINDS: &[&str] = &["html", "session:report", "session:progress", "session:agents"];
pub(crate) const CORE_TOOLS: &[&str] = &[
    "show_widget",
    "dashboard",
    "sessions",
    "sessions_spawn",
    "subagents",
    "cron",
    "read",
    "write",
    "edit",
    "web_fetch",
    "exec",
];
pub(crate) const CORE_PRESENTERS: &[&str] = &["assistant_message"];
pub(crate) const CORE_ASSET_FOLDERS: &[&str] = &["board", "cap", "canvas"];

pub(crate) const SHARED_ASSETS: &str = "/__openclaw__/";

/// Up to 63 characters: a letter, then letters, digits and any of `marks`.
pub(crate) fn is_name(name: &str, marks: &str) -> bool {
    name.len() <= 63
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
}

pub(crate) fn is_lowercase_name(name: &str, marks: &str) -> bool {
    is_name(name, marks) && !name.contains(|next: char| next.is_ascii_uppercase())
}

/// Characters with which text could rewrite a terminal or reorder the words around it.
pub(crate) fn is_deceptive(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `limit` bytes of a plugin's text, safe to print.
pub(crate) fn printable(text: &str, limit: usize) -> String {
    let end = text.floor_char_boundary(limit);
    let kept = text[..end].replace("\r\n", "\n").replace(is_deceptive, "\u{fffd}");
    if end < text.len() { kept + "…" } else { kept }
}
