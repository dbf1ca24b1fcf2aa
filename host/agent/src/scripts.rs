//! Finds syntax errors in a widget's inline scripts, so that a blank widget is never saved.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::time::Duration;

use lol_html::{Settings, element, text};
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, Result};
use pegboard_runtime::child;
use tokio::sync::Semaphore;

use crate::document::digest;
use crate::document::loops::{self, Loop};
use crate::scan::{mentions, scan};

/// The parser recurses. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 128 << 20;
/// On some nested input the parser's memory grows with depth times size.
const HEAP_BYTES: usize = 128 << 20;
const CPU_SECONDS: u64 = 2;
const PATIENCE: Duration = Duration::from_secs(10);
const TOO_COMPLEX: &str = "a script is too complex to check within the limits of time and memory. Nest its expressions less deeply. Nothing was saved";

static CHILDREN: Semaphore = Semaphore::const_new(2);

/// The first syntax error, or else the loops, which serving the document would start another child for.
type Verdict = Result<Vec<Loop>, String>;

pub struct Script {
    pub range: Range<usize>,
    /// `None` for data, such as JSON or a template.
    pub language: Option<SourceType>,
}

/// Returns the HTML if all of its scripts parse.
pub async fn check(html: String) -> Result<String> {
    if !mentions(&html, "<script") || find(&html).is_empty() {
        return Ok(html);
    }
    let printed = in_child("check-scripts", &html).await?;
    let verdict: Verdict = serde_json::from_slice(&printed).map_err(|_| Error::invalid(TOO_COMPLEX))?;
    loops::remember(digest(&html), verdict.map_err(Error::invalid)?);
    Ok(html)
}

/// What a hidden subcommand prints about the HTML.
pub async fn in_child(command: &str, html: &str) -> Result<Vec<u8>> {
    let _turn = CHILDREN.acquire().await;
    match tokio::time::timeout(PATIENCE, child::run(&[command.as_ref()], html.as_bytes())).await {
        Ok(Ok(output)) if output.status.success() => Ok(output.stdout),
        Ok(Err(cause)) => Err(Error::unavailable(format!("cannot check the scripts: {cause}"))),
        Ok(Ok(_)) | Err(_) => Err(Error::invalid(TOO_COMPLEX)),
    }
}

/// The child's side: prints what `read` says about the HTML on standard input. A limit kills it.
pub fn for_parent(read: fn(&str) -> String) -> io::Result<()> {
    child::limit_self((STACK_BYTES + HEAP_BYTES) as u64, CPU_SECONDS);
    // The parser panics when memory runs out, and the usual hook can then hang on its backtrace.
    std::panic::set_hook(Box::new(|_| std::process::exit(1)));
    let html = io::read_to_string(io::stdin())?;
    let answer = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || read(&html))?.join();
    print!("{}", answer.expect("a panic ends the process"));
    Ok(())
}

/// Prints its `Verdict`.
pub fn check_for_parent() -> io::Result<()> {
    for_parent(|html| {
        let scripts = find(html);
        let checked = scripts.iter().try_for_each(|script| parse(html, script));
        let verdict: Verdict = checked.map(|()| loops::find(html, scripts)).map_err(|error| error.message);
        to_json(&verdict)
    })
}

/// The values of attributes such as `onclick`, as they are written.
pub fn handlers(html: &str) -> Vec<Script> {
    let mut scripts = Vec::new();
    let on_tag = element!("*", |tag| {
        let handlers = tag.attributes().iter().filter(|attribute| attribute.name().starts_with("on"));
        let ranges = handlers.filter_map(|attribute| Some(attribute.value_source_location()?.bytes()));
        scripts.extend(ranges.map(|range| Script { range, language: Some(SourceType::script()) }));
        Ok(())
    });
    scan(html, Settings::new().append_element_content_handler(on_tag));
    scripts
}

pub fn find(html: &str) -> Vec<Script> {
    let scripts = RefCell::new(Vec::new());
    // Inside SVG a script's text may hold entities and CDATA, which only an XML-aware reader would undo.
    let on_tag = element!("script", |tag| {
        let runs_inline = !tag.has_attribute("src") && tag.namespace_uri().ends_with("xhtml");
        let language = language(tag.get_attribute("type").as_deref()).filter(|_| runs_inline);
        let language = language.filter(|language| language.is_module() || !tag.has_attribute("nomodule"));
        let start = tag.source_location().bytes().end;
        scripts.borrow_mut().push(Script { range: start..start, language });
        Ok(())
    });
    let on_text = text!("script", |chunk| {
        if let Some(script) = scripts.borrow_mut().last_mut() {
            script.range.end = script.range.end.max(chunk.source_location().bytes().end);
        }
        Ok(())
    });
    scan(
        html,
        Settings::new().append_element_content_handler(on_tag).append_element_content_handler(on_text),
    );
    scripts.take().into_iter().filter(|script| script.language.is_some()).collect()
}

fn language(kind: Option<&str>) -> Option<SourceType> {
    match kind.unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "" | "text/javascript" | "application/javascript" => Some(SourceType::script()),
        "module" => Some(SourceType::mjs()),
        _ => None,
    }
}

fn parse(html: &str, script: &Script) -> Result<()> {
    let (Some(source), Some(language)) = (html.get(script.range.clone()), script.language) else {
        return Ok(());
    };
    let allocator = Allocator::default();
    let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, source, language).with_options(options).parse();
    let mut diagnostics = parsed.diagnostics;
    if diagnostics.errors().next().is_none() {
        diagnostics = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
    }
    let Some(error) = diagnostics.errors().next() else { return Ok(()) };
    // A redeclaration points at the first declaration too.
    let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
    let (offset, length) = label.map_or((0, 0), |label| (label.offset() as usize, label.len() as usize));
    let culprit = source.get(offset..offset + length).unwrap_or_default();
    if !language.is_module() && assigns_to_call(&error.message, culprit) {
        return Ok(());
    }
    let help = error.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
    Err(located(html, script.range.start + offset, &format!("{:.300}{help:.300}", error.message)))
}

/// Browsers load a script that holds `f() = 1`, and throw only if they come to it.
fn assigns_to_call(message: &str, culprit: &str) -> bool {
    message == "Cannot assign to this expression" && culprit.ends_with(')')
}

fn located(html: &str, offset: usize, cause: &str) -> Error {
    let (before, after) = html.split_at(html.floor_char_boundary(offset));
    let line = before.matches('\n').count() + 1;
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let column = lead.chars().count() + 1;
    let lead: String = lead.chars().skip(column.saturating_sub(41)).collect();
    let near = format!("{lead}{:.40}", after.lines().next().unwrap_or_default());
    Error::invalid(format!(
        "a script has a syntax error at line {line}, column {column}: {cause}. Near: {}. Nothing was saved",
        near.trim()
    ))
}
