// Reading a transcript's messages.
import type { Attachment, Message } from "../wire/types";

/** A message to draw, with the results of its tool calls. */
export interface Entry {
  message: Message;
  results: Message[];
}

export const seqOf = (message: Message) => message.__openclaw.seq;

export const textOf = ({ content }: Message) =>
  content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");

export const thinkingOf = ({ content }: Message) =>
  content.flatMap((part) => (part.type === "thinking" ? [part.thinking] : [])).join("\n");

export const imagesOf = ({ content }: Message): Attachment[] =>
  content.flatMap((part) => (part.type === "image" ? [{ mimeType: part.mimeType, content: part.data }] : []));

/** A result belongs to the latest call with its id, since some models use the same ids in every turn. */
export function entriesOf(messages: Message[]) {
  const entries: Entry[] = [];
  const callers = new Map<string | undefined, Entry>();
  for (const message of messages) {
    const caller = message.role === "toolResult" && callers.get(message.toolCallId);
    if (caller) {
      caller.results.push(message);
      continue;
    }
    const entry = { message, results: [] };
    entries.push(entry);
    for (const part of message.content) if (part.type === "toolCall") callers.set(part.id, entry);
  }
  return entries;
}

/** Tools answer in JSON or in words. */
export function parsed(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return value instanceof Object ? value : undefined;
  } catch {
    return undefined;
  }
}
