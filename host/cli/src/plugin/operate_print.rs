//! What the operators' commands print.

use pegboard_protocol::frame::word;
use pegboard_protocol::plugins::{LogLine, Plugin, PluginDetail, PluginList, PluginReview, Setting};

use crate::terminal::{headed_table, print_line, table};

pub fn list(list: &PluginList) {
    let header = ["ID", "VERSION", "STATE", "ORIGIN", "DESCRIPTION"];
    let row = |plugin: &Plugin| {
        let about =
            plugin.error.as_ref().or(plugin.description.as_ref()).and_then(|text| text.lines().next());
        [
            plugin.id.clone(),
            plugin.version.clone(),
            word(plugin.state),
            word(plugin.origin),
            about.unwrap_or("").into(),
        ]
    };
    headed_table(header, list.plugins.iter().map(row));
    for diagnostic in &list.diagnostics {
        eprintln!("warning: {diagnostic}");
    }
}

pub fn detail(PluginDetail { plugin, settings: fields, stored_bytes }: &PluginDetail) {
    heading(&plugin.name, &plugin.id, &plugin.version, plugin.description.as_deref());
    let stats = &plugin.stats;
    let latency =
        stats.p50_ms.zip(stats.p99_ms).map(|(p50, p99)| format!("{p50:.2} ms median, {p99:.2} ms p99"));
    facts([
        ("State", Some(word(plugin.state))),
        ("Problem", plugin.error.clone()),
        ("Source", Some(plugin.source.clone().unwrap_or_else(|| word(plugin.origin)))),
        ("Digest", Some(plugin.digest.clone())),
        ("Previous", plugin.previous_version.clone()),
        ("Data", Some(size(*stored_bytes))),
        ("Calls", Some(format!("{} ({} errors, {} denials)", stats.calls, stats.errors, stats.denials))),
        ("Latency", latency),
    ]);
    permissions("It may", &plugin.permissions, &[]);
    offers(plugin);
    if !fields.is_empty() {
        settings(fields);
    }
}

pub fn review(review: &PluginReview) {
    heading(&review.name, &review.id, &review.version, review.description.as_deref());
    facts([("Source", Some(review.source.clone())), ("Digest", Some(review.digest.clone()))]);
    let added = review.replaces.as_ref().map_or(&[][..], |installed| &installed.added);
    match &review.replaces {
        Some(installed) if installed.digest == review.digest => {
            println!("\nExactly this is installed already.")
        }
        Some(installed) => {
            println!("\nIt replaces version {}, and takes over its data and settings:", installed.version);
            facts([("Source", installed.source.clone()), ("Digest", Some(installed.digest.clone()))]);
        }
        None => {}
    }
    if !review.inherits.is_empty() {
        permissions("It takes over", &review.inherits, &[]);
    }
    permissions("It asks to", &review.permissions, added);
    for gone in review.replaces.iter().flat_map(|installed| &installed.removed) {
        println!("  - {gone} (no longer)");
    }
    println!();
}

/// One line on where a change has left the plugin, and another on what to do about it.
pub fn outcome(verb: &str, plugin: &Plugin) {
    println!("{verb}{} {}: {}", plugin.id, plugin.version, word(plugin.state));
    if let Some(problem) = &plugin.error {
        println!("{problem} See `pegboard plugin show {0}` and `pegboard plugin config {0}`.", plugin.id);
    }
}

pub fn offers(plugin: &Plugin) {
    if !plugin.offers.is_empty() {
        println!("\nIt offers:");
        table("  ", plugin.offers.iter().map(|offer| [offer.what.clone(), offer.name.clone()]).collect());
    }
}

pub fn settings(settings: &[Setting]) {
    let row = |setting: &Setting| {
        let value = match (&setting.value, &setting.default) {
            (Some(value), _) => value.to_string(),
            _ if setting.is_set => "(set)".into(),
            (None, Some(default)) => format!("{default} (default)"),
            _ if setting.required => "(required)".into(),
            _ => "(not set)".into(),
        };
        [
            setting.key.clone(),
            word(setting.kind),
            value,
            setting.description.as_ref().unwrap_or(&setting.label).clone(),
        ]
    };
    println!("\n{}", if settings.is_empty() { "It has no settings." } else { "Settings:" });
    table("  ", settings.iter().map(row).collect());
}

pub fn log_line(line: &LogLine) {
    let second = line.at / 1_000 % 86_400;
    let time = format!("{:02}:{:02}:{:02}Z", second / 3_600, second / 60 % 60, second % 60);
    // Indented, so that a plugin cannot pass its own text off as another line.
    or_stop(&format!("{time} {:5} {}", word(line.level), line.message.replace('\n', "\n    ")));
}

/// Prints a line of a long output, and ends the program once a reader such as `head` has seen enough.
pub fn or_stop(line: &str) {
    if !print_line(line).unwrap_or(false) {
        std::process::exit(0);
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_024 => format!("{bytes} B"),
        1_024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1_024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

fn heading(name: &str, id: &str, version: &str, description: Option<&str>) {
    if name == id {
        println!("{id} {version}")
    } else {
        println!("{name} ({id}) {version}")
    }
    if let Some(description) = description {
        println!("{description}");
    }
    println!();
}

fn facts<const N: usize>(facts: [(&str, Option<String>); N]) {
    table("  ", facts.into_iter().filter_map(|(name, fact)| Some([name.into(), fact?])).collect());
}

fn permissions(lead: &str, permissions: &[String], added: &[String]) {
    if permissions.is_empty() {
        println!("\nIt needs no rights: it can only compute and answer.");
        return;
    }
    println!("\n{lead}:");
    for permission in permissions {
        if added.contains(permission) {
            println!("  + {permission} (new)")
        } else {
            println!("  * {permission}")
        }
    }
}
