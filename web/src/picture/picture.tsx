// The page that the gateway's own browser opens to take a picture of a board. It has no credential: the gateway
// drives it by calling `exchange`, which carries the page's calls out and their answers in.
import "./picture.css";
import "../board/board.css";
import "../board/widget.css";
import { render } from "preact";
import { Grid } from "../board/Grid";
import { BoardStore } from "../board/store";
import { connect } from "../wire/connection";

const POLL_MS = 40;
/** How long nothing must have happened for the board to count as drawn. */
const QUIET_MS = 500;
const HELLO = { server: {}, policy: {}, auth: { scopes: ["operator.read"] } };

interface Exchange {
  sessionKey: string;
  answers: { id: string }[];
}

let relay: Relay | undefined;
let lastStir = performance.now();
const stir = () => (lastStir = performance.now());
const loaded = new WeakSet<EventTarget>();

/** Stands in for the socket. */
class Relay {
  readonly calls: object[] = [];
  onmessage: ((event: { data: string }) => void) | undefined;

  constructor() {
    relay = this;
    setTimeout(() => this.deliver({ type: "event", event: "connect.challenge" }));
  }

  send(text: string) {
    const { id, method, params } = JSON.parse(text);
    if (method === "connect") setTimeout(() => this.deliver({ type: "res", id, payload: HELLO }));
    else this.calls.push({ id, method, params });
  }

  deliver(frame: object) {
    stir();
    this.onmessage?.({ data: JSON.stringify(frame) });
  }

  close() {}
}

function start(sessionKey: string) {
  Object.assign(window, { WebSocket: Relay });
  const board = new BoardStore(sessionKey);
  connect("", () => {});
  board.follow();
  new MutationObserver(stir).observe(document.body, { subtree: true, childList: true, attributeFilter: ["style"] });
  const onLoad = ({ target }: Event) => target && loaded.add(target) && stir();
  document.addEventListener("load", onLoad, true);
  render(
    <div class="board picture">
      <Grid board={board} />
    </div>,
    document.body,
  );
}

function isDrawn() {
  const bodies = [...document.querySelectorAll(".widget-body")];
  const frames = [...document.querySelectorAll("iframe")];
  const hasLoaded = bodies.every((body) => body.childElementCount > 0) && frames.every((frame) => loaded.has(frame));
  return bodies.length > 0 && hasLoaded && performance.now() - lastStir > QUIET_MS;
}

export async function exchange({ sessionKey, answers }: Exchange) {
  if (!relay) start(sessionKey);
  for (const answer of answers) relay?.deliver({ type: "res", ...answer });
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  const calls = relay?.calls.splice(0) ?? [];
  const cells = [...document.querySelectorAll(".cell")].map((cell) => cell.getBoundingClientRect());
  return {
    calls,
    isDrawn: calls.length === 0 && isDrawn(),
    right: Math.max(0, ...cells.map(({ right }) => right)),
    bottom: Math.max(0, ...cells.map(({ bottom }) => bottom)),
  };
}
