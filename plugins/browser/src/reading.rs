//! `snapshot` and `text`: each frame's lines put in their place, then narrowed to what was asked for.

use pegboard_sdk::{Result, data, json};

use crate::arguments::{Action, Call, Options};
use crate::page::{Page, World};
use crate::report;
use crate::target::{Target, prefix};

const DEFAULT_CHARACTERS: usize = 20_000;
/// After `navigate` and `open`, which the agent may follow with a whole snapshot.
const GLANCE_CHARACTERS: usize = 6_000;
/// Of the whole page, frames included, however little is asked for.
const MAX_CHARACTERS: usize = 1_000_000;
const MAX_FRAMES: usize = 32;
const FRAME_MS: u64 = 2_000;

/// One document's.
#[data]
struct Lines {
    text: String,
    frames: Vec<Frame>,
    is_whole: bool,
    /// Some elements may hide a closed shadow root.
    has_suspects: bool,
}

#[data]
struct Frame {
    number: u64,
    /// How many lines come before its own.
    after: usize,
    indent: usize,
}

pub struct Reader<'a> {
    page: &'a mut Page,
    function: &'static str,
    interactive: bool,
    pub lines: Vec<String>,
    room: usize,
    frames: usize,
    frames_left_out: usize,
    is_whole: bool,
}

impl<'a> Reader<'a> {
    pub fn read(
        page: &'a mut Page,
        action: Action,
        interactive: bool,
        within: Option<&Target>,
    ) -> Result<Self> {
        let world = page.world_of(within.unwrap_or(&Target::Focus))?;
        let mut reader = Self {
            page,
            function: if action == Action::Text { "text" } else { "snapshot" },
            interactive,
            lines: Vec::new(),
            room: MAX_CHARACTERS,
            frames: 0,
            frames_left_out: 0,
            is_whole: true,
        };
        reader.document(&world, within, within.map_or(&[], Target::frames), 0)?;
        Ok(reader)
    }

    fn document(&mut self, world: &World, within: Option<&Target>, path: &[u64], indent: usize) -> Result {
        let args = json!({
            "within": within.map(Target::to_json),
            "prefix": prefix(path),
            "interactive": self.interactive,
            "room": self.room,
        });
        let subject = within.map_or("The page".into(), Target::to_string);
        let mut read: Lines = self.page.ask(world, self.function, args.clone(), &subject)?;
        if read.has_suspects && self.page.open_shadows(world)? {
            read = self.page.ask(world, self.function, args, &subject)?;
        }
        let Lines { text, frames, is_whole, .. } = read;
        self.is_whole &= is_whole;
        self.room = self.room.saturating_sub(text.chars().count());
        let margin = "  ".repeat(indent);
        let (mut lines, mut taken) = (text.lines().map(|line| format!("{margin}{line}")), 0);
        for Frame { number, after, indent: inner } in frames {
            self.lines.extend(lines.by_ref().take(after - taken));
            taken = after;
            if self.frames == MAX_FRAMES || self.frame(world, path, number, indent + inner).is_err() {
                self.frames_left_out += 1;
            }
        }
        self.lines.extend(lines);
        Ok(())
    }

    /// A frame that hangs, or goes meanwhile, does not take the rest of the page with it.
    fn frame(&mut self, outer: &World, path: &[u64], number: u64, indent: usize) -> Result {
        self.frames += 1;
        let whole = self.page.deadline;
        if path.is_empty() {
            self.page.deadline = whole.within(FRAME_MS);
        }
        let outcome = self.page.inside(outer, number).and_then(|world| {
            world.map_or(Ok(()), |world| self.document(&world, None, &[path, &[number]].concat(), indent))
        });
        self.page.deadline = whole;
        outcome
    }

    fn report(self, options: &Options, default_characters: usize) -> String {
        let words: Vec<_> =
            options.query.iter().flat_map(|query| query.split_whitespace()).map(str::to_lowercase).collect();
        let is_wanted = |line: &&String| {
            let depth = (line.len() - line.trim_start().len()) / 2;
            let lower = if words.is_empty() { String::new() } else { line.to_lowercase() };
            (options.depth == 0 || depth < options.depth) && words.iter().all(|word| lower.contains(word))
        };
        let wanted: Vec<_> = self.lines.iter().filter(is_wanted).map(String::as_str).collect();
        let rest = wanted.get(options.offset..).unwrap_or_default();
        let room = if options.max_chars == 0 { default_characters } else { options.max_chars };
        let (content, shown, is_cut) = fit(rest, room);

        let mut notes = vec![report::page(&self.page.tab, &content)];
        if wanted.len() < self.lines.len() {
            notes.push(format!("{} of {} lines match.", wanted.len(), self.lines.len()));
        }
        if is_cut {
            notes.push("The line was cut short. Raise maxChars for all of it.".into());
        }
        if shown < rest.len() {
            let (more, next, action) = (rest.len() - shown, options.offset + shown, self.function);
            notes.push(format!(
                "{more} more lines were left out. Go on with {action} and offset {next}, or narrow it with query or selector."
            ));
        }
        if self.frames_left_out > 0 {
            let count = self.frames_left_out;
            notes.push(format!(
                "{count} frames were left out: they did not answer, or came after the first {MAX_FRAMES}."
            ));
        }
        if !self.is_whole {
            notes.push(
                "The page is too large to read whole, so part was left out. Narrow it with selector.".into(),
            );
        }
        notes.join("\n")
    }
}

/// As many lines as there is room for, their number, and whether the first alone was too long.
fn fit(lines: &[&str], room: usize) -> (String, usize, bool) {
    let ends = lines.iter().scan(0, |used, line| {
        *used += line.chars().count() + 1;
        Some(*used - 1)
    });
    match (ends.take_while(|&end| end <= room).count(), lines.first()) {
        (0, Some(first)) => (first.chars().take(room).collect(), 1, true),
        (count, _) => (lines[..count].join("\n"), count, false),
    }
}

pub fn read(page: &mut Page, Call { action, options, step }: &Call) -> Result<String> {
    let within = Target::given(&step.r#ref, &step.selector)?;
    let interactive = options.interactive || options.mode.as_deref() == Some("efficient");
    page.patiently(1_000, |page| match page.tab.dialog {
        Some(_) => Ok(report::page(&page.tab, "")),
        None => {
            Ok(Reader::read(page, *action, interactive, within.as_ref())?.report(options, DEFAULT_CHARACTERS))
        }
    })
}

/// The start of a snapshot, if the page can give one now.
pub fn glance(page: &mut Page) -> String {
    let reader = page.tab.failure.is_none().then(|| Reader::read(page, Action::Snapshot, false, None).ok());
    let glance = reader.flatten().map(|reader| reader.report(&Options::default(), GLANCE_CHARACTERS));
    glance.unwrap_or_else(|| report::page(&page.tab, ""))
}
