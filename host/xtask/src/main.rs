//! The project's own commands: `cargo xtask test` and the like.

mod bundle;
mod checks;
mod dist;
mod fuzz;
mod install;
mod notices;
mod order;
mod shell;

use anyhow::{Context, Result, bail};

use crate::shell::{Run, at};

const FUZZ_SECONDS: u32 = 20;
const USAGE: &str = "usage: cargo xtask COMMAND

  test [--full]     install what is missing, bundle, lint and test; --full adds the slow checks
  bundle [PART...]  rebuild the stale parts of the embedded web app and plugins, then the binary
  bench [NAME...]   bundle, then run the benchmarks in tests/bench
  fuzz [SECONDS]    run each target in host/fuzz, for 20 seconds unless told
  dist              bundle, then pack the binary and its manual for this platform, and print the archive's path
  order             list the functions that run at start-up, for the linker; needs valgrind";

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => checks::all(),
        ["test", "--full"] => {
            install::firefox()?;
            install::system_tools()?;
            checks::all()?;
            checks::panel()?;
            [checks::black_box(".full.mjs"), fuzz::run(FUZZ_SECONDS), bench(&[])].into_iter().collect()
        }
        ["bundle", ref parts @ ..] => bundle::refresh(parts),
        ["bench", ref names @ ..] => {
            install::everything()?;
            bundle::refresh(&[])?;
            bench(names)
        }
        ["fuzz"] => fuzz::run(FUZZ_SECONDS),
        ["fuzz", seconds] => fuzz::run(seconds.parse().context(USAGE)?),
        ["dist"] => dist::pack(),
        ["order"] => order::record(),
        _ => bail!("{USAGE}"),
    }
}

/// Each exits with an error when it misses a goal, which must not hide the others' figures.
fn bench(names: &[&str]) -> Result<()> {
    let benchmarks = match names {
        [] => shell::files(&["tests/bench/*.bench.mjs"])?,
        _ => names.iter().map(|name| format!("tests/bench/{name}.bench.mjs")).collect(),
    };
    let outcomes: Vec<_> = benchmarks.iter().map(|file| at("", "node").arg(file).run()).collect();
    outcomes.into_iter().collect()
}
