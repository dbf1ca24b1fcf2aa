export type Effect = "read" | "write" | "network" | "exec";

/** What a widget may use outside its sandbox. */
export interface Reach {
  netOrigins?: string[];
  tools?: string[];
}

/** Who is asking. A feed's is empty unless the feed is `perWidget`. */
export interface Context {
  sessionKey?: string;
  widget?: string;
  caller?: "agent" | "widget" | "operator";
  granted?: Reach;
  /** The caller is an administrator, or an agent that acts for one. */
  admin?: boolean;
  /** The viewer of a `stream` may look at the session, but not change it. */
  readOnly?: boolean;
  /** Nothing will display a `$show` in this tool's answer. */
  textOnly?: boolean;
  /** What the tool's `plan` answered for this call, all of which has been allowed. */
  plan?: Plan;
}

/** What one call of a tool would do. Outside Full access a person allows each origin and leave once for the session. */
export interface Plan {
  effect?: Effect;
  urls?: string[];
  /** `text` completes "The agent wants to". */
  leaves?: { key: string; text: string }[];
  note?: unknown;
}

/** How a widget is shown. A plain string is short for `{ html }`. */
export type Prepared = (
  | { html: string }
  | { report: unknown }
  | { tool: string; arguments: object }
  | { site: string }
  | { stream: { url?: string } }
) & {
  /** Stored instead of what the author gave: props as JSON, or source text. */
  content?: string;
  /** Tell the author what was repaired. */
  notes?: string[];
  reach?: Reach;
  /** The document hosts someone else's app, and runs before its grant opens these origins. */
  embed?: { asks?: string[]; connect?: string[]; resources?: string[]; frames?: string[]; bases?: string[] };
};

/** A tool that is known only at run time. The gateway does not check arguments against its schema. */
export interface ListedTool {
  name: string;
  description?: string;
  schema?: object;
  effect?: Effect;
  data?: unknown;
}

export interface PresentedWidget {
  title?: string;
  kind: string;
  content: string;
  /** Of the hosted document, if it is HTML and the plugin may show that on nodes. */
  path?: string;
}

export interface RouteRequest {
  method: string;
  /** What follows the route's own path. */
  path: string;
  query: Record<string, string>;
  body: string;
}

export interface RouteResponse {
  status?: number;
  contentType?: string;
  body: string;
}

export interface Widget {
  sessionKey: string;
  name: string;
  kind: string;
  instance: string;
  mayRun: boolean;
  title?: string;
  props?: unknown;
}

export interface Events {
  timer: { name: string };
  "widget-removed": { sessionKey: string; widget: string };
  "widget-replaced": { sessionKey: string; widget: string };
  "session-reset": { sessionKey: string };
  "session-deleted": { sessionKey: string };
  "mcp-changed": unknown;
  "tab-closed": { tab: string; reason: "closed" | "crashed" | "hung" };
  enabled: unknown;
  disabling: unknown;
}
