//! Searching boards, sessions and widgets by name. One pass over an index picks a page, and only its boards are read.

use std::cmp::Reverse;

use pegboard_protocol::Result;
use pegboard_protocol::gallery::{BoardOrder, BoardPage, BoardSummary, FoundByName, FoundWidget, ListBoards};
use pegboard_protocol::sessions::PermissionMode;
use rusqlite::{Connection, params};

use crate::board::{Board, Layout, Widget};
use crate::session::traits::{ARCHIVED, HAS_BOARD, SHOWS_BOARD, Traits};
use crate::session::{self, Order, Record, Selection};
use crate::store::from_json;
use crate::text::check_length;
use crate::{Stored, Tx};

const DEFAULT_PAGE: u32 = 24;
const MAX_PAGE: u32 = 100;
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

struct Entry<'a> {
    id: i64,
    key: &'a str,
    updated_at: i64,
    is_archived: bool,
    /// In lower case, as are `titles`.
    name: &'a str,
    author: &'a str,
    titles: &'a str,
}

fn scan(db: &Connection, sessions: &Selection, mut visit: impl FnMut(Entry)) -> Stored<()> {
    let columns = format!(
        "id, updated_at, traits & {ARCHIVED}, key, names, maker,
         coalesce(iif(traits & {HAS_BOARD}, (SELECT titles FROM widget_titles WHERE session = id), NULL), '')"
    );
    sessions.scan(db, &columns, |row| {
        let text = |column: usize| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str()?);
        let (id, updated_at, is_archived, key) = (row.get(0)?, row.get(1)?, row.get(2)?, text(3)?);
        let name = text(4)?.lines().next().unwrap_or_else(|| name_in(key));
        visit(Entry { id, key, updated_at, is_archived, name, author: text(5)?, titles: text(6)? });
        Ok(())
    })
}

/// What a page calls a session that has no label.
fn name_in(key: &str) -> &str {
    let rest = key.splitn(3, ':').last().unwrap_or(key);
    if rest.starts_with("dashboard:") { "untitled" } else { rest }
}

fn record_of(db: &Connection, id: i64) -> Stored<Record> {
    Ok(session::find_by_id(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
}

fn board_of(db: &Connection, id: i64) -> Stored<(u32, Layout)> {
    let mut query = db.prepare_cached("SELECT revision, layout FROM boards WHERE session = ?")?;
    let mut rows = query.query([id])?;
    let Some(row) = rows.next()? else { return Ok(Default::default()) };
    Ok((row.get(0)?, from_json(&row.get::<_, String>(1)?)?))
}

fn is_in_gallery(traits: Traits) -> bool {
    traits & ARCHIVED == 0 && traits & (HAS_BOARD | SHOWS_BOARD) != 0
}

fn title_of(widget: &Widget) -> &str {
    widget.title.as_ref().unwrap_or(&widget.name)
}

pub fn list(db: &Connection, viewer: &Viewer, request: ListBoards) -> Stored<BoardPage> {
    let words = Words::parse(request.search.as_deref().unwrap_or_default())?;
    let may_see = |author: &String| viewer.only_by.as_ref().is_none_or(|person| person == author);
    let (author, is_visible) =
        (request.author.as_ref().or(viewer.only_by.as_ref()), request.author.as_ref().is_none_or(may_see));
    let boards = Selection::new(db, author.map(String::as_str), None, |it| is_visible && is_in_gallery(it))?;
    let limit = request.limit.map_or(DEFAULT_PAGE, |limit| limit.min(MAX_PAGE as usize) as u32);
    let offset = u32::try_from(request.offset.unwrap_or(0)).unwrap_or(u32::MAX);
    let (records, total_count) = match request.sort.unwrap_or_default() {
        BoardOrder::Activity if words.0.is_empty() => {
            (boards.page(db, Order::LatestFirst, limit, offset)?, boards.count(db)? as usize)
        }
        order => {
            let ids = search(db, &boards, &words, order)?;
            let page = ids.iter().skip(offset as usize).take(limit as usize);
            (page.map(|&id| record_of(db, id)).collect::<Stored<_>>()?, ids.len())
        }
    };
    let summarize = |record: Record| {
        let (revision, Layout { tabs, widgets }) = board_of(db, record.id)?;
        let titles = widgets.iter().map(|widget| title_of(widget));
        Ok(BoardSummary {
            session: record.into_row(viewer.default_mode),
            revision,
            tab_count: tabs.len(),
            widget_count: widgets.len(),
            matches: titles.filter(|title| words.any_in(&title.to_lowercase())).map(Into::into).collect(),
        })
    };
    Ok(BoardPage {
        boards: records.into_iter().map(summarize).collect::<Stored<_>>()?,
        total_count,
        authors: session::makers_of(db, is_in_gallery)?
            .into_iter()
            .filter(may_see)
            .take(MAX_AUTHORS)
            .collect(),
    })
}

/// The ids of the boards that match, in order.
fn search(db: &Connection, boards: &Selection, words: &Words, order: BoardOrder) -> Stored<Vec<i64>> {
    let mut found = Vec::new();
    scan(db, boards, |Entry { id, updated_at, name, author, titles, .. }| {
        if words.all_in(&[name, &author.to_lowercase(), titles]) {
            found.push((name.to_owned(), id, updated_at));
        }
    })?;
    match order {
        BoardOrder::Activity => found.sort_by_key(|&(_, id, updated_at)| Reverse((updated_at, id))),
        BoardOrder::Title => found.sort(),
    }
    Ok(found.into_iter().map(|(_, id, _)| id).collect())
}

/// Whole names come first, then those that begin with the search, then the most recent. Archived sessions come last.
pub fn find(db: &Connection, viewer: &Viewer, search: &str) -> Stored<FoundByName> {
    let words = Words::parse(search)?;
    let phrase = words.0.join(" ");
    let distance = |name: &str| (name != phrase, !name.starts_with(&phrase));
    let (mut named, mut holders) = (Best::default(), Best::default());
    scan(db, &Selection::new(db, viewer.only_by.as_deref(), None, |_| true)?, |entry| {
        let standing = (entry.is_archived, Reverse((entry.updated_at, entry.id)));
        if words.all_in(&[entry.name]) || entry.key == phrase {
            named.offer((distance(entry.name), standing), entry.id);
        }
        let picked = entry.titles.lines().filter(|title| words.pick(title, entry.name));
        if let Some(best) = picked.map(&distance).min() {
            holders.offer((best, standing), (entry.id, entry.name.to_owned(), standing));
        }
    })?;
    let row = |id| Ok(record_of(db, id)?.into_row(viewer.default_mode));
    let sessions = named.into_items().map(&row).collect::<Stored<_>>()?;
    let mut widgets = Best::default();
    for (id, session_name, standing) in holders.into_items() {
        let session = row(id)?;
        for widget in board_of(db, id)?.1.widgets {
            let (title, name, tab_id) =
                (title_of(&widget).to_owned(), widget.name.clone(), widget.tab.clone());
            let folded = title.to_lowercase();
            if words.pick(&folded, &session_name) {
                let found = FoundWidget { session: session.clone(), name, title, tab_id };
                widgets.offer((distance(&folded), standing), found);
            }
        }
    }
    Ok(FoundByName { sessions, widgets: widgets.into_items().collect() })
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
