// The imports of wit/, as QuickJS presents them. A refusal is thrown, with the failure as its `payload`.

declare module "pegboard:entry" {}

declare module "*.html" {
  const text: string;
  export default text;
}

declare module "pegboard:plugin/log@0.1.0" {
  const log: { write(level: "debug" | "info" | "warn" | "error", message: string): void; crash(message: string): void };
  export default log;
}

declare module "pegboard:plugin/settings@0.1.0" {
  const settings: { get(): string };
  export default settings;
}

declare module "pegboard:plugin/clock@0.1.0" {
  const clock: { now(): bigint };
  export default clock;
}

declare module "pegboard:plugin/random@0.1.0" {
  const random: { bytes(count: number): Uint8Array };
  export default random;
}

declare module "pegboard:plugin/changes@0.1.0" {
  const changes: {
    feedChanged(name: string, subject: string | null): void;
    offerTool(name: string, offered: boolean): void;
    setTools(template: string, tools: string): void;
  };
  export default changes;
}

declare module "pegboard:plugin/turns@0.1.0" {
  const turns: { take(key: string): void; giveBack(key: string): void };
  export default turns;
}

declare module "pegboard:plugin/scratch@0.1.0" {
  const scratch: {
    get(key: string): Uint8Array | null;
    set(key: string, value: Uint8Array): void;
    delete(key: string): void;
  };
  export default scratch;
}

declare module "pegboard:plugin/storage@0.1.0" {
  import type scratch from "pegboard:plugin/scratch@0.1.0";

  const storage: typeof scratch & { keys(prefix: string): string[] };
  export default storage;
}

declare module "pegboard:plugin/timers@0.1.0" {
  const timers: { set(name: string, afterMs: bigint, repeat: boolean): void; cancel(name: string): void };
  export default timers;
}

declare module "pegboard:plugin/http@0.1.0" {
  interface Message {
    headers: [string, string][];
    body: Uint8Array;
  }
  const http: { send(request: Message & { method: string; url: string }): Message & { status: number } };
  export default http;
}

declare module "pegboard:plugin/boards@0.1.0" {
  const boards: {
    widgets(): string;
    session(sessionKey: string): string;
    notify(sessionKey: string, widget: string, payload: string): void;
  };
  export default boards;
}

declare module "pegboard:plugin/mcp@0.1.0" {
  const mcp: { servers(start: boolean): string; request(server: string, method: string, params: string): string };
  export default mcp;
}

declare module "pegboard:plugin/nodes@0.1.0" {
  const nodes: {
    paired(): string;
    invoke(nodeId: string, command: string, params: string, sessionKey?: string): string;
  };
  export default nodes;
}

declare module "pegboard:plugin/browser@0.1.0" {
  const browser: {
    open(tab: string, options: string): string;
    close(tab: string): void;
    tabs(): string;
    send(
      tab: string,
      commands: { method: string; params: string; session: string | null }[],
      timeoutMs: number,
    ): { tag: "ok" | "err"; val: string }[];
    settle(tab: string, timeoutMs: number): string;
    events(tab: string, after: bigint, methods: string[], timeoutMs: number): string;
    viewChanged(sessionKey: string, widget: string | null): void;
  };
  export default browser;
}
