// The page's end of the bridge, for one load of one widget's document.

import { signal } from "@preact/signals";
import { fullUrl } from "../app/base";
import { theme } from "../app/theme";
import { isPaletteOpen } from "../palette/open";
import { type FromWidget, PORT_OFFER, type Request, type ToWidget } from "../widget/messages";
import { on } from "../wire/connection";
import { every } from "../wire/live";
import type { Fault } from "../wire/types";
import { Faults } from "./faults";
import { watchFeed } from "./feeds";
import { noteHung, reloadsInLoop, type Turn } from "./recovery";
import { type Asker, answer } from "./requests";
import { StorageLink } from "./storage";

/** `hung` may pass by itself, and the others last until the widget is reloaded. */
export type Trouble = "hung" | "restarting" | "stopped" | "left" | "looping";

interface Owner extends Omit<Asker, "hasGesture"> {
  /** The ticket with which to tell the agent of faults, if it should hear of them. */
  reportTicket: (() => Promise<string>) | undefined;
  onHeight(pixels: number): void;
  /** The document has reloaded itself, and needs a new frame to get a new bridge. */
  onReload(): void;
}

const PING_MS = 1000;
/** Counted in pings rather than in time, so that a sleeping laptop does not look like a hung widget. */
const PINGS_BEFORE_HUNG = 6;
/** A document that only reloads has offered a new bridge by then. */
const PINGS_BEFORE_GONE = 3;
const UNSERVED = "This widget did not load. If a proxy is in between, it must forward /__openclaw__/board/.";
const GESTURE_DELAY_MS = 500;
const GESTURE_POLL_MS = 20;
const MOST_SUBSCRIPTIONS = 64;
/** Every widget shares the page's one socket. */
const MOST_REQUESTS = 16;

export class Link {
  readonly trouble = signal<Trouble>();
  readonly faults: Faults;
  readonly loaded = signal(false);
  #owner: Owner;
  #frame: HTMLIFrameElement | undefined;
  #ports: readonly MessagePort[] = [];
  #subscriptions = new Map<number, () => void>();
  #storage = new StorageLink((message) => this.#send(message));
  #turn: Turn | undefined;
  #forgetHang: (() => void) | undefined;
  #unanswered = 0;
  #requests = 0;
  /** The subscriptions whose next read waits for a request to end. */
  #waiting = new Map<number, () => void>();
  #hasReloaded = false;
  #isClosed = false;

  constructor(owner: Owner) {
    this.#owner = owner;
    this.faults = new Faults(owner.reportTicket);
  }

  /** Returns a function that ends the link. */
  attach(frame: HTMLIFrameElement) {
    this.#frame = frame;
    addEventListener("message", this.#onOffer);
    frame.addEventListener("load", this.#onLoad);
    const stops = [
      every(PING_MS, () => this.#ping()),
      theme.subscribe(() => this.#describeHost()),
      on("resync", () => this.faults.repeat()),
      ...this.#storage.follow(),
    ];
    return () => {
      removeEventListener("message", this.#onOffer);
      for (const stop of stops) stop();
      this.#forgetHang?.();
      this.#close();
    };
  }

  #onLoad = () => {
    if (this.loaded.value) this.#leave();
    this.loaded.value = true;
    this.#unanswered = 0;
  };

  #onOffer = ({ source, data, ports }: MessageEvent) => {
    const [fromWidget, toWidget] = ports;
    if (source !== this.#frame?.contentWindow || data?.type !== PORT_OFFER) return;
    if (!fromWidget || !toWidget || this.#ports.length > 0 || this.trouble.value === "left") return this.#reload();
    this.#ports = ports;
    fromWidget.onmessage = (event) => this.#hear(event.data);
    this.#storage.open(data.shelf, data.revision);
    this.#describeHost();
    this.#hear({ type: "pong" });
  };

  /** Once, however often the document reloads before its frame is replaced. */
  #reload() {
    if (this.#hasReloaded) return;
    this.#hasReloaded = true;
    this.#close();
    if (!reloadsInLoop(this.#frame?.src ?? "")) return this.#owner.onReload();
    this.trouble.value = "looping";
    this.faults.add({ kind: "hung", message: "It reloaded itself again and again, so it was stopped." });
  }

  #leave() {
    if (this.#isClosed) return;
    this.#close();
    this.#unanswered = 0;
    this.trouble.value = "left";
  }

  #stop(fault: Fault) {
    this.#close();
    this.faults.add(fault);
    this.trouble.value = "stopped";
  }

  /** The port that the page listens to stays open, for what the document stores as it goes. */
  #close() {
    this.#isClosed = true;
    this.#ports[1]?.close();
    for (const stop of this.#subscriptions.values()) stop();
    this.#subscriptions.clear();
    this.#waiting.clear();
  }

  #send(message: ToWidget) {
    this.#ports[1]?.postMessage(message);
  }

  #describeHost() {
    this.#send({ type: "host", theme: theme.peek(), baseUrl: fullUrl("") });
  }

  #ping() {
    const trouble = this.trouble.value;
    this.#unanswered++;
    if (trouble === "left" && this.#unanswered === PINGS_BEFORE_GONE && !this.#hasReloaded) {
      this.faults.add({ kind: "blocked", message: "It tried to go to another address, which widgets may not do." });
      this.faults.settle();
    }
    if (trouble) return;
    if (this.loaded.value && this.#ports.length === 0) {
      // Whatever came instead stays in view, since it may be the gateway's explanation.
      if (this.#unanswered === PINGS_BEFORE_GONE) this.faults.add({ kind: "error", message: UNSERVED });
    } else if (this.#unanswered > PINGS_BEFORE_HUNG) {
      this.#hang();
    }
    this.#send({ type: "ping" });
  }

  #hang() {
    this.trouble.value = "hung";
    this.#forgetHang = noteHung({
      turn: this.#turn,
      blame: () => this.#stop({ kind: "hung", message: "Its script got stuck or crashed, so it was stopped." }),
      drop: () => {
        this.#close();
        this.trouble.value = "restarting";
      },
      reload: this.#owner.onReload,
    });
  }

  /** News of a click comes by way of the browser's own process, so the widget's message can overtake it. */
  #hasGesture = async () => {
    for (let waited = 0; waited < GESTURE_DELAY_MS; waited += GESTURE_POLL_MS) {
      if (navigator.userActivation.isActive && document.activeElement === this.#frame) return true;
      await new Promise((resolve) => setTimeout(resolve, GESTURE_POLL_MS));
    }
    return false;
  };

  async #open(url: string) {
    if (/^https?:\/\//i.test(url) && (await this.#hasGesture())) open(url, "_blank", "noopener,noreferrer");
  }

  get #asker(): Asker {
    return { ...this.#owner, hasGesture: this.#hasGesture };
  }

  async #ask(request: Request) {
    if (this.#requests >= MOST_REQUESTS) {
      throw new Error(`A widget may have ${MOST_REQUESTS} requests under way at once. Wait for an answer first.`);
    }
    this.#requests++;
    try {
      return await answer(request, this.#asker);
    } finally {
      this.#requests--;
      for (const wake of this.#waiting.values()) wake();
      this.#waiting.clear();
    }
  }

  #hear(message: FromWidget) {
    if (this.#isClosed && message.type !== "store") return;
    switch (message.type) {
      case "store":
        this.#storage.write(message.seq, message.changes, ({ message }) =>
          this.faults.add({ kind: "error", message: `localStorage was not saved: ${message}` }),
        );
        break;
      case "busy":
        this.#turn = message.since ? { since: message.since, heardAt: performance.now() } : undefined;
        break;
      case "settled":
        this.faults.settle();
        break;
      case "pong":
        this.#forgetHang?.();
        this.#unanswered = 0;
        this.trouble.value = undefined;
        break;
      case "leaving":
        this.#leave();
        break;
      case "size":
        if (Number.isFinite(message.height)) this.#owner.onHeight(message.height);
        break;
      case "open":
        this.#open(message.url);
        break;
      case "palette":
        if (document.activeElement === this.#frame) isPaletteOpen.value = true;
        break;
      case "fault":
        if (message.fault.kind === "hung") this.#stop(message.fault);
        else this.faults.add(message.fault);
        break;
      case "request":
        this.#ask(message.request).then(
          (result) => this.#send({ type: "answer", id: message.id, result }),
          (error: Error) => this.#send({ type: "answer", id: message.id, error: error.message }),
        );
        break;
      case "subscribe":
        this.#subscribe(message.id, message.request);
        break;
      case "unsubscribe":
        this.#subscriptions.get(message.id)?.();
        this.#subscriptions.delete(message.id);
        this.#waiting.delete(message.id);
    }
  }

  #subscribe(id: number, request: Request) {
    const deliver = (outcome: object) => this.#send({ type: "answer", id, ...outcome });
    if (this.#subscriptions.size >= MOST_SUBSCRIPTIONS) {
      return deliver({ error: `A widget may hold ${MOST_SUBSCRIPTIONS} subscriptions at once. End one first.` });
    }
    const read = async () => {
      while (this.#requests >= MOST_REQUESTS) await new Promise<void>((wake) => this.#waiting.set(id, wake));
      return this.#ask(request);
    };
    this.#subscriptions.set(id, watchFeed(request.subject, read, deliver));
  }
}
