//! Near misses with only one possible meaning. Anything that the specification's own tests call
//! invalid, such as a value of the wrong type or a retired field, is left for the check to refuse.

use crate::json::{Json, Members};
use crate::notes::Notes;
use crate::version::Version;

/// Leaves each message without its `version`, which the stream now holds once.
pub fn repair(message: &mut Json, version: Version, notes: &mut Notes) {
    // The drafts of 1.0 called themselves "v1.0" and had no @ in their keys.
    let draft = message.text("version") == Some("v1.0");
    let Json::Object(members) = message else { return };
    members.retain(|(key, _)| key != "version");
    if version == Version::V08 {
        return;
    }
    for (_, body) in members {
        let Some(Json::Array(components)) = body.get_mut("components") else { continue };
        for component in components {
            let Json::Object(fields) = component else { continue };
            flatten(fields, notes);
            if version == Version::V10 {
                unwrap_directives(fields);
            }
            if draft && respell_component(fields) {
                notes.add("Added the @ that 1.0 puts before path, call, checks and accessibility, and left out any returnType.");
            }
        }
    }
}

fn flatten(fields: &mut Members, notes: &mut Notes) {
    let is_wrapper = |(key, value): &(_, Json)| {
        (key == "props" || key == "properties") && matches!(value, Json::Object(_))
    };
    if let Some(index) = fields.iter().position(is_wrapper)
        && let (wrapper, Json::Object(inner)) = fields.remove(index)
    {
        fields.extend(inner);
        notes.add(format!("Moved fields out of \"{wrapper}\": they belong beside \"id\" and \"component\"."));
    }
    if !fields.iter().any(|(key, _)| key == "component")
        && let Some((key, _)) = fields.iter_mut().find(|(key, _)| key == "type")
    {
        *key = "component".into();
        notes.add("Renamed a component's \"type\" to \"component\".");
    }
}

/// Some revisions of 1.0 also mark children and actions with an @. Both spellings mean the same.
fn unwrap_directives(fields: &mut Members) {
    for (field, value) in fields {
        match (field.as_ref(), &mut *value) {
            ("tabs", Json::Array(tabs)) => {
                for tab in tabs {
                    if let Json::Object(fields) = tab {
                        unwrap_directives(fields);
                    }
                }
            }
            ("child" | "children" | "trigger" | "content", Json::Object(members)) => {
                match members.as_mut_slice() {
                    [(key, inner)] if key == "@child" => *value = std::mem::replace(inner, Json::Null),
                    _ => rename(members, [("@child", "componentId"), ("@path", "path")]),
                }
            }
            ("action", Json::Object(members)) => {
                rename(members, [("@action", "event"), ("@functionCall", "functionCall")])
            }
            _ => {}
        }
    }
}

fn rename(members: &mut Members, names: [(&str, &'static str); 2]) {
    for (key, _) in members {
        if let Some((_, new)) = names.iter().find(|(old, _)| key == old) {
            *key = (*new).into();
        }
    }
}

fn respell_component(fields: &mut Members) -> bool {
    let mut changed = false;
    for (key, value) in fields {
        if matches!(key.as_ref(), "checks" | "accessibility" | "catalogId" | "metadata") {
            *key = format!("@{key}").into();
            changed = true;
        }
        changed |= respell(value);
    }
    changed
}

fn respell(value: &mut Json) -> bool {
    let mut changed = false;
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| changed |= respell(item)),
        Json::Object(members) => {
            let alone = members.len() == 1;
            let has_args = members.iter().any(|(key, _)| key == "args");
            // A call no longer says what it returns.
            members.retain(|(key, _)| !has_args || key != "returnType");
            for (key, value) in members {
                let marks =
                    key == "path" && alone || key == "call" && (has_args || value.as_str() == Some("@index"));
                if marks {
                    *key = format!("@{key}").into();
                }
                changed |= marks | respell(value);
            }
        }
        _ => {}
    }
    changed
}
