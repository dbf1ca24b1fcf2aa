//! Imports every function of the WIT and has every export. Its builds are kept in tests/faults/formats.

#[pegboard_sdk::plugin]
mod heirloom {
    use std::time::Duration;

    use pegboard_sdk::browser::{self, Command};
    use pegboard_sdk::route::{Request, Response};
    use pegboard_sdk::{
        Context, Leave, Plan, Prepared, Result, Value, boards, changes, clock, files, html, http, json, log,
        mcp, nodes, random, scratch, settings, storage, timers, turns,
    };

    /// The notes.
    #[feed(cache_ms = 0)]
    fn notes() -> Result<Vec<String>> {
        Ok(storage::get("notes")?.unwrap_or_default())
    }

    /// Adds a note.
    #[action]
    fn add(text: String) -> Result<usize> {
        turns::take("notes")?;
        let all = [notes()?, vec![text]].concat();
        storage::set("notes", &all)?;
        files::write("notes.txt", all.join("\n").as_bytes())?;
        changes::feed("notes");
        Ok(all.len())
    }

    /// Shows a word.
    #[kind(effect = "read")]
    fn word(word: &str) -> Prepared {
        Prepared::document().note(format!("It shows {word}."))
    }

    #[render(kind = "word")]
    fn draw(word: &str) -> String {
        format!("<p>{}</p>", html::escape(word))
    }

    #[message(kind = "word")]
    fn answer(word: &str, message: String) -> String {
        format!("{message} from {word}")
    }

    /// Counts the notes.
    #[tool(effect = "read")]
    fn count_notes(context: Context) -> Result<String> {
        Ok(format!("{} notes for {}", notes()?.len(), context.session_key.unwrap_or_default()))
    }

    #[plan(tool = "count_notes")]
    fn plan_counting() -> Plan {
        Plan {
            leaves: vec![Leave { key: "count".into(), text: "count the notes".into() }],
            ..Plan::default()
        }
    }

    /// Repeats a widget's title.
    #[presenter(effect = "read")]
    fn mantelpiece(#[params] widget: Value) -> Value {
        json!({ "shown": widget["title"] })
    }

    #[route(scope = "operator.read")]
    fn file(request: Request) -> Result<Response> {
        Ok(Response::text(format!("{} {}", request.method, String::from_utf8(files::read("notes.txt")?)?)))
    }

    #[event(timer)]
    fn rang(name: String) {
        log::info(format!("heard {name}"));
    }

    /// Uses each capability that needs no other program, and says what it answered.
    #[method(scope = "operator.write")]
    fn tour(session: &str, widget: &str) -> Result<Value> {
        turns::take("tour")?;
        turns::give_back("tour");
        storage::set("passing", &1)?;
        storage::delete("passing")?;
        scratch::set("passing", &clock::now())?;
        let recalled = scratch::get::<u64>("passing")?.is_some();
        scratch::delete("passing")?;
        timers::cancel("never")?;
        timers::after("the bell", Duration::ZERO)?;
        changes::offer_tool("count_notes", true);
        boards::notify(session, widget, &json!({ "toured": true }))?;
        let reply = http::request("GET", settings::get::<String>("server")?).send()?;
        Ok(json!({
            "recalled": recalled,
            "limit": settings::get::<u32>("limit")?,
            "random": random::bytes(4).len(),
            "keys": storage::keys("")?,
            "reply": reply.text(),
            "widgets": boards::widgets()?.len(),
            "hasSession": boards::session(session)?.is_some(),
            "tabs": browser::tabs()?.len(),
            "servers": mcp::servers()?.len(),
            "nodes": nodes::paired()?.len(),
        }))
    }

    /// The other imports. Loading the component checks their types, so this need not run.
    #[method(scope = "operator.admin")]
    fn outing(name: &str) -> Result<Value> {
        let patience = Duration::from_secs(1);
        changes::set_tools(name, &[])?;
        browser::open(name, None, None)?;
        browser::send(name, &[Command::new("Page.reload", json!({}))], patience)?;
        browser::settle(name, patience)?;
        browser::events(name, 0, &[], patience)?;
        browser::view_changed(name, None)?;
        browser::close(name)?;
        mcp::request::<Value>(name, "tools/list", &json!({}))?;
        nodes::invoke(name, "canvas.hide", &json!({}), None)
    }
}
