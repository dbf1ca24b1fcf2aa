//! The SOCKS handshake: it reads no byte of what follows, and gives a host in its one spelling.

#![no_main]

#[path = "../../runtime/src/browser/socks.rs"]
mod socks;

use futures_util::FutureExt;

libfuzzer_sys::fuzz_target!(|sent: &[u8]| {
    let mut client = tokio::io::join(sent, Vec::new());
    let Ok((host, port)) = socks::read_request(&mut client).now_or_never().unwrap() else { return };
    let request = &sent[2 + usize::from(sent[1])..];
    let (port_bytes, rest) = request[5 + usize::from(request[4])..].split_first_chunk().unwrap();
    assert_eq!((port, *client.reader()), (u16::from_be_bytes(*port_bytes), rest));
    let url = url::Url::parse(&format!("http://{host}:{port}/")).unwrap();
    assert_eq!((url.host_str(), url.port_or_known_default()), (Some(host.as_str()), Some(port)));
});
