//! What widgets get of GitHub's objects, under GitHub's own field names. Bodies and API links are left out.

use pegboard_sdk::http::Response;
use pegboard_sdk::{Result, Value, data};

use crate::listing::Record;

#[data]
#[derive(Clone, Copy)]
pub enum State {
    Open,
    Closed,
    All,
}

impl State {
    pub fn name(self) -> String {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::All => "all",
        }
        .into()
    }
}

#[data]
struct User {
    login: String,
}

#[data]
struct Branch {
    r#ref: String,
}

/// GitHub's description of an issue allows a label to be only its name.
#[data]
#[serde(untagged)]
enum Label {
    Full { name: Option<String>, color: Option<String> },
    Name(String),
}

#[data]
#[serde(rename_all = "snake_case")]
struct Common {
    id: u64,
    html_url: Option<String>,
    created_at: Option<String>,
    updated_at: Option<String>,
}

#[data]
#[serde(rename_all = "snake_case")]
pub struct Run {
    #[serde(flatten)]
    common: Common,
    name: Option<String>,
    display_title: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    event: Option<String>,
    head_branch: Option<String>,
    head_sha: Option<String>,
    workflow_id: Option<u64>,
    run_number: Option<u64>,
    run_attempt: Option<u64>,
    run_started_at: Option<String>,
    actor: Option<User>,
}

impl Record for Run {
    const LIST: &str = "workflow_runs";

    fn parse(response: &Response) -> Result<(Vec<Self>, Option<u64>)> {
        #[data]
        #[serde(rename_all = "snake_case")]
        struct Runs {
            total_count: Option<u64>,
            workflow_runs: Vec<Run>,
        }
        let runs: Runs = response.json()?;
        Ok((runs.workflow_runs, runs.total_count))
    }
}

/// What a pull request and an issue share.
#[data]
#[serde(rename_all = "snake_case")]
struct Thread {
    #[serde(flatten)]
    common: Common,
    number: u64,
    title: String,
    state: Option<String>,
    user: Option<User>,
    #[serde(default)]
    labels: Vec<Label>,
    assignees: Option<Vec<User>>,
    closed_at: Option<String>,
}

#[data]
#[serde(rename_all = "snake_case")]
pub struct Pull {
    #[serde(flatten)]
    thread: Thread,
    #[serde(default)]
    draft: bool,
    head: Option<Branch>,
    base: Option<Branch>,
    merged_at: Option<String>,
}

impl Record for Pull {
    const LIST: &str = "pulls";
}

#[data]
#[serde(rename_all = "snake_case")]
pub struct Issue {
    #[serde(flatten)]
    thread: Thread,
    comments: Option<u64>,
    #[serde(skip_serializing)]
    pull_request: Option<Value>,
}

impl Record for Issue {
    const LIST: &str = "issues";
    const IS_SIFTED: bool = true;

    /// GitHub lists pull requests among the issues.
    fn parse(response: &Response) -> Result<(Vec<Self>, Option<u64>)> {
        let mut issues: Vec<Self> = response.json()?;
        issues.retain(|issue| issue.pull_request.is_none());
        Ok((issues, None))
    }
}
