//! Putting a widget: its owner checks the content, then the grant rule and the layout apply in one transaction.

use std::sync::Arc;

use pegboard_core::board::reach::{self, https_origin};
use pegboard_core::board::{MAX_DOCUMENT_BYTES, MAX_JSON_BYTES, Owner, Prepared, Put, Site, report};
use pegboard_core::session::SessionKey;
use pegboard_core::text::{listed, quoted};
use pegboard_core::text_file::without_mark;
use pegboard_protocol::board::{Declared, Snapshot};
use pegboard_protocol::board_requests::{Content, PutWidget};
use pegboard_protocol::{Error, Result, parse, require};
use pegboard_runtime::{Context, Kind, KindInput, PreparedView, Registry};
use serde_json::{Value, json};

use super::{Change, from_tools, json_within_limit, offers, review, within_limit};
use crate::{Caller, Ops};

pub async fn put(ops: &Arc<Ops>, caller: &Caller, request: PutWidget) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let declared = request.declared.unwrap_or_default();
    check_declarable(&request.content, &declared)?;
    from_tools::refuse_data(&request.content)?;
    let (title, content) = match request.content {
        Content::CanvasDoc { doc_id } => {
            let (title, content) = ops.copy_preview(doc_id).await?;
            (request.title.or(Some(title)), content)
        }
        content => (request.title, content),
    };
    let context = Context {
        session_key: Some(key.to_string()),
        widget: Some(request.name.clone()),
        ..caller.context()
    };
    let put = Put {
        name: request.name,
        name_is_generated: request.generated_identity.is_some(),
        title,
        presentation: request.presentation,
        height_mode: request.height_mode,
        placement: request.placement.unwrap_or_default(),
        forgiving: caller.is_agent,
    };
    let (mut new, mut notes) =
        from_tools::check(ops, caller, &key, &put, content, declared, &context).await?;
    new.review = Box::pin(review::if_needed(ops, &key, &put.name, &new)).await?;

    let trust = ops.trust(caller);
    ops.edit(caller, key, move |edit, tx| {
        let trust = trust(edit);
        if let Some(site) = &mut new.content.site {
            site.accepted = edit.may_load(tx, &site.origin, trust.accepts_origins())?;
        }
        let outcome = edit.put(tx, put, new, trust.mode)?;
        notes.extend(outcome.notes);
        let verb = if outcome.is_new { "Added" } else { "Updated" };
        let summary = format!("{verb} {}", edit.layout.called(&outcome.name));
        Ok(Change { widget: Some(outcome.name), notes, ..Change::new(summary) })
    })
    .await
}

pub(super) fn check_declarable(content: &Content, declared: &Declared) -> Result<()> {
    require!(
        declared.is_empty() || !matches!(content, Content::Plugin { .. }),
        "declared: a widget made of props cannot ask for reach; leave it out, or use HTML"
    );
    Ok(())
}

/// Has the content's owner check it. Returns it with what its author should be told.
pub async fn check_content(
    ops: &Ops,
    content: Content,
    declared: Declared,
    context: &Context,
) -> Result<(Prepared, Vec<String>)> {
    let (content, declared) = crate::mission::cards::expand_widget(content, declared)?;
    let (registry, declared) = (ops.registry(), reach::normalize(declared)?);
    let (new, mut notes) = match read_content(&registry, content)? {
        Input::Core(owner, body) => (Prepared { declared, ..Prepared::new(owner, body) }, Vec::new()),
        Input::Plugin(kind, body) => prepare(ops, kind, body, declared, context).await?,
    };
    notes.extend(offers::warn_of_unknown(&registry, &new.declared).filter(|_| new.embed.is_none()));
    Ok((new, notes))
}

enum Input<'a> {
    Core(Owner, String),
    Plugin(&'a Kind, String),
}

fn read_content(registry: &Registry, content: Content) -> Result<Input<'_>> {
    match content {
        Content::CanvasDoc { .. } => Err(Error::invalid("content: a preview can only be pinned")),
        Content::Html { html } => {
            within_limit("html", &html, MAX_DOCUMENT_BYTES)?;
            Ok(Input::Core(Owner::Html, without_mark(html)))
        }
        Content::Plugin { plugin_kind, props } => {
            let props = props.unwrap_or_else(|| json!({}));
            let body = from_tools::props_text(&props)?;
            if plugin_kind == report::KIND {
                report::check(&props)?;
                return Ok(Input::Core(Owner::Report, body));
            }
            let kind = registry.kind(&plugin_kind).filter(|kind| matches!(kind.input, KindInput::Props));
            let offered = registry.kinds().filter(|kind| matches!(kind.input, KindInput::Props));
            let known = offered
                .map(|kind| kind.wire_name.as_str())
                .chain([report::KIND, pegboard_protocol::cards::WIDGET_KIND]);
            Ok(Input::Plugin(kind.ok_or_else(|| no_such_kind("pluginKind", &plugin_kind, known))?, body))
        }
        Content::Registered { content_kind, source } => {
            within_limit("source", &source, MAX_DOCUMENT_BYTES)?;
            let offered = registry.kinds().filter(|kind| matches!(kind.input, KindInput::Source));
            let unknown =
                || no_such_kind("contentKind", &content_kind, offered.map(|kind| kind.name.as_str()));
            Ok(Input::Plugin(registry.source_kind(&content_kind).ok_or_else(unknown)?, source))
        }
    }
}

fn no_such_kind<'a>(field: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let (name, known) = (quoted(name), listed(known));
    Error::invalid(format!(
        "{field}: no enabled plugin offers {name}; the kinds of this sort now are: {known}"
    ))
}

/// Has the kind's plugin check the content, and holds its answer to the same rules as a caller's.
async fn prepare(
    ops: &Ops,
    kind: &Kind,
    body: String,
    mut declared: Declared,
    context: &Context,
) -> Result<(Prepared, Vec<String>)> {
    let answer = ops.runtime.prepare(kind, &body, context).await?;
    let (plugin, wire_name) = (kind.plugin.clone(), kind.wire_name.clone());
    let (owner, limit) = match kind.input {
        KindInput::Props => (Owner::Props { plugin, kind: wire_name }, pegboard_core::board::MAX_DATA_BYTES),
        KindInput::Source => {
            (Owner::Source { plugin, kind: wire_name, name: kind.name.clone() }, MAX_DOCUMENT_BYTES)
        }
    };
    let adopt = || {
        let body = answer.content.unwrap_or(body);
        within_limit("the content", &body, limit)?;
        if owner.takes_props() {
            let props: Value = parse(&body)?;
            require!(props.is_object(), "props must be a JSON object");
            from_tools::check_size("the content", &body, &props)?;
        }
        declared.net_origins.extend(answer.reach.net_origins);
        declared.tools.extend(answer.reach.tools);
        let mut new = Prepared {
            declared: reach::normalize(declared)?,
            effect: kind.effect,
            embed: answer.embed.map(|embed| embed.checked()).transpose()?,
            ..Prepared::new(owner, body)
        };
        match answer.view {
            PreparedView::Document => {}
            PreparedView::Tool { name, .. } => return Err(from_tools::needs(kind, &name, &new.body)),
            PreparedView::Report { report } => {
                report::check(&report)?;
                new.show_as_report(json_within_limit("the report", &report)?);
            }
            PreparedView::Stream { url } => {
                new.content.is_stream = true;
                if let Some(url) = url {
                    within_limit("the URL", &url, MAX_JSON_BYTES)?;
                    new.content.site = Some(Site { origin: reach::web_origin(&url)?, url, accepted: false });
                }
            }
            PreparedView::Site { url } => {
                within_limit("the URL", &url, MAX_JSON_BYTES)?;
                new.content.site = Some(Site { origin: https_origin(&url)?, url, accepted: false });
            }
        }
        Ok(new)
    };
    let new = adopt()
        .map_err(|error: Error| error.at(format_args!("as the plugin {} prepared it", kind.plugin)))?;
    Ok((new, answer.notes))
}
