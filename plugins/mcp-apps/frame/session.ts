// The host's side of MCP Apps, for one load of one app.
import { hostContext } from "./context";
import { followHeight } from "./height";
import { download, sendMessage, updateContext } from "./outward";
import { page, type Room } from "./page";
import { type Handlers, Peer } from "./peer";
import { setViewState, VIEW_STATE_BYTES, viewState } from "./saved";
import { serverFor } from "./server";
import type { Fields, Launch } from "./types";

const PROTOCOL = "2026-01-26";
const RELAYED = ["tools/call", "tools/list", "resources/read", "resources/list", "resources/templates/list"];

interface Greeting {
  appCapabilities?: { availableDisplayModes?: string[] };
}

export class Session {
  readonly peer: Peer;
  room: Room;
  #launch: Launch;
  #stage: "new" | "greeted" | "running" = "new";
  #told: Fields = {};
  /** The display modes that the app has declared, if it has. */
  #modes: string[] | undefined;

  constructor(frame: HTMLIFrameElement, launch: Launch, room: Room) {
    this.#launch = launch;
    this.room = room;
    this.peer = new Peer(frame, this.#handlers());
  }

  /** Tells the app what has changed around it. */
  update() {
    if (this.#stage !== "running") return;
    const now = hostContext(this.room);
    const changes = Object.entries(now).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(this.#told[key]),
    );
    this.#told = now;
    if (changes.length > 0) this.peer.notify("ui/notifications/host-context-changed", Object.fromEntries(changes));
  }

  async end() {
    if (this.#stage === "running") await this.peer.request("ui/resource-teardown");
  }

  #handlers(): Handlers {
    const { run, isGranted } = this.#launch;
    const server = serverFor(isGranted);
    return {
      ...Object.fromEntries(RELAYED.map((method) => [method, (params: Fields) => server(method, params)])),
      "ui/initialize": (greeting: Greeting) => this.#greet(greeting),
      "ui/notifications/initialized": () => this.#feed(),
      "ui/notifications/size-changed": ({ height }: Fields) => this.room.maxHeight && followHeight(height),
      "ui/message": sendMessage,
      "ui/update-model-context": (given: Fields) => updateContext(run.definition.name, given),
      "ui/set-view-state": setViewState,
      "ui/download-file": (files: never) => download(server, files),
      "ui/open-link": async ({ url }: Fields) => ({ isError: !(await page.open(String(url))) }),
      "ui/request-display-mode": async ({ mode }: Fields) => {
        const isOpen = (mode === "inline" || mode === "fullscreen") && (this.#modes?.includes(mode) ?? true);
        const isDone = isOpen && (await page.setFullscreen(mode === "fullscreen"));
        return { mode: isDone ? mode : hostContext(this.room).displayMode };
      },
      "notifications/message": ({ level, data }: Fields) => console.debug(`[${run.definition.name}]`, level, data),
      ping: () => ({}),
    };
  }

  /** An app may connect more than once, as one built on React does in development. */
  #greet({ appCapabilities }: Greeting) {
    const { run, isGranted, version } = this.#launch;
    const text = { text: {}, resource: {} };
    this.#stage = "greeted";
    this.#modes = appCapabilities?.availableDisplayModes;
    this.#told = hostContext(this.room);
    return {
      protocolVersion: PROTOCOL,
      hostInfo: { name: "Pegboard", version },
      hostCapabilities: {
        openLinks: {},
        downloadFile: {},
        logging: {},
        message: text,
        updateModelContext: { ...text, structuredContent: {} },
        viewState: { maxBytes: VIEW_STATE_BYTES },
        sandbox: { permissions: { clipboardWrite: {} }, csp: isGranted ? run.origins : {} },
        ...(isGranted && { serverTools: {}, serverResources: {} }),
      },
      hostContext: {
        ...this.#told,
        toolInfo: { tool: run.definition },
        viewState: viewState(),
        userAgent: `Pegboard/${version}`,
      },
    };
  }

  #feed() {
    if (this.#stage !== "greeted") return;
    this.#stage = "running";
    this.peer.notify("ui/notifications/tool-input", { arguments: this.#launch.run.input });
    this.peer.notify("ui/notifications/tool-result", { content: [], ...this.#launch.run.result });
    this.update();
  }
}
