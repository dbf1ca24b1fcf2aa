//! Puts a backup in place. Once it is unpacked and checked, what is left to do can be read off the folder,
//! so whoever claims the folder next finishes a restore that was killed.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use pegboard_core::{Inspection, disk};
use tar::Archive;

use super::backup::{ASIDE, RESTORING, is_backed_up, is_left_in_place, names_in, now};
use crate::state::{self, DATABASE};

/// The folders inside `RESTORING`.
const UNCHECKED: &str = "unchecked";
const NEW: &str = "new";
const OLD: &str = "old";

pub fn run(folder: PathBuf, file: &Path) -> Result<()> {
    ensure!(!state::is_served(&folder), "a gateway is serving {}; stop it first", folder.display());
    let claim = state::Folder::claim(folder)?;
    let work = claim.path.join(RESTORING);
    if let Err(error) = prepare(file, &work) {
        let _ = fs::remove_dir_all(&work);
        return Err(error.context(format!("nothing was changed: {}", file.display())));
    }
    finish(&claim.path)?;
    println!("Restored {}. Start the gateway with `pegboard`.", claim.path.display());
    Ok(())
}

fn prepare(file: &Path, work: &Path) -> Result<()> {
    let (unchecked, unwritable) = (work.join(UNCHECKED), |cause| disk::unusable(work, cause));
    state::create_private(&work.join(OLD))?;
    let mut archive = Archive::new(GzDecoder::new(BufReader::new(File::open(file)?)));
    // Reading on to the end checks gzip's checksum.
    let whole =
        archive.unpack(&unchecked).and_then(|()| io::copy(&mut archive.into_inner(), &mut io::sink()));
    match whole {
        Err(cause) if cause.kind() == io::ErrorKind::StorageFull => bail!(unwritable(cause.kind().into())),
        whole => whole.context("it is not a whole backup")?,
    };
    let database = state::database(&unchecked);
    ensure!(
        database.symlink_metadata().is_ok_and(|it| it.is_file()),
        "it is not a backup: it has no {DATABASE}"
    );
    Inspection::open(&database)?.check_integrity()?;
    sync();
    Ok(fs::rename(unchecked, work.join(NEW)).map_err(unwritable)?)
}

pub fn is_unfinished(folder: &Path) -> bool {
    folder.join(RESTORING).join(NEW).exists()
}

/// Does nothing unless a restore has begun. One that had not checked its backup yet is dropped.
pub fn finish(folder: &Path) -> Result<()> {
    let work = folder.join(RESTORING);
    if is_unfinished(folder) {
        swap(folder, &work)?;
        sync();
    }
    let _ = fs::remove_dir_all(work);
    Ok(())
}

fn swap(folder: &Path, work: &Path) -> Result<()> {
    let (old, new) = (work.join(OLD), work.join(NEW));
    let (mut moves, aside) = (Vec::new(), unused_name(folder));
    let is_untouched = names_in(&old).is_ok_and(|names| names.is_empty());
    if old.exists() {
        let out = names_in(folder)?.into_iter().filter(|name| !is_left_in_place(name));
        moves.extend(out.map(|name| (folder.join(&name), old.join(&name))));
        moves.push((old, aside.clone()));
    }
    let back = names_in(&new)?.into_iter().filter(|name| is_backed_up(name) || name == DATABASE);
    moves.extend(back.map(|name| (new.join(&name), folder.join(&name))));

    for (done, (from, to)) in moves.iter().enumerate() {
        let Err(cause) = fs::rename(from, to) else { continue };
        // A mount point, for one, cannot be moved. Half a restore could part the database from its -wal file.
        let problem = format!("cannot move {} ({cause})", from.display());
        let undone = moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from));
        let is_dropped = is_untouched && undone.and_then(|()| fs::rename(&new, work.join(UNCHECKED))).is_ok();
        ensure!(
            is_dropped,
            "a restore is half done: {problem}. Mend that, and start the gateway to finish it"
        );
        let _ = fs::remove_dir_all(work);
        bail!("nothing was changed: {problem}. Move it away, or restore into another --state-dir");
    }
    // Only an empty folder can be removed.
    if aside.exists() && fs::remove_dir(&aside).is_err() {
        println!("What was there before the restore is kept in {}.", aside.display());
    }
    Ok(())
}

fn unused_name(folder: &Path) -> PathBuf {
    folder.join(format!("{ASIDE}{}-{}", now(), std::process::id()))
}

fn sync() {
    #[cfg(unix)]
    rustix::fs::sync();
}
