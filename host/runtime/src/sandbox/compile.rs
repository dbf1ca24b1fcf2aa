//! Machine code for components. A child process compiles it, so the compiler's time and memory are never
//! the gateway's, and the gateway maps it from the user's cache folder.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use pegboard_core::disk::{self, unusable};
use pegboard_protocol::Result;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use wasmtime::Engine;
use wasmtime::component::Component;

use super::unsaved::{self, Unsaved};
use super::{Sandbox, config, load_failed, threads};
use crate::child;
use crate::fault::Fault;
use crate::limits::Limits;
use crate::names::printable;
use crate::package::{Hasher, Package};
use crate::version::{Summary, blocking};

/// Each file ends with the SHA-256 of what comes before.
const CHECKSUM_BYTES: u64 = 32;
const MAX_CACHE_BYTES: u64 = 1 << 30;
/// Other gateways share the folder, so a younger draft may still be in use.
const DRAFT_ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub(crate) struct Cache {
    folder: PathBuf,
    limits: Arc<Limits>,
    sandbox: OnceCell<Arc<Sandbox>>,
    unsaved: Arc<Unsaved>,
}

impl Cache {
    pub fn new(folder: PathBuf, limits: Arc<Limits>) -> Self {
        Self { folder, limits, sandbox: OnceCell::new(), unsaved: Arc::default() }
    }

    pub async fn sandbox(&self) -> Result<&Arc<Sandbox>> {
        // Made here, not on a guest thread, whose low priority the ticker's thread would inherit.
        self.sandbox.get_or_try_init(|| async { Sandbox::new() }).await
    }

    /// The gateway's version fixes the engine's, and the engine refuses code from any other.
    fn path(&self, component: &str) -> PathBuf {
        self.folder.join(format!(
            "{component}-{}-{}.cwasm",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::ARCH
        ))
    }

    pub fn holds(&self, component: &str) -> bool {
        let path = self.path(component);
        path.exists() || self.unsaved.get(&path).is_some()
    }

    pub fn forget(&self, component: &str) {
        self.unsaved.forget(&self.path(component));
        // It is only a cache: a file that stays is swept later.
        fs::remove_file(self.path(component)).ok();
    }

    /// Deletes the oldest files of a cache that has grown too large, except those of `wanted` components.
    pub fn sweep(&self, wanted: &[&str]) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|file| Some((file.path(), file.metadata().ok()?))).collect();
        files.sort_by_key(|(_, about)| Reverse(about.modified().ok()));
        let mut bytes = 0;
        for (path, about) in files {
            bytes += about.len();
            let age = about.modified().ok().and_then(|time| time.elapsed().ok());
            let is_abandoned = disk::is_draft(&path) && age > Some(DRAFT_ABANDONED_AFTER);
            if is_abandoned
                || bytes > MAX_CACHE_BYTES && wanted.iter().all(|component| self.path(component) != path)
            {
                fs::remove_file(path).ok();
            }
        }
    }

    pub async fn compile(&self, summary: &Summary, packed: Bytes) -> Result<()> {
        let out = self.path(&summary.component);
        let compiling = async {
            let args = ["plugin".as_ref(), "compile".as_ref(), summary.digest.as_ref(), out.as_os_str()];
            child::run(&args, &packed).await
        };
        let limit = self.limits.compile_ms;
        let outcome = tokio::time::timeout(limit.millis(), compiling).await;
        let problem = match outcome {
            Ok(Ok(output)) if output.status.success() => {
                if !output.stdout.is_empty() {
                    tracing::warn!("{}", String::from_utf8_lossy(&output.stderr).trim());
                    self.unsaved.keep(out, output.stdout.into());
                }
                return Ok(());
            }
            Ok(Ok(output)) if output.stderr.is_empty() => {
                format!("the compiler ended with {}", output.status)
            }
            Ok(Ok(output)) => {
                String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("pegboard: ").into()
            }
            Ok(Err(cause)) => format!("cannot start the compiler: {cause}"),
            Err(_) => format!("compiling took too long; {}", limit.named("compile_ms")),
        };
        Err(Fault::LoadFailed.error(printable(&problem, 2_000)))
    }

    pub async fn save_unsaved(&self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let (unsaved, what) =
            (self.unsaved.clone(), "plugins run from memory, since the cache folder refuses");
        blocking(move || unsaved.save_all().map_err(|cause| disk::refused(what, cause))).await
    }

    pub async fn open(&self, component: &str) -> Result<Component> {
        let unsaved = self.save_unsaved().await.err().and_then(|_| self.unsaved.get(&self.path(component)));
        let Some(contents) = unsaved else { return self.map(component).await };
        let sandbox = self.sandbox().await?.clone();
        blocking(move || {
            let code = &contents[..contents.len().saturating_sub(CHECKSUM_BYTES as usize)];
            // SAFETY: these bytes came from our own compiler, through a pipe.
            #[allow(unsafe_code)]
            unsafe { Component::deserialize(sandbox.engine(), code) }.map_err(load_failed)
        })
        .await
    }

    async fn map(&self, component: &str) -> Result<Component> {
        let (path, sandbox) = (self.path(component), self.sandbox().await?.clone());
        blocking(move || {
            verify(&path).map_err(|cause| unusable(&path, cause))?;
            // SAFETY: only this user can have written the file. It holds what our compiler wrote, as its
            // checksum shows, and is only ever replaced by renaming, never changed in place.
            #[allow(unsafe_code)]
            unsafe {
                // On a volume that is mounted `noexec`, only a copy can be run.
                Component::deserialize_file(sandbox.engine(), &path)
                    .or_else(|_| Component::deserialize(sandbox.engine(), fs::read(&path)?))
            }
            .map_err(load_failed)
        })
        .await
    }
}

/// The child's side: compiles the packed plugin on standard input, which must have this digest.
/// What cannot be saved goes to standard output.
pub fn compile_for_parent(digest: &str, out: &Path) -> Result<()> {
    threads::lower_priority();
    // A component can be made to exhaust a compiler.
    child::limit_self(4 << 30, 60 * 60);
    let mut packed = Vec::new();
    io::stdin().read_to_end(&mut packed).map_err(|cause| unusable(Path::new("standard input"), cause))?;
    let package = Package::unpack(&packed)?.pinned_to(digest)?;
    let code = Engine::new(&config()).and_then(|engine| engine.precompile_component(package.component()));
    let mut contents = code.map_err(load_failed)?;
    contents.extend(Sha256::digest(&contents));
    let Err(cause) = unsaved::save(out, &contents) else { return Ok(()) };
    eprintln!("{}", unusable(out.parent().unwrap_or(out), cause));
    let mut parent = io::stdout();
    parent.write_all(&contents).and_then(|()| parent.flush()).map_err(|cause| unusable(out, cause))
}

pub(crate) fn in_this_process(sandbox: &Sandbox, package: &Package) -> Result<Component> {
    Component::from_binary(sandbox.engine(), package.component()).map_err(load_failed)
}

fn verify(path: &Path) -> io::Result<()> {
    let mut file = File::open(path)?;
    [path, path.parent().unwrap_or(path)].into_iter().try_for_each(check_ownership)?;
    let code_bytes = file.metadata()?.len().saturating_sub(CHECKSUM_BYTES);
    let (mut hasher, mut checksum) = (Hasher::default(), Vec::new());
    io::copy(&mut (&file).take(code_bytes), &mut hasher)?;
    file.read_to_end(&mut checksum)?;
    if hasher.0.finalize()[..] == checksum { Ok(()) } else { Err(io::Error::other("its checksum is wrong")) }
}

/// Wasmtime runs whatever a file holds, and anyone who can write one can give it a checksum.
#[cfg(unix)]
pub(super) fn check_ownership(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let about = fs::metadata(path)?;
    if about.uid() == rustix::process::geteuid().as_raw() && about.mode() & 0o022 == 0 {
        return Ok(());
    }
    let path = path.display();
    Err(io::Error::other(format!("other users can change {path}; delete it, or run `chmod go-w` on it")))
}

#[cfg(not(unix))]
pub(super) fn check_ownership(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
