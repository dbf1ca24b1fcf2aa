//! What each API is told besides the conversation.

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ReasoningEffort};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use pegboard_core::credentials::hash;
use pegboard_core::session::SessionKey;
use pegboard_protocol::models::Api;
use serde_json::json;

use super::{BaseUrl, Model};

impl Model {
    /// OpenAI's newer models take tools only through its Responses API.
    pub(super) fn api(&self) -> Api {
        let is_newer = || matches!(AdapterKind::from_model(&self.spec.model), Ok(AdapterKind::OpenAIResp));
        match self.spec.api {
            Api::Openai if is_newer() && self.spec.address() == BaseUrl::of(Api::Openai) => {
                Api::OpenaiResponses
            }
            api => api,
        }
    }

    pub(super) fn target(&self) -> ServiceTarget {
        let adapter = match self.api() {
            Api::Openai => AdapterKind::OpenAI,
            Api::OpenaiResponses => AdapterKind::OpenAIResp,
            Api::Anthropic => AdapterKind::Anthropic,
            Api::Gemini => AdapterKind::Gemini,
            Api::Ollama => AdapterKind::Ollama,
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(self.spec.address().as_str()),
            // The library insists on a key, and a server that needs none ignores it.
            auth: AuthData::from_single(self.key.as_deref().unwrap_or("none")),
            model: ModelIden::new(adapter, self.spec.model.as_str()),
        }
    }

    pub(super) fn options(&self, session: &SessionKey, thinking: Option<&str>) -> ChatOptions {
        let api = self.api();
        let effort = thinking.and_then(|level| match level {
            "off" => Some(ReasoningEffort::Zero),
            level => ReasoningEffort::from_keyword(level).map(|effort| self.affordable(effort)),
        });
        let mut options = ChatOptions {
            max_tokens: self.spec.output_limit(),
            stream_header_timeout: Some(self.spec.patience()),
            stream_read_timeout: Some(self.spec.patience()),
            capture_usage: Some(true),
            capture_content: Some(true),
            capture_tool_calls: Some(true),
            // Gemini refuses the request for thoughts from a model that has none.
            capture_reasoning_content: Some(api != Api::Gemini || thinking != Some("off")),
            ..ChatOptions::default()
        };
        // Summaries of reasoning need a verified organisation, so they are asked for only with a level.
        if api == Api::OpenaiResponses && effort.is_none() {
            options.extra_body = Some(json!({ "reasoning": {} }));
        }
        if self.is_openais_own() {
            options.prompt_cache_key = Some(hex::encode(&hash(session.as_str())[..16]));
        }
        options.reasoning_effort = effort.or_else(|| self.unspoken_effort());
        options
    }

    /// Anthropic refuses a budget for thinking that is not below the output limit. These are the library's budgets.
    fn affordable(&self, effort: ReasoningEffort) -> ReasoningEffort {
        use ReasoningEffort::{Low, Medium, Minimal, Zero};
        match (self.spec.output_limit().filter(|_| self.spec.api == Api::Anthropic), effort) {
            (Some(..=1_024), _) => Zero,
            (Some(..=8_000), _) | (Some(_), Minimal | Low) => Low,
            (Some(..=24_000), _) => Medium,
            (_, effort) => effort,
        }
    }

    /// Compatible servers may refuse fields that only OpenAI knows.
    pub(super) fn is_openais_own(&self) -> bool {
        matches!(self.spec.api, Api::Openai | Api::OpenaiResponses)
            && matches!(
                AdapterKind::from_model(&self.spec.model),
                Ok(AdapterKind::OpenAI | AdapterKind::OpenAIResp)
            )
    }

    /// Given no effort, the library takes the end of a name such as `mistral-medium` for one, and cuts it off.
    /// These efforts keep the name whole and add nothing to the request.
    fn unspoken_effort(&self) -> Option<ReasoningEffort> {
        ReasoningEffort::from_model_name(&self.spec.model).0?;
        match self.spec.api {
            Api::Openai | Api::OpenaiResponses => Some(ReasoningEffort::Budget(0)),
            _ => Some(ReasoningEffort::Zero),
        }
    }
}
