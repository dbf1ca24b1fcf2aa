//! GitHub's rate limits. It may ban a client that goes on asking, so nothing is sent until a limit ends.
//! A refused token is held back too: repeating it locks its owner out for a while.

use pegboard_sdk::http::Response;
use pegboard_sdk::{Failure, Result, clock, data, scratch};

const KEY: &str = "rate";
const FIRST_WAIT_SECONDS: u64 = 60;
const MOST_DOUBLINGS: u32 = 6;

#[data]
enum Cause {
    Primary,
    Secondary,
    /// With what GitHub said.
    Token(String),
}

#[data]
struct Hold {
    /// Seconds since the Unix epoch.
    until: u64,
    /// Refusals in a row.
    strikes: u32,
    cause: Cause,
}

fn now() -> u64 {
    clock::now() / 1000
}

fn number(response: &Response, header: &str) -> Option<u64> {
    response.header(header)?.trim().parse().ok()
}

/// When the hourly allowance returns, if it is used up.
fn reset(response: &Response) -> Option<u64> {
    number(response, "x-ratelimit-reset").filter(|_| number(response, "x-ratelimit-remaining") == Some(0))
}

impl Hold {
    fn refusal(&self) -> Failure {
        let (which, advice) = match &self.cause {
            Cause::Primary => ("rate limit", " A token in the GitHub plugin's settings raises the limit."),
            Cause::Secondary => ("secondary rate limit", ""),
            Cause::Token(said) => {
                return Failure::denied(format!(
                    "GitHub answered 401 ({said}). Put a valid token in the GitHub plugin's settings."
                ));
            }
        };
        let seconds = self.until.saturating_sub(now());
        Failure::limit(format!("GitHub's {which} is reached. Try again in {seconds} s.{advice}"))
    }
}

pub fn check() -> Result {
    match scratch::get::<Hold>(KEY)? {
        Some(hold) if clock::now() < hold.until.saturating_mul(1000) => Err(hold.refusal()),
        _ => Ok(()),
    }
}

pub fn record_answer(response: &Response) -> Result {
    match reset(response) {
        Some(until) => scratch::set(KEY, &Hold { until, strikes: 0, cause: Cause::Primary }),
        None => scratch::delete(KEY),
    }
}

/// Fails if the refusal calls for a wait. A 403 may also be a plain lack of permission.
pub fn record_refusal(response: &Response, said: &str) -> Result {
    let (retry_after, reset) = (number(response, "retry-after"), reset(response));
    let has_sign = retry_after.is_some() || said.to_lowercase().contains("rate limit");
    let cause = match response.status {
        401 => Cause::Token(said.into()),
        403 | 429 if reset.is_some() => Cause::Primary,
        403 if has_sign => Cause::Secondary,
        429 => Cause::Secondary,
        _ => return record_answer(response),
    };
    let strikes = scratch::get::<Hold>(KEY)?.map_or(0, |hold| hold.strikes);
    // A reset that has passed shows only that our clock is ahead of GitHub's.
    let reset = reset.filter(|&reset| reset > now());
    let asked = retry_after.map(|seconds| clock::now().div_ceil(1000).saturating_add(seconds)).max(reset);
    let until = asked.unwrap_or_else(|| now() + (FIRST_WAIT_SECONDS << strikes.min(MOST_DOUBLINGS)));
    let hold = Hold { until, strikes: strikes + 1, cause };
    scratch::set(KEY, &hold)?;
    Err(hold.refusal())
}

#[cfg(test)]
mod tests {
    use pegboard_sdk::testing::set_now;

    use super::*;

    fn response(status: u16, headers: &[(&str, &str)]) -> Response {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Response { status, headers, body: Vec::new() }
    }

    #[track_caller]
    fn assert_held_until(second: u64) {
        set_now(second * 1000 - 1);
        assert!(check().is_err(), "free before {second}");
        set_now(second * 1000);
        assert!(check().is_ok(), "held at {second}");
    }

    #[test]
    fn retry_after_is_waited_out_in_full() {
        set_now(10_500);
        assert!(record_refusal(&response(403, &[("Retry-After", "30")]), "").is_err());
        assert_held_until(41);
    }

    #[test]
    fn a_spent_allowance_holds_until_its_reset_even_after_a_success() {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "900")];
        record_answer(&response(200, &spent)).unwrap();
        assert_held_until(900);
    }

    #[test]
    fn a_secondary_limit_without_a_time_waits_a_minute_and_doubles_until_a_success() {
        let hit =
            || record_refusal(&response(403, &[]), "You have exceeded a secondary rate limit").unwrap_err();
        for until in [60, 180, 420] {
            hit();
            assert_held_until(until);
        }
        record_answer(&response(200, &[])).unwrap();
        hit();
        assert_held_until(480);
    }

    #[test]
    fn a_lack_of_permission_is_no_limit() {
        let plenty = [("x-ratelimit-remaining", "41"), ("x-ratelimit-reset", "900")];
        record_refusal(&response(403, &plenty), "Resource not accessible by personal access token").unwrap();
        assert!(check().is_ok());
    }
}
