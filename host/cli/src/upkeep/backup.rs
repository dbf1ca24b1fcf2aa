//! The state folder as one `.tar.gz`, and back.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use pegboard_core::Inspection;
use tar::{Archive, Builder, Header};

use crate::state::{self, DATABASE};

/// Starts the name of the folder that holds what a restore replaced.
const ASIDE: &str = "before-restore-";
/// Starts the name of a backup's or a restore's work in progress.
const DRAFT: &str = ".pegboard-draft-";
const MAX_READS: usize = 3;

type Packing<'f> = Builder<GzEncoder<BufWriter<&'f File>>>;

pub fn save(folder: &Path, file: Option<PathBuf>) -> Result<()> {
    let target = std::path::absolute(file.unwrap_or_else(|| format!("pegboard-{}.tar.gz", now()).into()))?;
    ensure!(!target.exists(), "{} exists already; choose another name", target.display());
    let database = state::database(folder);
    ensure!(database.exists(), "no gateway has used {}; give its --state-dir", folder.display());
    // A temporary file has mode 0600, which suits one that holds the tokens.
    let draft = || {
        let made = tempfile::Builder::new().prefix(DRAFT).tempfile_in(target.parent().unwrap_or(folder));
        made.with_context(|| format!("cannot write {}", target.display()))
    };
    let (snapshot, archive) = (draft()?, draft()?);
    Inspection::open(&database)?.copy_to(snapshot.path())?;

    let mut packing = Builder::new(GzEncoder::new(BufWriter::new(archive.as_file()), Compression::fast()));
    packing.follow_symlinks(false);
    packing.append_path_with_name(snapshot.path(), DATABASE)?;
    for name in names_in(folder)?.into_iter().filter(|name| is_backed_up(name)) {
        add(&mut packing, folder, Path::new(&name))?;
    }
    packing.into_inner()?.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    archive.persist_noclobber(&target)?;
    println!("Saved {}. It holds tokens and keys, so keep it private.", target.display());
    Ok(())
}

fn is_backed_up(name: &str) -> bool {
    !is_left_in_place(name) && !name.starts_with(DATABASE)
}

/// A restore neither brings these nor moves them. Browser profiles are not whole while a browser has them open.
fn is_left_in_place(name: &str) -> bool {
    state::PASSING.contains(&name) || name == "browser" || name.starts_with(ASIDE) || name.starts_with(DRAFT)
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

pub fn restore(folder: PathBuf, file: &Path) -> Result<()> {
    ensure!(!state::is_served(&folder), "a gateway is serving {}; stop it first", folder.display());
    let claim = state::Folder::claim(folder)?;
    let folder = &claim.path;
    let unpacked = tempfile::Builder::new().prefix(DRAFT).tempdir_in(folder)?;
    unpack(file, unpacked.path()).with_context(|| format!("nothing was changed: {}", file.display()))?;

    let aside = tempfile::Builder::new().prefix(&format!("{ASIDE}{}-", now())).tempdir_in(folder)?.keep();
    let out = names_in(folder)?.into_iter().filter(|name| !is_left_in_place(name));
    let back = names_in(unpacked.path())?.into_iter().filter(|name| is_backed_up(name) || name == DATABASE);
    let moves: Vec<_> = (out.map(|name| (folder.join(&name), aside.join(&name))))
        .chain(back.map(|name| (unpacked.path().join(&name), folder.join(&name))))
        .collect();
    let moved = move_all_or_none(&moves);
    // Only an empty folder can be removed.
    if fs::remove_dir(&aside).is_err() {
        println!("What was there is kept in {}.", aside.display());
    }
    moved?;
    #[cfg(unix)]
    rustix::fs::sync();
    println!("Restored {}. Start the gateway with `pegboard`.", folder.display());
    Ok(())
}

/// Half a restore could part the database from its -wal file. A mount point, for one, cannot be moved.
fn move_all_or_none(moves: &[(PathBuf, PathBuf)]) -> Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(cause) = fs::rename(from, to) {
            let problem = format!("cannot move {} ({cause})", from.display());
            let undone = moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from));
            undone.with_context(|| format!("{problem}, nor put back what was moved before it"))?;
            bail!("nothing was changed: {problem}. Move it away, or restore into another --state-dir");
        }
    }
    Ok(())
}

fn unpack(file: &Path, into: &Path) -> Result<()> {
    let mut archive = Archive::new(GzDecoder::new(BufReader::new(File::open(file)?)));
    // Reading on to the end checks gzip's checksum.
    let whole = archive.unpack(into).and_then(|()| io::copy(&mut archive.into_inner(), &mut io::sink()));
    whole.context("it is not a whole backup")?;
    let database = state::database(into);
    ensure!(
        database.symlink_metadata().is_ok_and(|it| it.is_file()),
        "it is not a backup: it has no {DATABASE}"
    );
    Ok(Inspection::open(&database)?.check_integrity()?)
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
    names.collect()
}

fn now() -> String {
    jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string()
}
