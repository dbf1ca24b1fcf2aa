//! A board as clients see it.

use pegboard_core::board::{self, Board, Owner};
use pegboard_protocol::board::{ContentKind, ContentOwner, Declared, Snapshot, Tab, View, Widget};
use pegboard_runtime::{Kind, Registry};

use super::{mint, offers};
use crate::{Caller, Ops};

impl Ops {
    /// With a viewer, each widget that may run gets a ticket that lasts as long as that viewer's credential.
    pub(crate) fn snapshot(&self, board: &Board, viewer: Option<&Caller>) -> Snapshot {
        let registry = self.registry();
        let folder = format!("/__openclaw__/board/{}/", board.session_key.path_segment());
        let issuer = viewer.map(|viewer| self.tickets.issuer(board.id, viewer.ticket_credentials()));
        let mut widgets = Vec::with_capacity(board.layout.widgets.len());
        for tab in &board.layout.tabs {
            for (position, stored) in board.layout.on_tab(&tab.id).enumerate() {
                let mut widget = describe(self, &registry, stored, position);
                let is_framed = matches!(widget.view, None | Some(View::Site { .. })) && stored.may_run();
                if let Some(issuer) = issuer.as_ref().filter(|_| is_framed) {
                    let ticket = issuer.ticket(stored.put_at);
                    widget.frame_url = Some([&folder, &stored.name, "/index.html?bt=", &ticket].concat());
                    widget.view_ticket = Some(ticket);
                    widget.view_ticket_ttl_ms = Some(mint::LIFETIME_SECONDS * 1000);
                }
                widgets.push(widget);
            }
        }
        let tab = |(position, tab): (usize, &board::Tab)| Tab {
            tab_id: tab.id.clone(),
            title: tab.title.clone(),
            position,
            chat_dock: tab.dock,
        };
        Snapshot {
            session_key: board.session_key.to_string(),
            revision: board.revision,
            tabs: board.layout.tabs.iter().enumerate().map(tab).collect(),
            widgets,
            resolved_widget_name: None,
            notes: None,
        }
    }
}

/// The kind that draws this content, if the plugin that owns it is running. `Err` names one that is not.
pub fn kind_of<'r, 'o>(registry: &'r Registry, owner: &'o Owner) -> Result<Option<&'r Kind>, &'o str> {
    let (Some(plugin), Some(name)) = (owner.plugin(), owner.kind()) else { return Ok(None) };
    registry.kind(name).filter(|kind| kind.plugin == plugin).map(Some).ok_or(plugin)
}

/// Whether a page draws it as a sandboxed document.
pub(super) fn is_document(ops: &Ops, registry: &Registry, widget: &board::Widget) -> bool {
    describe(ops, registry, widget, 0).view.is_none()
}

fn describe(ops: &Ops, registry: &Registry, widget: &board::Widget, position: usize) -> Widget {
    let content = &widget.content;
    let (content_kind, content_owner, registered_content_kind) = match &content.owner {
        Owner::Html => (ContentKind::Html, ContentOwner::Html, None),
        Owner::Report | Owner::Props { .. } => (ContentKind::Plugin, ContentOwner::Plugin, None),
        Owner::Source { name, .. } => (ContentKind::Plugin, ContentOwner::Registered, Some(name.clone())),
    };
    let kind = kind_of(registry, &content.owner);
    let view = match (kind, &content.site) {
        (Err(plugin), _) => {
            Some(View::Unavailable { plugin_id: plugin.into(), reason: registry.why_unavailable(plugin) })
        }
        _ if content.unchecked.is_some() => (content.owner.plugin().zip(content.unchecked.clone()))
            .map(|(plugin, reason)| View::Unavailable { plugin_id: plugin.into(), reason }),
        (_, site) if content.is_stream => Some(View::Stream {
            url: site.as_ref().map(|site| site.url.clone()),
            awaits: site.as_ref().filter(|site| !site.accepted).map(|site| site.origin.clone()),
        }),
        (_, Some(site)) => {
            Some(View::Site { url: site.url.clone(), origin: site.origin.clone(), accepted: site.accepted })
        }
        _ if content.report.is_some() || content.owner == Owner::Report => Some(View::Report {
            report: content.report.as_ref().and_then(|report| serde_json::to_value(report).ok()),
        }),
        _ => None,
    };
    let kind = kind.ok().flatten();
    let grant = widget.grant.as_ref();
    let declared = grant.map(|grant| &grant.declared).filter(|declared| !declared.is_empty());
    Widget {
        name: widget.name.clone(),
        tab_id: widget.tab.clone(),
        title: widget.title.clone(),
        position,
        size_w: widget.size.0,
        size_h: widget.size.1,
        revision: widget.revision,
        instance_id: widget.instance.clone(),
        content_kind,
        content_owner,
        registered_content_kind,
        plugin_kind: content.owner.kind().map(Into::into),
        kind_label: kind.map(|kind| kind.label.clone()),
        props: content.props.clone(),
        embeds: widget.embed().map(|_| true),
        presentation: widget.presentation,
        height_mode: widget.height_mode,
        grant_state: widget.grant_state(),
        grant_reason: grant.and_then(|grant| grant.reason.clone()),
        revoked: grant.and_then(|grant| grant.revoked.then_some(true)),
        accepted_origin: content.site.as_ref().filter(|site| site.accepted).map(|site| site.origin.clone()),
        declared: declared.cloned(),
        declared_summary: declared.map(summary),
        asks: grant.map(|grant| offers::asks(ops, grant)),
        view,
        frame_url: None,
        view_ticket: None,
        view_ticket_ttl_ms: None,
        view_generation: kind.map(|kind| format!("{:.16}", kind.digest)),
    }
}

fn summary(declared: &Declared) -> Vec<String> {
    let origins = declared.net_origins.iter().map(|origin| format!("Network access: {origin}"));
    origins.chain(declared.tools.iter().map(|tool| format!("Tool access: {tool}"))).collect()
}
