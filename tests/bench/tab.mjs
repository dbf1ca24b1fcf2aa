// Chromium over bare DevTools. Playwright pauses each new frame to instrument it, which would be timed too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import WebSocket from "ws";
import { launchOptions } from "../support/browser.mjs";

/** Resolves with `send(method, params)` for the browser's one tab, `on(event, listener)` and `close`. */
export async function openTab(width, height) {
  const profile = await mkdtemp(join(tmpdir(), "pegboard-profile-"));
  const { executablePath = chromium.executablePath(), args } = launchOptions([
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--no-proxy-server",
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
    `--window-size=${width},${height}`,
  ]);
  const browser = spawn(executablePath, [...args, "about:blank"], { stdio: ["ignore", "ignore", "pipe"] });
  // Its children hold the pipe, and write to the profile, for a moment longer than it lives.
  const exited = once(browser, "close");
  let host;
  for await (const line of createInterface(browser.stderr)) {
    host = /DevTools listening on ws:\/\/([^/]+)/.exec(line)?.[1];
    if (host) break;
  }
  browser.stderr.resume();
  const tab = await (await fetch(`http://${host}/json/new`, { method: "PUT" })).json();
  const socket = new WebSocket(tab.webSocketDebuggerUrl);
  await once(socket, "open");
  let lastId = 0;
  socket.on("message", (data) => {
    const reply = JSON.parse(data);
    if (reply.id) socket.emit(`reply ${reply.id}`, reply);
    else socket.emit(reply.method, reply.params);
  });
  return {
    on: (event, listener) => socket.on(event, listener),
    async send(method, params) {
      socket.send(JSON.stringify({ id: ++lastId, method, params }));
      const [{ result, error }] = await once(socket, `reply ${lastId}`);
      if (error) throw new Error(`${method}: ${error.message}`);
      return result;
    },
    async close() {
      socket.terminate();
      browser.kill();
      await exited;
      await rm(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
