//! The one error type: what a caller is told when an operation is refused or fails.

use std::fmt;

use serde_json::{Value, json};

use crate::access::Scope;
use crate::wire;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    InvalidRequest,
    NotPaired,
    Unavailable,
    Forbidden,
}

wire! {
    #[ts(rename = "WireError")]
    pub struct Error {
        pub code: ErrorCode,
        pub message: String,
        pub details: Option<Box<Value>>,
        pub retryable: Option<bool>,
        pub retry_after_ms: Option<u32>,
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: None, retryable: None, retry_after_ms: None }
    }

    /// The request is wrong, and will be wrong again.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// The request may be right, but cannot be served now.
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unavailable, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    /// Names the broad scope even where one's own sessions would do, since OpenClaw's clients ask for what is named.
    pub fn missing_scope(scope: Scope) -> Self {
        let scope = match scope {
            Scope::OwnRead => Scope::Read,
            Scope::OwnWrite => Scope::Write,
            other => other,
        };
        Self::forbidden(format!("missing scope: {scope}")).with_details(
            json!({ "code": "MISSING_SCOPE", "missingScope": scope, "requiredScopes": [scope] }),
        )
    }

    pub fn with_details(mut self, details: Value) -> Self {
        self.details = Some(Box::new(details));
        self
    }

    /// Sets `details.code`, which clients branch on.
    pub fn because(self, code: &str) -> Self {
        self.with_details(json!({ "code": code }))
    }

    pub fn detail_code(&self) -> Option<&str> {
        self.details.as_ref()?.get("code")?.as_str()
    }

    pub fn retryable(mut self) -> Self {
        self.retryable = Some(true);
        self
    }

    /// Puts the field or step that failed in front of the message.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an `INVALID_REQUEST` with this message unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::invalid(format!($($message)+)).into());
        }
    };
}
