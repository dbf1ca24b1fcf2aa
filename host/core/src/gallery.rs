//! Searching boards, sessions and widgets by name. One pass over short rows picks a page, and only its boards are read.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use pegboard_protocol::Result;
use pegboard_protocol::gallery::{BoardOrder, BoardPage, BoardSummary, FoundByName, FoundWidget, ListBoards};
use pegboard_protocol::sessions::{PermissionMode, Session};
use rusqlite::{Connection, params};

use crate::board::{Board, Layout, Widget};
use crate::session::{self, SessionKey};
use crate::store::from_json;
use crate::text::check_length;
use crate::{Stored, Tx};

const DEFAULT_PAGE: usize = 24;
const MAX_PAGE: usize = 100;
const MAX_AUTHORS: usize = 200;
const MAX_FOUND: usize = 8;
const MAX_SEARCH_CHARS: usize = 200;

/// Who is looking.
pub struct Viewer {
    /// Set for a person who may see only their own sessions.
    pub only_by: Option<String>,
    pub default_mode: PermissionMode,
}

struct Words(Vec<String>);

impl Words {
    fn parse(search: &str) -> Result<Self> {
        check_length("search", search, 0, MAX_SEARCH_CHARS)?;
        Ok(Self(search.split_whitespace().map(str::to_lowercase).collect()))
    }

    /// The texts are in lower case.
    fn all_in(&self, texts: &[&str]) -> bool {
        self.0.iter().all(|word| texts.iter().any(|text| text.contains(word)))
    }

    fn any_in(&self, text: &str) -> bool {
        self.0.iter().any(|word| text.contains(word))
    }

    /// Whether a widget is meant. Some words may name its session instead.
    fn pick(&self, title: &str, session_name: &str) -> bool {
        self.any_in(title) && self.all_in(&[title, session_name])
    }
}

struct Entry {
    id: i64,
    key: String,
    updated_at: i64,
    is_archived: bool,
    /// In lower case, as are `titles`.
    name: String,
    author: Option<String>,
    titles: String,
}

fn scan(db: &Connection, viewer: &Viewer, only_boards: bool, mut visit: impl FnMut(Entry)) -> Stored<()> {
    let mut query = db.prepare_cached(
        "SELECT id, key, updated_at, archived_at IS NOT NULL, coalesce(label, details ->> 'display_name'),
                details ->> 'created_by', coalesce(titles, '')
         FROM sessions LEFT JOIN widget_titles ON session = id
         WHERE (NOT ?1 OR archived_at IS NULL AND (has_board OR details ->> 'board_face' IS 'dashboard'))
           AND (?2 IS NULL OR details ->> 'created_by' = ?2)",
    )?;
    let mut rows = query.query(params![only_boards, viewer.only_by])?;
    while let Some(row) = rows.next()? {
        let (id, key, updated_at, is_archived, label, author, titles): (
            _,
            String,
            _,
            _,
            Option<String>,
            _,
            _,
        ) = row.try_into()?;
        let name = label.as_deref().unwrap_or_else(|| name_in(&key)).to_lowercase();
        visit(Entry { id, key, updated_at, is_archived, name, author, titles });
    }
    Ok(())
}

/// What a page calls a session that has no label.
fn name_in(key: &str) -> &str {
    let rest = key.splitn(3, ':').last().unwrap_or(key);
    if rest.starts_with("dashboard:") { "untitled" } else { rest }
}

impl Entry {
    fn session(&self, db: &Connection, viewer: &Viewer) -> Stored<Session> {
        Ok(session::get(db, &SessionKey::parse(&self.key, None)?)?.into_row(viewer.default_mode))
    }

    fn board(&self, db: &Connection) -> Stored<(u32, Layout)> {
        let mut query = db.prepare_cached("SELECT revision, layout FROM boards WHERE session = ?")?;
        let mut rows = query.query([self.id])?;
        let Some(row) = rows.next()? else { return Ok(Default::default()) };
        Ok((row.get(0)?, from_json(&row.get::<_, String>(1)?)?))
    }
}

fn title_of(widget: &Widget) -> &str {
    widget.title.as_ref().unwrap_or(&widget.name)
}

pub fn list(db: &Connection, viewer: &Viewer, request: ListBoards) -> Stored<BoardPage> {
    let words = Words::parse(request.search.as_deref().unwrap_or_default())?;
    let (mut authors, mut entries) = (BTreeSet::new(), Vec::new());
    scan(db, viewer, true, |entry| {
        authors.extend(entry.author.clone());
        let author = entry.author.as_deref().unwrap_or_default().to_lowercase();
        let is_by_author = request.author.is_none() || request.author == entry.author;
        if is_by_author && words.all_in(&[&entry.name, &author, &entry.titles]) {
            entries.push(Entry { titles: String::new(), ..entry });
        }
    })?;
    match request.sort.unwrap_or_default() {
        BoardOrder::Activity => entries.sort_by_key(|entry| Reverse((entry.updated_at, entry.id))),
        BoardOrder::Title => entries.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id))),
    }
    let summarize = |entry: &Entry| {
        let (revision, Layout { tabs, widgets }) = entry.board(db)?;
        let titles = widgets.iter().map(|widget| title_of(widget));
        Ok(BoardSummary {
            session: entry.session(db, viewer)?,
            revision,
            tab_count: tabs.len(),
            widget_count: widgets.len(),
            matches: titles.filter(|title| words.any_in(&title.to_lowercase())).map(Into::into).collect(),
        })
    };
    let limit = request.limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE);
    let page = entries.iter().skip(request.offset.unwrap_or(0)).take(limit);
    Ok(BoardPage {
        boards: page.map(summarize).collect::<Stored<_>>()?,
        total_count: entries.len(),
        authors: authors.into_iter().take(MAX_AUTHORS).collect(),
    })
}

/// Whole names come first, then those that begin with the search, then the most recent. Archived sessions come last.
pub fn find(db: &Connection, viewer: &Viewer, search: &str) -> Stored<FoundByName> {
    let words = Words::parse(search)?;
    let phrase = words.0.join(" ");
    let distance = |name: &str| (name != phrase, !name.starts_with(&phrase));
    let rank = |entry: &Entry, name: &str| {
        (distance(name), entry.is_archived, Reverse((entry.updated_at, entry.id)))
    };
    let (mut named, mut holders) = (Best::default(), Best::default());
    scan(db, viewer, false, |entry| {
        let entry = Rc::new(entry);
        if words.all_in(&[&entry.name]) || entry.key == phrase {
            named.offer(rank(&entry, &entry.name), entry.clone());
        }
        let picked = entry.titles.lines().filter(|title| words.pick(title, &entry.name));
        if let Some(best) = picked.map(|title| rank(&entry, title)).min() {
            holders.offer(best, entry);
        }
    })?;
    let mut widgets = Best::default();
    for entry in holders.into_items() {
        let session = entry.session(db, viewer)?;
        for widget in entry.board(db)?.1.widgets {
            let (title, name, tab_id) =
                (title_of(&widget).to_owned(), widget.name.clone(), widget.tab.clone());
            let folded = title.to_lowercase();
            if words.pick(&folded, &entry.name) {
                widgets.offer(
                    rank(&entry, &folded),
                    FoundWidget { session: session.clone(), name, title, tab_id },
                );
            }
        }
    }
    Ok(FoundByName {
        sessions: named.into_items().map(|entry| entry.session(db, viewer)).collect::<Stored<_>>()?,
        widgets: widgets.into_items().collect(),
    })
}

/// The few items with the lowest ranks, in order.
struct Best<Rank, Item>(Vec<(Rank, Item)>);

impl<Rank, Item> Default for Best<Rank, Item> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Rank: Ord, Item> Best<Rank, Item> {
    fn offer(&mut self, rank: Rank, item: Item) {
        let place = self.0.partition_point(|(other, _)| *other <= rank);
        self.0.insert(place, (rank, item));
        self.0.truncate(MAX_FOUND);
    }

    fn into_items(self) -> impl Iterator<Item = Item> {
        self.0.into_iter().map(|(_, item)| item)
    }
}

/// Writes only when a title has changed, which most puts leave alone.
pub(crate) fn index(tx: &Tx, before: &Board, after: &Board) -> Stored<()> {
    let [old, new] = [before, after].map(|board| board.layout.widgets.iter().map(|widget| title_of(widget)));
    if !old.eq(new.clone()) {
        let lines: Vec<_> = new.map(|title| title.replace('\n', " ").to_lowercase()).collect();
        tx.prepare_cached("INSERT OR REPLACE INTO widget_titles VALUES (?, ?)")?
            .execute(params![after.id, lines.join("\n")])?;
    }
    Ok(())
}
