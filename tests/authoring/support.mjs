// An author's machine: a copy of the binary and a folder to work in, both outside the checkout.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { BINARY, Gateway, ROOT } from "../support/gateway.mjs";

export class Author {
  /** With a space and an accent, as many home folders have. */
  dir = mkdtempSync(join(tmpdir(), "pegboard authör "));

  /** With a running gateway, which `stop` ends. */
  static async start() {
    const author = new Author();
    author.gateway = await Gateway.start();
    mkdirSync(author.path("bin"));
    copyFileSync(BINARY, author.path("bin/pegboard"));
    return author;
  }

  async stop() {
    await this.gateway.stop();
    rmSync(this.dir, { recursive: true, force: true });
  }

  path(name) {
    return join(this.dir, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  edit(name, before, after) {
    assert.ok(this.read(name).includes(before), `${name} lacks ${before}`);
    this.write(name, this.read(name).replace(before, after));
  }

  /** Starts a shell command. `output` grows with both of its streams. */
  spawn(command, env) {
    const child = spawn("/bin/sh", ["-ec", command], {
      cwd: this.dir,
      env: {
        ...process.env,
        ...this.gateway.env,
        PATH: this.path("bin") + delimiter + process.env.PATH,
        // Shared, so that the SDK's dependencies compile once.
        CARGO_TARGET_DIR: join(ROOT, "target/authoring"),
        ...env,
      },
    });
    child.output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        child.output += text;
      });
    }
    child.closed = once(child, "close");
    return child;
  }

  async attempt(command, env) {
    const child = this.spawn(command, env);
    child.stdin.end();
    const [code] = await child.closed;
    return { code, output: child.output };
  }

  /** Resolves with what a command printed, which must succeed. */
  async run(command, env) {
    const { code, output } = await this.attempt(command, env);
    assert.equal(code, 0, `${command}\n${output}`);
    return output;
  }

  /** The same, for one that must fail. */
  async refused(command, env) {
    const { code, output } = await this.attempt(command, env);
    assert.equal(code, 1, `${command}\n${output}`);
    return output;
  }

  /** Builds a project. If jco or componentize-py is missing, does as the error says first. */
  async build(name) {
    const { code, output } = await this.attempt(`pegboard plugin build ${name}`);
    if (code === 0) return;
    assert.match(output, /needs (jco|componentize-py)/);
    await this.run(installCommand(output));
    await this.run(`pegboard plugin build ${name}`);
  }

  /** Reads a feed as a widget that holds its grant does. */
  async readFeed(bindingId, params) {
    const sessionKey = await this.gateway.session("full");
    const content = { kind: "html", html: "<p>reader</p>" };
    await this.gateway.call("board.widget.put", {
      sessionKey,
      name: "reader",
      content,
      declared: { tools: [bindingId] },
    });
    const { viewTicket: ticket } = await this.gateway.widget(sessionKey, "reader");
    return this.gateway.call("board.data.read", { ticket, bindingId, params });
  }
}

export function installCommand(error) {
  const command = /Install it with:\s+(.+)/.exec(error)?.[1];
  assert.ok(command, error);
  return command;
}

/** A page's fenced blocks, each with the file name that stands alone in the paragraph before it. */
export function examples(page) {
  const blocks = readFileSync(join(ROOT, "docs", page), "utf8").matchAll(
    /(?:^`([^`\n]+)`\n\n)?^```(.*)\n([\s\S]*?)^```$/gm,
  );
  return [...blocks].map(([, file, language, text]) => ({ file, language, text }));
}
