//! Installs what the checks need and the machine lacks.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, at, folders_with, root};

pub const WASM: &str = "wasm32-unknown-unknown";
const FALLBACK_RUST: &str = "1.96.0";
const PYTHON_TOOLS: &str = "tests/requirements.txt";

pub fn everything() -> Result<()> {
    if !(at("", "cargo clippy --version").succeeds() && at("", "cargo fmt --version").succeeds()) {
        at("", "rustup component add clippy rustfmt").run()?;
    }
    wasm_target()?;
    folders_with("**/package-lock.json")?.iter().try_for_each(|folder| npm_packages(folder))?;
    python_tools()?;
    browser("chromium", &["chromium", "chromium-browser", "google-chrome"])
}

/// Where `pegboard plugin build` looks when the default toolchain lacks the target.
fn fallback_toolchain() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("this system has no cache folder")?.join("pegboard/wasm-toolchain"))
}

pub fn wasm_target() -> Result<()> {
    let libraries = at("", &format!("rustc --print target-libdir --target {WASM}")).read()?;
    let fallback = fallback_toolchain()?;
    if Path::new(libraries.trim()).is_dir()
        || fallback.join("lib/rustlib").join(WASM).is_dir()
        || at("", &format!("rustup target add {WASM}")).succeeds()
    {
        return Ok(());
    }
    let packages = format!("rust={FALLBACK_RUST} rust-std-{WASM}={FALLBACK_RUST}");
    let created =
        at("", &format!("micromamba create -y -q -c conda-forge {packages} -p")).arg(fallback).run();
    created.with_context(|| format!("neither rustup nor micromamba could install the target {WASM}"))
}

pub fn npm_packages(folder: &str) -> Result<()> {
    let (lock, stamp) = (format!("{folder}/package-lock.json"), format!("{folder}/node_modules/.installed"));
    once_for(&lock, &stamp, || at(folder, "npm ci --no-audit --no-fund").run())
}

fn python_tools() -> Result<()> {
    once_for(PYTHON_TOOLS, "target/python/.installed", || {
        at("", "python3 -m venv target/python").run()?;
        at("", "python -m pip install --quiet --disable-pip-version-check -r").arg(PYTHON_TOOLS).run()
    })
}

/// Installs again only when the list of packages differs from the copy made after the last time.
fn once_for(list: &str, stamp: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let (wanted, stamp) = (fs::read(root().join(list))?, root().join(stamp));
    if fs::read(&stamp).ok().as_ref() != Some(&wanted) {
        install()?;
        fs::write(stamp, wanted)?;
    }
    Ok(())
}

/// Only the slow tests use it.
pub fn firefox() -> Result<()> {
    browser("firefox-esr", &["firefox-esr", "firefox"])
}

/// What the slow tests use to make proxies, namespaces, full disks and wrong clocks.
pub fn system_tools() -> Result<()> {
    missing_packages("nginx iproute2 util-linux mount strace libfaketime")
}

/// Installs Debian's package unless one of the programs is there.
fn browser(package: &str, programs: &[&str]) -> Result<()> {
    let is_there = || programs.iter().any(|name| at("", name).arg("--version").succeeds());
    if !is_there() {
        debian_packages(package)?;
    }
    ensure!(is_there(), "the browser tests need one of these on the PATH: {}", programs.join(", "));
    Ok(())
}

/// What the panel is built with, and the virtual screen that its tests use.
pub fn desktop() -> Result<()> {
    missing_packages("libwebkit2gtk-4.1-dev libgtk-3-dev libdbus-1-dev xvfb xdotool x11-apps x11-utils")
}

fn missing_packages(packages: &str) -> Result<()> {
    if at("", &format!("dpkg --status {packages}")).succeeds() { Ok(()) } else { debian_packages(packages) }
}

/// Does nothing on a system without apt.
fn debian_packages(packages: &str) -> Result<()> {
    if !at("", "apt-get --version").succeeds() {
        return Ok(());
    }
    let sudo = if at("", "id -u").read()?.trim() == "0" { "" } else { "sudo" };
    at("", &format!("{sudo} apt-get update -qq")).run()?;
    at("", &format!("{sudo} apt-get install -qq -y {packages}"))
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}
