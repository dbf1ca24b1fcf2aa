//! A plugin's source folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_runtime::Manifest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
}

/// The file that marks a project of each language.
const ENTRIES: &[(&str, Language)] = &[
    ("Cargo.toml", Language::Rust),
    ("src/plugin.ts", Language::JavaScript),
    ("src/plugin.js", Language::JavaScript),
    ("src/plugin.py", Language::Python),
];

pub struct Project {
    /// Absolute.
    pub dir: PathBuf,
    pub manifest: Manifest,
}

impl Project {
    pub fn open(dir: &Path) -> Result<Self> {
        let file = dir.join("plugin.toml");
        let shown = dir.display();
        ensure!(
            file.is_file(),
            "{shown} has no plugin.toml. Name a plugin's folder, or make one with `pegboard plugin new`"
        );
        Ok(Self { dir: std::path::absolute(dir)?, manifest: Manifest::parse(&read_text(&file)?)? })
    }

    pub fn component(&self) -> PathBuf {
        self.dir.join("plugin.wasm")
    }

    /// The language, and the file that says so.
    pub(crate) fn entry(&self) -> Result<(Language, PathBuf)> {
        match ENTRIES.iter().find(|(file, _)| self.dir.join(file).is_file()) {
            Some((file, language)) => Ok((*language, self.dir.join(file))),
            None => {
                let files: Vec<_> = ENTRIES.iter().map(|(file, _)| *file).collect();
                bail!("{} has no source to build: expected one of {}", self.dir.display(), files.join(", "))
            }
        }
    }
}

pub(crate) fn read_text(file: &Path) -> Result<String> {
    text_file::read(file, SETTINGS_BYTES).with_context(|| format!("cannot read {}", file.display()))
}

/// Leaves an identical file alone, so that compilers see no change.
pub(crate) fn write_if_changed(file: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(file).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, bytes))
        .with_context(|| format!("cannot write {}", file.display()))
}

/// Whether a file or folder of this name is made by a tool instead of written by the author.
pub(crate) fn is_generated(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || name.ends_with(".tar.gz")
        || matches!(name, "target" | "node_modules" | "__pycache__" | "plugin.wasm" | "Cargo.lock")
}
