//! Offers the things whose names all plugins share: tools, a presenter, a source kind and an asset path.

/// Tests overwrite `calm` in the built component, to get one that fails while it registers.
static MOOD: &str = "mood=calm";

fn greeting_description() -> &'static str {
    match &std::hint::black_box(MOOD)[5..] {
        "spin" => loop {
            std::hint::black_box(());
        },
        "fail" => {
            pegboard_sdk::log::error("the butler has lost his gloves");
            panic!("no gloves")
        }
        _ => "Greets.",
    }
}

#[pegboard_sdk::plugin(assets = "/__openclaw__/pantry/")]
mod butler {
    use pegboard_sdk::{Context, Prepared, Value, changes, json};

    #[feed(cache_ms = 0, description = crate::greeting_description())]
    fn hello() -> &'static str {
        "Good morning"
    }

    /// Announces a guest.
    #[tool(effect = "read")]
    fn call_butler(guest: String, context: Context) -> String {
        format!("{guest} is waiting in {}", context.session_key.unwrap_or_default())
    }

    /// States no effect, so it needs approval.
    #[tool]
    fn pay_butler() -> &'static str {
        "Thank you"
    }

    /// Has the name of a tool that model providers offer themselves.
    #[tool(effect = "read")]
    fn web_search() -> &'static str {
        "I shall enquire"
    }

    /// Shows or hides the tool.
    #[method(scope = "operator.admin")]
    fn duty(on: bool) {
        changes::offer_tool("call_butler", on);
    }

    /// Carries a widget in on a tray.
    #[presenter]
    fn silver_tray(#[params] widget: Value) -> Value {
        json!({ "onTray": widget["title"] })
    }

    /// States no effect, so it needs a grant.
    #[kind(source)]
    fn errand(text: String) -> String {
        pegboard_sdk::html::escape(&text)
    }

    /// A note, in capitals.
    #[kind(label = "Memo", effect = "read", source)]
    fn memo(text: String) -> Prepared {
        let text = text.to_uppercase();
        Prepared::html(pegboard_sdk::html::escape(&text)).content(text).note("Written out in capitals.")
    }
}
