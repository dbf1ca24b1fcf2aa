//! One request to GitHub, and what its refusals mean.

use pegboard_sdk::http::{self, Request, Response};
use pegboard_sdk::{Failure, Result, Value, clock, data, scratch, settings, turns};

use crate::rate;

const TURN: &str = "request";
/// When a request last ran out of time, in milliseconds since the Unix epoch.
const TIMED_OUT: &str = "timed-out";

/// As owner/repo.
#[data]
pub struct Repository(String);

impl Repository {
    pub fn url(&self, path: &str) -> Result<String> {
        let (owner, name) = self.0.split_once('/').unwrap_or_default();
        let plain = |part: &str| !part.is_empty() && http::encode(part) == part;
        if !plain(owner) || !plain(name) {
            return Err(Failure::invalid(
                "repository must be written as owner/repo, such as rust-lang/cargo.",
            ));
        }
        Ok(format!(
            "{}repos/{}/{}/{path}",
            base()?,
            segment("repository", owner)?,
            segment("repository", name)?
        ))
    }
}

/// The API's address, ending in a slash.
pub fn base() -> Result<String> {
    Ok(format!("{}/", settings::get::<String>("api_url")?.trim().trim_end_matches('/')))
}

/// One step of a path. Dots alone would climb out of the repository that a grant names.
pub fn segment(parameter: &str, text: &str) -> Result<String> {
    match text {
        "." | ".." => {
            Err(Failure::invalid(format!("{parameter} cannot hold \"{text}\". Give its real name.")))
        }
        _ => Ok(http::encode(text)),
    }
}

pub fn post(url: &str) -> Result<Response> {
    send(http::post(url).header("content-type", "application/json").body("{}"))
}

/// Succeeds with a 2xx or a 304. GitHub asks for one request at a time, and each then heeds the last one's answer.
pub fn send(request: Request) -> Result<Response> {
    let asked = clock::now();
    turns::take(TURN)?;
    // A second such wait would outlast the call, and a few of those pause the plugin.
    if scratch::get::<u64>(TIMED_OUT)?.is_some_and(|at| (asked + 1..=clock::now()).contains(&at)) {
        return Err(Failure::unavailable("GitHub did not answer the request before this one. Try again."));
    }
    let outcome = exchange(request);
    if outcome.as_ref().is_err_and(|failure| failure.message.contains("http_ms")) {
        scratch::set(TIMED_OUT, &clock::now())?;
    }
    turns::give_back(TURN);
    outcome
}

fn exchange(request: Request) -> Result<Response> {
    rate::check()?;
    let response = request
        .header("accept", "application/vnd.github+json")
        .header("x-github-api-version", "2022-11-28")
        .header("user-agent", concat!("pegboard-github/", env!("CARGO_PKG_VERSION")))
        .send()?;
    if matches!(response.status, 200..300 | 304) {
        rate::record_answer(&response)?;
        return Ok(response);
    }
    let body: Value = response.json().unwrap_or_default();
    let said: String = body["message"].as_str().unwrap_or("no reason given").chars().take(300).collect();
    rate::record_refusal(&response, &said)?;
    Err(refusal(&response, &said))
}

fn refusal(response: &Response, said: &str) -> Failure {
    let answer = format!("GitHub answered {} ({said}).", response.status);
    match response.status {
        403 => Failure::denied(match response.header("x-accepted-github-permissions") {
            Some(needed) => format!("{answer} The token needs these permissions: {needed}."),
            None => answer,
        }),
        404 => Failure::not_found(format!(
            "{answer} Check the names. A private repository also needs a token that may read it."
        )),
        400..500 => Failure::invalid(answer),
        _ => Failure::unavailable(format!("{answer} Try again later.")),
    }
}
