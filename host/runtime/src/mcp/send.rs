//! The requests that a plugin may send to a server.

use std::time::Duration;

use rmcp::model::{CallToolResponse, GetPromptResponse, InputRequiredResult, ReadResourceResponse};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Between an answer of "not yet" and the next try. The request's timeout bounds the tries.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(250);

pub(super) async fn send(
    peer: &Peer<RoleClient>,
    method: &str,
    mut params: Value,
) -> Result<Value, ServiceError> {
    let has_tools = peer.peer_info().is_none_or(|server| server.capabilities.tools.is_some());
    if method == "tools/list" && !has_tools {
        return Ok(json!({ "tools": [] }));
    }
    loop {
        let unfinished = match send_once(peer, method, &params).await? {
            Ok(result) => return Ok(result),
            Err(unfinished) => unfinished,
        };
        let asks_nothing = unfinished.input_requests.is_none_or(|requests| requests.is_empty());
        let state = unfinished.request_state.filter(|_| asks_nothing);
        let state = state.ok_or_else(|| refusal("it asks for input, which Pegboard cannot give"))?;
        params["requestState"] = state.into();
        tokio::time::sleep(ASK_AGAIN_AFTER).await;
    }
}

async fn send_once(
    peer: &Peer<RoleClient>,
    method: &str,
    params: &Value,
) -> Result<Result<Value, InputRequiredResult>, ServiceError> {
    Ok(match method {
        "tools/list" => Ok(json!(peer.list_tools(typed(params)?).await?)),
        "resources/list" => Ok(json!(peer.list_resources(typed(params)?).await?)),
        "resources/templates/list" => Ok(json!(peer.list_resource_templates(typed(params)?).await?)),
        "prompts/list" => Ok(json!(peer.list_prompts(typed(params)?).await?)),
        "tools/call" => match peer.call_tool_once(typed(params)?).await? {
            CallToolResponse::Complete(result) => Ok(json!(result)),
            CallToolResponse::InputRequired(unfinished) => Err(unfinished),
            _ => return Err(ServiceError::UnexpectedResponse),
        },
        "resources/read" => match peer.read_resource_once(typed(params)?).await? {
            ReadResourceResponse::Complete(result) => Ok(json!(result)),
            ReadResourceResponse::InputRequired(unfinished) => Err(unfinished),
            _ => return Err(ServiceError::UnexpectedResponse),
        },
        "prompts/get" => match peer.get_prompt_once(typed(params)?).await? {
            GetPromptResponse::Complete(result) => Ok(json!(result)),
            GetPromptResponse::InputRequired(unfinished) => Err(unfinished),
            _ => return Err(ServiceError::UnexpectedResponse),
        },
        _ => {
            return Err(refusal(
                "a plugin may send only tools/list, tools/call, resources/list, resources/templates/list, \
                 resources/read, prompts/list and prompts/get",
            ));
        }
    })
}

fn typed<T: DeserializeOwned>(params: &Value) -> Result<T, ServiceError> {
    // A list of fields would pass for a struct.
    if params.is_array() {
        return Err(refusal("params must be an object"));
    }
    T::deserialize(params).map_err(|cause| refusal(&cause.to_string()))
}

fn refusal(why: &str) -> ServiceError {
    ServiceError::McpError(ErrorData::invalid_request(why.to_owned(), None))
}
