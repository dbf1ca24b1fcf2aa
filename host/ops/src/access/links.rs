//! The address in a sign-in link, and its QR code.

use pegboard_protocol::{Error, Result};
use qrcode::QrCode;
use qrcode::render::svg;
use url::{Host, Url};

/// Reads the address at which people reach the gateway.
pub fn link_base(text: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        let is_bare = url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@');
        matches!(url.scheme(), "http" | "https") && is_bare
    };
    let url = Url::parse(text).ok().filter(is_plain);
    url.ok_or_else(|| Error::invalid("expected the gateway's address, such as https://example.com/pegboard"))
}

/// Whether it leads every device to itself.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        None => true,
    }
}

pub(super) fn picture(link: &str) -> Result<String> {
    let code = QrCode::new(link).map_err(|_| Error::invalid("url: it is too long for a QR code"))?;
    Ok(code.render::<svg::Color>().build())
}
