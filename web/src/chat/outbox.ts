// What a person has written and the gateway does not have yet. The words outlast a reload; images are too large to.
import { signal } from "@preact/signals";
import { stored } from "../app/stored";
import { call, on } from "../wire/connection";
import type { Attachment, QueueMode } from "../wire/types";

export interface Unsent {
  /** The idempotency key, so that sending again can never run it twice. */
  id: string;
  text: string;
  imageCount: number;
  queueMode?: QueueMode;
  /** Unset while it is on its way. */
  problem?: string;
}

const REMEMBERED = 8;

// `randomUUID` is missing from pages served over plain HTTP to another machine.
const newId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");

export class Outbox {
  readonly draft;
  readonly images = signal<Attachment[]>([]);
  readonly unsent;
  #sessionKey: string;
  /** Of the latest messages that had any, for one that fails or is withdrawn. */
  #sentImages: { id: string; images: Attachment[] }[] = [];

  constructor(sessionKey: string) {
    this.#sessionKey = sessionKey;
    this.draft = stored<string>(`draft.${sessionKey}`);
    this.unsent = stored<Unsent[]>(`unsent.${sessionKey}`);
    const problem = "The page closed before the gateway answered.";
    this.unsent.value = this.unsent.peek()?.map((message) => ({ problem, ...message }));
  }

  imagesOf(id: string) {
    return this.#sentImages.find((sent) => sent.id === id)?.images ?? [];
  }

  sendDraft(queueMode?: QueueMode) {
    this.sendNew(this.draft.value?.trim() ?? "", this.images.value, queueMode);
    this.draft.value = undefined;
    this.images.value = [];
  }

  sendNew(text: string, images: Attachment[], queueMode?: QueueMode) {
    const message = { id: newId(), text, imageCount: images.length, queueMode };
    if (images.length > 0) this.#sentImages = [{ id: message.id, images }, ...this.#sentImages].slice(0, REMEMBERED);
    this.unsent.value = [...(this.unsent.value ?? []), message];
    this.send(message);
  }

  async send(message: Unsent) {
    const { id, text, queueMode } = message;
    this.#mark(id, undefined);
    try {
      const attachments = this.imagesOf(id);
      await call("chat.send", {
        sessionKey: this.#sessionKey,
        message: text,
        idempotencyKey: id,
        attachments,
        queueMode,
      });
      this.forget(message);
    } catch (error) {
      this.#mark(id, (error as Error).message);
    }
  }

  forget({ id }: Unsent) {
    const rest = this.unsent.value?.filter((message) => message.id !== id);
    this.unsent.value = rest?.length ? rest : undefined;
  }

  /** Puts a message back into the composer, ahead of whatever is being written there. */
  takeBack(text: string, images: Attachment[]) {
    this.draft.value = [text, this.draft.value].filter(Boolean).join("\n\n");
    this.images.value = [...images, ...this.images.value];
  }

  empty() {
    this.draft.value = this.unsent.value = undefined;
    this.images.value = [];
    this.#sentImages = [];
  }

  #mark(id: string, problem: string | undefined) {
    this.unsent.value = this.unsent.value?.map((message) => (message.id === id ? { ...message, problem } : message));
  }
}

const outboxes = new Map<string, Outbox>();

on("sessions.changed", ({ sessionKey, reason }) => reason === "delete" && outboxes.get(sessionKey)?.empty());

export function outboxOf(sessionKey: string) {
  const outbox = outboxes.get(sessionKey) ?? new Outbox(sessionKey);
  outboxes.set(sessionKey, outbox);
  return outbox;
}
