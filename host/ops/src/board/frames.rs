//! What a ticket's frame shows.

use pegboard_core::board;
use pegboard_protocol::Result;
use pegboard_protocol::widgets::StorageSeed;

use super::tickets::Holder;
use crate::Ops;

pub enum Frame {
    /// Someone else's HTML, and the origins that it may reach.
    Document {
        html: String,
        origins: Vec<String>,
        /// A preview keeps nothing.
        storage: Option<StorageSeed>,
        /// If it hosts an app, what else it may reach.
        embed: Option<board::Embed>,
    },
    Site {
        url: String,
        title: String,
    },
}

impl Ops {
    pub async fn frame(&self, ticket: &str) -> Result<Frame> {
        let claims = self.claims(ticket)?;
        if let Some(id) = claims.preview() {
            return self.preview_frame(id).await;
        }
        let holder = self.holder_of(claims).await?;
        let widget = &holder.widget;
        if let Some(site) = &widget.content.site {
            return Ok(Frame::Site {
                url: site.url.clone(),
                title: widget.title.clone().unwrap_or(site.origin.clone()),
            });
        }
        let source = self.source_of(&holder).await?;
        let html = match holder.kind(&self.registry())? {
            Some(kind) => self.runtime.render(kind, &source, &holder.context()).await?,
            None => source,
        };
        let origins = widget.granted().map(|grant| grant.declared.net_origins.clone()).unwrap_or_default();
        Ok(Frame::Document {
            html,
            origins,
            storage: Some(self.storage_seed(&holder)?),
            embed: widget.embed_now(),
        })
    }

    pub(super) async fn source_of(&self, holder: &Holder) -> Result<String> {
        let widget = holder.widget.clone();
        if widget.content.document < 0 {
            let preview = move |db: &_| pegboard_core::chat::previews::by_id(db, -widget.content.document);
            return Ok(self.store.read(preview).await?.body);
        }
        self.store.read(move |db| board::document(db, &widget.content)).await
    }
}
