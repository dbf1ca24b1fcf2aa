// What an app sends to the person and the agent: messages, context and files.
import { page } from "./page";
import type { Server } from "./server";
import type { Block, Fields, Resource } from "./types";

/** Within the gateway's limit for a notice. */
const CONTEXT_BYTES = 7_500;
const CONTEXT_EVERY_MS = 1_000;

export const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
export const sizeOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;

function textOf(content: Block | Block[] = []) {
  return [content]
    .flat()
    .flatMap((block) => block.text ?? block.resource?.text ?? [])
    .join("\n");
}

let newestContext: Fields | undefined;
let contextSent: Promise<unknown> = Promise.resolve();
let isResting = false;

function sendContext() {
  if (!newestContext) return;
  contextSent = openclaw.state.emit(newestContext).catch(() => {});
  newestContext = undefined;
}

function sendContextNowAndThen() {
  isResting = newestContext !== undefined;
  sendContext();
  if (isResting) setTimeout(sendContextNowAndThen, CONTEXT_EVERY_MS);
}

/** The gateway keeps only the newest for the agent. */
export function updateContext(app: string, given: { content?: Block[]; structuredContent?: Fields }) {
  let text = textOf(given.content);
  newestContext = { app, context: text, data: given.structuredContent };
  while (sizeOf(newestContext) > CONTEXT_BYTES) {
    text = (text || JSON.stringify(given.structuredContent)).slice(0, CONTEXT_BYTES);
    text = text.slice(0, text.length * 0.9);
    newestContext = { app, context: `${text.toWellFormed()}…` };
  }
  if (!isResting) sendContextNowAndThen();
}

export async function sendMessage({ content }: { content: Block | Block[] }) {
  sendContext();
  await contextSent;
  await openclaw.prompt.send(textOf(content));
}

export async function download(server: Server, { contents }: { contents: Block[] }) {
  for (const block of contents) {
    const { uri = "", resource } = block;
    if (!resource && /^https?:/.test(uri)) {
      if (!(await page.open(uri))) return { isError: true };
      continue;
    }
    const file = resource ?? ((await server("resources/read", { uri })) as { contents: [Resource] }).contents[0];
    const name = block.name ?? decodeURIComponent(file.uri.split("/").pop() ?? "");
    if (!(await page.save(name, new Blob([file.text ?? bytesOf(file.blob ?? "")])))) return { isError: true };
  }
}
