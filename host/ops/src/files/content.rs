//! What a folder or a file holds.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cap_std::fs::{Dir, Metadata};
use pegboard_core::session::SessionKey;
use pegboard_protocol::files::{FileContent, FolderEntry, ReadFile};
use pegboard_protocol::{Result, require};

use super::{Place, explain, open_file};
use crate::{Caller, Ops};

const MAX_ENTRIES: usize = 2_000;
const MAX_TEXT_BYTES: u64 = 1024 * 1024;
const MAX_IMAGE_BYTES: u64 = 8 * 1024 * 1024;

pub async fn read(ops: &Arc<Ops>, _: &Caller, request: ReadFile) -> Result<FileContent> {
    let key = SessionKey::parse(&request.session_key, None)?;
    require!(key.source().is_none(), "this session is another gateway's, and its files are there");
    ops.existing_board(&key).await?;
    let place = Place::new(ops.agents()?.workspace(key.agent())?, request.path.unwrap_or_default().as_ref());
    place
        .visit(
            |dir, path| if dir.is_dir(path) { folder(dir, path).map_err(explain) } else { file(dir, path) },
        )
        .await
}

fn folder(dir: &Dir, path: &Path) -> io::Result<FileContent> {
    let mut found = Vec::new();
    for entry in dir.read_dir(path)? {
        let entry = entry?;
        let (name, sort) = (entry.file_name(), entry.file_type()?);
        let target = if sort.is_symlink() { dir.metadata(path.join(&name)).ok() } else { None };
        let is_folder = target.as_ref().map_or(sort.is_dir(), Metadata::is_dir);
        let linked_bytes = sort.is_symlink().then(|| target.map_or(0, |target| target.len()));
        found.push((is_folder, name, linked_bytes, entry));
    }
    found.sort_by_cached_key(|(is_folder, name, ..)| (!is_folder, name.to_string_lossy().to_lowercase()));
    let has_more = found.len() > MAX_ENTRIES;
    let entries =
        found.into_iter().take(MAX_ENTRIES).map(|(is_folder, name, linked_bytes, entry)| FolderEntry {
            // An entry's own metadata takes one system call, and a path's three.
            bytes: linked_bytes.unwrap_or_else(|| entry.metadata().map_or(0, |metadata| metadata.len())),
            name: name.to_string_lossy().into(),
            is_folder,
        });
    Ok(FileContent::Folder { entries: entries.collect(), has_more })
}

pub(super) fn file(dir: &Dir, path: &Path) -> Result<FileContent> {
    let (file, bytes) = open_file(dir, path)?;
    // An SVG is shown as the text that it is.
    let image = mime_guess::from_path(path)
        .first_raw()
        .filter(|kind| kind.starts_with("image/") && !kind.ends_with("xml"));
    if image.is_some() && bytes > MAX_IMAGE_BYTES {
        return Ok(FileContent::Other { bytes });
    }
    let mut read = Vec::new();
    let most = if image.is_some() { MAX_IMAGE_BYTES } else { MAX_TEXT_BYTES };
    file.take(most).read_to_end(&mut read).map_err(explain)?;
    if let Some(kind) = image {
        return Ok(FileContent::Image {
            url: format!("data:{kind};base64,{}", BASE64_STANDARD.encode(read)),
            bytes,
        });
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&read);
    Ok(if text.contains('\0') {
        FileContent::Other { bytes }
    } else {
        FileContent::Text { text: text.into(), bytes, is_cut: bytes > most }
    })
}
