//! The OpenAPI 3.1 document, made from the endpoints' own types.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::{Extension, Json};
use pegboard_protocol::access::Scope;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::endpoint::Endpoint;
use super::{endpoints, shared_files};
use crate::Gateway;
use crate::guard::{Bearer, Operator};
use crate::listener::Peer;
use crate::refusal::{Refusal, RefusalBody};

pub async fn serve(
    State(gateway): State<Arc<Gateway>>,
    Extension(peer): Extension<Arc<Peer>>,
    Bearer(caller): Operator,
    request: HeaderMap,
) -> Result<Json<Value>, Refusal> {
    caller.require(Scope::OwnRead)?;
    let settings =
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let mut paths: Map<_, _> =
        endpoints().iter().map(|endpoint| (endpoint.path.into(), describe(endpoint, &mut schemas))).collect();
    for (path, summary, media_type) in [
        (
            shared_files::DOWNLOAD,
            "Download a shared file, which uses its link up",
            "application/octet-stream",
        ),
        (shared_files::VIEW, "Show a shared file as text or a picture, which uses its link up", "text/html"),
    ] {
        let responses = json!({
            "200": { "description": "The file", "content": { media_type: {} } },
            "404": { "description": "The link was used or has expired" },
        });
        let parameters = [in_path("token", "From `/api/files/share`. It is the only credential needed.")];
        let get =
            json!({ "summary": summary, "security": [], "parameters": parameters, "responses": responses });
        paths.insert(path.into(), json!({ "get": get }));
    }
    Ok(Json(json!({
        "openapi": "3.1.0",
        "info": { "title": "Pegboard", "version": pegboard_ops::VERSION },
        "servers": [
            { "url": gateway.address_for(&peer, &request) },
            { "url": "..", "description": "From this document, for a proxy that the gateway does not know of" },
        ],
        "security": [{ "bearer": [] }, { "basic": [] }],
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer" },
                "basic": { "type": "http", "scheme": "basic", "description": "The token is the password." },
            },
        },
    })))
}

fn describe(endpoint: &Endpoint, schemas: &mut SchemaGenerator) -> Value {
    let as_json = |schema| json!({ "application/json": { "schema": schema } });
    let mut operation = json!({
        "summary": endpoint.summary,
        "description": format!("Needs the scope `{}`.", endpoint.scope),
        "responses": {
            "200": { "description": "Done", "content": as_json((endpoint.answer)(schemas)) },
            "default": { "description": "Refused", "content": as_json(RefusalBody::json_schema(schemas)) },
        },
    });
    let names_session = endpoint.path.contains("{key}");
    let mut parameters =
        Vec::from_iter(names_session.then(|| in_path("key", "A session's key, percent-encoded")));
    let params = (endpoint.params)(schemas);
    let fields = params.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    if !endpoint.is_post {
        let free = fields.into_iter().filter(|(name, _)| !(names_session && name == "sessionKey"));
        parameters
            .extend(free.map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })));
    } else if !fields.is_empty() {
        operation["requestBody"] = json!({ "required": true, "content": as_json(params) });
    }
    operation["parameters"] = parameters.into();
    json!({ (if endpoint.is_post { "post" } else { "get" }): operation })
}

fn in_path(name: &str, description: &str) -> Value {
    json!({ "name": name, "in": "path", "required": true, "description": description, "schema": { "type": "string" } })
}
