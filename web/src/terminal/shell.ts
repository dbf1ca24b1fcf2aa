// A session's shell. It lasts while the task has a Terminal view, whether or not the task is on show.
import { effect, signal } from "@preact/signals";
import { credential } from "../auth/credential";
import { taskOf } from "../layout/task";
import { TERMINAL } from "../layout/views";
import { call, on } from "../wire/connection";
import { Screen } from "./screen";

/** Whole characters, and few enough for one write. */
const PIECE = /.{1,8192}/gsu;

export const shells = new Map<string, Shell>();

const reconnection = () =>
  new Promise<void>((resolve) => {
    const stop = on("resync", () => resolve(stop()));
  });

export class Shell {
  readonly screen = new Screen();
  readonly folder = signal<string>();
  /** Why it has ended, or did not start. */
  readonly ending = signal<string>();
  #sessionKey: string;
  #id: string | undefined;
  #isRunning = false;
  #unsent = "";
  #isSending = false;
  /** Old output may hold questions to the terminal, whose answers would now be typed. */
  #isReplaying = false;
  #stops: (() => void)[];

  constructor(sessionKey: string) {
    this.#sessionKey = sessionKey;
    this.screen.terminal.onData(this.#type);
    this.screen.terminal.onResize(this.#resize);
    const owner = credential.peek()?.token;
    this.#stops = [
      on("resync", this.#resize),
      on(
        "sessions.changed",
        (change) => change.reason === "delete" && change.sessionKey === sessionKey && this.close(),
      ),
      effect(() => {
        const layout = taskOf(sessionKey).layout.value;
        const isWanted = layout?.main === TERMINAL || layout?.tabs.includes(TERMINAL);
        if (!isWanted || credential.value?.token !== owner) queueMicrotask(this.close);
      }),
    ];
    shells.set(sessionKey, this);
  }

  async start() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.ending.value = undefined;
    this.screen.terminal.reset();
    this.ending.value = await this.#follow().catch((error: Error) => error.message);
    this.#id = undefined;
    this.#isRunning = false;
  }

  close = () => {
    if (!this.#isOpen) return;
    shells.delete(this.#sessionKey);
    for (const stop of this.#stops) stop();
    this.screen.dispose();
    this.#hangUp();
  };

  get #isOpen() {
    return shells.get(this.#sessionKey) === this;
  }

  get #size() {
    const { rows, cols } = this.screen.terminal;
    return { rows, cols };
  }

  /** If this does not arrive, the gateway ends the shell once nobody reads. */
  #hangUp() {
    if (this.#id) call("terminals.close", { id: this.#id }).catch(() => {});
  }

  /** Asks for more only when the last has been drawn, which is what slows a flood. Resolves with the ending. */
  async #follow() {
    const { id, folder, seen } = await call("terminals.open", { sessionKey: this.#sessionKey, size: this.#size });
    this.#id = id;
    this.folder.value = folder;
    if (!this.#isOpen) return void this.#hangUp();
    this.#resize();
    this.#send();
    for (let from = 0; this.#isOpen; ) {
      const output = await call("terminals.read", { id, from }).catch((error: Error) => {
        if (error.cause) throw error;
        return reconnection();
      });
      if (!output || !this.#isOpen) continue;
      const bytes = Uint8Array.from(atob(output.data), (byte) => byte.charCodeAt(0));
      this.#isReplaying = from < seen;
      await new Promise<void>((drawn) => this.screen.terminal.write(bytes, drawn));
      this.#isReplaying = false;
      if (output.ending) return output.ending;
      from = output.next;
    }
  }

  #resize = () => {
    if (this.#id) call("terminals.resize", { id: this.#id, size: this.#size }).catch(() => {});
  };

  #type = (text: string) => {
    if (this.#isReplaying || !this.#isRunning) return;
    this.#unsent += text;
    this.#send();
  };

  /** One write at a time keeps the order. After one fails, the rest would make another command, so it goes too. */
  async #send() {
    const id = this.#id;
    if (!id || this.#isSending) return;
    this.#isSending = true;
    try {
      while (this.#unsent) {
        const pieces = this.#unsent.match(PIECE) ?? [];
        this.#unsent = "";
        for (const text of pieces) await call("terminals.write", { id, text });
      }
    } catch {
      this.#unsent = "";
    }
    this.#isSending = false;
  }
}
