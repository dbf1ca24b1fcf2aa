// The built panel, with a home of its own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ROOT } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";

const BINARY = process.env.PEGBOARD_PANEL_BINARY ?? join(ROOT, "target/panel/debug/pegboard-panel");

export const [RED, GREEN, BLUE] = [0xff0000, 0x00ff00, 0x0000ff];

/** A page of one colour, whose script can `paint` it another. */
export const page = (colour, rest = "") =>
  `<!doctype html><body style="margin:0;height:100vh;background:#${colour.toString(16).padStart(6, "0")}">
  <script>const paint = (isGood) => { document.body.style.background = isGood ? "#00ff00" : "#ff0000"; };</script>${rest}`;

export class Panel {
  home = mkdtempSync(join(tmpdir(), "pegboard-panel-"));
  folder = join(this.home, ".local/share/pegboard-panel");
  /** What it has printed since it last started. */
  output = "";

  constructor(screen) {
    const desktop = { DISPLAY: screen.display, DBUS_SESSION_BUS_ADDRESS: "disabled:", NO_AT_BRIDGE: "1" };
    this.env = { PATH: process.env.PATH, HOME: this.home, ...desktop };
  }

  start(args, env) {
    this.output = "";
    this.process = spawn(BINARY, args, { env: { ...this.env, ...env } });
    this.exited = once(this.process, "exit");
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on("data", (data) => {
        this.output += data;
      });
    }
    return this;
  }

  /** Resolves with the match, and forgets what was printed up to its end. */
  async says(pattern) {
    const found = await until(() => pattern.exec(this.output)).catch(() => {
      throw new Error(`the panel never said ${pattern}, but: ${this.output}`);
    });
    this.output = this.output.slice(found.index + found[0].length);
    return found;
  }

  /** Runs the program a second time, to its end. */
  command(args, env) {
    return spawnSync(BINARY, args, { env: { ...this.env, ...env }, encoding: "utf8" });
  }

  /** Saves a file for `openclaw-canvas://`, and returns where. */
  save(path, text) {
    const file = join(this.folder, "canvas", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }

  async halt() {
    this.process?.kill();
    await this.exited;
  }

  async stop() {
    await this.halt();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
