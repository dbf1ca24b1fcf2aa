//! Widgets shown in the chat. Unless they host an app, their tickets open a frame and nothing else.

use std::sync::Arc;

use pegboard_core::board::Owner;
use pegboard_core::chat::previews;
use pegboard_protocol::board::Declared;
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::chat::{Block, Message, MessageKind, Preview, PreviewFrame, PreviewRef, Speaker};
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::{Kind, Registry};

use crate::board::put::check_content;
use crate::board::snapshot::kind_of;
use crate::{Caller, Frame, Ops, ToolCall};

impl ToolCall {
    /// Checks the content as a put would, and adds it to the transcript. Returns its id and what was repaired.
    /// `None` if it is not drawn as a document, which is all that a chat shows, or if its kind may need a grant.
    pub async fn preview(
        &self,
        title: String,
        content: Content,
        pinned_as: Option<String>,
    ) -> Result<Option<(String, Vec<String>)>> {
        let turn = self.turn()?;
        let (new, notes) = check_content(&self.ops, content, Declared::default(), &self.context()).await?;
        let shown = &new.content;
        let is_document = shown.owner != Owner::Report && shown.site.is_none() && shown.report.is_none();
        if !is_document || new.effect != Effect::Read {
            return Ok(None);
        }
        let by = (&self.caller).into();
        turn.write(move |ops, tx, run| {
            let view_id = previews::add(tx, run.session, &title, &new.content.owner, &new.body)?;
            super::live_previews::add(ops, tx, &run.key, &view_id, &new, &by)?;
            let preview = Preview { view_id: view_id.clone(), title, board_widget_name: pinned_as };
            let message = Message::new(Speaker::Assistant, vec![Block::Canvas { preview }]);
            ops.record(tx, run, message.from(MessageKind::Preview, None))?;
            Ok(Some((view_id, notes)))
        })
        .await
    }
}

fn drawn_by<'r>(registry: &'r Registry, owner: &Owner) -> Result<Option<&'r Kind>> {
    kind_of(registry, owner).map_err(|plugin| Error::invalid(registry.why_unavailable(plugin)))
}

pub async fn open(
    ops: &Arc<Ops>,
    caller: &Caller,
    PreviewRef { doc_id }: PreviewRef,
) -> Result<PreviewFrame> {
    let preview = ops.store.read(move |db| previews::by_doc_id(db, &doc_id)).await?;
    drawn_by(&ops.registry(), &preview.owner)?;
    let ticket = ops.tickets.for_preview(preview.id, caller.ticket_credentials());
    let grant = ops.preview_holder(preview.id).await?.and_then(|holder| holder.widget.grant.clone());
    Ok(PreviewFrame {
        title: preview.title,
        frame_url: format!("/__openclaw__/board/chat/preview/index.html?bt={ticket}"),
        view_ticket: grant.is_some().then_some(ticket),
        grant_state: grant.as_ref().map(|grant| grant.state),
        asks: grant.map(|grant| crate::board::offers::asks(ops, &grant)),
    })
}

impl Ops {
    pub(crate) async fn preview_frame(&self, id: i64) -> Result<Frame> {
        let preview = self.store.read(move |db| previews::by_id(db, id)).await?;
        let holder = self.preview_holder(id).await?;
        let context = holder.as_ref().map(|holder| holder.context()).unwrap_or_default();
        let html = match drawn_by(&self.registry(), &preview.owner)? {
            Some(kind) => {
                // An update of the plugin may have changed the effect.
                require!(kind.effect == Effect::Read, "this kind may now need a grant; pin it to see it");
                self.runtime.render(kind, &preview.body, &context).await?
            }
            None => preview.body,
        };
        Ok(Frame::Document {
            html,
            origins: Vec::new(),
            storage: None,
            embed: holder.and_then(|holder| holder.widget.embed_now()),
        })
    }

    /// A preview's title and content, for pinning a copy.
    pub(crate) async fn copy_preview(&self, doc_id: String) -> Result<(String, Content)> {
        let preview = self.store.read(move |db| previews::by_doc_id(db, &doc_id)).await?;
        let content = match drawn_by(&self.registry(), &preview.owner)? {
            Some(kind) if preview.owner.takes_props() => Content::Plugin {
                plugin_kind: kind.wire_name.clone(),
                props: Some(pegboard_protocol::parse(&preview.body)?),
            },
            Some(kind) => Content::Registered { content_kind: kind.name.clone(), source: preview.body },
            None => Content::Html { html: preview.body },
        };
        Ok((preview.title, content))
    }
}
