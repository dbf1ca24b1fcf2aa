// A virtual X screen with no window manager, and the eyes and hands of the person in front of it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { until } from "../support/waiting.mjs";

export const [WIDTH, HEIGHT] = [1280, 800];

export class Screen {
  static async start() {
    const screen = new Screen();
    const flags = `-displayfd 1 -screen 0 ${WIDTH}x${HEIGHT}x24 -nolisten tcp -noreset`;
    screen.process = spawn("Xvfb", flags.split(" "), { stdio: ["ignore", "pipe", "ignore"] });
    screen.display = `:${String(await once(screen.process.stdout, "data")).trim()}`;
    return screen;
  }

  async stop() {
    this.process.kill();
    await once(this.process, "exit");
  }

  run(line) {
    const [program, ...args] = line.split(" ");
    return execFileSync(program, args, { env: { ...process.env, DISPLAY: this.display }, maxBuffer: 2 ** 25 });
  }

  #all() {
    const tree = String(this.run("xwininfo -root -children"));
    const found = tree.matchAll(/(0x\w+) .*"pegboard-panel".*\s(\d+)x(\d+)\+(-?\d+)\+(-?\d+) /g);
    return [...found].map(([, id, width, height, x, y]) => ({ id, x: +x, y: +y, width: +width, height: +height }));
  }

  /** The panel's windows that can be seen, each as `{id, x, y, width, height}`. */
  windows() {
    return this.#all().filter(({ id, width }) => width > 10 && this.run(`xwininfo -id ${id}`).includes("IsViewable"));
  }

  /** Waits for the one window to be just there. */
  shows(area) {
    const areas = () => this.windows().map(({ id: _, ...rest }) => rest);
    return until(() => isDeepStrictEqual(areas(), [area])).catch(() => {
      throw new Error(`wanted ${JSON.stringify(area)}, and saw ${JSON.stringify(areas())}`);
    });
  }

  showsNothing() {
    return until(() => this.windows().length === 0);
  }

  /** A screenshot, as a function from x and y to a colour such as 0xff0000. */
  picture() {
    const dump = this.run("xwd -root -silent");
    const [start, stride] = [dump.readUInt32BE(0) + 12 * dump.readUInt32BE(76), dump.readUInt32BE(48)];
    const bytes = dump.readUInt32BE(44) / 8;
    return (x, y) => dump.readUIntLE(start + y * stride + x * bytes, 3);
  }

  /** Waits for the middle of the window to have the colour. */
  showsColour(colour) {
    let seen;
    return until(() => {
      const [window] = this.windows();
      seen = window && this.picture()(window.x + (window.width >> 1), window.y + (window.height >> 1));
      return seen === colour;
    }).catch(() => {
      throw new Error(`wanted the colour ${colour.toString(16)}, and saw ${seen?.toString(16)}`);
    });
  }

  click(x, y) {
    this.run(`xdotool mousemove ${x} ${y} click 1`);
  }

  async drag(x, y, right, down) {
    const idle = this.#all().length;
    this.run(`xdotool mousemove ${x} ${y} mousedown 1`);
    // With no window manager, GTK follows the pointer through a small window of its own.
    await until(() => this.#all().length > idle);
    this.run(`xdotool mousemove ${x + right} ${y + down} mouseup 1`);
    await until(() => this.#all().length === idle);
  }
}
