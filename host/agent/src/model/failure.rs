//! Why a call failed, in words for a person, and what may help.

use std::time::Duration;

use genai::chat::StopReason;
use genai::webc::StreamTimeout;
use pegboard_protocol::Error;
use pegboard_protocol::models::Api;
use pegboard_runtime::with_causes;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::Model;
use crate::excerpt::Excerpt;

/// How providers say that the input does not fit. Only some have a code for it.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "request_too_large",
    "exceed_context_size",
    "prompt is too long",
    "maximum context length",
    "maximum prompt length",
    "exceeds the context",
    "exceed context limit",
    "exceeds the available context",
    "exceeds the maximum number of tokens",
    "longer than the context length",
    // A 429 for one request that holds more than a minute's allowance, which no wait mends.
    "request too large for",
];
/// Money or a day's allowance has run out. Gemini's other 429s speak of a quota too, but pass in a minute.
const EXHAUSTED: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "billing_error",
    "credit balance is too low",
    "perday",
];
/// The codes, in a stream, of a request that would fail again.
const REFUSED: &[&str] = &["invalid_request", "invalid_prompt", "_image", "image_", "_policy"];
/// How compatible servers end a reply that broke. They have many other words for one that did not.
const BROKEN_ENDINGS: &[&str] = &["error", "abort", "insufficient_system_resource"];
const DOES_NOT_FIT: &str =
    "cannot fit the conversation in its context window. Send less, or start again with /new";
const MAX_QUOTED_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    Nothing,
    /// With the wait that the provider asked for.
    Retry(Option<Duration>),
    Compact,
    /// Something in the request was refused, which may be an image.
    LeaveOutImages,
}

pub struct Failure {
    pub error: Error,
    pub remedy: Remedy,
    /// The provider took the request, and so may charge for it.
    pub was_accepted: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, remedy: Remedy::Nothing, was_accepted: false }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl Failure {
    pub fn new(model: &Model, what: &str, remedy: Remedy) -> Self {
        let message = model.without_key(format!("The model {} {what}", model.name));
        Self { error: Error::unavailable(message), remedy, was_accepted: true }
    }

    pub fn cut(model: &Model) -> Self {
        Self::new(model, "was cut off before the end of its reply.", Remedy::Retry(None))
    }

    pub fn silent(model: &Model) -> Self {
        let what = format!("sent nothing for {} s (its `idle_seconds`).", model.spec.patience().as_secs());
        Self::new(model, &what, Remedy::Retry(None))
    }

    pub fn unreadable(model: &Model, cause: impl ToString) -> Self {
        let cause = quote(model, cause.to_string());
        Self::new(
            model,
            &format!("sent a reply that cannot be read; check its `api`. {cause}"),
            Remedy::Nothing,
        )
    }

    pub fn of_status(model: &Model, status: StatusCode, headers: &HeaderMap, body: String) -> Self {
        let body = serde_json::from_str(&body).unwrap_or(Value::String(body));
        Self { was_accepted: false, ..Self::of_answer(model, Some(status.as_u16()), headers, &body) }
    }

    /// A stream can end in good order and yet say that the reply failed.
    pub fn of_ending(model: &Model, reason: Option<&StopReason>) -> Option<Self> {
        match reason? {
            StopReason::MaxTokens(reason) if reason == "model_context_window_exceeded" => {
                Some(Self::new(model, &format!("{DOES_NOT_FIT}."), Remedy::Compact))
            }
            StopReason::Other(reason)
                if model.api() == Api::Gemini || BROKEN_ENDINGS.contains(&reason.as_str()) =>
            {
                Some(Self::new(model, &format!("broke off its reply ({reason:.80})."), Remedy::Retry(None)))
            }
            _ => None,
        }
    }

    pub fn of(model: &Model, error: genai::Error) -> Self {
        match error {
            genai::Error::WebStream { error, .. } => Self::of_transport(model, error),
            genai::Error::HttpError { status, body, headers, .. } => {
                Self::of_status(model, status, &headers, body)
            }
            genai::Error::ChatResponse { body, .. } => Self::in_stream(model, &body),
            genai::Error::StreamParse { serde_error, .. } if serde_error.is_eof() => Self::cut(model),
            other => Self::unreadable(model, other),
        }
    }

    /// An error that came after the status 200.
    pub fn in_stream(model: &Model, body: &Value) -> Self {
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            return Self::new(
                model,
                &format!("declined to read the conversation ({reason})."),
                Remedy::Nothing,
            );
        }
        Self::of_answer(model, None, &HeaderMap::new(), body)
    }

    pub fn of_transport(model: &Model, error: genai::BoxError) -> Self {
        if error.is::<StreamTimeout>() {
            return Self::silent(model);
        }
        match error.downcast::<genai::Error>().map_err(|error| error.downcast::<reqwest::Error>()) {
            Ok(error) => Self::of(model, *error),
            Err(Ok(error)) if error.is_connect() || error.is_builder() => {
                let remedy = if error.is_connect() { Remedy::Retry(None) } else { Remedy::Nothing };
                let (address, cause) = (model.spec.address(), with_causes(&error.without_url()));
                let what = format!("cannot be reached at {}. Is it running? ({cause})", address.as_str());
                Self { was_accepted: false, ..Self::new(model, &what, remedy) }
            }
            Err(_) => Self::cut(model),
        }
    }

    fn of_answer(model: &Model, status: Option<u16>, headers: &HeaderMap, body: &Value) -> Self {
        let error = body.get("error").unwrap_or(body);
        let all = body.to_string().to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| all.contains(sign));
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let retry = Remedy::Retry(asked_wait(header("retry-after-ms"), header("retry-after"), error));
        // In a stream, Gemini and some compatible servers give the status that the error would have had.
        let in_body = || u16::try_from(error["code"].as_u64()?).ok().filter(|code| (400..600).contains(code));
        let code = status.or_else(in_body);
        let (what, remedy) = match code {
            _ if code == Some(401) || says(&["api_key_invalid"]) => (refused_key(model), Remedy::Nothing),
            _ if code == Some(402) || says(EXHAUSTED) => (
                "has used up its quota or credit. Check the account with the provider".into(),
                Remedy::Nothing,
            ),
            _ if code == Some(413) || says(OVERFLOW) => (DOES_NOT_FIT.into(), Remedy::Compact),
            Some(429) => ("is rate limited".into(), retry),
            Some(503 | 529) => ("is overloaded".into(), retry),
            None if says(REFUSED) => ("refused the request".into(), Remedy::LeaveOutImages),
            None | Some(408 | 409 | 500..) => ("failed".into(), retry),
            Some(300..400) => {
                ("redirected the request. Give its final address as `base_url`".into(), Remedy::Nothing)
            }
            Some(404) => {
                let address = model.spec.address();
                (
                    format!("was not found at {}. Check the address and the model's name", address.as_str()),
                    Remedy::LeaveOutImages,
                )
            }
            Some(_) => ("refused the request".into(), Remedy::LeaveOutImages),
        };
        // OpenAI and Anthropic may say whether trying again is of use.
        let remedy = match (remedy, header("x-should-retry")) {
            (Remedy::Retry(_), Some("false")) => Remedy::Nothing,
            (Remedy::LeaveOutImages, Some("true")) => retry,
            _ => remedy,
        };
        let said = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into);
        let status = status.map_or_else(|| "It said".into(), |status| format!("HTTP {status}"));
        Self::new(
            model,
            format!("{what}. {status}: {}", quote(model, said)).trim_end_matches([':', ' ']),
            remedy,
        )
    }
}

fn refused_key(model: &Model) -> String {
    match (&model.key, &model.spec.api_key_env) {
        (None, _) => "needs an API key".into(),
        (_, Some(variable)) => format!("refused the API key in {variable}"),
        (_, None) => "refused the API key. Enter a valid one in Settings".into(),
    }
}

/// The key goes first, since clipping could leave a part of it.
fn quote(model: &Model, said: String) -> String {
    Excerpt::of(model.without_key(said).trim(), MAX_QUOTED_BYTES)
}

/// From the headers, in seconds or as a date, or else from Google's `RetryInfo`.
fn asked_wait(millis: Option<&str>, after: Option<&str>, error: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date: &str| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(jiff::Timestamp::now().duration_until(then).try_into().unwrap_or_default())
    };
    let in_body = || {
        let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        seconds(delay.strip_suffix('s')?)
    };
    (millis.and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| after.and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(in_body)
}
