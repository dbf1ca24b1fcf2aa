//! What a manifest asks for, in plain words. Two versions differ in rights exactly where these lines differ.

use pegboard_core::plugins::Choices;

use super::{Manifest, setting_named_by};
use crate::address::{Zone, grantable};

impl Manifest {
    pub(crate) fn permissions(&self, choices: &Choices) -> Vec<String> {
        let asked = &self.capabilities;
        let switches = [
            (asked.storage, "Keep its own data on this gateway"),
            (asked.scratch, "Remember things in memory between calls"),
            (asked.timers, "Run on timers, when nobody has called it"),
            (asked.files, "Read and write files in a folder of its own"),
            (asked.boards, "See its own widgets on every board, and leave notices for their agents"),
            (
                asked.browser,
                "Browse the web in tabs of its own, and read and act on their pages, sign-ins included",
            ),
            (asked.mcp, "Start your MCP servers, call their tools and read their resources"),
        ];
        let switched = switches.into_iter().filter(|(on, _)| *on).map(|(_, words)| words.to_owned());
        let origins =
            asked.http.iter().map(|entry| format!("Send requests to {}", self.place(entry, choices)));
        let secrets = self.settings.iter().filter_map(|(key, spec)| {
            let place = self.place(spec.send_to.as_ref()?, choices);
            let header = spec.header.as_ref()?;
            Some(format!(
                "Have your secret `{key}`, which it cannot read, sent in the {header} header to {place}"
            ))
        });
        let commands =
            asked.nodes.iter().map(|command| format!("Send your paired nodes the command {command}"));
        switched.chain(commands).chain(origins).chain(secrets).collect()
    }

    fn place(&self, entry: &str, choices: &Choices) -> String {
        let origin = self.origin_for(entry, choices).map(|origin| {
            let private = grantable(&origin).is_ok_and(|url| Zone::named_by(&url) == Zone::Private);
            if private { format!("{origin}, on this machine or its private network") } else { origin }
        });
        match (setting_named_by(entry), origin) {
            (Some(key), Some(origin)) => format!("the address in its setting `{key}` (now {origin})"),
            (Some(key), None) => format!("the address that you put in its setting `{key}`"),
            (None, origin) => origin.unwrap_or_default(),
        }
    }
}
