// The paired nodes, such as desktop panels. Needs their commands in plugin.toml: `nodes = ["canvas.present"]`.
import host from "pegboard:plugin/nodes@0.1.0";
import { ask } from "./failure.ts";

export interface Node {
  id: string;
  name: string;
  platform: string;
  /** Null while it is away. */
  connectedAt: number | null;
  /** Those of the plugin's commands that have passed the gateway's gates. */
  commands: string[];
  /** For each that has not, what a person must do. */
  refusals: Record<string, string>;
}

/** Those that declare any of the plugin's commands. */
export function paired(): Node[] {
  return JSON.parse(ask(() => host.paired()));
}

/** Sends a command, and waits up to 15 s for the node's payload. */
export function invoke<T = unknown>(nodeId: string, command: string, params: object = {}, sessionKey?: string): T {
  return JSON.parse(ask(() => host.invoke(nodeId, command, JSON.stringify(params), sessionKey)));
}
