//! The agents, the models that they run on, and setting both up. No answer here holds a key.

use crate::sessions::PermissionMode;
use crate::usage::Price;
use crate::wire;

wire! { words
    #[ts(rename = "ModelApi")]
    pub enum Api {
        Openai,
        OpenaiResponses,
        Anthropic,
        Gemini,
        Ollama,
    }
}

wire! {
    /// `agents.list`, and the event `agents.changed`.
    #[derive(schemars::JsonSchema)]
    pub struct AgentList {
        pub default_id: String,
        pub main_key: String,
        pub scope: String,
        pub agents: Vec<AgentRow>,
        /// The names that a session, a subagent or a schedule may give as its `model`.
        pub models: Vec<String>,
    }

    #[derive(schemars::JsonSchema)]
    pub struct AgentRow {
        pub id: String,
        pub ready: bool,
        /// Why it is not ready.
        pub problem: Option<String>,
        pub model: Option<AgentModel>,
        /// The program, for an ACP agent.
        pub acp: Option<String>,
        pub default_permission_mode: PermissionMode,
    }

    #[derive(schemars::JsonSchema)]
    pub struct AgentModel {
        pub primary: String,
    }

    /// `agents.setup.get`. What is `fixed` comes from config.toml, and is changed there.
    pub struct AgentSetup {
        pub models: Vec<ModelRow>,
        pub agent_model: Option<String>,
        pub agent_program: Option<String>,
        pub agent_fixed: bool,
        pub reviewer: Option<String>,
        pub reviewer_fixed: bool,
    }

    pub struct ModelRow {
        pub name: String,
        pub api: Api,
        pub base_url: String,
        pub model: String,
        pub context_window: u32,
        pub price: Option<Price>,
        pub has_key: bool,
        pub api_key_env: Option<String>,
        pub fixed: bool,
    }

    /// `agents.setup.discover`
    pub struct OfferList {
        pub offers: Vec<Offer>,
    }

    /// Something on this machine that could be the agent. Sending its `change` accepts it.
    #[ts(rename = "AgentOffer")]
    pub struct Offer {
        pub label: String,
        pub detail: String,
        pub change: SetupChange,
    }
}

wire! { closed
    pub struct ModelForm {
        pub api: Api,
        pub base_url: Option<String>,
        /// Also its name. It replaces a saved model of that name.
        pub model: String,
        /// Without one, a key that was saved for the same address is used.
        pub api_key: Option<String>,
        /// Uses the key that the gateway's environment has for this address.
        pub use_environment_key: Option<bool>,
        pub context_window: Option<u32>,
        pub price: Option<Price>,
    }
}

wire! { tagged "action", "camelCase";
    /// `agents.setup.change`. A model or a program is tested before it is saved.
    pub enum SetupChange {
        SaveModel { form: ModelForm, as_agent: bool },
        RemoveModel { name: String },
        UseModel { name: String },
        UseAcp { command: Vec<String> },
        UseReviewer { name: Option<String> },
    }
}

impl Api {
    pub fn provider(self) -> &'static str {
        match self {
            Self::Openai | Self::OpenaiResponses => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }
}
