//! What a widget can be granted, and how that is put to a person.

use pegboard_core::board::grants::Grant;
use pegboard_core::board::reach::{CRON_TRIGGER, split_subject};
use pegboard_core::cron;
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::board::Declared;
use pegboard_protocol::plugins::Effect;
use pegboard_runtime::{Export, Registry};

use crate::Ops;

pub const PROMPT: &str = "prompt";

/// Each is also a method, which answers it.
pub const CORE_FEEDS: [(&str, &str); 8] = [
    ("health", "Read the gateway's health and the names of its latest sessions"),
    ("sessions.list", "Read the list of all your sessions, with their names and activity"),
    ("agents.list", "Read the list of your agents"),
    ("agents.cards", "Read what all your agents are working on: tasks, progress, tokens and cost"),
    ("usage.cost", "Read the tokens used and dollars spent, by day, agent and model"),
    ("usage.status", "Read today's spending and your caps"),
    ("cron.list", "Read your scheduled jobs, with their messages and how they last went"),
    ("cron.status", "Read how many jobs are scheduled, and when the next is due"),
];

/// One thing that a widget may name in `tools`.
pub struct Grantable<'a> {
    pub name: &'a str,
    /// `feed`, `action` or `prompt`
    pub sort: &'static str,
    pub description: &'a str,
    /// For a plugin's own.
    pub export: Option<&'a Export>,
}

impl<'a> Grantable<'a> {
    pub fn all(registry: &'a Registry) -> impl Iterator<Item = Self> {
        let core = |sort, (name, description)| Self { name, sort, description, export: None };
        let plugin = |sort, export: &'a Export| Self {
            name: &export.name,
            sort,
            description: &export.description,
            export: Some(export),
        };
        [core(PROMPT, (PROMPT, "Send messages to the agent as you, without asking each time"))]
            .into_iter()
            .chain(CORE_FEEDS.map(|feed| core("feed", feed)))
            .chain([core(
                "action",
                (CRON_TRIGGER, "Run one scheduled job, with `openclaw.cron.trigger(jobId)`"),
            )])
            .chain(registry.feeds().map(move |feed| plugin("feed", feed)))
            .chain(registry.actions().map(move |action| plugin("action", action)))
    }

    fn in_plain_words(&self, subject: Option<&str>) -> String {
        let Some(export) = self.export else { return self.description.into() };
        let verb = if self.sort == "feed" { "Read" } else { "Run" };
        let reach = match (subject, &export.subject) {
            (Some(subject), _) => format!(", only for {subject}"),
            (None, Some(parameter)) => format!(", for any {parameter}"),
            (None, None) => String::new(),
        };
        let summary = self.description.lines().next().unwrap_or_default();
        format!("{verb} {} of the {} plugin{reach}: {summary}", self.name, export.plugin)
    }
}

/// Everything that a grant would allow, a sentence each.
pub fn asks(ops: &Ops, grant: &Grant) -> Vec<String> {
    let registry = &ops.registry();
    let mut asks = Vec::new();
    asks.extend(grant.embed.iter().flat_map(|embed| embed.in_plain_words()));
    match grant.effect {
        Effect::Read | Effect::Write => {}
        Effect::Network => asks.push("Have its plugin use the network while it is shown".into()),
        Effect::Exec => {
            asks.push("Have its plugin do all that it was installed to do while it is shown".into())
        }
    }
    let origins = grant.declared.net_origins.iter();
    asks.extend(origins.map(|origin| format!("Send data to and load data from {origin}")));
    for tool in &grant.declared.tools {
        let (name, subject) = split_subject(tool);
        if let (CRON_TRIGGER, Some(id)) = (name, subject) {
            asks.push(match ops.store.read_now(|db| cron::find(db, id)) {
                Ok(Some(job)) => format!(
                    "Run the scheduled job {} at any time, which sets an agent to work",
                    quoted(&job.name)
                ),
                _ => format!("Run the scheduled job {id}, which does not exist"),
            });
            continue;
        }
        let count = asks.len();
        asks.extend(
            Grantable::all(registry)
                .filter(|offer| offer.name == name)
                .map(|offer| offer.in_plain_words(subject)),
        );
        if asks.len() == count && grant.embed.is_none() {
            asks.push(format!("Use {tool}, which nothing offers at the moment"));
        }
    }
    asks
}

/// A name that nothing offers is still stored, since its plugin may come back.
pub fn warn_of_unknown(registry: &Registry, declared: &Declared) -> Option<String> {
    let is_unknown = |tool: &&str| Grantable::all(registry).all(|offer| offer.name != split_subject(tool).0);
    let unknown: Vec<_> = declared.tools.iter().map(String::as_str).filter(is_unknown).collect();
    (!unknown.is_empty()).then(|| {
        let offered = listed(Grantable::all(registry).map(|offer| offer.name));
        format!(
            "Nothing offers {} at the moment, so using it will fail. On offer: {offered}.",
            listed(unknown)
        )
    })
}
