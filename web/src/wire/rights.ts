// What the page's credential may do, so that it offers no control that would be refused.
import { computed } from "@preact/signals";
import { hello } from "./connection";

const holds = (...names: string[]) =>
  computed(() => ["admin", ...names].some((name) => hello.value?.auth.scopes.some((it) => it === `operator.${name}`)));

export const isAdmin = holds();
export const mayEdit = holds("write", "sessions.write");
export const mayApprove = holds("approvals");
export const mayPair = holds("pairing");
export const mayReadAll = holds("write", "read");
export const mayEditAll = holds("write");
