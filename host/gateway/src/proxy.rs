//! The reverse proxy that the operator says is in front.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use axum::http::Uri;
use serde::Deserialize;
use url::Url;

/// The address at which people reach the gateway through it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Proxy(Arc<Url>);

impl Proxy {
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Whether what people send to it crosses a network unencrypted.
    pub fn is_in_the_clear(&self) -> bool {
        self.0.scheme() == "http" && !matches!(self.0.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }

    /// Empty at the root of a host name. It never ends with a slash.
    pub fn mount(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// Whether a `Host` header names it. Some proxies leave their port out.
    pub(crate) fn is_called(&self, host: &str) -> bool {
        [Some(self.0.authority()), self.0.host_str()].contains(&Some(host))
    }

    /// Its sub-path as a source in a content security policy, which has no way to write an IPv6 address.
    pub(crate) fn policy_source(&self) -> Option<String> {
        let is_writable = !self.mount().is_empty() && !self.0.authority().starts_with('[');
        is_writable.then(|| format!("{self}/").replace(';', "%3B").replace(',', "%2C"))
    }

    /// Takes the sub-path off a request from a proxy that leaves it on.
    pub(crate) fn unmount(&self, uri: &mut Uri) {
        let rest = uri.path_and_query().and_then(|whole| whole.as_str().strip_prefix(self.mount()));
        if let Some(Ok(rest)) = rest.filter(|rest| rest.starts_with('/')).map(str::parse) {
            *uri = rest;
        }
    }
}

impl FromStr for Proxy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            let is_bare = url.query().is_none() && url.fragment().is_none() && url.username().is_empty();
            matches!(url.scheme(), "http" | "https") && is_bare && url.password().is_none()
        };
        let url = Url::parse(text).ok().filter(is_plain);
        let proxy =
            Self(url.ok_or("expected the proxy's address, such as https://example.com/pegboard")?.into());
        let first = proxy.mount().split('/').nth(1);
        if first.is_some() && crate::routes::paths().iter().any(|path| path.split('/').nth(1) == first) {
            return Err(
                "the gateway has a path of its own that starts like this one; choose another, such as /pegboard",
            );
        }
        Ok(proxy)
    }
}

impl TryFrom<String> for Proxy {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.mount())
    }
}
