//! Linters, type checkers and tests.

use anyhow::Result;

use crate::shell::{Run, at, cargo, files, folders_with, root};
use crate::{bundle, dist, install};

const PANEL: &str = "host/panel";
/// Workspaces of their own, which only `--full` compiles.
const APART: [&str; 2] = [PANEL, "host/fuzz"];

pub fn all() -> Result<()> {
    side_by_side(bundle::build_tools, || install::everything().and_then(|()| guests()))?;
    bundle::refresh(&[])?;
    dist::check_size()?;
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
    APART.iter().try_for_each(|workspace| at(workspace, "cargo fmt --check").run())?;
    lint_and_test_units()
}

/// Clippy compiles the unit tests, unoptimised, against the dependencies that are already built.
/// `cargo clippy` would go through every dependency again, and `cargo test` optimise our crates again.
fn lint_and_test_units() -> Result<()> {
    let mut test = cargo("test");
    test.args(["--all-targets", "--quiet"]);
    test.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings");
    for member in at("", "cargo tree --workspace --depth 0").read()?.lines() {
        if let Some((name, _)) = member.split_once(' ') {
            for setting in ["opt-level=0", "codegen-units=16"] {
                test.arg("--config").arg(format!("profile.release.package.{name}.{setting}"));
            }
        }
    }
    test.run()
}

/// The SDK, the bundled plugins and the tests' own guests, each workspace built natively.
fn guests() -> Result<()> {
    for workspace in folders_with("*/**/Cargo.lock")?.into_iter().filter(|folder| !APART.contains(&&**folder))
    {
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
