//! The plain HTTP endpoints.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::StringRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use pegboard_core::text_file::without_mark;
use pegboard_protocol::access::{Scope, SignIn, SignedIn};
use pegboard_protocol::{ErrorCode, parse};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::guard::{Bearer, Operator, SameOrigin, ToolCaller, text};
use crate::refusal::Refusal;
use crate::{Gateway, routes};

pub type Body = Result<String, StringRejection>;

pub fn read(body: Body) -> Result<String, Refusal> {
    body.map(without_mark).map_err(|rejection| {
        let message = format!("The body must be UTF-8 text of at most {} bytes.", routes::MAX_BODY_BYTES);
        Refusal::new(rejection.status(), "invalid_request", message)
    })
}

fn read_json<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    Ok(parse(&read(body)?).map_err(|error| error.at("invalid body"))?)
}

pub async fn not_found(uri: Uri) -> Refusal {
    let message = format!(
        "There is no route {:.200}. If it starts with a proxy's sub-path, name the proxy as behind_proxy in config.toml.",
        uri.path()
    );
    Refusal::new(StatusCode::NOT_FOUND, "not_found", message)
}

pub async fn list_routes(Bearer(caller): Operator) -> Result<Json<Value>, Refusal> {
    caller.require(Scope::Read)?;
    Ok(Json(json!({ "routes": routes::paths() })))
}

pub async fn sign_in(
    State(gateway): State<Arc<Gateway>>,
    _: SameOrigin,
    body: Body,
) -> Result<Json<SignedIn>, Refusal> {
    let SignIn { code } = read_json(body)?;
    gateway.ops.sign_in(&code).await.map(Json).map_err(|error| match error.code {
        ErrorCode::Forbidden => Refusal::unauthorized(error.message),
        _ => error.into(),
    })
}

pub async fn invoke_tool(
    State(gateway): State<Arc<Gateway>>,
    Bearer(caller): ToolCaller,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    caller.require(Scope::OwnWrite)?;
    let result = pegboard_agent::invoke(&gateway.ops, &caller, read_json(body)?).await?;
    Ok(Json(json!({ "ok": true, "result": result })))
}

pub async fn plugin_asset(
    State(gateway): State<Arc<Gateway>>,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    let asset = gateway.ops.plugin_asset(uri.path()).await.ok_or_else(|| Refusal::nothing_at(uri.path()))?;
    let etag = asset.etag;
    let is_known = text(&request, header::IF_NONE_MATCH).is_some_and(|known| known.contains(&etag));
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::ETAG, etag),
        // Asked for each time, so that it goes when its plugin does.
        (header::CACHE_CONTROL, "no-cache".into()),
        // A widget's origin is opaque, and it loads modules and fonts as a stranger.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*".into()),
    ];
    Ok(if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, asset.bytes).into_response()
    })
}

pub async fn plugin_route(
    State(gateway): State<Arc<Gateway>>,
    Bearer(caller): Operator,
    (method, uri): (Method, Uri),
    Query(query): Query<BTreeMap<String, String>>,
    body: Body,
) -> Result<Response, Refusal> {
    let request = json!({ "method": method.as_str(), "query": query, "body": read(body)? });
    let reply = gateway.ops.plugin_route(&caller, uri.path(), request).await?;
    let reply = reply.ok_or_else(|| Refusal::nothing_at(uri.path()))?;
    let status = StatusCode::from_u16(reply.status).ok().filter(|status| !status.is_informational());
    Ok((status.unwrap_or(StatusCode::BAD_GATEWAY), [(header::CONTENT_TYPE, reply.content_type)], reply.body)
        .into_response())
}
