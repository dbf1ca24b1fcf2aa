// One stream's socket: what it shows now, its pictures, and coming back after it drops.

import { signal } from "@preact/signals";
import { openSocket } from "../app/base";
import { call } from "../wire/connection";
import type { OpenStream, StreamInput, StreamNews, StreamState } from "../wire/types";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const NOTICE_MS = 10_000;

export class Stream {
  /** It stays while the stream is out of sight, so that coming back does not flash. */
  readonly state = signal<StreamState>();
  readonly notice = signal<string>();
  readonly isLive = signal(false);
  /** Counts the tabs that it has been given, each of which has yet to be told its size. */
  readonly tabs = signal(0);
  readonly canvas = document.createElement("canvas");
  #subject: OpenStream;
  #socket: WebSocket | undefined;
  #attempt = 0;
  #failures = 0;
  #retry: number | undefined;
  #noticeTimer: number | undefined;
  #drawing: Promise<void> = Promise.resolve();
  #copies: ((text: string) => void)[] = [];

  constructor(subject: OpenStream) {
    this.#subject = subject;
    this.canvas.width = this.canvas.height = 0;
  }

  open = async () => {
    this.close();
    const attempt = this.#attempt;
    try {
      const { path } = await call("stream.open", this.#subject);
      if (attempt === this.#attempt) this.#connect(path);
    } catch (error) {
      if (attempt !== this.#attempt) return;
      const text = (error as Error).message;
      this.state.value = { text, failed: true, buttons: [], mayAct: false, mayAllow: false };
    }
  };

  close = () => {
    this.#attempt++;
    clearTimeout(this.#retry);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.#socket = undefined;
    this.#copies = [];
    this.isLive.value = false;
  };

  send = (input: StreamInput) => {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(input));
  };

  /** The text that is selected in the page. */
  selection() {
    this.send({ type: "copy" });
    return new Promise<string>((resolve) => this.#copies.push(resolve));
  }

  tell(notice: string | undefined) {
    clearTimeout(this.#noticeTimer);
    this.notice.value = notice;
    if (notice) this.#noticeTimer = setTimeout(() => this.tell(undefined), NOTICE_MS);
  }

  #connect(path: string) {
    const socket = openSocket(path);
    this.#socket = socket;
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") return this.#hear(JSON.parse(data));
      this.#drawing = this.#drawing.then(() => this.#draw(data, socket));
    };
    socket.onclose = ({ reason }) => {
      this.close();
      // The gateway ended it on purpose, so what it showed is no longer this viewer's to see.
      if (reason) this.#show(undefined);
      this.#retry = setTimeout(this.open, Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS));
    };
  }

  #hear(news: StreamNews) {
    if (news.type === "notice") return this.tell(news.text);
    if (news.type === "tab") return this.tabs.value++;
    if (news.type === "copied") {
      for (const resolve of this.#copies.splice(0)) resolve(news.text);
      return;
    }
    this.#failures = 0;
    this.isLive.value = true;
    this.#show(news.state);
  }

  #show(state: StreamState | undefined) {
    this.state.value = state;
    if (!state?.page) this.canvas.width = this.canvas.height = 0;
  }

  async #draw(jpeg: Blob, from: WebSocket) {
    const picture = await createImageBitmap(jpeg).catch(() => undefined);
    if (from !== this.#socket) return picture?.close();
    if (picture) {
      const { canvas } = this;
      const { width, height } = picture;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
    }
    this.send({ type: "drawn" });
  }
}
