//! Where the browser may connect, and the private origins that an operator has allowed.

use std::net::{IpAddr, SocketAddr, UdpSocket};

use hashlink::LruCache;
use parking_lot::Mutex;
use pegboard_core::audit::{Actor, Entry};
use pegboard_core::{Store, private_origins};
use pegboard_protocol::stream::{AllowedOrigin, AllowedOrigins};
use pegboard_protocol::{Error, Result, require};
use serde::Deserialize;
use tokio::sync::watch;
use url::Url;

use crate::address::{Zone, origin_of};

const REMEMBERED_REFUSALS: usize = 256;

/// A host as a URL spells it, and a port. The proxy sees no scheme.
pub type Endpoint = (String, u16);

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PrivateOrigin(Url);

impl TryFrom<String> for PrivateOrigin {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str().strip_suffix('/') == Some(&origin_of(url))
                && !text.contains('*')
        };
        let url = Url::parse(&text).ok().filter(is_origin);
        let url = url.ok_or_else(|| Error::invalid("expected an origin such as http://127.0.0.1:3000"))?;
        require!(Zone::named_by(&url) != Zone::Barred, "{}", Refusal::Barred.explain(&origin_of(&url)));
        Ok(Self(url))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Private,
    Gateway,
    Barred,
    Unreachable(String),
}

impl Refusal {
    pub fn can_be_allowed(&self) -> bool {
        *self == Self::Private
    }

    pub fn explain(&self, origin: &str) -> String {
        match self {
            Self::Private => format!(
                "{origin} is on the gateway's machine or its private network. An administrator can allow it on \
                 the widget, or with `allow_private` under [browser] in config.toml."
            ),
            Self::Gateway => format!("{origin} is the gateway itself, which its browser never opens."),
            Self::Barred => {
                format!("{origin} is a link-local or reserved address, which the browser never opens.")
            }
            Self::Unreachable(cause) => format!("{origin} could not be reached: {cause}."),
        }
    }
}

pub struct Policy {
    pub(super) gateway: SocketAddr,
    pub(super) revocations: watch::Sender<()>,
    configured: Vec<PrivateOrigin>,
    store: Store,
    refusals: Mutex<LruCache<Endpoint, Refusal>>,
}

impl Policy {
    pub(super) fn new(configured: Vec<PrivateOrigin>, store: Store, gateway: SocketAddr) -> Self {
        let refusals = Mutex::new(LruCache::new(REMEMBERED_REFUSALS));
        Self { gateway, revocations: watch::Sender::new(()), configured, store, refusals }
    }

    pub async fn allowed(&self) -> Result<AllowedOrigins> {
        let configured = self.configured.iter().map(|origin| (origin_of(&origin.0), true));
        let stored = self.store.read(private_origins::list).await?.into_iter().map(|origin| (origin, false));
        let origins = configured.chain(stored).map(|(origin, in_config)| AllowedOrigin { origin, in_config });
        Ok(AllowedOrigins { origins: origins.collect() })
    }

    pub async fn allow(&self, PrivateOrigin(url): PrivateOrigin, by: Actor) -> Result<()> {
        let origin = origin_of(&url);
        let entry = Entry::new(by, "origin.accepted", format!("Let the shared browser reach {origin}"));
        self.store.write(move |tx| private_origins::add(tx, &origin).and_then(|()| entry.save(tx))).await
    }

    /// It also cuts the connections that the origin has open.
    pub async fn revoke(&self, PrivateOrigin(url): PrivateOrigin, by: Actor) -> Result<()> {
        require!(
            self.configured.iter().all(|origin| origin.0 != url),
            "origin: it is in `allow_private` under [browser] in config.toml; remove it there"
        );
        let origin = origin_of(&url);
        let entry = Entry::new(by, "origin.revoked", format!("Kept the shared browser from {origin}"));
        self.store
            .write(move |tx| private_origins::remove(tx, &origin).and_then(|()| entry.save(tx)))
            .await?;
        self.revocations.send_replace(());
        Ok(())
    }

    pub(super) async fn check(&self, wanted: &Endpoint, address: IpAddr) -> Result<(), Refusal> {
        let is_gateway_port = wanted.1 == self.gateway.port();
        match judge(address, is_own_address(address), is_gateway_port) {
            Err(Refusal::Private) if self.allows(wanted).await => Ok(()),
            verdict => verdict,
        }
    }

    async fn allows(&self, wanted: &Endpoint) -> bool {
        let allowed = self.allowed().await.map(|list| list.origins).unwrap_or_default();
        allowed
            .iter()
            .any(|entry| Url::parse(&entry.origin).ok().as_ref().and_then(endpoint).as_ref() == Some(wanted))
    }

    pub(super) fn remember(&self, wanted: &Endpoint, refusal: Option<&Refusal>) {
        match refusal {
            Some(refusal) => self.refusals.lock().insert(wanted.clone(), refusal.clone()),
            None => self.refusals.lock().remove(wanted),
        };
    }

    pub(super) fn last_refusal(&self, url: &Url) -> Option<Refusal> {
        self.refusals.lock().get(&endpoint(url)?).cloned()
    }
}

fn endpoint(url: &Url) -> Option<Endpoint> {
    Some((url.host_str()?.to_owned(), url.port_or_known_default()?))
}

/// This machine's public address leads to what a firewall hides from everyone else, so it counts as private.
fn judge(address: IpAddr, is_own: bool, is_gateway_port: bool) -> Result<(), Refusal> {
    match Zone::of(address) {
        Zone::Barred => Err(Refusal::Barred),
        _ if is_own && is_gateway_port => Err(Refusal::Gateway),
        Zone::Public if !is_own => Ok(()),
        _ => Err(Refusal::Private),
    }
}

/// Only a machine's own addresses can be bound. Where it lets any be, the route to one starts at itself.
fn is_own_address(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let (any, nobodys) =
        if address.is_ipv4() { ("0.0.0.0:0", "192.0.2.1:0") } else { ("[::]:0", "[2001:db8::1]:0") };
    let starts_at_itself = || {
        let socket = UdpSocket::bind(any)?;
        socket.connect((address, 1)).and(socket.local_addr()).map(|own| own.ip() == address)
    };
    address.is_loopback()
        || UdpSocket::bind((address, 0)).is_ok()
            && (UdpSocket::bind(nobodys).is_err() || starts_at_itself().unwrap_or(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_gets_its_verdict() {
        let cases = [
            ("8.8.8.8", false, false, Ok(())),
            ("8.8.8.8", false, true, Ok(())),
            ("8.8.8.8", true, false, Err(Refusal::Private)),
            ("8.8.8.8", true, true, Err(Refusal::Gateway)),
            ("127.0.0.1", true, false, Err(Refusal::Private)),
            ("::ffff:127.0.0.1", true, true, Err(Refusal::Gateway)),
            ("192.168.1.9", false, true, Err(Refusal::Private)),
            ("169.254.169.254", false, false, Err(Refusal::Barred)),
            ("0.0.0.0", true, false, Err(Refusal::Barred)),
            ("fe80::1", true, false, Err(Refusal::Barred)),
        ];
        for (address, is_own, is_gateway_port, verdict) in cases {
            assert_eq!(judge(address.parse().unwrap(), is_own, is_gateway_port), verdict, "{address}");
        }
    }

    #[test]
    fn only_an_exact_origin_can_be_allowed() {
        let is_good = |text: &str| PrivateOrigin::try_from(text.to_owned()).is_ok();
        assert!(["http://127.0.0.1:3000", "HTTP://NAS.local/", "https://[::1]"].into_iter().all(is_good));
        for text in
            ["127.0.0.1:3000", "http://*.lan", "http://a@nas", "http://nas/app", "http://169.254.169.254"]
        {
            assert!(!is_good(text), "{text}");
        }
    }
}
