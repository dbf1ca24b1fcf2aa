//! TLS to a source. OpenClaw signs its own certificate by default, so one may be trusted by its fingerprint.

use std::sync::{Arc, OnceLock};

use pegboard_protocol::{Error, Result, require};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme};
use sha2::{Digest, Sha256};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

pub fn fingerprint(certificate: &[u8]) -> String {
    hex::encode(Sha256::digest(certificate))
}

pub async fn secure(stream: TcpStream, host: &str, pinned: Option<&str>) -> Result<TlsStream<TcpStream>> {
    let pinned =
        pinned.map(|text| text.to_lowercase().trim_start_matches("sha256").replace([':', '=', ' '], ""));
    require!(
        pinned.as_ref().is_none_or(|text| hex::decode(text).is_ok_and(|bytes| bytes.len() == 32)),
        "fingerprint: give the certificate's SHA-256, as 64 hex digits"
    );
    pegboard_runtime::choose_tls_provider();
    let provider =
        CryptoProvider::get_default().ok_or_else(|| Error::unavailable("there is no TLS"))?.clone();
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| Error::unavailable(error.to_string()))?;
    let verifier = Arc::new(Verifier { pinned, provider, distrusted: OnceLock::new() });
    let config = builder.dangerous().with_custom_certificate_verifier(verifier.clone()).with_no_client_auth();
    let name =
        ServerName::try_from(host.to_owned()).map_err(|error| Error::invalid(format!("{host}: {error}")))?;
    TlsConnector::from(Arc::new(config)).connect(name, stream).await.map_err(|error| match verifier.distrusted.get() {
        Some(found) => Error::invalid(format!(
            "its certificate is not trusted. If {found} is the SHA-256 of your OpenClaw's, attach with --fingerprint {found}"
        )),
        None => Error::unavailable(format!("TLS failed ({error}). If it serves without TLS, use ws://")),
    })
}

#[derive(Debug)]
struct Verifier {
    pinned: Option<String>,
    provider: Arc<CryptoProvider>,
    distrusted: OnceLock<String>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let found = fingerprint(certificate);
        let verdict = match &self.pinned {
            Some(pinned) if *pinned == found => Ok(ServerCertVerified::assertion()),
            Some(_) => Err(CertificateError::ApplicationVerificationFailure.into()),
            None => rustls_platform_verifier::Verifier::new(self.provider.clone())
                .and_then(|system| system.verify_server_cert(certificate, chain, name, ocsp, now)),
        };
        verdict.inspect_err(|_| drop(self.distrusted.set(found)))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
