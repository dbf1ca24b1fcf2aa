// Plain HTTP from another address. The test runs itself again in a network of its own, which has two.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { selfSigned } from "../support/certificate.mjs";
import { Gateway } from "../support/gateway.mjs";

const [OURS, THEIRS] = ["192.0.2.1", "192.0.2.2"];
const ALONE = ["--user", "--map-root-user", "--net"];
const env = { ...process.env, NODE_TEST_CONTEXT: undefined, PATH: `${process.env.PATH}:/usr/sbin` };

async function check() {
  for (const change of ["link set lo up", `address add ${OURS} dev lo`, `address add ${THEIRS} dev lo`]) {
    execFileSync("ip", change.split(" "));
  }
  const gateway = new Gateway();
  const { cert, key } = selfSigned();
  writeFileSync(join(gateway.stateDir, "fullchain.pem"), cert);
  writeFileSync(join(gateway.stateDir, "privkey.pem"), key);
  await gateway.serve("--bind", "lan");
  const ask = async (protocol, localAddress) => {
    const to = { host: OURS, port: gateway.port, path: "/api/status", auth: `:${gateway.token}` };
    const [response] = await once(protocol.get({ ...to, localAddress, ca: cert, servername: "site.test" }), "response");
    return `${response.statusCode} ${await text(response)}`;
  };
  try {
    assert.match(await ask(http, THEIRS), /^400 This gateway speaks HTTPS/);
    assert.match(await ask(https, THEIRS), /^200 /);
    assert.match(await ask(http, OURS), /^200 /);
  } finally {
    await gateway.stop();
  }
}

if (process.argv.includes("alone")) {
  await check();
} else {
  const skip = spawnSync("unshare", [...ALONE, "ip", "link"], { env }).status !== 0 && "it needs unshare and ip";
  test("with a certificate, plain HTTP is refused from another address and served to this machine", { skip }, () => {
    const { status, stderr } = spawnSync("unshare", [...ALONE, process.execPath, process.argv[1], "alone"], { env });
    assert.equal(status, 0, String(stderr));
  });
}
