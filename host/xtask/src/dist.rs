//! Packs the archive that a release offers for this platform.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::shell::{Run, at, files, root};
use crate::{bundle, notices};

const MAX_BINARY_BYTES: u64 = 45_000_000;

pub fn pack() -> Result<()> {
    bundle::refresh(&[])?;
    check_size()?;
    let platform = at("", "rustc --print host-tuple").read()?;
    let name = format!("pegboard-{}-{}", env!("CARGO_PKG_VERSION"), platform.trim());
    let out = root().join("target/dist");
    fs::create_dir_all(&out)?;
    fs::write(out.join(notices::FILE), notices::gather()?)?;

    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    tar.mode(tar::HeaderMode::Deterministic);
    let mut add = |from: &Path, to: &str| tar.append_path_with_name(from.join(to), Path::new(&name).join(to));
    add(&root().join("target/release"), &binary())?;
    add(&out, notices::FILE)?;
    for file in files(&["README.md", "CHANGELOG.md", "LICENSE", "docs"])? {
        add(&root(), &file)?;
    }

    let (file, bytes) = (format!("{name}.tar.gz"), tar.into_inner()?.finish()?);
    fs::write(
        out.join(format!("{file}.sha256")),
        format!("{}  {file}\n", hex::encode(Sha256::digest(&bytes))),
    )?;
    fs::write(out.join(&file), bytes)?;
    println!("{}", out.join(file).display());
    Ok(())
}

/// The limit is for Linux on x86-64, where the linker folds identical code.
pub fn check_size() -> Result<()> {
    if cfg!(not(all(target_os = "linux", target_arch = "x86_64"))) {
        return Ok(());
    }
    let bytes = fs::metadata(root().join("target/release").join(binary()))?.len();
    ensure!(bytes <= MAX_BINARY_BYTES, "the binary has {bytes} bytes, and may have {MAX_BINARY_BYTES}");
    Ok(())
}

fn binary() -> String {
    format!("pegboard{EXE_SUFFIX}")
}
