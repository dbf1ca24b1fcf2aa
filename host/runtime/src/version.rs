//! One build of a plugin: its description, which is always at hand, and its bytes, which are read on first use.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use pegboard_protocol::Result;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, OnceCell};
use tokio::time::Instant;

use crate::assets::Assets;
use crate::capabilities::Loan;
use crate::fault::Fault;
use crate::limits::Limits;
use crate::manifest::Manifest;
use crate::package::{Package, sha256};
use crate::registration::Registration;
use crate::sandbox::compile::{self, Cache};
use crate::sandbox::{Code, Sandbox, threads};

const KEEP_IDLE_CODE: Duration = Duration::from_secs(30);

/// Stored at bundle or install time, so that start-up needs no package and no compiler.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    pub manifest: Manifest,
    pub digest: String,
    /// The hash of plugin.wasm alone, which names its machine code in the cache.
    pub component: String,
    pub source: Option<String>,
    pub registration: Registration,
}

impl Summary {
    /// Before `register` has been called.
    pub fn of(package: &Package, source: Option<String>) -> Self {
        Self {
            manifest: package.manifest.clone(),
            digest: package.digest.clone(),
            component: sha256(package.component()),
            source,
            registration: Registration::default(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a summary has only text keys")
    }
}

pub(crate) enum Packed {
    Bundled(&'static [u8]),
    Installed(PathBuf),
}

pub(crate) struct Version {
    pub summary: Summary,
    pub packed: Packed,
    pub assets: OnceCell<Assets>,
    /// With the time of its last use.
    code: Arc<Mutex<Option<(Code, Instant)>>>,
    compiling: Mutex<()>,
}

impl Version {
    pub fn new(summary: Summary, packed: Packed) -> Self {
        Self { summary, packed, assets: OnceCell::new(), code: Arc::default(), compiling: Mutex::new(()) }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.summary.manifest
    }

    pub fn listens_for(&self, event: &str) -> bool {
        self.summary.registration.events.iter().any(|name| name == event)
    }

    pub fn is_bundled(&self) -> bool {
        matches!(self.packed, Packed::Bundled(_))
    }

    pub async fn packed_bytes(&self) -> Result<Bytes> {
        match &self.packed {
            Packed::Bundled(bytes) => Ok(Bytes::from_static(bytes)),
            Packed::Installed(path) => tokio::fs::read(path).await.map(Bytes::from).map_err(|cause| {
                Fault::LoadFailed
                    .error(format!("cannot read {}: {cause}; install the plugin again", path.display()))
            }),
        }
    }

    pub async fn fill_cache(&self, cache: &Cache) -> Result<()> {
        let _turn = self.compiling.lock().await;
        if cache.holds(&self.summary.component) {
            return Ok(());
        }
        cache.compile(&self.summary, self.packed_bytes().await?).await
    }

    /// The machine code, which stays mapped for as long as calls keep coming.
    pub async fn code(&self, cache: &Cache) -> Result<Code> {
        let mut kept = self.code.lock().await;
        if let Some((code, used)) = &mut *kept {
            *used = Instant::now();
            return Ok(code.clone());
        }
        let code = Box::pin(self.load(cache)).await?;
        *kept = Some((code.clone(), Instant::now()));
        let watched = Arc::downgrade(&self.code);
        tokio::spawn(async move {
            while let Some(code) = watched.upgrade() {
                let mut kept = code.lock_owned().await;
                kept.take_if(|(_, used)| used.elapsed() >= KEEP_IDLE_CODE);
                let Some(idle_at) = kept.as_ref().map(|(_, used)| *used + KEEP_IDLE_CODE) else { return };
                drop(kept);
                tokio::time::sleep_until(idle_at).await;
            }
        });
        Ok(code)
    }

    pub async fn load(&self, cache: &Cache) -> Result<Code> {
        self.fill_cache(cache).await?;
        let component = match cache.open(&self.summary.component).await {
            Ok(component) => component,
            Err(error) => {
                tracing::info!("compiling {} again: {error}", self.manifest().id);
                cache.forget(&self.summary.component);
                cache.compile(&self.summary, self.packed_bytes().await?).await?;
                cache.open(&self.summary.component).await?
            }
        };
        cache.sandbox().await?.link(&component)
    }
}

/// Asks a component what it offers, lending it nothing.
pub(crate) async fn register(code: Code, loan: Loan) -> Result<Registration> {
    let loan = Arc::new(loan);
    threads::spawn(async move {
        let registration = Registration::parse(&loan.plugin, &code.register(&loan).await?)?;
        registration.entries().try_for_each(|entry| code.require(entry))?;
        Ok(registration)
    })
    .await
}

/// The JSON for [`crate::Bundled::summary`]. The package passes the checks of an install.
pub async fn summarize(package: &Package) -> Result<String> {
    let mut summary = Summary::of(package, None);
    let limits = Arc::new(Limits::default());
    let sandbox = Sandbox::new()?;
    let code = sandbox.link(&compile::in_this_process(&sandbox, package)?)?;
    summary.registration =
        register(code, Loan::nothing(&summary.manifest.id, limits, Arc::default())).await?;
    Ok(summary.to_json())
}

/// Runs work that waits on the disk, or takes long, away from the request threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Fault::Unavailable.error(cause.to_string()))?
}
