//! Search: SQLite takes every query, and a text is found by itself, in its own session only.

#![no_main]

#[path = "../../core/src/events/search.rs"]
mod search;

use pegboard_protocol::events::EventFilter;
use rusqlite::Connection;

const SCHEMA: &str = include_str!("../../core/src/schema/events.sql");

thread_local! {
    static INDEX: Connection = {
        let db = Connection::open_in_memory().unwrap();
        let (statement, _) = SCHEMA[SCHEMA.find("CREATE VIRTUAL TABLE").unwrap()..].split_once(';').unwrap();
        db.execute_batch(statement).unwrap();
        db
    };
}

fn bit(filter: EventFilter) -> i64 {
    filter as i64
}

libfuzzer_sys::fuzz_target!(|text: &str| INDEX.with(|db| {
    let text = &format!("{text} word");
    let undone = db.unchecked_transaction().unwrap();
    let row = (search::spaced(text.into()), search::session_tag(1));
    undone.execute("INSERT INTO event_words (rowid, words, tags) VALUES (1, ?, ?)", row).unwrap();
    for session in [1, 2] {
        let query = search::expression(text, Some(session), EventFilter::All).unwrap();
        let mut select =
            undone.prepare_cached("SELECT 1 FROM event_words WHERE event_words MATCH ?").unwrap();
        assert_eq!(select.exists([&query]).unwrap(), session == 1, "{query}");
    }
}));
