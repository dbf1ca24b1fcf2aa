//! The outside addresses that a widget's HTML loads: which the gateway serves itself, and which will be blocked.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;

use lol_html::html_content::Element;
use lol_html::{Settings, element, text};
use pegboard_core::board::reach::https_origin;
use url::Url;

use super::libraries::{Wanted, recognise};
use super::own_paths;
use super::splice::Splice;
use crate::scan::{mentions, scan};

const MAX_NOTES: usize = 8;
const LOADING_LINKS: [&str; 3] = ["stylesheet", "preload", "modulepreload"];
/// A script with none of these only shows or links to the addresses that it holds.
const LOADING_WORDS: [&str; 11] = [
    "fetch",
    "import",
    "src",
    "XMLHttpRequest",
    "WebSocket",
    "EventSource",
    "url(",
    "d3.json",
    "d3.csv",
    "d3.tsv",
    "new Audio",
];
/// A script with none of these cannot run a library whose address it holds.
const RUNNING_WORDS: [&str; 6] = ["\"script\"", "'script'", "`script`", "<script", "Script(", "import"];
/// What comes before an address that is shown, opened or read as data.
const NOT_RUN_AFTER: [&str; 6] = ["fetch", "open", "href", "textContent", "innerText", "writeText"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Script,
    Module,
    /// Somewhere in a script's text.
    Code,
    Frame,
    Other,
}

/// A part of the source in which every address is one that gets loaded.
struct Region {
    range: Range<usize>,
    used_as: Use,
    /// What its tag needs, should the gateway serve the address.
    tag_changes: Vec<Splice>,
}

impl Region {
    fn loads(&self, html: &str) -> bool {
        self.used_as != Use::Code || LOADING_WORDS.iter().any(|word| html[self.range.clone()].contains(word))
    }
}

struct Address<'a> {
    range: Range<usize>,
    url: Url,
    region: &'a Region,
    /// It is the whole address of something that is run as a script.
    is_run: bool,
}

impl Address<'_> {
    /// The library to serve in its place. A widget that may reach the CDN gets another major version from there.
    fn library(&self, origins: &[String]) -> Option<Wanted> {
        let wanted = recognise(&self.url).filter(|_| self.is_run)?;
        let is_ours = wanted.major.is_none_or(|major| major == wanted.library.major);
        (is_ours || !origins.contains(&self.url.origin().ascii_serialization())).then_some(wanted)
    }
}

pub(super) fn redirections(html: &str, granted: &[String], way_to_root: &str) -> Vec<Splice> {
    let (regions, mut splices) = (regions(html), Vec::new());
    for region in regions.iter().filter(|region| region.loads(html)) {
        let paths = own_paths::find(&html[region.range.clone()], region.used_as == Use::Code);
        splices.extend(paths.map(|at| region.range.start + at).map(|at| (at..at, way_to_root.into())));
    }
    for region in &regions {
        let before = splices.len();
        splices.extend(addresses(html, region).filter_map(|it| to_our_copy(html, it, granted, way_to_root)));
        if splices.len() > before {
            splices.extend(region.tag_changes.iter().cloned());
        }
    }
    splices
}

fn to_our_copy(html: &str, address: Address, granted: &[String], way_to_root: &str) -> Option<Splice> {
    let Wanted { library, .. } = address.library(granted)?;
    let lead = html[..address.range.start].trim_end_matches(['"', '\'', '`', '(', ' ', '\t', '\r', '\n']);
    let is_imported = lead.ends_with("from") || lead.ends_with("import");
    let ending = if is_imported || address.region.used_as == Use::Module { "mjs" } else { "js" };
    Some((address.range, format!("{way_to_root}/app/libraries/{}.{ending}", library.stem)))
}

/// Firefox connects for such a link whatever the policy says.
pub(super) fn without_preconnects(html: &str) -> Vec<Splice> {
    if !mentions(html, "<link") {
        return Vec::new();
    }
    let mut splices = Vec::new();
    // Selectors see a value as it is written, where an entity may stand for a letter.
    let on_link = element!("link[rel*=preconnect i], link[rel*='&']", |tag| {
        let rel = tag.attributes().iter().filter(|attribute| attribute.name() == "rel");
        splices.extend(rel.filter_map(|it| Some((it.name_source_location()?.bytes(), "data-rel".into()))));
        Ok(())
    });
    scan(html, Settings::new().append_element_content_handler(on_link));
    splices
}

/// What the author should know about the addresses, given the origins that the widget declares.
pub fn notes(html: &str, declared: &[String]) -> Vec<String> {
    let declared: Vec<_> = declared.iter().filter_map(|origin| https_origin(origin).ok()).collect();
    let mut told = Vec::new();
    let mut notes = Vec::new();
    for address in regions(html).iter().flat_map(|region| addresses(html, region)) {
        let Some(advice) = advice(&address, &declared).filter(|advice| !told.contains(advice)) else {
            continue;
        };
        let line = html[..address.range.start].matches('\n').count() + 1;
        notes.push(format!("Line {line}: {:.120} {advice}", &html[address.range]));
        told.push(advice);
        if notes.len() == MAX_NOTES {
            break;
        }
    }
    notes
}

fn advice(address: &Address, declared: &[String]) -> Option<String> {
    let mut secure = address.url.clone();
    secure.set_scheme("https").ok()?;
    let origin = https_origin(secure.as_str()).ok()?;
    let declaration = format!("declare capabilities: {{\"netOrigins\": [\"{origin}\"]}} on a pinned widget");
    if let Some(Wanted { library, major }) = address.library(declared) {
        let (label, served) = (library.label, library.major);
        let asked = major.filter(|&asked| asked != served)?;
        return Some(format!(
            "asks for {label} {asked}, but the gateway serves {label} {served} in its place. Write for version {served}, or {declaration}."
        ));
    }
    match address.url.scheme() {
        _ if address.region.used_as == Use::Frame => Some(
            "will be blocked, and no declaration allows a frame. Pin the page as a website with dashboard widget_put."
                .into(),
        ),
        "https" if declared.contains(&origin) => None,
        "https" => Some(format!("will be blocked. To allow it, {declaration}.")),
        "http" => Some(format!("will be blocked, since only HTTPS can be allowed. Use https and {declaration}.")),
        _ => Some("will be blocked, and no declaration allows a WebSocket. Use fetch or EventSource.".into()),
    }
}

fn addresses<'a>(html: &'a str, region: &'a Region) -> impl Iterator<Item = Address<'a>> {
    let text = &html[region.range.clone()];
    let loads = region.loads(html);
    let runs = region.used_as == Use::Code && RUNNING_WORDS.iter().any(|word| text.contains(word));
    let mut read_to = 0;
    text.match_indices("//").filter(move |_| loads).filter_map(move |(slashes, _)| {
        if slashes < read_to {
            return None;
        }
        let scheme = ["https:", "http:", "wss:", "ws:"].into_iter().find(|it| text[..slashes].ends_with(it));
        let start = slashes - scheme.map_or(0, str::len);
        let lead = &text[..start];
        let is_quoted = lead.ends_with(['"', '\'', '`', '(']) || (start == 0 && region.used_as != Use::Code);
        // Elsewhere it is a comment, unless it follows another in a list of sources.
        if !is_quoted && (scheme.is_none() || region.used_as == Use::Code) {
            return None;
        }
        let is_end = |c: char| c.is_whitespace() || "\"'`<>)\\".contains(c);
        read_to = text[slashes..].find(is_end).map_or(text.len(), |length| slashes + length);
        let url = Url::parse(&[scheme.unwrap_or("https:"), &text[slashes..read_to]].concat()).ok()?;
        let is_link = lead.trim_end_matches(['"', '\'', '\\']).ends_with("href=");
        let range = region.range.start + start..region.range.start + read_to;
        let is_run = matches!(region.used_as, Use::Script | Use::Module)
            || (runs && may_be_run(lead, &text[read_to..]));
        (!is_link && url.host_str() != Some("www.w3.org")).then_some(Address { range, url, region, is_run })
    })
}

/// Whether a string in a script, between these two texts, is a whole address and has no other plain use.
fn may_be_run(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches(QUOTES).trim_end_matches(['(', '=', ':', ' ']);
    let rest = after.trim_start_matches('\\').strip_prefix(QUOTES).map(str::trim_start);
    rest.is_some_and(|rest| !rest.starts_with('+'))
        && !NOT_RUN_AFTER.iter().any(|word| before.ends_with(word))
}

fn regions(html: &str) -> Vec<Region> {
    if !html.contains("//") && !own_paths::may_be_in(html) {
        return Vec::new();
    }
    let (attributes, texts) = (RefCell::new(Vec::new()), RefCell::new(Vec::<Region>::new()));
    let on_tag = element!("*", |tag| {
        attributes.borrow_mut().extend(loading_attributes(tag));
        let kind = tag.get_attribute("type").unwrap_or_default().to_ascii_lowercase();
        let used_as = match (tag.tag_name().as_str(), kind.as_str()) {
            ("style", _) => Some(Use::Other),
            ("script", "importmap") => Some(Use::Module),
            ("script", "" | "module" | "text/javascript" | "application/javascript") => Some(Use::Code),
            _ => None,
        };
        let start = tag.source_location().bytes().end;
        if let Some(used_as) = used_as {
            texts.borrow_mut().push(Region { range: start..start, used_as, tag_changes: Vec::new() });
        }
        Ok(())
    });
    let on_text = text!("script, style", |chunk| {
        let chunk = chunk.source_location().bytes();
        if let Some(region) = texts.borrow_mut().last_mut().filter(|it| it.range.end == chunk.start) {
            region.range.end = chunk.end;
        }
        Ok(())
    });
    scan(
        html,
        Settings::new().append_element_content_handler(on_tag).append_element_content_handler(on_text),
    );
    let mut regions: Vec<_> = attributes.take().into_iter().chain(texts.take()).collect();
    regions.retain(|region| html.get(region.range.clone()).is_some());
    regions.sort_by_key(|region| region.range.start);
    regions
}

fn loading_attributes(tag: &Element) -> Vec<Region> {
    let has_word = |attribute: &str, word: &str| {
        let words = tag.get_attribute(attribute).unwrap_or_default();
        words.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
    };
    let tag_name = tag.tag_name();
    let region = |attribute: &lol_html::html_content::Attribute| {
        let used_as = match (tag_name.as_str(), attribute.name().as_str()) {
            ("script", "src") if has_word("type", "module") => Use::Module,
            ("script", "src") => Use::Script,
            ("link", "href") if has_word("rel", "modulepreload") => Use::Module,
            ("link", "href") if has_word("as", "script") => Use::Script,
            ("link", "href") if LOADING_LINKS.iter().any(|rel| has_word("rel", rel)) => Use::Other,
            ("iframe" | "embed", "src") | ("object", "data") => Use::Frame,
            ("image", "href") | (_, "src" | "srcset" | "poster" | "style") => Use::Other,
            (_, name) if name.starts_with("on") => Use::Code,
            _ => return None,
        };
        let is_script = matches!(used_as, Use::Script | Use::Module);
        let tag_changes = if is_script { changes_for_our_copy(tag) } else { Vec::new() };
        Some(Region { range: attribute.value_source_location()?.bytes(), used_as, tag_changes })
    };
    // A browser keeps only the first attribute of each name.
    let mut seen = HashSet::new();
    tag.attributes().iter().filter(|attribute| seen.insert(attribute.name())).filter_map(region).collect()
}

/// Our copy has another hash, and without `crossorigin` the browser would hide its errors from the widget.
fn changes_for_our_copy(tag: &Element) -> Vec<Splice> {
    let after_name = tag.source_location().bytes().start + "<".len() + tag.tag_name().len();
    let integrity = tag.attributes().iter().filter(|attribute| attribute.name() == "integrity");
    let renamed =
        integrity.filter_map(|it| Some((it.name_source_location()?.bytes(), "data-integrity".into())));
    renamed.chain([(after_name..after_name, " crossorigin".into())]).collect()
}
