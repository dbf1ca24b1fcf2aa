//! Running other programs from the checkout.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two folders deep").into()
}

/// A command line of plain words, to run in a folder of the checkout with the project's own tools on the path.
pub fn at(folder: &str, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root().join(folder));
    // Build scripts watch some of what `cargo run` set for this program, and would rebuild for it.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = ["target/python/bin", "tests/node_modules/.bin"].map(|folder| root().join(folder));
    if let Ok(path) = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited))) {
        command.env("PATH", path);
    }
    command
}

/// Cargo for the host. Every call has one profile and one set of features, so dependencies compile once.
pub fn cargo(action: &str) -> Command {
    at("", &format!("cargo {action} --release --workspace"))
}

/// The files under these paths that git tracks or would.
pub fn files(paths: &[&str]) -> Result<Vec<String>> {
    let listing = at("", "git ls-files -z --cached --others --exclude-standard --").args(paths).read()?;
    let mut files: Vec<_> =
        listing.split('\0').filter(|file| root().join(file).is_file()).map(String::from).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

/// The folders that hold a file matching a git pattern such as `plugins/*/plugin.toml`.
pub fn folders_with(pattern: &str) -> Result<Vec<String>> {
    let files = files(&[&format!(":(glob){pattern}")])?;
    Ok(files.iter().filter_map(|file| Some(file.rsplit_once('/')?.0.into())).collect())
}

pub trait Run {
    fn run(&mut self) -> Result<()>;
    /// Runs it, and returns what it printed.
    fn read(&mut self) -> Result<String>;
    fn succeeds(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {:.160}", describe(self));
        let start = Instant::now();
        self.stdout(Stdio::inherit()).read()?;
        if let seconds @ 10.. = start.elapsed().as_secs() {
            eprintln!("{seconds} s for {:.60}", describe(self));
        }
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run `{}`", describe(self)))?;
        ensure!(output.status.success(), "`{:.160}` failed", describe(self));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn succeeds(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
