// The MCP servers that the operator has configured. Needs `mcp = true` in plugin.toml.
import host from "pegboard:plugin/mcp@0.1.0";
import { ask } from "./failure.ts";

export interface Server {
  name: string;
  ready: boolean;
  /** Changes whenever its tools may have. */
  revision: number;
  trustHints: boolean;
  restarts: number;
  problem: string | null;
}

/** With `start`, they all start side by side. `mcp-changed` follows as each comes up. */
export function servers({ start = false } = {}): Server[] {
  return JSON.parse(ask(() => host.servers(start)));
}

/** Sends a request such as `tools/call` or `resources/read`, starting the server if it must. */
export function request<T = unknown>(server: string, method: string, params: object = {}): T {
  return JSON.parse(ask(() => host.request(server, method, JSON.stringify(params))));
}
