// What has gone wrong in one load of one document, for its card and for the agent.
import { signal } from "@preact/signals";
import { call } from "../wire/connection";
import type { Fault } from "../wire/types";

const MOST_FAULTS = 5;
const LONGEST_TEXT = 500;

const clip = (text: unknown) => String(text).slice(0, LONGEST_TEXT).toWellFormed();

export const describeFault = ({ line, message }: Fault) => (line ? `Line ${line}: ${message}` : message);

export class Faults {
  readonly list = signal<Fault[]>([]);
  #ticket: (() => Promise<string>) | undefined;
  #hasSettled = false;

  /** With no ticket, only the card tells of them. */
  constructor(ticket: (() => Promise<string>) | undefined) {
    this.#ticket = ticket;
  }

  get canAsk() {
    return this.#ticket !== undefined;
  }

  add({ kind, message, line, url }: Fault) {
    const isLine = Number.isInteger(line) && Number(line) > 0 && Number(line) < 2 ** 31;
    const fault = { kind, message: clip(message) || "Error", line: isLine ? line : undefined, url: url && clip(url) };
    const known = this.list.peek();
    if (known.some((other) => other.message === fault.message || other.kind === "hung")) return;
    // A hang is the last thing that happens, and is never left out.
    if (kind !== "hung" && known.length >= MOST_FAULTS - 1) return;
    this.list.value = [...known, fault];
    if (this.#hasSettled || kind === "hung") this.#report();
  }

  /** The document has loaded and had a moment to fail, which a call of `show_widget` may be waiting to hear. */
  settle() {
    if (!this.#hasSettled) this.#report();
    this.#hasSettled = true;
  }

  /** For when the connection is back. */
  repeat() {
    if (this.list.peek().length > 0) this.#report();
  }

  async askAgent() {
    await this.#report();
    if (this.#ticket) await call("board.widget.fix", { ticket: await this.#ticket() });
  }

  async #report() {
    if (!this.#ticket) return;
    try {
      const ticket = await this.#ticket();
      const { faults } = await call("board.widget.report", { ticket, faults: this.list.peek() });
      if (faults.length > 0) this.list.value = this.list.peek().map((fault, index) => faults[index] ?? fault);
    } catch {
      // The card shows them even if the agent cannot be told.
    }
  }
}
