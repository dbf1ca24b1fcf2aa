//! The handshake.

use serde_json::Value;

use crate::access::Scope;
use crate::nodes::SurfaceUrls;
use crate::wire;

wire! { words
    pub enum Role {
        Operator,
        Node,
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Node => "node",
        }
    }
}

wire! {
    /// `connect`. Open to unknown fields and scopes, since clients describe themselves at length.
    pub struct Connect {
        pub min_protocol: u32,
        pub max_protocol: u32,
        pub client: Client,
        pub role: Option<Role>,
        pub scopes: Option<Vec<String>>,
        pub caps: Option<Vec<String>>,
        pub commands: Option<Vec<String>>,
        pub auth: Option<Secrets>,
        pub device: Option<DeviceProof>,
    }

    pub struct Client {
        pub id: String,
        pub mode: String,
        pub version: String,
        pub platform: String,
        pub display_name: Option<String>,
        pub device_family: Option<String>,
    }

    #[derive(Default)]
    pub struct Secrets {
        pub token: Option<String>,
        pub password: Option<String>,
        pub device_token: Option<String>,
        pub bootstrap_token: Option<String>,
    }

    pub struct DeviceProof {
        pub id: String,
        pub public_key: String,
        pub signature: String,
        pub signed_at: i64,
        pub nonce: Option<String>,
    }

    #[serde(tag = "type", rename = "hello-ok")]
    #[ts(rename = "Hello")]
    pub struct Hello {
        pub protocol: u32,
        pub server: Server,
        pub features: Features,
        pub snapshot: Value,
        pub auth: Admitted,
        pub policy: Policy,
        pub plugin_surface_urls: Option<SurfaceUrls>,
    }

    pub struct Server {
        pub version: String,
        pub conn_id: String,
        /// Differs after a restart, which voids every ticket.
        pub boot_id: String,
    }

    pub struct Features {
        pub methods: Vec<String>,
        pub events: Vec<String>,
    }

    pub struct Admitted {
        pub role: Role,
        pub scopes: Vec<Scope>,
        pub method: String,
        pub device_token: Option<String>,
    }

    pub struct Policy {
        pub max_payload: usize,
        pub max_buffered_bytes: usize,
        pub tick_interval_ms: u64,
    }
}
