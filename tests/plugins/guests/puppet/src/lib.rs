//! Does whatever its caller lists, well-behaved or not. It claims no shared name, so it installs under any id.

mod steps;

#[pegboard_sdk::plugin]
mod puppet {
    use pegboard_sdk::route::{Request, Response};
    use pegboard_sdk::{Context, Prepared, Result, Value, json, log, random, scratch, storage};

    use crate::steps::{Step, perform};

    /// Performs steps for a client.
    #[method(scope = "operator.write")]
    fn run(steps: Vec<Step>) -> Result<Vec<Value>> {
        perform(steps)
    }

    /// Performs steps as a feed.
    #[feed(cache_ms = 0)]
    fn look(steps: Vec<Step>) -> Result<Vec<Value>> {
        perform(steps)
    }

    /// Performs steps as an action.
    #[action]
    fn act(steps: Vec<Step>) -> Result<Vec<Value>> {
        perform(steps)
    }

    /// Gives another answer each time that it really runs.
    #[feed(subject = "topic", cache_ms = 600_000)]
    fn shared(topic: String, steps: Option<Vec<Step>>) -> Result<Value> {
        perform(steps.unwrap_or_default())?;
        Ok(json!({ "topic": topic, "run": random::bytes(8) }))
    }

    /// Says which widget is reading.
    #[feed(per_widget, cache_ms = 600_000)]
    fn reader(context: Context) -> Option<String> {
        context.widget
    }

    /// Shows a word, after performing steps.
    #[kind(label = "Word", effect = "read")]
    fn word(word: String, steps: Option<Vec<Step>>, notes: Option<Vec<String>>) -> Result<Prepared> {
        perform(steps.unwrap_or_default())?;
        let html = format!("<p>{}</p>", pegboard_sdk::html::escape(&word));
        Ok(Prepared { notes: notes.unwrap_or_default(), ..Prepared::html(html) })
    }

    #[message(kind = "word")]
    fn answer(word: String, message: Value) -> Value {
        json!({ "word": word, "heard": message })
    }

    /// Repeats the request, with the status that its query asks for.
    #[route(path = "echo", scope = "operator.write")]
    fn echo(request: Request) -> Result<Response> {
        let Request { method, path, query, body } = request;
        let status = query.get("status").map_or(Ok(201), |status| status.parse())?;
        Ok(Response::json(&json!({ "method": method, "path": path, "query": query, "body": body }))?
            .status(status))
    }

    #[event(timer)]
    fn rang(name: String) -> Result {
        log::info(format!("heard timer {name}"));
        perform(scratch::get(&format!("on {name}"))?.unwrap_or_default()).map(drop)
    }

    #[event(widget_removed)]
    fn widget_removed(session_key: String, widget: String) {
        log::info(format!("heard widget-removed {session_key} {widget}"));
    }

    #[event(widget_replaced)]
    fn widget_replaced(session_key: String, widget: String) {
        log::info(format!("heard widget-replaced {session_key} {widget}"));
    }

    #[event(session_reset)]
    fn session_reset(session_key: String) {
        log::info(format!("heard session-reset {session_key}"));
    }

    #[event(session_deleted)]
    fn session_deleted(session_key: String) -> Result {
        log::info(format!("heard session-deleted {session_key}"));
        perform(storage::get(&format!("on deleting {session_key}")).ok().flatten().unwrap_or_default())
            .map(drop)
    }

    #[event(enabled)]
    fn enabled() {
        log::info("heard enabled");
    }

    #[event(disabling)]
    fn disabling() -> Result {
        log::info("heard disabling");
        perform(scratch::get("on disabling")?.unwrap_or_default()).map(drop)
    }
}
