//! Hosted documents: widgets as pages of their own, sandboxed, with the theme and no bridge.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::Response;
use pegboard_ops::Caller;

use crate::guard::{Bearer, Operator};
use crate::mount::Mount;
use crate::refusal::Refusal;
use crate::{Gateway, frames};

pub async fn by_token(
    State(gateway): State<Arc<Gateway>>,
    Bearer(caller): Operator,
    Path(id): Path<String>,
    mount: Mount,
) -> Result<Response, Refusal> {
    serve(&gateway, &caller, id, mount).await
}

pub async fn by_scoped_url(
    State(gateway): State<Arc<Gateway>>,
    Path((scope, id)): Path<(String, String)>,
    mount: Mount,
) -> Result<Response, Refusal> {
    serve(&gateway, &gateway.ops.holder_of_url(&scope)?, id, mount).await
}

async fn serve(gateway: &Gateway, caller: &Caller, id: String, mount: Mount) -> Result<Response, Refusal> {
    let html = gateway.ops.hosted_document(caller, id).await?.ok_or_else(Refusal::not_found)?;
    let prelude = gateway.app.hosted_prelude();
    let html = pegboard_agent::runnable(html, &[], &mount.way_to_root).await;
    Ok(frames::document(format!("{}{prelude}{html}", frames::HEAD), &[], &mount.source))
}
