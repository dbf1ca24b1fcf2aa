//! Canvas documents: the widgets that were shown in chats.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pegboard_core::sources::{Document, Item};
use pegboard_ops::sources::Intake;
use pegboard_protocol::Result;
use serde_json::Value;
use tokio::runtime::Handle;

use super::folder::Folder;
use crate::database::failed;
use crate::json::Fields;
use crate::{row, wrapper};

const CANONICAL: &str = "canvas/documents";
/// The most that OpenClaw shows.
const MAX_BYTES: usize = 2 * 1024 * 1024;

/// The folder of each that has yet to be taken, by its id.
pub struct Documents(BTreeMap<String, PathBuf>);

impl Documents {
    pub fn find(folder: &Folder, custom_root: Option<String>) -> Self {
        let custom = custom_root.and_then(|root| {
            let real = folder.attempt(
                &root,
                Path::new(&root).canonicalize().map_err(|error| failed(error).at("the retired canvas root")),
            )?;
            Some(real.join("documents")).filter(|documents| documents.symlink_metadata().is_ok())
        });
        let canonical = folder.root.join(CANONICAL).canonicalize().ok();
        let mut homes = vec![PathBuf::from(CANONICAL)];
        if let Some(real) =
            custom.and_then(|custom| folder.attempt(&custom, custom.canonicalize().map_err(failed)))
        {
            if !folder.contains(&real) {
                folder.note(
                    &real,
                    "canvas documents were read from here, the retired root that openclaw.json names",
                );
            }
            homes.extend(Some(real.clone()).filter(|real| Some(real) != canonical.as_ref()));
            folder.allow(real);
        }
        let mut found = BTreeMap::new();
        for home in homes {
            for id in folder.names(&home).into_iter().filter(|id| folder.root.join(&home).join(id).is_dir()) {
                if found.contains_key(&id) {
                    folder.note(
                        home.join(id),
                        format_args!("the document with the same id in {CANONICAL} was taken instead"),
                    );
                } else {
                    found.insert(id.clone(), home.join(id));
                }
            }
        }
        Self(found)
    }

    pub fn remaining(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// With the time that it was made. `None` if it is not there, cannot be read or has come in before.
    pub fn take(&mut self, folder: &Folder, intake: &Intake, id: &str) -> Result<Option<(Document, i64)>> {
        let Some(home) = self.0.remove(id) else { return Ok(None) };
        Ok(if intake.holds(Item::Document(id))? { None } else { read(folder, intake, id, &home) })
    }
}

fn read(folder: &Folder, intake: &Intake, id: &str, home: &Path) -> Option<(Document, i64)> {
    folder.locate(home)?;
    let manifest: Value = folder.json(home.join("manifest.json")).unwrap_or_default();
    let entry = Path::new(manifest.text("localEntrypoint").unwrap_or("index.html"));
    let is_own = entry.components().all(|part| matches!(part, std::path::Component::Normal(_)));
    let is_page = entry.extension().is_some_and(|extension| extension == "html" || extension == "htm");
    let path = home.join(entry);
    if !(is_own && is_page && folder.root.join(&path).symlink_metadata().is_ok()) {
        folder.problem(
            home,
            format_args!("{} is not a page of this document, so it was left out", entry.display()),
        );
        return None;
    }
    let content = wrapper::document(&folder.text(&path, MAX_BYTES)?);
    if manifest["assets"].as_array().is_some_and(|assets| !assets.is_empty()) {
        folder.problem(
            home,
            "it came in without the files beside its page, since a widget here is one document",
        );
    }
    let title = row::title(manifest.text("title").unwrap_or(id));
    let document =
        folder.attempt(&path, Handle::current().block_on(intake.document(id.into(), title, content)))?;
    Some((document, manifest.time("createdAt").unwrap_or_else(pegboard_core::now_ms)))
}
