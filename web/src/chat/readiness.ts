import { call, on } from "../wire/connection";
import { Live } from "../wire/live";

export const agents = new Live(() => call("agents.list", {}));
agents.follow(on("agents.changed", agents.refresh));

export const agentOf = (sessionKey: string) =>
  agents.data.value?.agents.find(({ id }) => id === sessionKey.split(":")[1]);

/** Whether the session's agent can answer in the chat, as a source's is taken to. Unset until the gateway has said. */
export const isAgentReady = (sessionKey: string) =>
  agents.data.value && (/^agent:[^:]*@/.test(sessionKey) || agentOf(sessionKey)?.ready === true);
