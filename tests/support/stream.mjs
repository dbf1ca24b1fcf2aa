// A viewer of a `stream`, on the wire.
import { EventEmitter, once } from "node:events";
import WebSocket from "ws";

// Bounds failures only: nothing waits this out when the gateway is right.
const PATIENCE_MS = 60_000;

export class Viewer extends EventEmitter {
  pictures = 0;
  /** The newest JPEG. */
  picture;
  state;
  notices = [];
  /** Whether it says that it has drawn each picture. */
  keepsUp = true;

  /** `subject` is `{sessionKey, widget}` or `{sessionKey, panel}`. */
  static async open(gateway, subject, client = gateway.admin) {
    const { path } = await client.call("stream.open", subject);
    const viewer = new Viewer(new WebSocket(`ws://127.0.0.1:${gateway.port}${path}`));
    await viewer.until(() => viewer.state);
    return viewer;
  }

  constructor(socket) {
    super();
    this.socket = socket;
    /** Resolves with the gateway's reason. */
    this.closed = once(socket, "close").then(([, reason]) => String(reason));
    socket.on("message", (data, isBinary) => {
      if (isBinary) {
        this.pictures++;
        this.picture = data;
        if (this.keepsUp) this.send({ type: "drawn" });
        this.emit("picture", data);
      } else {
        const news = JSON.parse(data);
        if (news.type === "state") this.state = news.state;
        if (news.type === "notice") this.notices.push(news.text);
      }
      this.emit("news");
    });
  }

  send(input) {
    this.socket.send(JSON.stringify(input));
  }

  click(x, y) {
    const click = { type: "mouse", x, y, button: 0, clicks: 1, modifiers: 0 };
    this.send({ ...click, phase: "down", buttons: 1 });
    this.send({ ...click, phase: "up", buttons: 0 });
  }

  async until(holds) {
    while (!holds(this.state)) await once(this, "news", { signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  /** Resolves once a page at this address has loaded and been pictured. */
  loaded(url) {
    return this.until(({ page }) => page?.url === url && !page.loading && this.pictures > 0);
  }

  close() {
    this.socket.close();
    return this.closed;
  }
}
