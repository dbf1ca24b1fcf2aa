//! The index of the boards that hold a plugin's widgets, or widgets whose grant names something of its.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pegboard_protocol::Result;
use pegboard_protocol::plugins::PluginImpact;
use rusqlite::{Params, params};

use super::records::load;
use super::{Board, Widget};
use crate::session::SessionKey;
use crate::{Store, Stored, Tx};

#[derive(Default, PartialEq)]
struct Tie {
    widgets: u32,
    has_unchecked: bool,
}

impl Widget {
    /// It may name one several times.
    fn plugins(&self) -> impl Iterator<Item = &str> {
        let tools = self.grant.iter().flat_map(|grant| &grant.declared.tools);
        self.content.owner.plugin().into_iter().chain(tools.filter_map(|tool| Some(tool.split_once('.')?.0)))
    }

    pub(super) fn is_tied_to(&self, plugin: &str) -> bool {
        self.plugins().any(|id| id == plugin)
    }
}

fn ties(board: &Board) -> BTreeMap<&str, Tie> {
    let mut ties = BTreeMap::<_, Tie>::new();
    for widget in &board.layout.widgets {
        for plugin in widget.plugins().collect::<BTreeSet<_>>() {
            let tie = ties.entry(plugin).or_default();
            tie.widgets += 1;
            tie.has_unchecked |= widget.content.unchecked.is_some();
        }
    }
    ties
}

pub(super) fn index(tx: &Tx, before: &Board, after: &Board) -> Stored<()> {
    let now = ties(after);
    if ties(before) != now {
        tx.prepare_cached("DELETE FROM board_ties WHERE session = ?")?.execute([after.id])?;
        let mut insert = tx.prepare_cached("INSERT INTO board_ties VALUES (?, ?, ?, ?)")?;
        for (plugin, Tie { widgets, has_unchecked }) in now {
            insert.execute(params![after.id, plugin, widgets, has_unchecked])?;
        }
    }
    Ok(())
}

impl Store {
    pub async fn impact_of(&self, plugin: String) -> Result<PluginImpact> {
        self.read(move |db| {
            let mut query = db.prepare_cached(
                "SELECT coalesce(sum(widgets), 0), count(*) FROM board_ties WHERE plugin = ?",
            )?;
            let (widgets, boards): (u32, u32) = query.query_row([plugin], |row| row.try_into())?;
            Ok(PluginImpact { widgets: widgets as usize, boards: boards as usize })
        })
        .await
    }

    pub async fn boards_tied_to(&self, plugin: &str) -> Result<Vec<Board>> {
        self.boards_of(
            "SELECT session FROM board_ties WHERE plugin = ? ORDER BY session",
            [plugin.to_owned()],
        )
        .await
    }

    pub async fn widgets_tied_to(&self, plugin: &str) -> Result<Vec<(SessionKey, Arc<Widget>)>> {
        let mut found = Vec::new();
        for Board { session_key, layout, .. } in self.boards_tied_to(plugin).await? {
            let tied = layout.widgets.into_iter().filter(|widget| widget.is_tied_to(plugin));
            found.extend(tied.map(|widget| (session_key.clone(), widget)));
        }
        Ok(found)
    }

    /// The boards that hold an imported widget which its plugin has yet to check.
    pub async fn boards_with_unchecked(&self) -> Result<Vec<Board>> {
        self.boards_of("SELECT DISTINCT session FROM board_ties WHERE has_unchecked", ()).await
    }

    async fn boards_of(&self, ids: &'static str, values: impl Params + Send + 'static) -> Result<Vec<Board>> {
        self.read(move |db| {
            let mut query = db.prepare_cached(ids)?;
            let boards = query.query_and_then(values, |row| load(db, row.get(0)?))?;
            boards.filter_map(Result::transpose).collect()
        })
        .await
    }
}
