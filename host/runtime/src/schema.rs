//! Checking parameters against a plugin's JSON Schema, which is as untrusted as its code.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use jsonschema::{PatternOptions, Validator};
use pegboard_protocol::{Error, Result, parse, require};
use serde_json::{Map, Value};
use tokio::sync::Semaphore;

use crate::child;
use crate::limits::{KIB, MIB};
use crate::names::printable;

const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 64;
const MAX_REPORTED: usize = 3;
const MAX_PATTERN_BYTES: usize = KIB;
const MAX_COMPILED_PATTERN_BYTES: usize = 256 * KIB;
/// For all of a plugin's schemas together.
const MAX_TOTAL: Size = Size { nodes: 100_000, patterns: 64 };
/// At worst, every part of a schema looks at every byte. Work is the one times the other.
/// More than this is done in a child, since nothing can interrupt the validator.
const MAX_WORK: usize = 1 << 24;
/// The validator holds every error at once, so it may name them here only for this much.
const MAX_QUICK_WORK: usize = 1 << 18;
const NODES_IN_A_PATTERN: usize = 100;
const CHILD_MIB: usize = 256;
const CHILD_CPU_SECONDS: u64 = 2;
const CHILD_PATIENCE: Duration = Duration::from_secs(15);

static CHILDREN: Semaphore = Semaphore::const_new(2);

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    nodes: usize,
    patterns: usize,
}

#[derive(Debug)]
pub(crate) struct Compiled {
    validator: Validator,
    weight: usize,
}

/// Compiled on first use, so that an idle plugin costs nothing.
pub(crate) struct Schema {
    source: Value,
    compiled: OnceLock<Result<Compiled, String>>,
}

impl Schema {
    pub fn new(source: Value) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    /// Whether checking this is little enough work for a request thread.
    pub fn is_quick(&self, json: &str) -> bool {
        matches!(self.compiled.get(), Some(Ok(compiled)) if json.len() <= MAX_QUICK_WORK / compiled.weight)
    }

    pub async fn check(&self, json: &str) -> Result<()> {
        let compiled = self.compiled.get_or_init(|| compile(&self.source, &mut Size::default()));
        let compiled = compiled.as_ref().map_err(Error::unavailable)?;
        let work = json.len().saturating_mul(compiled.weight);
        if work <= MAX_QUICK_WORK {
            return compiled.check(json);
        }
        if work <= MAX_WORK && compiled.validator.is_valid(&parse(json)?) {
            return Ok(());
        }
        self.check_in_child(json).await
    }

    async fn check_in_child(&self, json: &str) -> Result<()> {
        let checking = async {
            let _turn = CHILDREN.acquire().await;
            child::run(&["check-schema".as_ref()], format!("{}\n{json}", self.source).as_bytes()).await
        };
        match tokio::time::timeout(CHILD_PATIENCE, checking).await {
            Ok(Ok(output)) if output.status.success() => {
                require!(output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stdout));
                Ok(())
            }
            Ok(Err(cause)) => Err(Error::unavailable(format!("cannot check the input: {cause}"))),
            Ok(Ok(_)) | Err(_) => Err(Error::invalid(format!(
                "the input cannot be checked against its schema within the limits of {CHILD_CPU_SECONDS} s and {CHILD_MIB} MiB; send less"
            ))),
        }
    }
}

/// The child's side: prints what is wrong with the JSON on standard input, whose first line is the schema.
pub fn check_for_parent() -> io::Result<()> {
    child::limit_self((CHILD_MIB * MIB) as u64, CHILD_CPU_SECONDS);
    let input = io::read_to_string(io::stdin())?;
    let (source, json) = input.split_once('\n').unwrap_or_default();
    let compiled = compile(&serde_json::from_str(source)?, &mut Size::default()).map_err(io::Error::other)?;
    if let Err(error) = compiled.check(json) {
        print!("{error}");
    }
    Ok(())
}

impl Compiled {
    fn check(&self, json: &str) -> Result<()> {
        let value: Value = parse(json)?;
        if self.validator.is_valid(&value) {
            return Ok(());
        }
        let problems = self.validator.iter_errors(&value).take(MAX_REPORTED).map(|problem| {
            let field = problem.instance_path().as_str().trim_start_matches('/').replace('/', ".");
            let cause = problem.to_string();
            // A long value would crowd out what is wrong with it.
            let cause = if cause.len() > 200 { problem.masked_with("the value").to_string() } else { cause };
            printable(&if field.is_empty() { cause } else { format!("{field}: {cause}") }, 500)
        });
        Err(Error::invalid(problems.collect::<Vec<_>>().join("; ")))
    }
}

/// `total` counts the plugin's schemas so far.
pub(crate) fn compile(source: &Value, total: &mut Size) -> Result<Compiled, String> {
    let mut body = source.clone();
    if let Some(members) = body.as_object_mut() {
        members.retain(|key, _| !matches!(key.as_str(), "$defs" | "definitions"));
    }
    let mut inliner = Inliner { root: source, open: vec!["#"], nodes: 0, patterns: 0 };
    let flat = inliner.inline(&body, 0)?;
    total.nodes += inliner.nodes;
    total.patterns += inliner.patterns;
    let Size { nodes, patterns } = MAX_TOTAL;
    if total.nodes > nodes || total.patterns > patterns {
        return Err(format!(
            "with their references followed, a plugin's schemas may have {nodes} values and {patterns} patterns in all"
        ));
    }
    let linear_time = PatternOptions::regex()
        .size_limit(MAX_COMPILED_PATTERN_BYTES)
        .dfa_size_limit(MAX_COMPILED_PATTERN_BYTES);
    let validator = jsonschema::options()
        .with_pattern_options(linear_time)
        .build(&flat)
        .map_err(|cause| cause.to_string())?;
    Ok(Compiled { validator, weight: inliner.nodes + inliner.patterns * NODES_IN_A_PATTERN })
}

/// Replaces references with their targets, which makes the work of a check finite and countable.
/// A type that contains itself is checked down to where it recurs.
struct Inliner<'a> {
    root: &'a Value,
    open: Vec<&'a str>,
    nodes: usize,
    patterns: usize,
}

impl<'a> Inliner<'a> {
    fn inline(&mut self, value: &'a Value, depth: usize) -> Result<Value, String> {
        self.nodes += 1 + value.as_str().map_or(0, |text| text.len() / 64);
        if self.nodes > MAX_NODES || depth > MAX_DEPTH {
            return Err(format!(
                "with its references followed it is over {MAX_NODES} values or {MAX_DEPTH} levels"
            ));
        }
        match value {
            Value::Array(items) => items.iter().map(|item| self.inline(item, depth + 1)).collect(),
            Value::Object(members) => self.inline_object(members, depth + 1),
            _ => Ok(value.clone()),
        }
    }

    fn inline_object(&mut self, members: &'a Map<String, Value>, depth: usize) -> Result<Value, String> {
        let (mut flat, mut target) = (Map::new(), None);
        for (key, member) in members {
            self.nodes += key.len() / 64;
            self.count_patterns(key, member)?;
            match (key.as_str(), member.as_str()) {
                // Each level of these checks all below it again.
                ("unevaluatedProperties" | "unevaluatedItems", _) => {
                    return Err(format!("{key} is not supported; use additionalProperties or items"));
                }
                ("$ref", Some(reference)) => target = Some(self.follow(reference, depth)?),
                ("$dynamicRef" | "$recursiveRef", Some(_)) => {
                    return Err(format!("{key} is not supported; use $ref"));
                }
                _ => drop(flat.insert(key.clone(), self.inline(member, depth)?)),
            }
        }
        if let Some(target) = target {
            let all_of = flat.entry("allOf").or_insert_with(|| Value::Array(Vec::new()));
            all_of.as_array_mut().ok_or("allOf must be a list")?.push(target);
        }
        Ok(flat.into())
    }

    fn count_patterns(&mut self, key: &str, member: &Value) -> Result<(), String> {
        let patterns = match (key, member) {
            ("pattern", Value::String(pattern)) => vec![pattern],
            ("patternProperties", Value::Object(by_pattern)) => by_pattern.keys().collect(),
            _ => return Ok(()),
        };
        self.patterns += patterns.len();
        if patterns.iter().any(|pattern| pattern.len() > MAX_PATTERN_BYTES) {
            return Err(format!("a pattern may be at most {MAX_PATTERN_BYTES} bytes"));
        }
        Ok(())
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Result<Value, String> {
        if self.open.contains(&reference) {
            return Ok(true.into());
        }
        let pointer =
            reference.strip_prefix('#').map(|pointer| percent_encoding::percent_decode_str(pointer));
        let target = pointer.and_then(|pointer| self.root.pointer(&pointer.decode_utf8_lossy()));
        let target = target.ok_or_else(|| {
            format!("$ref {reference:?} must point into this schema, as in \"#/$defs/Name\"")
        })?;
        self.open.push(reference);
        let flat = self.inline(target, depth);
        self.open.pop();
        flat
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_are_followed_and_errors_name_the_field() {
        let source = json!({
            "properties": { "tree": { "$ref": "#/$defs/Node" } },
            "$defs": { "Node": { "properties": { "size": { "type": "integer" }, "next": { "$ref": "#/$defs/Node" } } } },
        });
        let schema = compile(&source, &mut Size::default()).unwrap();
        assert!(schema.check(r#"{"tree": {"size": 1, "next": {"size": 2}}}"#).is_ok());
        assert!(schema.check(r#"{"tree": {"size": "big"}}"#).unwrap_err().message.starts_with("tree.size: "));
    }

    #[test]
    fn a_schema_cannot_reach_out_or_explode() {
        for reference in ["https://example.com/schema.json", "file:///schema.json", "#/missing"] {
            assert!(
                compile(&json!({ "$ref": reference }), &mut Size::default())
                    .unwrap_err()
                    .contains("must point into this schema")
            );
        }
        let doubling = (0..18).map(|level| {
            let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
            (level.to_string(), if level == 17 { json!({}) } else { json!({ "allOf": [next, next] }) })
        });
        let bomb = json!({ "$ref": "#/$defs/0", "$defs": doubling.collect::<Map<_, _>>() });
        assert!(compile(&bomb, &mut Size::default()).unwrap_err().contains("is over"));
    }
}
