//! Widgets share a thread with each other, and in some browsers with the page. So each loop calls the bridge, which
//! ends one that does not let go and can name its line.

use std::io;
use std::sync::LazyLock;

use hashlink::LruCache;
use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::GetSpan;
use parking_lot::Mutex;
use pegboard_protocol::frame::to_json;

use super::splice::Splice;
use super::{DOCUMENTS_REMEMBERED, Digest};
use crate::scripts::{self, Script};

/// The offset of a loop's body, and the line of its head.
pub type Loop = (usize, usize);

/// Bounds what is remembered, and how much a document grows.
const MAX_LOOPS: usize = 2_000;

static FOUND: LazyLock<Mutex<LruCache<Digest, Vec<Loop>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(DOCUMENTS_REMEMBERED)));

pub(super) async fn guards(html: &str, digest: Digest) -> Vec<Splice> {
    // It needs no closing brace, and has comments for spaces, which could end an attribute.
    let guard = |(at, line): Loop| (at..at, format!("/**/if(globalThis.__pegboardLoop?.({line}));else/**/"));
    loops(html, digest).await.into_iter().map(guard).collect()
}

pub fn remember(digest: Digest, loops: Vec<Loop>) {
    FOUND.lock().insert(digest, loops);
}

async fn loops(html: &str, digest: Digest) -> Vec<Loop> {
    if let Some(found) = FOUND.lock().get(&digest) {
        return found.clone();
    }
    if !may_loop(html) {
        return Vec::new();
    }
    // A document that is too much for the parser still runs, only unguarded.
    let Ok(output) = scripts::in_child("find-loops", html).await else { return Vec::new() };
    let found: Vec<Loop> = serde_json::from_slice(&output).unwrap_or_default();
    remember(digest, found.clone());
    found
}

fn may_loop(html: &str) -> bool {
    let opens = |(at, word): (usize, &str)| {
        let rest = html[at + word.len()..].trim_start();
        rest.starts_with('(') || rest.starts_with("await")
    };
    html.match_indices("for").chain(html.match_indices("while")).any(opens)
}

/// The child's side: prints the loops of the HTML on standard input.
pub fn find_for_parent() -> io::Result<()> {
    scripts::for_parent(|html| to_json(&find(html, scripts::find(html))))
}

/// Those in its scripts and in its event attributes. Only a child may call it.
pub fn find(html: &str, scripts: Vec<Script>) -> Vec<Loop> {
    if !may_loop(html) {
        return Vec::new();
    }
    let newlines: Vec<_> = html.match_indices('\n').map(|(at, _)| at).collect();
    let scripts = scripts.into_iter().chain(scripts::handlers(html));
    let loops = scripts.flat_map(|script| in_script(html, &script));
    let loops = loops.map(|(body, head)| (body, newlines.partition_point(|&at| at < head) + 1));
    loops.take(MAX_LOOPS).collect()
}

/// The offsets of each loop's body and head.
fn in_script(html: &str, script: &Script) -> Vec<(usize, usize)> {
    let (Some(source), Some(language)) = (html.get(script.range.clone()), script.language) else {
        return Vec::new();
    };
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, source, language).with_options(options).parse();
    let mut finder = Finder { start: script.range.start, found: Vec::new() };
    if parsed.diagnostics.errors().next().is_none() {
        finder.visit_program(&parsed.program);
    }
    finder.found
}

struct Finder {
    start: usize,
    found: Vec<(usize, usize)>,
}

impl<'a> Visit<'a> for Finder {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let body = match statement {
            Statement::ForStatement(it) => Some(&it.body),
            Statement::ForOfStatement(it) => Some(&it.body),
            Statement::WhileStatement(it) => Some(&it.body),
            Statement::DoWhileStatement(it) => Some(&it.body),
            _ => None,
        };
        let offset = |part: &Statement| self.start + part.span().start as usize;
        let found = body.map(|body| (offset(body), offset(statement)));
        self.found.extend(found);
        walk::walk_statement(self, statement);
    }
}
