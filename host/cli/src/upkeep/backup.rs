//! The state folder as one `.tar.gz`.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use pegboard_core::{Inspection, disk};
use tar::{Builder, Header};

use super::restore;
use crate::state::{self, DATABASE};

/// Starts the name of the folder that holds what a restore replaced.
pub const ASIDE: &str = "before-restore-";
/// Holds a restore's work in progress.
pub const RESTORING: &str = ".pegboard-restoring";
/// Starts the name of a backup's work in progress.
const DRAFT: &str = ".pegboard-draft-";
const MAX_READS: usize = 3;

type Packing<'f> = Builder<GzEncoder<BufWriter<&'f File>>>;

pub fn save(folder: &Path, file: Option<PathBuf>) -> Result<()> {
    let target = std::path::absolute(file.unwrap_or_else(|| format!("pegboard-{}.tar.gz", now()).into()))?;
    ensure!(!target.exists(), "{} exists already; choose another name", target.display());
    ensure!(!restore::is_unfinished(folder), "a restore is half done; start the gateway to finish it");
    let database = state::database(folder);
    ensure!(database.exists(), "no gateway has used {}; give its --state-dir", folder.display());
    // A temporary file has mode 0600, which suits one that holds the tokens.
    let draft = || tempfile::Builder::new().prefix(DRAFT).tempfile_in(target.parent().unwrap_or(folder));
    let unwritable = |cause| disk::refused(format_args!("cannot write {}", target.display()), cause);
    let (snapshot, archive) = (draft().map_err(unwritable)?, draft().map_err(unwritable)?);
    let copied = Inspection::open(&database)?.copy_to(snapshot.path());
    copied.with_context(|| format!("cannot copy the database into {}", target.display()))?;
    pack(folder, snapshot.path(), archive.as_file()).map_err(|error| {
        match error.downcast_ref::<io::Error>() {
            Some(cause) if cause.kind() == ErrorKind::StorageFull => unwritable(cause.kind().into()).into(),
            _ => error,
        }
    })?;
    archive.persist_noclobber(&target)?;
    println!("Saved {}. It holds tokens and keys, so keep it private.", target.display());
    Ok(())
}

fn pack(folder: &Path, snapshot: &Path, archive: &File) -> Result<()> {
    let mut packing = Builder::new(GzEncoder::new(BufWriter::new(archive), Compression::fast()));
    packing.follow_symlinks(false);
    packing.append_path_with_name(snapshot, DATABASE)?;
    for name in names_in(folder)?.into_iter().filter(|name| is_backed_up(name)) {
        add(&mut packing, folder, Path::new(&name))?;
    }
    Ok(packing.into_inner()?.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?)
}

pub fn is_backed_up(name: &str) -> bool {
    !is_left_in_place(name) && !name.starts_with(DATABASE)
}

/// A restore neither brings these nor moves them. Browser profiles are not whole while a browser has them open.
pub fn is_left_in_place(name: &str) -> bool {
    state::PASSING.contains(&name)
        || ["browser", RESTORING].contains(&name)
        || name.starts_with(ASIDE)
        || name.starts_with(DRAFT)
}

/// Agents may be changing their workspaces meanwhile, so what was listed can be gone.
fn add(packing: &mut Packing, folder: &Path, name: &Path) -> Result<()> {
    let path = folder.join(name);
    let mut add_itself = || {
        let metadata = path.symlink_metadata()?;
        if metadata.is_file()
            && !name.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT))
        {
            add_file(packing, &path, name)?;
        } else if metadata.is_dir() || metadata.is_symlink() {
            packing.append_path_with_name(&path, name)?;
        }
        if metadata.is_dir() {
            fs::read_dir(&path)?.map(|entry| Ok(entry?.file_name())).collect()
        } else {
            Ok(Vec::new())
        }
    };
    let inside: io::Result<Vec<_>> = add_itself();
    if inside.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
        return Ok(());
    }
    let inside = inside.with_context(|| format!("cannot back up {}", path.display()))?;
    inside.into_iter().try_for_each(|child| add(packing, folder, &name.join(child)))
}

/// A file that changes as it is read is added again, and a restore keeps the last.
fn add_file(packing: &mut Packing, path: &Path, name: &Path) -> io::Result<()> {
    for _ in 0..MAX_READS {
        let file = File::open(path)?;
        let (before, mut header) = (file.metadata()?, Header::new_gnu());
        header.set_metadata(&before);
        // The header has promised this many bytes.
        packing.append_data(&mut header, name, (&file).chain(io::repeat(0)).take(before.len()))?;
        let after = file.metadata()?;
        if (after.len(), after.modified()?) == (before.len(), before.modified()?) {
            return Ok(());
        }
    }
    eprintln!("{} kept changing as it was read, so its copy may not be whole.", path.display());
    Ok(())
}

pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
    names.collect()
}

pub fn now() -> String {
    jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string()
}
