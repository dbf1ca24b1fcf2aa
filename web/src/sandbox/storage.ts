// Keeps one document's `localStorage` in step with the gateway's copy, and so with other viewers.
import type { ToWidget } from "../widget/messages";
import { call, on } from "../wire/connection";
import type { Shelf, StorageChanged } from "../wire/types";
import { save } from "./journal";

const LONGEST_CHANGES = 2 ** 20;

const isSame = (a: Shelf, b: Shelf) => a.board === b.board && a.born === b.born && a.granted === b.granted;

export class StorageLink {
  #writer = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #send: (message: ToWidget) => void;
  #shelf: Shelf | undefined;
  #revision = 0;
  /** Something changed while the document was on its way. */
  #mayBeBehind = false;

  constructor(send: (message: ToWidget) => void) {
    this.#send = send;
  }

  /** Returns functions that stop following. */
  follow() {
    return [on("board.storage.changed", (change) => this.#hear(change)), on("resync", () => this.#read())];
  }

  /** A preview has no shelf. */
  open(shelf: Shelf | undefined, revision: number) {
    this.#shelf = shelf;
    this.#revision = revision;
    if (this.#mayBeBehind) this.#read();
  }

  write(seq: number, changes: string, onRefused: (error: Error) => void) {
    if (!this.#shelf) return;
    if (changes.length > LONGEST_CHANGES) return onRefused(new Error("More than 1 MiB of changes were waiting."));
    save({ shelf: this.#shelf, writer: this.#writer, seq, changes: JSON.parse(changes) }, onRefused);
  }

  #hear({ shelf, revision, writer, seq }: StorageChanged) {
    if (this.#shelf && !isSame(shelf, this.#shelf)) return;
    if (writer !== this.#writer || revision !== this.#revision + 1) return this.#read();
    this.#revision = revision;
    this.#send({ type: "stored", seq });
  }

  async #read() {
    this.#mayBeBehind = true;
    // After a failure, reconnecting reads again.
    const saved = this.#shelf && (await call("board.storage.get", this.#shelf).catch(() => undefined));
    if (!saved || saved.revision <= this.#revision) return;
    this.#revision = saved.revision;
    const seq = saved.writers.find(([writer]) => writer === this.#writer)?.[1] ?? 0;
    this.#send({ type: "stored", seq, items: saved.items });
  }
}
