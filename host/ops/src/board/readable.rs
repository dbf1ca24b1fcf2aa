//! A widget's props, as a person reads them before granting it.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::DeflateDecoder;
use pegboard_core::board::DATA_FIELD;
use serde_json::Value;

const PACKED_FIELD: &str = "$packed";
const MAX_UNPACKED_MIB: usize = 8;

/// Indented JSON, followed by the code that a plugin keeps compressed in it.
pub fn props(body: String) -> String {
    let Ok(mut props) = serde_json::from_str::<Value>(&body) else { return body };
    let packed = props.get_mut(DATA_FIELD).and_then(|data| data.get_mut(PACKED_FIELD));
    let Some((code, packed)) = packed.and_then(|packed| Some((unpack(packed.as_str()?)?, packed))) else {
        return format!("{props:#}");
    };
    *packed = "(unpacked below)".into();
    format!("{props:#}\n\n{code}")
}

fn unpack(packed: &str) -> Option<String> {
    let (packed, mut bytes, limit) =
        (BASE64_STANDARD.decode(packed).ok()?, Vec::new(), MAX_UNPACKED_MIB << 20);
    DeflateDecoder::new(&packed[..]).take(limit as u64).read_to_end(&mut bytes).ok()?;
    let code = String::from_utf8_lossy(&bytes);
    Some(if bytes.len() < limit {
        code.into_owned()
    } else {
        format!("(Only its first {MAX_UNPACKED_MIB} MiB are shown.)\n{code}")
    })
}
