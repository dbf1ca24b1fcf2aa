//! The SOCKS5 proxy that all of Chromium's traffic passes. It resolves each name itself, and connects
//! to the very address that it checked.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_ok;
use pegboard_protocol::{Error, Result};
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::policy::{Endpoint, Policy, Refusal};
use super::socks;

const MAX_CONNECTIONS: usize = 1024;
const GREETING: Duration = Duration::from_secs(10);
const CONNECTING: Duration = Duration::from_secs(20);
/// Each address of a name gets this long before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);

/// Dropping it closes the port and every connection.
pub struct Proxy {
    pub url: String,
    _closing: DropGuard,
}

impl Proxy {
    /// `to_gateway` is for a context that draws the gateway's own page, and that no plugin holds.
    pub async fn start(policy: Arc<Policy>, to_gateway: bool) -> Result<Self> {
        let failed =
            |cause: io::Error| Error::unavailable(format!("the browser's proxy did not start: {cause}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let (own, closed) = (listener.local_addr().map_err(failed)?, CancellationToken::new());
        let proxy = Self { url: format!("socks5://{own}"), _closing: closed.clone().drop_guard() };
        tokio::spawn(closed.clone().run_until_cancelled_owned(async move {
            let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
            while let Ok(place) = places.clone().acquire_owned().await {
                let Ok((client, peer)) = listener.accept().await else {
                    sleep(HEAD_START).await;
                    continue;
                };
                let policy = policy.clone();
                tokio::spawn(closed.clone().run_until_cancelled_owned(async move {
                    let _place = place;
                    if tokio::task::spawn_blocking(move || is_our_user(peer, own)).await.unwrap_or(false) {
                        relay(client, &policy, to_gateway).await.ok();
                    }
                }));
            }
        }));
        Ok(proxy)
    }
}

async fn relay(mut client: TcpStream, policy: &Policy, to_gateway: bool) -> io::Result<()> {
    let wanted = timeout(GREETING, socks::read_request(&mut client)).await??;
    let mut revocations = policy.revocations.subscribe();
    let is_exempt = to_gateway && format!("{}:{}", wanted.0, wanted.1) == policy.gateway.to_string();
    let dialling = timeout(CONNECTING, dial(policy, &wanted, is_exempt)).await;
    let server = dialling.unwrap_or_else(|_| Err(Refusal::Unreachable("it did not answer".into())));
    policy.remember(&wanted, server.as_ref().err());
    socks::answer(&mut client, server.is_ok()).await?;
    let Ok(mut server) = server else { return Ok(()) };
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let address = server.peer_addr()?.ip();
    let revoked = async {
        while revocations.changed().await.is_ok()
            && (is_exempt || policy.check(&wanted, address).await.is_ok())
        {}
    };
    tokio::select! {
        copied = copy_bidirectional(&mut client, &mut server) => copied.map(drop),
        () = revoked => Ok(()),
    }
}

async fn dial(policy: &Policy, wanted: &Endpoint, is_exempt: bool) -> Result<TcpStream, Refusal> {
    let (mut allowed, mut refusal) = (Vec::new(), Refusal::Unreachable("there is no such host".into()));
    for address in resolve(&wanted.0).await {
        match if is_exempt { Ok(()) } else { policy.check(wanted, address).await } {
            Ok(()) => allowed.push(SocketAddr::new(address, wanted.1)),
            Err(why) => refusal = why,
        }
    }
    if allowed.is_empty() {
        return Err(refusal);
    }
    let attempts = allowed.into_iter().zip(0..).map(|(address, turn)| {
        Box::pin(async move {
            if turn > 0 {
                sleep(HEAD_START * turn).await;
            }
            tracing::debug!("the browser connects to {} at {address}", wanted.0);
            TcpStream::connect(address).await
        })
    });
    select_ok(attempts)
        .await
        .map(|(server, _)| server)
        .map_err(|cause| Refusal::Unreachable(cause.kind().to_string()))
}

async fn resolve(host: &str) -> Vec<IpAddr> {
    if let Ok(address) = host.trim_matches(['[', ']']).parse() {
        return vec![address];
    }
    // RFC 6761 settles these two.
    match host.trim_end_matches('.').rsplit('.').next() {
        Some("localhost") => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        Some("invalid") => Vec::new(),
        _ => {
            tracing::debug!("the browser looks up {host}");
            lookup_host((host, 0)).await.into_iter().flatten().map(|found| found.ip()).collect()
        }
    }
}

/// Another user of this machine may be under a firewall rule that the gateway's user is not.
#[cfg(target_os = "linux")]
fn is_our_user(peer: SocketAddr, own: SocketAddr) -> bool {
    use std::io::BufRead;
    let Ok(table) = std::fs::File::open("/proc/net/tcp") else { return true };
    let spelled = |end: SocketAddr| match end {
        SocketAddr::V4(end) => format!("{:08X}:{:04X}", u32::from_ne_bytes(end.ip().octets()), end.port()),
        SocketAddr::V6(_) => String::new(),
    };
    let (ends, user) = (format!("{} {}", spelled(peer), spelled(own)), rustix::process::geteuid().as_raw());
    let find =
        |table| io::BufReader::new(table).lines().map_while(Result::ok).find(|line| line.contains(&ends));
    // The table can skip a line while other sockets come and go.
    let again = std::iter::repeat_with(|| std::fs::File::open("/proc/net/tcp").ok()).take(3).flatten();
    let line = std::iter::once(table).chain(again).find_map(find);
    line.is_some_and(|line| line.split_whitespace().nth(7) == Some(&user.to_string()))
}

#[cfg(not(target_os = "linux"))]
fn is_our_user(_peer: SocketAddr, _own: SocketAddr) -> bool {
    true
}
