// What may stand in front of a gateway. Each lasts as long as the test, and is reached by another name and port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { listen } from "../browser/stage.mjs";
import { ROOT } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";

const DOCUMENTED = /```nginx\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/remote.md"), "utf8"))[1];

/** What `ssh -L` does. `cut` drops its connections. */
export async function forwarder(t, gateway) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(gateway.port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.on("error", () => to.destroy()));
      from.pipe(to);
    }
  });
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  t.after(cut);
  return { base: `http://localhost:${await listen(t, server)}`, cut };
}

/** nginx as the docs set it up. `strays` are the requests that went to the rest of its host. */
export async function nginx(t, gateway, port, { strips = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pegboard-nginx-"));
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${it};`);
  const config = `daemon off; master_process off; pid pid; error_log stderr crit; events {}
    http { access_log off; log_format uri $request_uri; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port};
        location / { access_log strays uri; return 204; }
        ${DOCUMENTED.replace(":18789", `:${gateway.port}${strips ? "/" : ""}`)} } }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const env = { PATH: [process.env.PATH, "/usr/sbin"].join(delimiter) };
  const child = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { env, stdio: "inherit" });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true });
  });
  const base = `http://localhost:${port}/pegboard`;
  await until(() => fetch(`${base}/`).catch(() => {}));
  return { base, strays: () => readFileSync(join(folder, "strays"), "utf8").split("\n").slice(0, -1) };
}

/** A sign-in link that leads through a door. */
export async function linkThrough({ base }, gateway, sessionKey) {
  const { code } = await gateway.call("auth.link.create");
  return `${base}/s/${encodeURIComponent(sessionKey)}#code=${code}`;
}
