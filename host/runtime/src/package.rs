//! A plugin's files: plugin.toml, plugin.wasm and assets/, from a folder or a packed file.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_protocol::{Error, Result};
use sha2::{Digest, Sha256};

use crate::fault::Fault;
use crate::limits::MIB;
use crate::manifest::Manifest;
use crate::names::printable;

/// Packed or unpacked.
pub(crate) const MAX_BYTES: usize = 64 * MIB;
const MAX_ENTRIES: usize = 2_000;
const MAX_PATH_BYTES: usize = 255;
/// Room for each entry's headers and padding.
const MAX_ARCHIVE_BYTES: usize = MAX_BYTES + MAX_ENTRIES * 2_048;

const MANIFEST: &str = "plugin.toml";
const COMPONENT: &str = "plugin.wasm";
const ASSETS: &str = "assets";

pub struct Package {
    pub manifest: Manifest,
    /// SHA-256, in hex, of the canonical archive: a folder and its packed file have the same one.
    pub digest: String,
    files: BTreeMap<String, Bytes>,
}

impl Package {
    /// Reads a plugin's folder or a packed file.
    pub fn read(path: &Path) -> Result<Self> {
        let kind = fs::metadata(path).map_err(|cause| unreadable(path.display(), cause))?;
        if kind.is_file() {
            let file = File::open(path).map_err(|cause| unreadable(path.display(), cause))?;
            return Self::from_archive(GzDecoder::new(file.take(MAX_ARCHIVE_BYTES as u64)));
        }
        let mut gathered = Gathered::default();
        for name in [MANIFEST, COMPONENT, ASSETS] {
            if path.join(name).symlink_metadata().is_ok() {
                gathered.walk(path, name)?;
            }
        }
        gathered.finish()
    }

    pub fn unpack(packed: &[u8]) -> Result<Self> {
        Self::from_archive(GzDecoder::new(packed))
    }

    /// A .tar.gz whose bytes depend only on the files' names and contents.
    pub fn pack(&self) -> Vec<u8> {
        self.compress(Compression::best())
    }

    pub(crate) fn compress(&self, level: Compression) -> Vec<u8> {
        let mut packed = GzEncoder::new(Vec::new(), level);
        write_archive(&self.files, &mut packed)
            .and_then(|()| packed.finish())
            .expect("memory takes any write")
    }

    /// Refuses any content but the one with this digest.
    pub(crate) fn pinned_to(self, digest: &str) -> Result<Self> {
        check_digest(&self.digest, digest).map(|()| self)
    }

    pub(crate) fn component(&self) -> &[u8] {
        &self.files[COMPONENT]
    }

    /// By their paths below assets/.
    pub(crate) fn into_assets(self) -> impl Iterator<Item = (String, Bytes)> {
        self.files
            .into_iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix("assets/")?.to_owned(), bytes)))
    }

    /// Nothing is written to disk, so an entry's name can do no harm before it is refused.
    fn from_archive(archive: impl Read) -> Result<Self> {
        let corrupt =
            |cause| bad(format!("this is not a whole .tar.gz from `pegboard plugin pack`: {cause}"));
        let mut archive = tar::Archive::new(archive.take(MAX_ARCHIVE_BYTES as u64));
        let mut gathered = Gathered::default();
        for entry in archive.entries().map_err(corrupt)? {
            let entry = entry.map_err(corrupt)?;
            gathered.count_entry()?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let path = name.strip_prefix("./").unwrap_or(&name);
            match entry.header().entry_type() {
                tar::EntryType::Directory => {}
                tar::EntryType::Regular => gathered.add(path, entry.size(), entry)?,
                _ => return Err(not_a_file(path)),
            }
        }
        // The gzip checksum comes last.
        io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(corrupt)?;
        gathered.finish()
    }
}

#[derive(Default)]
struct Gathered {
    files: BTreeMap<String, Bytes>,
    entries: usize,
    bytes: u64,
}

impl Gathered {
    fn walk(&mut self, root: &Path, path: &str) -> Result<()> {
        self.count_entry()?;
        let unreadable = |cause| unreadable(path, cause);
        let place = root.join(path);
        let kind = place.symlink_metadata().map_err(unreadable)?;
        if kind.is_file() {
            return self.add(path, kind.len(), File::open(place).map_err(unreadable)?);
        }
        if !kind.is_dir() {
            return Err(not_a_file(path));
        }
        for child in fs::read_dir(place).map_err(unreadable)? {
            let name = child.map_err(unreadable)?.file_name().to_string_lossy().into_owned();
            // Assets are public, and a dotfile is never meant to be.
            if !name.starts_with('.') {
                self.walk(root, &format!("{path}/{name}"))?;
            }
        }
        Ok(())
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(bad(format!("a package may hold at most {MAX_ENTRIES} files and folders")));
        }
        Ok(())
    }

    fn add(&mut self, path: &str, size: u64, content: impl Read) -> Result<()> {
        check_path(path)?;
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > MAX_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size as usize);
        content.take(size).read_to_end(&mut bytes).map_err(|cause| unreadable(path, cause))?;
        match self.files.insert(path.to_owned(), bytes.into()) {
            Some(_) => Err(bad(format!("the package holds {path:?} twice"))),
            None => Ok(()),
        }
    }

    fn finish(self) -> Result<Package> {
        let Self { files, .. } = self;
        let manifest =
            files.get(MANIFEST).ok_or_else(|| bad("there is no plugin.toml: name a plugin's folder"))?;
        let manifest = text_file::read_from(&manifest[..], SETTINGS_BYTES);
        let manifest = Manifest::parse(&manifest.map_err(|cause| unreadable(MANIFEST, cause))?)?;
        let component = files.get(COMPONENT);
        let component =
            component.ok_or_else(|| bad("there is no plugin.wasm: run `pegboard plugin build` first"))?;
        // The magic number, any version, then the layer that tells a component from a core module.
        if !matches!(component[..], [0, b'a', b's', b'm', _, _, 1, 0, ..]) {
            return Err(bad(
                "plugin.wasm is not a WebAssembly component: build it with `pegboard plugin build`",
            ));
        }
        let mut hasher = Hasher::default();
        write_archive(&files, &mut hasher).expect("a hash takes any write");
        Ok(Package { manifest, digest: hex::encode(hasher.0.finalize()), files })
    }
}

fn check_path(path: &str) -> Result<()> {
    let plain = |part: &str| {
        !matches!(part, "" | "." | "..") && !part.contains(|c: char| c == '\\' || c.is_control())
    };
    let is_asset = path.len() <= MAX_PATH_BYTES && path.starts_with("assets/") && path.split('/').all(plain);
    if is_asset || path == MANIFEST || path == COMPONENT {
        return Ok(());
    }
    let path = printable(path, MAX_PATH_BYTES);
    Err(bad(format!(
        "{path:?} does not belong in a package, which holds plugin.toml, plugin.wasm and assets/"
    )))
}

fn write_archive(files: &BTreeMap<String, Bytes>, out: impl Write) -> io::Result<()> {
    let mut archive = tar::Builder::new(out);
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, path, &bytes[..])?;
    }
    archive.finish()
}

#[derive(Default)]
pub(crate) struct Hasher(pub Sha256);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn check_digest(actual: &str, expected: &str) -> Result<()> {
    if actual == plain_digest(expected) {
        return Ok(());
    }
    Err(Fault::DigestMismatch.error(format!("the package's digest is {actual}, not the expected {expected}")))
}

/// A digest as people paste it, in the form that is kept.
pub(crate) fn plain_digest(digest: &str) -> String {
    digest.trim().trim_start_matches("sha256:").to_ascii_lowercase()
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(crate) fn too_large() -> Error {
    bad(format!("a package may be at most {} MiB, packed or unpacked", MAX_BYTES / MIB))
}

fn bad(message: impl AsRef<str>) -> Error {
    Fault::BadPackage.error(printable(message.as_ref(), 1_000))
}

fn unreadable(what: impl Display, cause: impl Display) -> Error {
    bad(format!("cannot read {what}: {cause}"))
}

fn not_a_file(path: &str) -> Error {
    bad(format!("{path:?} is a link or a device; a package holds only plain files"))
}
