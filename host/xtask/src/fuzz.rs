//! Runs each target in host/fuzz, starting from its seeds and from what earlier runs found worth keeping.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{Run, at, root};

const FOLDER: &str = "host/fuzz";
/// Sanitizers need a nightly compiler, and the parsers hold no unsafe code.
const BUILD: &str = "--sanitizer none --dev";
const BOUNDS: [&str; 4] = ["-max_len=4096", "-timeout=20", "-rss_limit_mb=512", "-verbosity=0"];

pub fn run(seconds_each: u32) -> Result<()> {
    if !at("", "cargo fuzz --version").succeeds() {
        at("", "cargo install cargo-fuzz --locked --debug").run()?;
    }
    cargo_fuzz(&format!("build {BUILD}")).run()?;
    let mut failed = Vec::new();
    for target in cargo_fuzz("list").read()?.lines() {
        let corpus = root().join("target/fuzz/corpus").join(target);
        std::fs::create_dir_all(&corpus)?;
        let mut fuzzer = cargo_fuzz(&format!("run {BUILD} {target}"));
        fuzzer.arg(corpus).arg(format!("{FOLDER}/seeds/{target}")).arg("--").args(BOUNDS);
        if fuzzer.arg(format!("-max_total_time={seconds_each}")).run().is_err() {
            failed.push(target.to_owned());
        }
    }
    ensure!(failed.is_empty(), "{} failed; the inputs are in {FOLDER}/artifacts", failed.join(", "));
    Ok(())
}

fn cargo_fuzz(arguments: &str) -> Command {
    let mut command = at("", &format!("cargo fuzz {arguments} --fuzz-dir {FOLDER}"));
    command.env("CARGO_TARGET_DIR", root().join("target/fuzz"));
    command
}
