//! Accepts connections, and speaks HTTP or HTTPS on them.

mod strangers;
pub mod tls;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

use self::strangers::{Stranger, Strangers};
use self::tls::Tls;
use crate::{Gateway, routes};

/// For a TLS handshake, a request's head, and the wait for the next request.
const PATIENCE: Duration = Duration::from_secs(30);
/// After a failure to accept, such as running out of file descriptors.
const PAUSE: Duration = Duration::from_millis(100);
const TLS_HANDSHAKE_RECORD: u8 = 0x16;
const ONLY_HTTPS: &[u8] =
    b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\nThis gateway speaks HTTPS. Use https://.\n";

/// The other end of a connection, in each of its requests' extensions.
pub struct Peer {
    pub is_loopback: bool,
    pub is_encrypted: bool,
    pub stranger: Stranger,
}

type Transport = Either<TcpStream, Box<TlsStream<TcpStream>>>;

pub async fn accept_for_ever(listener: TcpListener, tls: Option<Tls>, gateway: Arc<Gateway>) {
    let (router, strangers) = (routes::router(&gateway), Arc::new(Strangers::default()));
    let tls = tls.map(|tls| TlsAcceptor::from(tls.config));
    for number in 0.. {
        strangers.make_room().await;
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        let stranger = strangers.arrive(number);
        let dismissal = stranger.dismissal.clone();
        let serving = Box::pin(serve(gateway.clone(), router.clone(), stream, tls.clone(), stranger));
        tokio::spawn(dismissal.run_until_cancelled_owned(serving));
    }
}

async fn serve(
    gateway: Arc<Gateway>,
    router: Router,
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    stranger: Stranger,
) -> io::Result<()> {
    // Replies are small and awaited, so none may wait to fill a packet.
    stream.set_nodelay(true)?;
    let is_loopback = stream.peer_addr()?.ip().to_canonical().is_loopback();
    let transport = timeout(PATIENCE, secure(stream, tls, is_loopback)).await??;
    let is_encrypted = matches!(transport, Either::Right(_));
    let peer = Arc::new(Peer { is_loopback, is_encrypted, stranger });
    let (router, proxy) = (TowerToHyperService::new(router), gateway.proxy.clone());
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        proxy.iter().for_each(|proxy| proxy.unmount(request.uri_mut()));
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    let mut connection = http.serve_connection(TokioIo::new(transport), service).with_upgrades();
    let _open = gateway.connections.read().await;
    tokio::select! {
        _ = &mut connection => return Ok(()),
        () = gateway.stopping.cancelled() => std::pin::Pin::new(&mut connection).graceful_shutdown(),
    }
    connection.await.ok();
    Ok(())
}

/// With a certificate, plain HTTP is only for this machine's own programs, whose address it would not name.
async fn secure(mut stream: TcpStream, tls: Option<TlsAcceptor>, is_loopback: bool) -> io::Result<Transport> {
    if let Some(tls) = tls {
        let mut first = [0];
        stream.peek(&mut first).await?;
        if first == [TLS_HANDSHAKE_RECORD] {
            return Ok(Either::Right(Box::new(tls.accept(stream).await?)));
        }
        if !is_loopback && stream.peer_addr()?.ip() != stream.local_addr()?.ip() {
            stream.write_all(ONLY_HTTPS).await?;
            stream.shutdown().await?;
            // Closing with input unread would reset the connection, and lose the answer.
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    Ok(Either::Left(stream))
}
