//! An error as an HTTP response.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use pegboard_protocol::{Error, ErrorCode};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// `details.code` of an error for a path that names nothing.
pub const NOT_FOUND: &str = "NOT_FOUND";

#[derive(Serialize, JsonSchema)]
pub struct RefusalBody {
    ok: bool,
    error: Cause,
}

#[derive(Serialize, JsonSchema)]
struct Cause {
    #[serde(rename = "type")]
    kind: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Box<Value>>,
}

pub struct Refusal {
    status: StatusCode,
    kind: &'static str,
    error: Error,
}

impl Refusal {
    pub fn new(status: StatusCode, kind: &'static str, message: impl Into<String>) -> Self {
        Self { status, kind, error: Error::invalid(message) }
    }

    pub fn unauthorized(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
    }

    pub fn nothing_at(path: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", format!("There is nothing at {path:.200}"))
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", "There is nothing at this path.")
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, kind) = match (error.code, error.detail_code()) {
            (_, Some(pegboard_agent::UNKNOWN_TOOL | pegboard_ops::files::VOID_LINK | NOT_FOUND)) => {
                (StatusCode::NOT_FOUND, "not_found")
            }
            (_, Some(pegboard_ops::VOID_TICKET)) | (ErrorCode::NotPaired, _) => {
                (StatusCode::UNAUTHORIZED, "unauthorized")
            }
            (ErrorCode::Forbidden, _) => (StatusCode::FORBIDDEN, "forbidden"),
            (ErrorCode::InvalidRequest, _) => (StatusCode::BAD_REQUEST, "tool_error"),
            (ErrorCode::Unavailable, _) => (StatusCode::INTERNAL_SERVER_ERROR, "tool_error"),
        };
        Self { status, kind, error }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Error { message, details, .. } = self.error;
        let body = RefusalBody { ok: false, error: Cause { kind: self.kind, message, details } };
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, Json(body)).into_response()
    }
}
