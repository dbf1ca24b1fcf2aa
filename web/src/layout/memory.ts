// What this browser remembers of each task.
import { stored } from "../app/stored";
import type { BoardPresentation } from "../wire/types";
import type { Arrangement } from "./arrangement";

const MOST_REMEMBERED = 500;

interface Memory {
  /** Unset until someone has arranged the task. */
  layout?: Arrangement;
  /** The person's own choice, while it differs from the shared default. */
  override?: BoardPresentation;
  /** The shared default that `layout` has already taken in. */
  seenDefault?: BoardPresentation;
  /** The board's tab. */
  tabId?: string;
}

/** The most recently changed come last. */
const memories = stored<[sessionKey: string, Memory][]>("tasks");
const allBut = (sessionKey: string) => memories.peek()?.filter(([key]) => key !== sessionKey) ?? [];

export const recall = (sessionKey: string) => memories.peek()?.find(([key]) => key === sessionKey)?.[1] ?? {};

export function remember(sessionKey: string, change: Memory) {
  const kept = allBut(sessionKey).slice(1 - MOST_REMEMBERED);
  memories.value = [...kept, [sessionKey, { ...recall(sessionKey), ...change }]];
}

export function forget(sessionKey: string) {
  const kept = allBut(sessionKey);
  if (kept.length !== memories.peek()?.length) memories.value = kept;
}
