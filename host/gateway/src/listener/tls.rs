//! The certificate in the state folder, read again when it is renewed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_protocol::{Error, Result};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{RootCertStore, ServerConfig};

pub const CHAIN_FILE: &str = "fullchain.pem";
pub const KEY_FILE: &str = "privkey.pem";

pub struct Tls {
    pub(super) config: Arc<ServerConfig>,
    first: Arc<CertifiedKey>,
}

impl Tls {
    /// `None` if the folder has neither file. One alone, or a bad one, is an error and never means plain HTTP.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        if [CHAIN_FILE, KEY_FILE].iter().all(|name| folder.join(name).symlink_metadata().is_err()) {
            return Ok(None);
        }
        let (seen, first) = (stamps(folder), load(folder)?);
        let current = Mutex::new((seen, first.clone()));
        let renewing = Arc::new(Renewing { folder: folder.into(), current });
        let versions = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let versions = versions.map_err(|cause| Error::unavailable(cause.to_string()))?;
        let mut config = versions.with_no_client_auth().with_cert_resolver(renewing);
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(Some(Self { config: config.into(), first }))
    }

    /// By its dates alone. They are checked before its issuer, which with no roots is always unknown.
    pub fn is_valid_in(&self, wait: Duration) -> bool {
        use rustls::CertificateError::{ExpiredContext, NotValidYetContext};
        let then = UnixTime::since_unix_epoch(Duration::from_secs(UnixTime::now().as_secs()) + wait);
        let verdict = self.first.end_entity_cert().and_then(ParsedCertificate::try_from).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(&parsed, &RootCertStore::empty(), &[], then, &[])
        });
        !matches!(
            verdict,
            Err(rustls::Error::InvalidCertificate(ExpiredContext { .. } | NotValidYetContext { .. }))
        )
    }
}

type Stamps = [Option<(SystemTime, u64)>; 2];

#[derive(Debug)]
struct Renewing {
    folder: PathBuf,
    current: Mutex<(Stamps, Arc<CertifiedKey>)>,
}

impl ResolvesServerCert for Renewing {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        let (seen, certificate) = &mut *self.current.lock();
        let now = stamps(&self.folder);
        if std::mem::replace(seen, now) != now {
            // Between the two files' renewals they do not match.
            match load(&self.folder) {
                Ok(renewed) => *certificate = renewed,
                Err(error) => tracing::warn!("the earlier certificate stays in use: {error}"),
            }
        }
        Some(certificate.clone())
    }
}

fn provider() -> Arc<CryptoProvider> {
    pegboard_runtime::choose_tls_provider();
    CryptoProvider::get_default().expect("one was just chosen").clone()
}

fn stamps(folder: &Path) -> Stamps {
    [CHAIN_FILE, KEY_FILE].map(|name| {
        let file = fs::metadata(folder.join(name)).ok()?;
        Some((file.modified().ok()?, file.len()))
    })
}

fn load(folder: &Path) -> Result<Arc<CertifiedKey>> {
    let bad = |name: &str, why: String| Error::invalid(why).at(folder.join(name).display());
    let read = |name| {
        let text = text_file::read_if_there(&folder.join(name), SETTINGS_BYTES);
        let text = text.map_err(|cause| bad(name, cause.to_string()))?;
        text.ok_or_else(|| bad(name, format!("it is missing. HTTPS needs both {CHAIN_FILE} and {KEY_FILE}")))
    };
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(read(CHAIN_FILE)?.as_bytes()).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| bad(CHAIN_FILE, "it holds no certificate in PEM form".into()))?;
    let key = PrivateKeyDer::from_pem_slice(read(KEY_FILE)?.as_bytes())
        .map_err(|_| bad(KEY_FILE, "it holds no private key in PEM form, without a passphrase".into()))?;
    let certified = CertifiedKey::from_der(chain, key, &provider());
    certified
        .map(Arc::new)
        .map_err(|cause| bad(KEY_FILE, format!("it does not go with {CHAIN_FILE} ({cause})")))
}
