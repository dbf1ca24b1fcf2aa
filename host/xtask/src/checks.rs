//! Linters, type checkers and tests.

use anyhow::Result;

use crate::shell::{Run, at, cargo, files, folders_with, root};
use crate::{bundle, install};

/// Its own workspace, which only `--full` compiles.
const PANEL: &str = "host/panel";

pub fn all() -> Result<()> {
    side_by_side(bundle::build_tools, || install::everything().and_then(|()| guests()))?;
    bundle::refresh(&[])?;
    side_by_side(host, scripts)?;
    black_box(".test.mjs")
}

/// The host's crates compile one after another, which leaves a core free.
fn side_by_side(one: impl FnOnce() -> Result<()> + Send, other: impl FnOnce() -> Result<()>) -> Result<()> {
    std::thread::scope(|scope| {
        let one = scope.spawn(one);
        other().and(one.join().expect("a check does not panic"))
    })
}

fn host() -> Result<()> {
    at("", "cargo fmt --all --check").run()?;
    at(PANEL, "cargo fmt --check").run()?;
    cargo("clippy").args(["--all-targets", "--", "-D", "warnings"]).run()?;
    cargo("test").arg("--lib").run()
}

/// The SDK, the bundled plugins and the tests' own guests, each workspace built natively.
fn guests() -> Result<()> {
    for workspace in folders_with("*/**/Cargo.lock")?.into_iter().filter(|folder| folder != PANEL) {
        for line in [
            "cargo fmt --check",
            "cargo clippy --workspace --all-targets --all-features -- -D warnings",
            "cargo test --workspace",
        ] {
            at(&workspace, line).env("CARGO_TARGET_DIR", root().join("target/guests-native")).run()?;
        }
    }
    Ok(())
}

/// Lints the desktop panel, and builds it for the tests in tests/panel.
pub fn panel() -> Result<()> {
    install::desktop()?;
    ["cargo clippy --locked -- -D warnings", "cargo build --locked"]
        .iter()
        .try_for_each(|line| at(PANEL, line).env("CARGO_TARGET_DIR", root().join("target/panel")).run())
}

fn scripts() -> Result<()> {
    at("web", "npm run --silent lint").run()?;
    for project in folders_with("**/tsconfig.json")?.iter().filter(|folder| !folder.contains("templates")) {
        at("web", "npx tsc --strict --noEmit --project").arg(root().join(project)).run()?;
    }
    ["ruff format --check", "ruff check", "mypy"].iter().try_for_each(|line| at("sdk", line).run())
}

/// The tests of the built binary whose file names end like this.
pub fn black_box(ending: &str) -> Result<()> {
    let tests: Vec<_> = files(&["tests"])?.into_iter().filter(|file| file.ends_with(ending)).collect();
    if tests.is_empty() {
        return Ok(());
    }
    at("", "node --test --test-force-exit --test-concurrency=2 --test-reporter=spec").args(tests).run()
}
