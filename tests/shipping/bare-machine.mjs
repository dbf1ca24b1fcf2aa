// A machine that has never seen the project: an empty home, and no Node or WebAssembly toolchain on its path.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { blankPage, card, inside, launch } from "../support/browser.mjs";

const ABSENT = /^(node|nodejs|npm|npx|micromamba|pegboard)$/;
const FORM = [
  { createSurface: { surfaceId: "form", catalogId: "https://a2ui.org/specification/v0_9/basic_catalog.json" } },
  { updateComponents: { surfaceId: "form", components: [{ id: "root", component: "TextField", label: "Release" }] } },
].map((message) => JSON.stringify({ version: "v0.9", ...message }));

export class BareMachine {
  home = mkdtempSync(join(tmpdir(), "pegboard-home-"));
  env = { HOME: this.home, PATH: join(this.home, "bin") };

  /** It lasts as long as the test. */
  constructor(t) {
    t.after(() => rmSync(this.home, { recursive: true, force: true, maxRetries: 3 }));
    mkdirSync(this.env.PATH);
    const folders = process.env.PATH.split(delimiter).filter((it) => existsSync(it) && !it.includes("node_modules"));
    const programs = folders.reverse().flatMap((folder) => readdirSync(folder).map((name) => [name, folder]));
    for (const [name, folder] of new Map(programs)) {
      if (!ABSENT.test(name)) symlinkSync(join(folder, name), join(this.env.PATH, name));
    }
  }

  async run(program, args, env) {
    const options = { cwd: this.home, env: { ...env, ...this.env }, maxBuffer: 1 << 24 };
    return (await promisify(execFile)(program, args, options)).stdout;
  }

  /** Starts the binary with no settings but a free port, and has an agent build a board in the page that it links to. */
  async doTheMainJob(t, binary) {
    const options = { cwd: this.home, env: this.env };
    const gateway = spawn(binary, ["--port", "0"], { ...options, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(gateway, "exit");
    const browser = await launch();
    const agent = new Client({ name: "agent", version: "1" });
    t.signal.addEventListener("abort", () => gateway.kill());
    try {
      const page = await blankPage(browser);
      await page.goto(await firstLink(gateway.stdout));
      await agent.connect(new StdioClientTransport({ command: binary, args: ["mcp"], ...options }));
      for (const widget of [
        { title: "Hello", widget_code: "<h1>From an agent</h1>" },
        { title: "Form", kind: "a2ui", widget_code: FORM.join("\n") },
      ]) {
        const result = await agent.callTool({ name: "show_widget", arguments: { pin: true, ...widget } });
        assert.ok(!result.isError, JSON.stringify(result));
      }
      await inside(page, "hello").getByText("From an agent").waitFor();
      await inside(page, "form").getByLabel("Release").waitFor();

      await this.run(binary, ["plugin", "disable", "canvas"]);
      await card(page, "form").getByText("switched off").waitFor();
      await this.run(binary, ["plugin", "enable", "canvas"]);
      await inside(page, "form").getByLabel("Release").waitFor();
    } finally {
      await Promise.all([agent.close(), browser.close()]);
      gateway.kill();
      await exited;
    }
  }
}

async function firstLink(output) {
  for await (const line of createInterface(output)) {
    const link = /http:\S+#\S+/.exec(line);
    if (link) return link[0];
  }
  assert.fail("it ended without printing a sign-in link");
}
