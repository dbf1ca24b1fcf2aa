//! The tool's arguments. They are flat, because several model providers refuse unions in a schema.

use pegboard_sdk::serde_json::from_value;
use pegboard_sdk::{Failure, Result, Value, data, json};
use url::Url;

use crate::address::web_url;

const MAX_STEPS: usize = 32;

#[data]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Snapshot,
    Act,
    Navigate,
    Screenshot,
    Text,
    Dialog,
    Open,
    Close,
}

#[data]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Click,
    ClickCoords,
    Type,
    Fill,
    Select,
    Press,
    Hover,
    Drag,
    Scroll,
    ScrollIntoView,
    Wait,
    Dialog,
    Evaluate,
    Batch,
}

/// One `act`. `ref` and `selector` also narrow the actions that read.
#[data]
#[derive(Clone, Default)]
#[serde(default)]
pub struct Step {
    pub kind: Option<Kind>,
    pub r#ref: Option<String>,
    pub selector: Option<String>,
    pub text: Option<String>,
    pub submit: bool,
    pub slowly: bool,
    pub key: Option<String>,
    pub double_click: bool,
    pub button: Option<String>,
    pub modifiers: Vec<String>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub delta_x: f64,
    pub delta_y: f64,
    pub start_ref: Option<String>,
    pub start_selector: Option<String>,
    pub end_ref: Option<String>,
    pub end_selector: Option<String>,
    pub values: Vec<String>,
    pub fields: Vec<Field>,
    pub text_gone: Option<String>,
    pub url: Option<String>,
    pub load_state: Option<String>,
    pub time_ms: u64,
    pub timeout_ms: u64,
    pub accept: Option<bool>,
    pub prompt_text: Option<String>,
    pub r#fn: Option<String>,
    actions: Vec<Step>,
}

#[data]
#[derive(Clone)]
pub struct Field {
    pub r#ref: Option<String>,
    pub selector: Option<String>,
    pub value: Value,
}

#[data]
#[derive(Default)]
#[serde(default)]
pub struct Options {
    pub dashboard: Option<String>,
    pub target_url: Option<String>,
    pub query: Option<String>,
    pub interactive: bool,
    pub mode: Option<String>,
    pub depth: usize,
    pub max_chars: usize,
    pub offset: usize,
    pub full_page: bool,
    pub r#type: Option<String>,
    pub element: Option<String>,
    pub stop_on_error: Option<bool>,
    pub profile: Option<String>,
    node: Option<String>,
    target_id: Option<String>,
}

pub struct Call {
    pub action: Action,
    pub options: Options,
    pub step: Step,
}

impl Call {
    pub fn read(mut args: Value) -> Result<Self> {
        drop_padding(&mut args);
        if let Value::Object(nested) = args["request"].take() {
            nested.into_iter().for_each(|(name, value)| args[name] = value);
        }
        let invalid = |error| Failure::invalid(format!("The arguments do not fit: {error}."));
        let call = Self {
            action: from_value(args["action"].take()).map_err(invalid)?,
            options: from_value(args.clone()).map_err(invalid)?,
            step: from_value(args).map_err(invalid)?,
        };
        let Options { dashboard, profile, node, target_id, .. } = &call.options;
        if node.is_some() || target_id.is_some() || (profile.is_some() && dashboard.is_some()) {
            return Err(Failure::invalid(
                "Leave out profile, node and targetId: dashboard alone picks the tab.",
            ));
        }
        Ok(call)
    }

    /// Where `navigate` or `open` should go.
    pub fn destination(&self) -> Result<Option<Url>> {
        match (self.action, self.options.target_url.as_ref().or(self.step.url.as_ref())) {
            (Action::Navigate | Action::Open, Some(url)) => web_url("targetUrl", url).map(Some),
            (Action::Navigate, None) => Err(missing("navigate", "targetUrl")),
            _ => Ok(None),
        }
    }

    /// What `act` or `dialog` should do, in order.
    pub fn steps(&self) -> Result<Vec<(Kind, &Step)>> {
        let steps = match (self.action, self.step.kind) {
            (Action::Dialog, _) => return Ok(vec![(Kind::Dialog, &self.step)]),
            (Action::Act, Some(Kind::Batch)) => self.step.actions.as_slice(),
            (Action::Act, _) => std::slice::from_ref(&self.step),
            _ => return Ok(Vec::new()),
        };
        if !(1..=MAX_STEPS).contains(&steps.len()) || steps.iter().any(|step| step.kind == Some(Kind::Batch))
        {
            return Err(missing("batch", &format!("1 to {MAX_STEPS} actions, none of them a batch")));
        }
        steps
            .iter()
            .map(|step| Ok((step.kind.ok_or_else(|| missing("act", "kind, such as click"))?, step)))
            .collect()
    }
}

pub fn missing(what: &str, needs: &str) -> Failure {
    Failure::invalid(format!("{what} needs {needs}."))
}

fn is_padding(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

/// At every depth. A field's `value` may be empty, which is how it is cleared.
fn drop_padding(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(drop_padding);
            items.retain(|item| !is_padding(item));
        }
        Value::Object(fields) => {
            // An option's value may be empty too.
            fields
                .iter_mut()
                .filter(|(name, _)| *name != "values")
                .for_each(|(_, value)| drop_padding(value));
            fields.retain(|name, value| !is_padding(value) || (name == "value" && value == ""));
        }
        _ => {}
    }
}

/// It leaves out, and still takes, the arguments that make no difference here, such as `refs`.
pub fn schema() -> Value {
    pegboard_sdk::serde_json::from_str(include_str!("schema.json")).expect("the schema is JSON")
}
