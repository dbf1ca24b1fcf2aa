//! Fetching a package for review, and keeping exactly those bytes until the operator decides.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use hashlink::LruCache;
use parking_lot::Mutex;
use pegboard_core::disk::unusable;
use pegboard_protocol::plugins::PluginSource;
use pegboard_protocol::{Error, Result, require};
use url::Url;

use crate::capabilities::http::client::{build, read_at_most};
use crate::fault::with_causes;
use crate::names::printable;
use crate::package::{self, Package, plain_digest};
use crate::sandbox::compile::make_private_folder;
use crate::version::{Summary, blocking};

const MAX_REVIEWS: usize = 8;
const DOWNLOAD_TIME: Duration = Duration::from_secs(120);

/// The package, and where it came from in words.
pub(crate) async fn fetch(source: PluginSource) -> Result<(Package, String)> {
    match source {
        PluginSource::Path { path } => {
            require!(Path::new(&path).is_absolute(), "path: give the full path, since the gateway reads it");
            blocking(move || Ok((Package::read(Path::new(&path))?, path))).await
        }
        PluginSource::Upload { name, base64 } => {
            blocking(move || {
                let packed = BASE64_STANDARD
                    .decode(base64)
                    .map_err(|cause| Error::invalid(format!("base64: {cause}")))?;
                Ok((Package::unpack(&packed)?, printable(&name, 255)))
            })
            .await
        }
        PluginSource::Url { url, digest } => {
            let is_digest = hex::decode(plain_digest(&digest)).is_ok_and(|bytes| bytes.len() == 32);
            require!(is_digest, "digest: give the 64 hex digits that `pegboard plugin pack` printed");
            let url = Url::parse(&url).map_err(|cause| Error::invalid(format!("url: {cause}")))?;
            require!(url.scheme() == "https", "url: a plugin is downloaded only over https://");
            // A password or a signed query is nobody else's business.
            let place = format!("{}{}", url.origin().ascii_serialization(), url.path());
            let packed = download(url).await.map_err(|error| error.at(format!("cannot download {place}")))?;
            blocking(move || Ok((Package::unpack(&packed)?.pinned_to(&digest)?, place))).await
        }
    }
}

async fn download(url: Url) -> Result<Vec<u8>> {
    let client = build(reqwest::Client::builder().https_only(true).timeout(DOWNLOAD_TIME)).await?;
    let response = client.get(url).send().await.and_then(reqwest::Response::error_for_status);
    let response = response.map_err(|cause| Error::unavailable(with_causes(&cause.without_url())))?;
    read_at_most(response, package::MAX_BYTES).await?.ok_or_else(package::too_large)
}

/// Packages that have been inspected lately, by digest, in files that vanish with the process.
pub(crate) struct Reviewed(Mutex<LruCache<String, (Summary, File)>>);

impl Default for Reviewed {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_REVIEWS)))
    }
}

impl Reviewed {
    pub async fn keep(&self, package: Package, source: String, folder: &Path) -> Result<()> {
        let folder = folder.to_owned();
        let (summary, file) = blocking(move || {
            let write = || {
                make_private_folder(&folder)?;
                let mut file = tempfile::tempfile_in(&folder)?;
                file.write_all(&package.compress(Compression::fast()))?;
                Ok(file)
            };
            Ok((Summary::of(&package, Some(source)), write().map_err(|cause| unusable(&folder, cause))?))
        })
        .await?;
        self.0.lock().insert(summary.digest.clone(), (summary, file));
        Ok(())
    }

    /// The package's summary, without its registration, and its packed bytes.
    pub async fn take(&self, digest: &str) -> Result<(Summary, Vec<u8>)> {
        let found = self.0.lock().remove(&plain_digest(digest));
        let unseen =
            || Error::invalid("no package with this digest is under review; call plugins.inspect first");
        let (summary, mut file) = found.ok_or_else(unseen)?;
        blocking(move || {
            let mut packed = Vec::new();
            let read = file.rewind().and_then(|()| file.read_to_end(&mut packed));
            read.map_err(|cause| Error::unavailable(format!("cannot read the inspected package: {cause}")))?;
            Ok((summary, packed))
        })
        .await
    }
}
