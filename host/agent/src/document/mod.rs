//! A widget's HTML as it is served. The stored bytes, which a grant covers, stay as they are, and so does every line's number.

mod addresses;
mod libraries;
pub mod loops;
mod own_paths;
mod splice;

use std::sync::LazyLock;

pub use addresses::notes;
use hashlink::LruCache;
use parking_lot::Mutex;
use sha2::Sha256;
use splice::Splice;

type Digest = [u8; 32];
/// A document, the origins that it may reach, and its way to the root.
type Serving = (Digest, Vec<String>, String);

const DOCUMENTS_REMEMBERED: usize = 256;
/// A document with more addresses to change is read afresh each time, which bounds the memory.
const SPLICES_REMEMBERED: usize = 64;

static READDRESSED: LazyLock<Mutex<LruCache<Serving, Vec<Splice>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(DOCUMENTS_REMEMBERED)));

pub fn digest(html: &str) -> Digest {
    <Sha256 as sha2::Digest>::digest(html).into()
}

/// Points the chart libraries' addresses at the gateway, disarms preconnects and guards the loops.
/// Every path on the gateway then starts with `way_to_root`.
pub async fn runnable(html: String, granted: &[String], way_to_root: &str) -> String {
    let digest = digest(&html);
    let mut splices = readdressed(&html, (digest, granted.to_vec(), way_to_root.into()));
    splices.extend(loops::guards(&html, digest).await);
    splice::apply(html, splices)
}

/// Every viewer asks for the same document, and reading it costs far more than sending it.
fn readdressed(html: &str, serving: Serving) -> Vec<Splice> {
    if let Some(splices) = READDRESSED.lock().get(&serving) {
        return splices.clone();
    }
    let (_, granted, way_to_root) = &serving;
    let mut splices = addresses::redirections(html, granted, way_to_root);
    splices.extend(addresses::without_preconnects(html));
    if splices.len() <= SPLICES_REMEMBERED {
        READDRESSED.lock().insert(serving, splices.clone());
    }
    splices
}
