//! Lends its `browser` capability to a test, and has the least that a `stream` kind needs.

#[pegboard_sdk::plugin]
mod pilot {
    use std::time::Duration;

    use pegboard_sdk::browser::{self, Button, Command, Question, Showing, Tab};
    use pegboard_sdk::{Context, Prepared, Result, Value, json, scratch};

    const PATIENCE: Duration = Duration::from_secs(12);

    /// A tab that is named after its widget.
    #[kind(effect = "network", panel = "Cockpit")]
    fn screen(url: Option<&str>) -> Prepared {
        Prepared::stream(url)
    }

    #[message(kind = "screen")]
    fn show(message: Question, url: Option<&str>, context: Context) -> Result<Showing> {
        let name = context.widget.as_deref().unwrap_or("panel");
        if let Question::Button { id } = message {
            scratch::set(name, &(id == "land"))?;
            browser::view_changed(&context.session_key.unwrap_or_default(), context.widget.as_deref())?;
        }
        let button = |id: &str, label: &str| vec![Button { id: id.into(), label: label.into() }];
        if scratch::get(name)? == Some(true) {
            browser::close(name)?;
            return Ok(Showing {
                title: Some("Landed".into()),
                buttons: button("fly", "Fly"),
                ..Showing::default()
            });
        }
        let tab = Some(browser::open(name, url, None)?.name);
        Ok(Showing { tab, buttons: button("land", "Land"), ..Showing::default() })
    }

    #[method(scope = "operator.admin")]
    fn open(tab: &str, url: Option<&str>, profile: Option<&str>) -> Result<Tab> {
        browser::open(tab, url, profile)?;
        browser::settle(tab, PATIENCE)
    }

    #[method(scope = "operator.admin")]
    fn close(tab: &str) -> Result {
        browser::close(tab)
    }

    #[method(scope = "operator.admin")]
    fn tabs() -> Result<Vec<Tab>> {
        browser::tabs()
    }

    #[method(scope = "operator.admin")]
    fn send(tab: &str, method: &str, params: Value, session: Option<&str>, ms: Option<u64>) -> Result<Value> {
        let command = Command::new(method, params).in_session(session);
        Ok(match browser::send(tab, &[command], ms.map_or(PATIENCE, Duration::from_millis))?.remove(0) {
            Ok(result) => result.parse()?,
            Err(error) => json!({ "error": error }),
        })
    }

    #[method(scope = "operator.admin")]
    fn events(tab: &str, after: u64, method: &str) -> Result<Vec<Value>> {
        Ok(browser::events(tab, after, &[method], PATIENCE)?.into_iter().map(|event| event.params).collect())
    }

    /// Answers with what it is given.
    #[tool(effect = "read")]
    fn parrot(answer: Value) -> Value {
        answer
    }

    #[event(tab_closed)]
    fn lost(tab: &str, reason: &str) {
        pegboard_sdk::log::info(format!("{tab} {reason}"));
    }
}
