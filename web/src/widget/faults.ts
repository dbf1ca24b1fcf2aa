// Tells the page what goes wrong, with the line in the author's source.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: read once, before a widget can declare its own
import type { Fault } from "../wire/types";
import { send } from "./channel";

const { setTimeout: later, String, Set } = window;
const { pathname, origin } = location;
/** Long enough for a first timer, and for news of what was blocked. */
const SETTLE_MS = 120;
const blocked = new Set<string>();

const report = (fault: Fault) => send({ type: "fault", fault });

/** The innermost of the author's lines, which may be the call into a library. */
function lineIn(stack: unknown) {
  const frames = String(stack).split(/\n/);
  const line = frames.map((frame) => frame.includes(pathname) && /:(\d+):\d+\)?$/.exec(frame)?.[1]).find(Boolean);
  return line ? +line : undefined;
}

function reportUnloaded({ src, href }: Partial<HTMLScriptElement & HTMLLinkElement>) {
  const address = src ?? href;
  if (typeof address !== "string" || !/^https?:/.test(address) || address.includes(pathname)) return;
  const url = address.replace(origin + pathname.replace(/[^/]*$/, ""), "").replace(origin, "");
  const isBlocked = () => [...blocked].some((start) => address.startsWith(start));
  later(() => isBlocked() || report({ kind: "error", message: `Could not load ${url}`, url }), SETTLE_MS / 2);
}

addEventListener(
  "error",
  ({ target, message, lineno, filename, error }) => {
    if (message === undefined) return reportUnloaded(target as HTMLScriptElement);
    if (message.startsWith("ResizeObserver loop")) return;
    report({ kind: "error", message, line: filename.includes(pathname) ? lineno : lineIn(error?.stack) });
  },
  true,
);

addEventListener("unhandledrejection", ({ reason }) => {
  const fault: Fault = {
    kind: "error",
    message: `Unhandled rejection: ${String(reason)}`,
    line: lineIn(reason?.stack),
  };
  // A blocked fetch rejects too, and is better told as what it is.
  const isEcho = () => blocked.size > 0 && reason?.name === "TypeError" && /fetch|load failed/i.test(reason.message);
  later(() => isEcho() || report(fault), SETTLE_MS / 2);
});

addEventListener("securitypolicyviolation", ({ blockedURI: url, effectiveDirective, sourceFile, lineNumber }) => {
  // `eval` throws by itself, and libraries try it only to find out.
  if (url.endsWith("eval")) return;
  const isAddress = url.includes("//");
  if (isAddress) blocked.add(url);
  const host = /^https:\/\/[^/]+/.exec(url)?.[0];
  const isDeclarable = host && host !== origin && /^(script|style|font|img|media|connect)/.test(effectiveDirective);
  const remedy = isDeclarable ? `Declaring ${host} in netOrigins would allow it.` : "No declaration allows it.";
  const what = isAddress ? url.slice(0, 200) : `${url}: content (${effectiveDirective})`;
  // For markup, a browser gives the line that its parser has reached. The gateway finds the right one.
  const isCall = effectiveDirective === "connect-src" || !isAddress;
  const line = (isCall && sourceFile.includes(pathname) && lineNumber) || undefined;
  report({
    kind: "blocked",
    message: `Blocked from loading ${what}. ${remedy}`,
    line,
    url: isAddress ? url : undefined,
  });
});

addEventListener("load", () => later(() => send({ type: "settled" }), SETTLE_MS));
