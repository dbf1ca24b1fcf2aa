//! A source's boards. Each widget is checked like a new one, and one that a person has changed here stays so.

use pegboard_core::board::{Owner, Put, Tab, by_a_person};
use pegboard_core::session::SessionKey;
use pegboard_core::sources::{self, Document, Item};
use pegboard_protocol::board::{Declared, HeightMode, Presentation};
use pegboard_protocol::board_requests::{Content, Op, Placement};
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Result, require};
use pegboard_runtime::Context;
use serde::{Deserialize, Serialize};

use super::{Intake, OutsideSession, Piece, Way};
use crate::Caller;
use crate::board::Change;
use crate::board::put::check_content;

pub struct OutsideBoard {
    pub key: SessionKey,
    pub tabs: Vec<Tab>,
    /// In order.
    pub widgets: Vec<OutsideWidget>,
}

pub struct OutsideWidget {
    pub name: String,
    pub tab: String,
    pub title: Option<String>,
    pub size: (i64, i64),
    pub presentation: Option<Presentation>,
    pub height_mode: Option<HeightMode>,
    pub content: Content,
    pub declared: Declared,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    /// Of the content and the declaration as the source had them.
    theirs: i64,
    /// The content's SHA-256 as it was stored here.
    ours: String,
}

impl Intake {
    /// A chat's HTML has no reach, and may be as large as its source allowed.
    pub async fn document(&self, id: String, title: String, content: Content) -> Result<Document> {
        if let Content::Html { html } = content {
            return Ok(Document { id, title, owner: Owner::Html, body: html });
        }
        let (new, _) = check_content(&self.ops, content, Declared::default(), &Context::default()).await?;
        Ok(Document { id, title, owner: new.content.owner, body: new.body })
    }

    /// Returns why each tab or widget that was left out was.
    pub async fn board(&self, caller: &Caller, board: OutsideBoard) -> Result<Vec<String>> {
        let OutsideBoard { key, tabs, widgets } = board;
        if !self.holds(Item::Session(&key))? {
            // An edit would make the session, in a mode that may be above Guarded.
            self.clone().sessions(vec![Piece::new(key.clone(), OutsideSession::default())]).await?;
        } else if self.ops.store.board(&key).await?.is_none() {
            // A person has deleted it here.
            return Ok(Vec::new());
        }
        let mut problems = Vec::new();
        for tab in tabs {
            let name = format!("tab {} of {}", tab.id, key.at_source());
            problems.extend(self.tab(caller, &key, tab).await.err().map(|error| error.at(name).message));
        }
        for widget in widgets {
            let name = format!("widget {} of {}", widget.name, key.at_source());
            problems
                .extend(self.widget(caller, &key, widget).await.err().map(|error| error.at(name).message));
        }
        Ok(problems)
    }

    async fn tab(&self, caller: &Caller, key: &SessionKey, Tab { id, title, dock }: Tab) -> Result<()> {
        if self.way == Way::DryRun || self.holds(Item::Tab(key, &id))? {
            return Ok(());
        }
        let source = self.source.clone();
        let edit = self.ops.edit(caller, key.clone(), move |edit, tx| {
            sources::keep_receipt(tx, &source, Item::Tab(&edit.session.key, &id), &())?;
            if edit.layout.tabs.iter().all(|tab| tab.id != id) {
                edit.layout.apply(&Op::TabCreate { tab_id: id.clone(), title, chat_dock: Some(dock) })?;
            }
            Ok(Change::new(format!("Imported the tab {id} from {source}")))
        });
        edit.await.map(drop)
    }

    async fn widget(&self, caller: &Caller, key: &SessionKey, widget: OutsideWidget) -> Result<()> {
        let OutsideWidget { name, tab, title, size, presentation, height_mode, content, declared } = widget;
        let theirs = sources::digest(to_json(&(&content, &declared)));
        let receipt: Option<Receipt> = self.receipt(Item::Widget(key, &name))?;
        let board = self.ops.store.board(key).await?;
        let present =
            board.as_ref().and_then(|board| board.layout.find(&name)).map(|it| it.content.sha256.clone());
        match &receipt {
            Some(receipt) if receipt.theirs == theirs || present.as_ref() != Some(&receipt.ours) => {
                return Ok(());
            }
            Some(_) => {}
            None => require!(
                present.is_none(),
                "the board here has another by that name; rename it, and import again"
            ),
        }
        let context =
            Context { session_key: Some(key.to_string()), widget: Some(name.clone()), ..caller.context() };
        let (new, _) = check_content(&self.ops, content, declared, &context).await?;
        if self.way != Way::DryRun {
            let (source, default_mode) = (self.source.clone(), self.ops.default_mode);
            let edit = self.ops.edit(caller, key.clone(), move |edit, tx| {
                let now = edit.layout.find(&name).map(|it| &it.content.sha256);
                require!(now == present.as_ref(), "it changed here meanwhile, and stays as it is");
                let receipt = Receipt { theirs, ours: new.content.sha256.clone() };
                sources::keep_receipt(tx, &source, Item::Widget(&edit.session.key, &name), &receipt)?;
                // Whatever the session's mode has been raised to, reach waits for a person.
                let mode = by_a_person(edit.session.mode(default_mode));
                if present.is_some() {
                    edit.put(tx, Put { name: name.clone(), ..Put::default() }, new, mode)?;
                } else {
                    let tab_id = Some(tab).filter(|id| edit.layout.tabs.iter().any(|tab| tab.id == *id));
                    let placement = Placement { tab_id, ..Placement::default() };
                    edit.put(
                        tx,
                        Put { name: name.clone(), title, presentation, placement, ..Put::default() },
                        new,
                        mode,
                    )?;
                    let height_mode = height_mode.or(Some(HeightMode::Auto));
                    let resize =
                        Op::WidgetResize { name: name.clone(), size_w: size.0, size_h: size.1, height_mode };
                    edit.layout.apply(&resize)?;
                }
                Ok(Change::new(format!("Imported {name} from {source}")))
            });
            edit.await?;
        }
        self.tally.lock().report.widgets += 1;
        Ok(())
    }
}
