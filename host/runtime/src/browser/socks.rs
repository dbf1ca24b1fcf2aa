//! The server's side of a SOCKS5 handshake (RFC 1928).

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const BY_NAME: u8 = 3;
const NOT_ALLOWED: u8 = 2;

/// The host and port that the client wants. Chromium names every host as text, even an address.
pub async fn read_request(client: &mut (impl AsyncRead + AsyncWrite + Unpin)) -> io::Result<(String, u16)> {
    let (mut head, mut rest) = ([0; 5], [0; 255]);
    client.read_exact(&mut head[..2]).await?;
    client.read_exact(&mut rest[..head[1].into()]).await?;
    client.write_all(&[VERSION, 0]).await?;
    client.read_exact(&mut head).await?;
    let [VERSION, CONNECT, _, BY_NAME, length] = head else { return Err(io::ErrorKind::InvalidData.into()) };
    let name = &mut rest[..length.into()];
    client.read_exact(name).await?;
    let name = String::from_utf8_lossy(name);
    let host = if name.contains(':') { format!("[{name}]") } else { name.into_owned() };
    let host = url::Host::parse(&host).map_err(io::Error::other)?;
    Ok((host.to_string(), client.read_u16().await?))
}

pub async fn answer(client: &mut (impl AsyncWrite + Unpin), is_connected: bool) -> io::Result<()> {
    let status = if is_connected { 0 } else { NOT_ALLOWED };
    client.write_all(&[VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0]).await
}
