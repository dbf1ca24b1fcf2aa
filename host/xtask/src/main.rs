//! The project's own commands: `cargo xtask test`, `bundle`, `bench` and `order`.

mod bundle;
mod checks;
mod install;
mod order;
mod shell;

use anyhow::{Result, bail};

use crate::shell::{Run, at};

const USAGE: &str = "usage: cargo xtask COMMAND

  test [--full]     install what is missing, bundle, lint and test; --full adds the slow checks
  bundle [PART...]  rebuild the stale parts of the embedded web app and plugins, then the binary
  bench             bundle, then run the benchmarks in tests/bench
  order             list the functions that run at start-up, for the linker; needs valgrind";

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => checks::all(),
        ["test", "--full"] => {
            install::firefox()?;
            install::network_tools()?;
            checks::all()?;
            checks::panel()?;
            checks::black_box(".full.mjs").and_then(|()| bench())
        }
        ["bundle", ref parts @ ..] => bundle::refresh(parts),
        ["bench"] => install::everything().and_then(|()| bundle::refresh(&[])).and_then(|()| bench()),
        ["order"] => order::record(),
        _ => bail!("{USAGE}"),
    }
}

/// Each exits with an error when it misses a goal, which must not hide the others' figures.
fn bench() -> Result<()> {
    let benchmarks = shell::files(&["tests/bench/*.bench.mjs"])?;
    let outcomes: Vec<_> = benchmarks.iter().map(|file| at("", "node").arg(file).run()).collect();
    outcomes.into_iter().collect()
}
