//! The HTTP clients, made on first use.

use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use pegboard_protocol::{Error, Result};
use reqwest::redirect;
use tokio::sync::OnceCell;

use super::BaseUrl;

pub struct Client {
    pub http: reqwest::Client,
    pub library: genai::Client,
}

static LOCAL: OnceCell<Client> = OnceCell::const_new();
static REMOTE: OnceCell<Client> = OnceCell::const_new();

pub async fn for_address(address: &BaseUrl) -> Result<&'static Client> {
    // A redirect would carry the key to another address.
    let builder = || {
        reqwest::Client::builder().redirect(redirect::Policy::none()).connect_timeout(Duration::from_secs(20))
    };
    if address.is_local_plain_http() {
        LOCAL.get_or_try_init(|| wrap(builder().no_proxy().tls_certs_only([]))).await
    } else {
        REMOTE.get_or_try_init(|| wrap(builder())).await
    }
}

async fn wrap(builder: reqwest::ClientBuilder) -> Result<Client> {
    let http = pegboard_runtime::build_http_client(builder).await?;
    let library = genai::Client::builder().with_reqwest(http.clone()).build();
    Ok(Client { http, library: library.map_err(|cause| Error::unavailable(cause.to_string()))? })
}

/// The models that an Ollama has, if one answers promptly.
pub async fn ollama_models(address: &BaseUrl) -> Option<Vec<String>> {
    let place = (Endpoint::from_owned(address.as_str()), AuthData::None);
    let asking = for_address(address).await.ok()?.library.all_model_names(AdapterKind::Ollama, place);
    tokio::time::timeout(Duration::from_secs(2), asking).await.ok()?.ok()
}
