// The scopes, in plain words.
import type { Scope } from "../wire/types";

export interface Access {
  scope: Scope;
  name: string;
  detail: string;
}

/** A token has one of these, the narrowest first. */
export const LEVELS: Access[] = [
  {
    scope: "operator.sessions.write",
    name: "Their own sessions",
    detail: "Chats and builds dashboards, and sees nobody else's. The agent's workspace files are shared.",
  },
  {
    scope: "operator.read",
    name: "Reads everything",
    detail: "Sees every session and dashboard.",
  },
  { scope: "operator.write", name: "Works everywhere", detail: "Chats and changes dashboards in every session." },
  {
    scope: "operator.admin",
    name: "Administrator",
    detail: "Does all that you do, with tokens, plugins, models and Full access.",
  },
];

export const EXTRAS: Access[] = [
  {
    scope: "operator.approvals",
    name: "Approves",
    detail: "Decides on widgets, websites and tool calls. That includes commands, which run on this machine as you.",
  },
  { scope: "operator.pairing", name: "Pairs devices", detail: "Approves and removes devices, up to their own access." },
];

const KNOWN: Access[] = [
  { scope: "operator.sessions.read", name: "Reads their own sessions", detail: "Sees those that they made." },
  ...LEVELS,
  ...EXTRAS,
];

export function accessInWords(scopes: string[]) {
  if (scopes.includes("operator.admin")) return "Administrator";
  const held = KNOWN.filter(({ scope }) => scopes.includes(scope));
  return held.map(({ name }) => name).join(" · ");
}

/** Each scope as a sentence, for someone who must decide on it. */
export function rightsOf(scopes: string[]) {
  return scopes.map((scope) => {
    const access = KNOWN.find((known) => known.scope === scope);
    return access ? `${access.name}. ${access.detail}` : `\`${scope}\``;
  });
}
