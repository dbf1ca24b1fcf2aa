//! The licences of the libraries in the binary, which must travel with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::install;
use crate::shell::{Run, at, folders_with};

pub const FILE: &str = "THIRD-PARTY.txt";

struct Library {
    /// Its name, version and licence.
    line: String,
    folder: PathBuf,
}

impl Library {
    /// Cargo and npm call these fields the same.
    fn new(package: &Value, folder: &Path) -> Self {
        let [name, version, licence] =
            ["name", "version", "license"].map(|field| package[field].as_str().unwrap_or("see its text"));
        Self { line: format!("{name} {version} ({licence})\n"), folder: folder.into() }
    }

    fn texts(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_uppercase();
            if entry.path().is_file() && ["LICEN", "COPYING", "NOTICE"].iter().any(|it| name.starts_with(it))
            {
                texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
            }
        }
        Ok(texts)
    }
}

/// Each text once, under the libraries that carry it.
pub fn gather() -> Result<String> {
    let mut libraries = crates("", "host-tuple")?;
    libraries.extend(crates("plugins", install::WASM)?);
    for folder in folders_with("**/package-lock.json")?.iter().filter(|folder| *folder != "tests") {
        libraries.extend(npm_packages(folder)?);
    }
    let mut carriers = BTreeMap::<String, BTreeSet<&str>>::new();
    for library in &libraries {
        let mut texts = library.texts()?;
        if texts.is_empty() {
            texts.push("These packages name their licence, and carry no text of it.".into());
        }
        for text in texts {
            carriers.entry(text).or_default().insert(&library.line);
        }
    }
    let rule = "=".repeat(80);
    let sections =
        carriers.into_iter().map(|(text, lines)| format!("\n{rule}\n{}\n{text}\n", String::from_iter(lines)));
    Ok(format!("Pegboard is built with these libraries.\n{}", String::from_iter(sections)))
}

fn crates(workspace: &str, platform: &str) -> Result<Vec<Library>> {
    let listing =
        at(workspace, "cargo metadata --format-version 1 --filter-platform").arg(platform).read()?;
    let listing: Value = serde_json::from_str(&listing)?;
    let packages = listing["packages"].as_array().context("cargo listed no packages")?;
    let theirs = packages.iter().filter(|package| !package["source"].is_null());
    Ok(theirs
        .filter_map(|package| {
            Some(Library::new(package, Path::new(package["manifest_path"].as_str()?).parent()?))
        })
        .collect())
}

fn npm_packages(project: &str) -> Result<Vec<Library>> {
    install::npm_packages(project)?;
    let folders = at(project, "npm ls --all --parseable --omit dev").read()?;
    let read = |folder: &Path| {
        Ok(Library::new(&serde_json::from_slice(&fs::read(folder.join("package.json"))?)?, folder))
    };
    // The first is the project itself.
    folders.lines().skip(1).map(Path::new).map(read).collect()
}
