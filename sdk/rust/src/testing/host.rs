//! The imports of `wit/`, with the signatures of their generated bindings.

use super::{Effect, GATEWAY, record};

type Answer<T = ()> = Result<T, crate::glue::HostFailure>;

macro_rules! keyed_bytes {
    ($map:ident) => {
        pub fn get(key: &str) -> Answer<Option<Vec<u8>>> {
            Ok(GATEWAY.with_borrow(|gateway| gateway.$map.get(key).cloned()))
        }

        pub fn set(key: &str, value: &[u8]) -> Answer {
            GATEWAY.with_borrow_mut(|gateway| gateway.$map.insert(key.to_owned(), value.to_vec()));
            Ok(())
        }

        pub fn delete(key: &str) -> Answer {
            GATEWAY.with_borrow_mut(|gateway| gateway.$map.remove(key));
            Ok(())
        }
    };
}

pub mod log {
    pub fn write(level: crate::bindings::pegboard::plugin::log::Level, message: &str) {
        eprintln!("{level:?} {message}");
    }

    pub fn crash(message: &str) {
        eprintln!("{message}");
    }
}

pub mod settings {
    pub fn get() -> String {
        crate::testing::settings_json()
    }
}

pub mod clock {
    pub fn now() -> u64 {
        super::GATEWAY.with_borrow(|gateway| gateway.now)
    }
}

pub mod random {
    use std::hash::{BuildHasher, RandomState};

    pub fn bytes(count: u32) -> Vec<u8> {
        let keys = RandomState::new();
        (0..count).map(|index| keys.hash_one(index) as u8).collect()
    }
}

pub mod changes {
    use super::{Effect, record};

    pub fn feed_changed(name: &str, subject: Option<&str>) {
        record(Effect::FeedChanged { name: name.to_owned(), subject: subject.map(str::to_owned) });
    }

    pub fn set_tools(template: &str, tools: &str) -> super::Answer {
        record(Effect::ToolsSet { template: template.to_owned(), tools: tools.to_owned() });
        Ok(())
    }

    pub fn offer_tool(name: &str, offered: bool) {
        record(Effect::ToolOffered { name: name.to_owned(), offered });
    }
}

/// A test makes one call at a time.
pub mod turns {
    pub fn take(_key: &str) -> super::Answer {
        Ok(())
    }

    pub fn give_back(_key: &str) {}
}

pub mod storage {
    use super::{Answer, GATEWAY};

    keyed_bytes!(storage);

    pub fn keys(prefix: &str) -> Answer<Vec<String>> {
        Ok(GATEWAY.with_borrow(|gateway| {
            gateway.storage.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
        }))
    }
}

pub mod scratch {
    use super::{Answer, GATEWAY};

    keyed_bytes!(scratch);
}

pub mod timers {
    use super::{Answer, Effect, record};

    pub fn set(name: &str, after_ms: u64, repeat: bool) -> Answer {
        record(Effect::TimerSet { name: name.to_owned(), after_ms, repeat });
        Ok(())
    }

    pub fn cancel(name: &str) -> Answer {
        record(Effect::TimerCancelled { name: name.to_owned() });
        Ok(())
    }
}

pub mod http {
    use super::Answer;
    use crate::bindings::pegboard::plugin::http as wire;
    use crate::http::{Request, Response};

    pub fn send(request: &wire::Request) -> Answer<wire::Response> {
        let wire::Request { method, url, headers, body } = request.clone();
        let Response { status, headers, body } = crate::testing::SERVER.with_borrow_mut(|server| {
            let server = server.as_mut().expect("call testing::serve_http before the plugin sends a request");
            server(Request { method, url, headers, body })
        });
        Ok(wire::Response { status, headers, body })
    }
}

pub mod boards {
    use super::{Answer, Effect, GATEWAY, record};

    pub fn widgets() -> Answer<String> {
        Ok(GATEWAY.with_borrow(|gateway| crate::json!(gateway.widgets).to_string()))
    }

    pub fn session(key: &str) -> Answer<String> {
        Ok(GATEWAY.with_borrow(|gateway| {
            let widgets: Vec<_> = gateway.widgets.iter().filter(|widget| widget.session_key == key).collect();
            crate::json!({ "id": key, "resets": 0, "widgets": widgets }).to_string()
        }))
    }

    pub fn notify(session_key: &str, widget: &str, payload: &str) -> Answer {
        record(Effect::Notice {
            session_key: session_key.to_owned(),
            widget: widget.to_owned(),
            payload: payload.to_owned(),
        });
        Ok(())
    }
}

/// There is no browser here, so no tab is ever open.
pub mod browser {
    use super::Answer;
    use crate::Failure;
    use crate::browser::Command;

    fn absent<T>() -> Answer<T> {
        Err(Failure::unavailable("there is no browser under `cargo test`").into_host())
    }

    pub fn open(_tab: &str, _options: &str) -> Answer<String> {
        absent()
    }

    pub fn close(_tab: &str) -> Answer {
        Ok(())
    }

    pub fn tabs() -> Answer<String> {
        Ok("[]".into())
    }

    pub fn send(_tab: &str, _commands: &[Command], _timeout_ms: u32) -> Answer<Vec<Result<String, String>>> {
        absent()
    }

    pub fn settle(_tab: &str, _timeout_ms: u32) -> Answer<String> {
        absent()
    }

    pub fn events(_tab: &str, _after: u64, _methods: &[String], _timeout_ms: u32) -> Answer<String> {
        absent()
    }

    pub fn view_changed(_session_key: &str, _widget: Option<&str>) -> Answer {
        Ok(())
    }
}

pub mod mcp {
    use super::Answer;

    pub fn servers(_start: bool) -> Answer<String> {
        Ok("[]".into())
    }

    pub fn request(server: &str, _method: &str, _params: &str) -> Answer<String> {
        Err(crate::Failure::not_found(format!("there is no MCP server {server} under `cargo test`"))
            .into_host())
    }
}

pub mod nodes {
    use super::Answer;

    pub fn paired() -> Answer<String> {
        Ok("[]".into())
    }

    pub fn invoke(node: &str, _command: &str, _params: &str, _session_key: Option<&str>) -> Answer<String> {
        Err(crate::Failure::unavailable(format!("there is no node {node} under `cargo test`")).into_host())
    }
}
