//! Builds the web app and the bundled plugins into the folder that the binary embeds.
//! Each part records a hash of its sources, and is rebuilt only when that differs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::install;
use crate::shell::{Run, at, cargo, files, folders_with, root};

const BUNDLE: &str = "host/cli/bundle";
const STAMP: &str = "sources.sha256";
const MAX_BYTES: u64 = 5_000_000;
const GUEST_COMMONS: [&str; 4] = ["wit", "sdk/rust", "plugins/Cargo.toml", "plugins/Cargo.lock"];

/// With no names, every part.
pub fn refresh(only: &[&str]) -> Result<()> {
    let is_wanted = |part: &str| only.is_empty() || only.contains(&part);
    build_tools()?;
    if is_wanted("web") {
        let types = Command::new(root().join("target/release/examples/typescript")).read()?;
        write_if_changed(&root().join("web/src/wire/types.ts"), &types)?;
        rebuild_if_stale("web", &["web"], build_web)?;
    }
    let plugins = folders_with("plugins/*/plugin.toml")?;
    for plugin in plugins.iter().filter(|plugin| is_wanted(plugin.trim_start_matches("plugins/"))) {
        rebuild_if_stale(plugin, &[&GUEST_COMMONS[..], &[plugin]].concat(), |out| build_plugin(plugin, out))?;
        // Its form is the host's to change, so it is made again even when the package is not.
        let summary = pegboard("summarize").arg(part(plugin).join("package.tar.gz")).read()?;
        write_if_changed(&part(plugin).join("summary.json"), &summary)?;
    }
    for built in fs::read_dir(part("plugins")).into_iter().flatten().flatten() {
        if !plugins.iter().any(|plugin| part(plugin) == built.path()) {
            fs::remove_dir_all(built.path())?;
        }
    }
    let bytes: u64 = walk(&part(""))?.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    ensure!(bytes <= MAX_BYTES, "the bundle has {bytes} bytes, and may have {MAX_BYTES}");
    cargo("build").run()
}

/// The binary builds the plugins, as it does anyone's, and an example prints the web app's types.
pub fn build_tools() -> Result<()> {
    cargo("build").args(["--bins", "--examples"]).run()
}

fn part(name: &str) -> PathBuf {
    root().join(BUNDLE).join(name)
}

fn pegboard(plugin_command: &str) -> Command {
    let mut command = at("", "target/release/pegboard plugin");
    command.arg(plugin_command).env("CARGO_TARGET_DIR", root().join("target/guests"));
    command
}

fn rebuild_if_stale(name: &str, sources: &[&str], build: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if fs::read_to_string(part(name).join(STAMP)).ok() == Some(hash(sources)?) {
        return Ok(());
    }
    // Built aside, so that a failure leaves the old part whole.
    let fresh = root().join("target/bundling").join(name);
    let _ = fs::remove_dir_all(&fresh);
    fs::create_dir_all(&fresh)?;
    build(&fresh)?;
    // Hashed again, since building may have brought a lock file up to date.
    fs::write(fresh.join(STAMP), hash(sources)?)?;
    fs::create_dir_all(part(name))?;
    fs::remove_dir_all(part(name))?;
    Ok(fs::rename(fresh, part(name))?)
}

fn hash(sources: &[&str]) -> Result<String> {
    let mut hash = Sha256::new();
    for file in files(sources)? {
        hash.update(Sha256::digest(fs::read(root().join(&file))?));
        hash.update(file);
    }
    Ok(hex::encode(hash.finalize()) + "\n")
}

fn build_web(out: &Path) -> Result<()> {
    install::npm_packages("web")?;
    at("web", "npm run --silent build").run()?;
    let built = root().join("web/dist");
    for file in walk(&built)? {
        let target = out.join(file.strip_prefix(&built)?).with_added_extension("gz");
        fs::create_dir_all(target.parent().unwrap_or(out))?;
        let mut gzip = GzEncoder::new(fs::File::create(target)?, Compression::best());
        gzip.write_all(&fs::read(file)?)?;
        gzip.finish()?;
    }
    Ok(())
}

fn build_plugin(plugin: &str, out: &Path) -> Result<()> {
    install::wasm_target()?;
    pegboard("build").arg(plugin).run()?;
    pegboard("pack").args([plugin, "--out"]).arg(out.join("package.tar.gz")).run()
}

fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::write(path, text)?;
    }
    Ok(())
}

fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { walk(&path)? } else { vec![path] });
    }
    Ok(files)
}
