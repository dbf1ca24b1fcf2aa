// What `import … from "pegboard"` gives a plugin.
export * as browser from "./browser.ts";
export { boards, changes, clock, random, scratch, settings, storage, timers, turns } from "./capabilities.ts";
export { action, assets, feed, kind, method, on, presenter, route, tool } from "./define.ts";
export { Failure } from "./failure.ts";
export { log } from "./globals.ts";
export * as html from "./html.ts";
export * as http from "./http.ts";
export * as mcp from "./mcp.ts";
export * as nodes from "./nodes.ts";
export * as s from "./schema.ts";
export type * from "./types.ts";
