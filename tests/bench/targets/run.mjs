// One gateway under load: its connections, its sessions, and the figures taken from it.
import { cpuMs } from "../processes.mjs";
import { inParallel, median, percentile } from "../timing.mjs";

export const PHASE_MS = Number(process.env.PHASE_MS ?? 2500);
const WARM_UP_SHARE = 0.2;
/** OpenClaw allows an address 32 unfinished handshakes. */
const HANDSHAKES_AT_ONCE = 8;

/**
 * Runs each operation in a loop of its own, all at once, and resolves with every duration.
 * An operation lasts until it resolves, or until the `endedAt` that it resolves with.
 */
export async function loop(operations, ms) {
  const [deadline, durations] = [performance.now() + ms, []];
  const repeat = async (operation) => {
    do {
      const began = performance.now();
      const endedAt = (await operation())?.endedAt ?? performance.now();
      durations.push(endedAt - began);
    } while (performance.now() < deadline);
  };
  await Promise.all(operations.map(repeat));
  return durations;
}

export class Run {
  figures = {};
  sessions = 0;
  #clients = [];

  constructor(gateway) {
    this.gateway = gateway;
  }

  get pid() {
    return this.gateway.process.pid;
  }

  /** The client keeps no events: it hands each to its `onEvent`. */
  async connect(overrides) {
    const client = await this.gateway.connect(overrides, { perMessageDeflate: false });
    client.socket.on("message", () => {
      const event = client.events.pop();
      if (event) client.onEvent?.(event);
    });
    this.#clients.push(client);
    return client;
  }

  connectMany(count, overrides) {
    return inParallel(count, HANDSHAKES_AT_ONCE, () => this.connect(overrides));
  }

  disconnect() {
    for (const client of this.#clients.splice(0)) client.close();
  }

  async session(client) {
    const key = `agent:main:bench-${++this.sessions}`;
    await client.call("sessions.create", { key });
    return key;
  }

  /** Warms up, then records `NAME.p50`, `.p99`, `.rate` and `.cpu`. */
  async measure(name, ...operations) {
    await loop(operations, PHASE_MS * WARM_UP_SHARE);
    const [cpuBefore, began] = [cpuMs(this.pid), performance.now()];
    const durations = await loop(operations, PHASE_MS);
    Object.assign(this.figures, {
      [`${name}.rate`]: (durations.length / (performance.now() - began)) * 1000,
      [`${name}.cpu`]: (cpuMs(this.pid) - cpuBefore) / durations.length,
      [`${name}.p50`]: median(durations),
      [`${name}.p99`]: percentile(durations, 99),
    });
  }
}
