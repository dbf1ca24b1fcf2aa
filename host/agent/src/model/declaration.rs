//! A tool as the providers take it. One that they refuse fails every request, whether or not it is called.

use genai::chat;
use pegboard_protocol::models::Api;
use pegboard_protocol::tools::Tool;
use serde_json::{Map, Value, json};

/// The library replaces a tool of such a name with the provider's own, which would meet none of our checks.
const PROVIDERS_OWN: [&str; 5] =
    ["web_search", "googleSearch", "googleSearchRetrieval", "codeExecution", "urlContext"];
const MAX_NAME_CHARS: usize = 64;
/// Anthropic and OpenAI refuse these at the top of a schema. The tool still checks its arguments.
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn declare(api: Api, tool: &Tool) -> chat::Tool {
    let declared = chat::Tool::new(name_for_model(&tool.name))
        .with_description(&tool.description)
        .with_schema(parameters(&tool.input_schema));
    // Left unsaid, this API makes every optional parameter a required one.
    if api == Api::OpenaiResponses { declared.with_strict(false) } else { declared }
}

/// A transcript may also hold names that a model made up, and the titles of an ACP agent's calls.
pub fn name_for_model(name: &str) -> String {
    match name {
        "" => "tool".into(),
        _ if is_providers_own(name) => format!("{name}_"),
        _ => plain(name).take(MAX_NAME_CHARS).collect(),
    }
}

pub fn name_from_model(mut name: String) -> String {
    if name.ends_with('_') && is_providers_own(&name) {
        name.pop();
    }
    name
}

/// With only the characters that every provider takes in a name or an id.
pub fn plain(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|next| if next.is_ascii_alphanumeric() || next == '-' { next } else { '_' })
}

fn is_providers_own(name: &str) -> bool {
    PROVIDERS_OWN.contains(&name.trim_end_matches('_'))
}

fn parameters(schema: &Value) -> Value {
    let mut properties = Map::new();
    let resolved = |part| referent(schema, part);
    let branches = COMBINATORS.iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    for part in [schema, resolved(schema)].into_iter().chain(branches.map(resolved)) {
        for (name, property) in part["properties"].as_object().into_iter().flatten() {
            match properties.get_mut(name) {
                None => drop(properties.insert(name.clone(), property.clone())),
                Some(known) if known == property || schema["properties"].get(name).is_some() => {}
                Some(known) => match known.get_mut("anyOf").and_then(Value::as_array_mut) {
                    Some(choices) => choices.push(property.clone()),
                    None => *known = json!({ "anyOf": [known.take(), property] }),
                },
            }
        }
    }
    let mut fields = schema.as_object().cloned().unwrap_or_default();
    fields.retain(|keyword, _| {
        !COMBINATORS.contains(&keyword.as_str()) && !matches!(keyword.as_str(), "$ref" | "enum" | "not")
    });
    fields.insert("properties".into(), properties.into());
    let mut parameters = fields.into();
    spell_out(&mut parameters);
    parameters
}

fn referent<'a>(root: &'a Value, part: &'a Value) -> &'a Value {
    part["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?)).unwrap_or(part)
}

/// OpenAI refuses an array without `items`, and Ollama a schema that is only `true`.
fn spell_out(schema: &mut Value) {
    if schema.is_boolean() {
        *schema = json!({});
    }
    let Some(fields) = schema.as_object_mut() else { return };
    let is_array =
        |kind: &Value| kind == "array" || kind.as_array().is_some_and(|all| all.contains(&json!("array")));
    if fields.get("type").is_some_and(is_array) {
        fields.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in fields {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(spell_out)
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => {
                all.iter_mut().for_each(spell_out)
            }
            ("items", inner) | ("additionalProperties", inner @ Value::Object(_)) => spell_out(inner),
            _ => {}
        }
    }
}
