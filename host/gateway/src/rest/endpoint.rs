//! Makes a handler and its description from one typed function.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Extension, Path, Query, State};
use axum::http::{HeaderMap, Uri};
use axum::routing::{MethodFilter, MethodRouter, on};
use pegboard_core::session::{self, SessionKey};
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::access::Scope;
use pegboard_protocol::sessions::SessionRef;
use pegboard_protocol::{Error, Result, parse};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Gateway;
use crate::guard::{Bearer, Operator};
use crate::http::{Body, read};
use crate::listener::Peer;
use crate::refusal::{NOT_FOUND, Refusal};

pub struct Call<P> {
    pub ops: Arc<Ops>,
    pub caller: Caller,
    /// The session in the path, which exists. Empty where the path names none.
    pub key: String,
    /// As the client reached us.
    pub origin: String,
    /// From the query of a GET, or the JSON body of a POST.
    pub params: P,
}

pub struct Endpoint {
    pub path: &'static str,
    pub is_post: bool,
    pub scope: Scope,
    pub summary: &'static str,
    pub params: fn(&mut SchemaGenerator) -> Schema,
    pub answer: fn(&mut SchemaGenerator) -> Schema,
    pub handler: MethodRouter<Arc<Gateway>>,
}

pub fn endpoint<P, A, F>(
    method: MethodFilter,
    path: &'static str,
    scope: Scope,
    summary: &'static str,
    code: fn(Call<P>) -> F,
) -> Endpoint
where
    P: DeserializeOwned + JsonSchema + Send + 'static,
    A: Serialize + JsonSchema + 'static,
    F: Future<Output = Result<A>> + Send + 'static,
{
    let is_post = method == MethodFilter::POST;
    let handler = move |State(gateway): State<Arc<Gateway>>,
                        Bearer(caller): Operator,
                        key: Option<Path<String>>,
                        (uri, headers, Extension(peer)): (Uri, HeaderMap, Extension<Arc<Peer>>),
                        body: Body| async move {
        caller.require(scope)?;
        let params = if is_post { from_body(&read(body)?) } else { from_query(&uri) }?;
        let key = existing(&gateway.ops, &caller, key).await?;
        let call = Call {
            ops: gateway.ops.clone(),
            caller,
            key,
            origin: gateway.address_for(&peer, &headers),
            params,
        };
        code(call).await.map(Json).map_err(Refusal::from)
    };
    let handler = on(method, handler);
    Endpoint {
        path,
        is_post,
        scope,
        summary,
        params: P::json_schema,
        answer: SchemaGenerator::subschema_for::<A>,
        handler,
    }
}

fn from_body<P: DeserializeOwned>(body: &str) -> Result<P> {
    let json = body.trim();
    parse(if json.is_empty() { "{}" } else { json }).map_err(|error| error.at("invalid body"))
}

fn from_query<P: DeserializeOwned>(uri: &Uri) -> Result<P> {
    Query::try_from_uri(uri)
        .map(|Query(params)| params)
        .map_err(|rejection| Error::invalid(rejection.body_text()))
}

async fn existing(ops: &Arc<Ops>, caller: &Caller, key: Option<Path<String>>) -> Result<String> {
    let Some(Path(key)) = key else { return Ok(String::new()) };
    let key = SessionKey::parse(&key, None)?;
    let described = ops.describe_session(caller, SessionRef { key: key.to_string(), agent_id: None }).await?;
    if described["session"].is_null() {
        return Err(session::missing(&key).because(NOT_FOUND));
    }
    Ok(key.into())
}
