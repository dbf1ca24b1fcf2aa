//! `read`, `write` and `edit`. Every path is opened through the workspace's handle, so none leads out of it.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use pegboard_core::file_edits::{Before, Change, MAX_TEXT_BYTES};
use pegboard_ops::files::{Place, explain, open_file};
use pegboard_ops::{Question, ToolCall};
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::tools::Tool;
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Deserialize;
use serde_json::Value;

use super::Workspace;
use crate::excerpt::Excerpt;

const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;
const MAX_LINES: usize = 2_000;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Sessions share a workspace, and two edits of one file must both land.
static CHANGING: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Args {
    path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
    content: Option<String>,
    old_text: Option<String>,
    new_text: Option<String>,
}

pub async fn run(call: &ToolCall, workspace: &Workspace, tool: &Tool, args: &Value) -> Result<String> {
    let parsed: Args = parse_value(args)?;
    let question = Question { agent: None, tool: &tool.name, effect: tool.effect, args, deed: None };
    if workspace.confirms_changes && tool.effect == Effect::Write {
        call.confirm(question).await?;
    } else {
        call.permit_deed(question).await?;
    }
    let (name, page_bytes) = (tool.name.clone(), workspace.page_bytes());
    let place = Place::new(workspace.folder.clone(), &parsed.path);
    let work = place.visit(move |dir, path| match name.as_str() {
        "read" => Ok((read(dir, path, &parsed, page_bytes)?, None)),
        "write" => write(dir, path, &parsed),
        _ => edit(dir, path, &parsed),
    });
    let (report, texts) = work.await?;
    if let Some((before, after)) = texts {
        call.note_edit(Change { path: place.path().display().to_string(), before, after }).await;
    }
    Ok(report)
}

/// What the model is told and, for a change, the text before and after it.
type Done = (String, Option<(Before, String)>);

fn required<'a>(field: &str, value: &'a Option<String>) -> Result<&'a str> {
    value.as_deref().ok_or_else(|| Error::invalid(format!("{field} is required")))
}

fn read(dir: &Dir, path: &Path, args: &Args, page_bytes: usize) -> Result<String> {
    let text = if dir.is_dir(path) { list(dir, path).map_err(explain)? } else { load(dir, path)? };
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let (total, skipped) = (text.lines().count(), args.offset.unwrap_or(1).saturating_sub(1));
    if total == 0 {
        return Ok("[It is empty.]".into());
    }
    require!(skipped < total, "offset: it has only {total} lines");
    let (mut page, mut last) = (String::new(), skipped);
    for line in text.lines().skip(skipped).take(args.limit.filter(|&limit| limit > 0).unwrap_or(MAX_LINES)) {
        if last > skipped && page.len() + line.len() > page_bytes {
            break;
        }
        page += &Excerpt::of(line, page_bytes);
        page.push('\n');
        last += 1;
    }
    if last < total {
        page += &format!("[Lines {} to {last} of {total}. Go on with offset {}.]", skipped + 1, last + 1);
    }
    Ok(page)
}

fn list(dir: &Dir, path: &Path) -> io::Result<String> {
    let mut names = Vec::new();
    for entry in dir.read_dir(path)? {
        let entry = entry?;
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        names.push(format!("{}{slash}", entry.file_name().display()));
    }
    names.sort();
    Ok(names.join("\n"))
}

fn load(dir: &Dir, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open_file(dir, path)?.0.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(explain)?;
    require!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is larger than {} MiB; take out the part that you need with exec",
        MAX_FILE_BYTES >> 20
    );
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::invalid("it is not UTF-8 text; save or convert it as UTF-8"))
}

fn write(dir: &Dir, path: &Path, args: &Args) -> Result<Done> {
    let content = required("content", &args.content)?;
    let _turn = CHANGING.lock();
    let before =
        if dir.exists(path) { load(dir, path).map_or(Before::NotText, Before::Text) } else { Before::NoFile };
    save(dir, path, content).map_err(explain)?;
    Ok((format!("Wrote {} bytes to {}.", content.len(), args.path.display()), Some((before, content.into()))))
}

fn edit(dir: &Dir, path: &Path, args: &Args) -> Result<Done> {
    let (old, new) = (required("oldText", &args.old_text)?, required("newText", &args.new_text)?);
    let _turn = CHANGING.lock();
    let before = load(dir, path)?;
    let after = replace_once(&before, old, new)?;
    save(dir, path, &after).map_err(explain)?;
    // Of a large file, the passage alone is kept for review.
    let is_large = before.len().max(after.len()) > MAX_TEXT_BYTES;
    let (before, after) = if is_large { (old.into(), new.into()) } else { (before, after) };
    Ok((format!("Edited {}.", args.path.display()), Some((Before::Text(before), after))))
}

/// Matches whatever the line endings, and leaves every byte outside the passage as it was.
fn replace_once(text: &str, old: &str, new: &str) -> Result<String> {
    let [plain, old, new] = [text, old, new].map(|text| text.replace("\r\n", "\n"));
    require!(!old.is_empty(), "oldText is empty; use write for a whole file");
    let start = plain.find(&old);
    let start =
        start.ok_or_else(|| Error::invalid("oldText is not in it; read it and copy the passage exactly"))?;
    require!(
        plain.rfind(&old) == Some(start),
        "oldText is in it more than once; include more of what surrounds it"
    );
    let in_text = |offset: usize| {
        let returns = text.match_indices("\r\n").enumerate();
        offset + returns.take_while(|(earlier, (at, _))| at - earlier < offset).count()
    };
    let uses_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    let new = if uses_crlf { new.replace('\n', "\r\n") } else { new };
    Ok([&text[..in_text(start)], &new, &text[in_text(start + old.len())..]].concat())
}

/// Replaces the file whole or not at all, through any link to it and with the permissions that it had.
fn save(dir: &Dir, path: &Path, content: &str) -> io::Result<()> {
    let (path, permissions) = match dir.metadata(path) {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => (dir.canonicalize(path)?, Some(old.permissions())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => (path.to_owned(), None),
        Err(cause) => return Err(cause),
    };
    path.parent().map_or(Ok(()), |parent| dir.create_dir_all(parent))?;
    let draft = path.with_file_name(format!(".pegboard-{}.tmp", std::process::id()));
    let replace = || {
        let mut file = dir.create(&draft)?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(content.as_bytes())?;
        file.sync_all()?;
        dir.rename(&draft, dir, &path)
    };
    replace().inspect_err(|_| drop(dir.remove_file(&draft)))
}

#[cfg(test)]
mod tests {
    use super::replace_once;

    #[test]
    fn an_edit_keeps_the_line_endings_around_it() {
        let cases = [
            ("a\nb\nc", "b\r\nc", "x\r\ny", "a\nx\ny"),
            ("\u{feff}a\r\nb\r\nc\r\n", "a\nb", "x\ny", "\u{feff}x\r\ny\r\nc\r\n"),
            ("a\r\nb\r\nc", "\nb\n", "-", "a-c"),
            ("a\r\né\nc\r\nd", "é\nc", "x", "a\r\nx\r\nd"),
        ];
        for (text, old, new, edited) in cases {
            assert_eq!(replace_once(text, old, new).unwrap(), edited);
        }
        assert!(replace_once("aaa", "aa", "b").is_err());
    }
}
