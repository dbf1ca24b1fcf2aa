//! Every route, with the credential that opens it.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn;
use axum::routing::{MethodRouter, any, get, post};

use crate::{Gateway, app, frames, guard, hosted, http, mcp, rest, socket};

pub const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;

/// A handler says what it needs by its arguments: `Operator`, `ToolCaller`, a ticket, or nothing.
fn table() -> Vec<(&'static str, MethodRouter<Arc<Gateway>>)> {
    let own = [
        ("/", get(socket::upgrade_or_page)),
        ("/s/{*session}", get(app::page)),
        ("/dashboards", get(app::page)),
        ("/agents", get(app::page)),
        ("/activity", get(app::page)),
        ("/devices", get(app::page)),
        ("/inbox", get(app::page)),
        ("/picture", get(app::page)),
        ("/plugins", get(app::page)),
        ("/mcp-servers", get(app::page)),
        ("/people", get(app::page)),
        ("/audit", get(app::page)),
        ("/settings", get(app::page)),
        ("/schedules", get(app::page)),
        ("/usage", get(app::page)),
        ("/app/{*file}", get(app::file)),
        ("/app/libraries/{file}", get(app::library)),
        ("/auth/sign-in", post(http::sign_in)),
        ("/stream", get(crate::stream::upgrade)),
        ("/routes", get(http::list_routes)),
        ("/tools/invoke", post(http::invoke_tool)),
        ("/mcp", any(mcp::door::handle)),
        ("/__openclaw__/board/{session}/{widget}/index.html", get(frames::serve)),
        ("/__openclaw__/canvas/documents/{id}/index.html", get(hosted::by_token)),
        (
            "/__openclaw__/cap/{scope}/__openclaw__/canvas/documents/{id}/index.html",
            get(hosted::by_scoped_url),
        ),
        ("/__openclaw__/{folder}/", get(http::plugin_asset)),
        ("/__openclaw__/{folder}/{*file}", get(http::plugin_asset)),
        ("/plugins/{plugin}/assets/", get(http::plugin_asset)),
        ("/plugins/{plugin}/assets/{*file}", get(http::plugin_asset)),
        ("/plugins/{plugin}/api/{*path}", any(http::plugin_route)),
    ];
    own.into_iter().chain(rest::routes()).collect()
}

pub fn paths() -> Vec<&'static str> {
    table().into_iter().map(|(path, _)| path).collect()
}

pub fn router(gateway: &Arc<Gateway>) -> Router {
    let routes =
        table().into_iter().fold(Router::new(), |router, (path, handler)| router.route(path, handler));
    routes
        .fallback(app::not_found)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn(guard::contain))
        .with_state(gateway.clone())
}
