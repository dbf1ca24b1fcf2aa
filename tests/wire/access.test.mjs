// Every method and route, as the gateway lists them, against every sort of credential.
// A new one fails here until this file or needs.mjs says what it needs.
import assert from "node:assert/strict";
import { request } from "node:http";
import { after, before, test } from "node:test";
import { put } from "../support/content.mjs";
import { Device } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { NEEDS } from "./needs.mjs";

// `app` and `asset` hold nobody's data. `secret` routes are opened by a ticket or a code, and by no token.
// A `link` that is no good is not found.
const ROUTES = {
  "/": "app",
  "/s/{*session}": "app",
  "/dashboards": "app",
  "/agents": "app",
  "/activity": "app",
  "/devices": "app",
  "/inbox": "app",
  "/plugins": "app",
  "/mcp-servers": "app",
  "/people": "app",
  "/audit": "app",
  "/settings": "app",
  "/schedules": "app",
  "/usage": "app",
  "/picture": "app",
  "/app/{*file}": "app",
  "/app/libraries/{file}": "asset",
  "/__openclaw__/{folder}/": "asset",
  "/plugins/{plugin}/assets/": "asset",
  "/__openclaw__/{folder}/{*file}": "asset",
  "/plugins/{plugin}/assets/{*file}": "asset",
  "/auth/sign-in": "secret",
  "/stream": "secret",
  "/__openclaw__/board/{session}/{widget}/index.html": "secret",
  "/__openclaw__/cap/{scope}/__openclaw__/canvas/documents/{id}/index.html": "secret",
  "/__openclaw__/canvas/documents/{id}/index.html": "read",
  "/routes": "read",
  "/api/openapi.json": "sessions.read",
  "/api/agents": "sessions.read",
  "/api/status": "read",
  "/api/sessions": "sessions.read",
  "/api/session/{key}": "sessions.read",
  "/api/events": "sessions.read",
  "/api/events/{key}": "sessions.read",
  "/api/session/{key}/reset": "admin",
  "/api/session/{key}/delete": "admin",
  "/api/session/{key}/clear-events": "admin",
  "/api/files/share": "write",
  "/api/files/serve/{token}": "link",
  "/api/files/view/{token}": "link",
  "/plugins/{plugin}/api/{*path}": "any",
  "/tools/invoke": "tools",
  "/mcp": "tools",
};
const POSTED = /^\/(auth\/sign-in|tools\/invoke|mcp|api\/.*\/(reset|delete|clear-events|share))$/;

const neededBy = (method) => Object.keys(NEEDS).find((need) => NEEDS[need].split(/\s+/).includes(method));
const IMPLIES = {
  write: ["read", "sessions.write", "sessions.read"],
  read: ["sessions.read"],
  "sessions.write": ["sessions.read"],
};
const HELD = ["read", "write", "approvals", "pairing", "admin", "sessions.read", "sessions.write"];
const meets = (held, need) => need === "any" || held === need || held === "admin" || IMPLIES[held]?.includes(need);

let gateway;
const tokens = {};

before(async () => {
  gateway = await Gateway.start();
  for (const name of HELD) {
    tokens[name] = (await gateway.call("tokens.create", { name, scopes: [`operator.${name}`] })).token;
  }
  tokens.agent = (await gateway.call("tokens.create", { name: "agent", agent: true })).token;
});
after(() => gateway.stop());

test("every method needs the scope that is listed for it", async () => {
  const { methods } = gateway.admin.hello.features;
  assert.deepEqual(methods.toSorted(), Object.values(NEEDS).join(" ").split(/\s+/).toSorted());
  for (const held of HELD) {
    // It asks for every scope, and must get no more than its token holds.
    const client = await gateway.connect({ token: tokens[held] });
    for (const method of methods) {
      const error = await client.call(method, { nothing: true }).then(
        () => undefined,
        (error) => error,
      );
      const missing = error?.code === "FORBIDDEN" ? error.details.missingScope : undefined;
      const need = neededBy(method);
      assert.equal(
        missing,
        meets(held, need) ? undefined : `operator.${need.replace("sessions.", "")}`,
        `${method} with ${held}`,
      );
    }
  }
});

test("no method answers without a credential, or to an agent's token", async () => {
  for (const method of gateway.admin.hello.features.methods) {
    const stranger = await gateway.open();
    await assert.rejects(stranger.call(method), /first request must be connect/);
    assert.equal(await stranger.closed, 1008);
    for (const auth of [undefined, { token: tokens.agent }]) {
      const client = await gateway.open();
      const [connected, called] = await Promise.allSettled([
        client.call("connect", gateway.connectParams({ auth })),
        client.call(method),
      ]);
      assert.equal(connected.reason.details.code, auth ? "AUTH_TOKEN_MISMATCH" : "DEVICE_IDENTITY_REQUIRED");
      assert.equal(called.reason.code, "CLOSED", method);
    }
  }
});

async function visit(route, token, headers = {}) {
  const body = POSTED.test(route) ? JSON.stringify({ code: "x" }) : undefined;
  const authorization = token ? { authorization: `Bearer ${token}` } : {};
  const init = { method: body ? "POST" : "GET", body, headers: { ...authorization, ...headers } };
  return gateway.fetch(route.replaceAll(/\{[^}]+\}/g, "x"), init);
}

test("every route needs the credential that this file gives it, and all but the app's are sandboxed", async () => {
  const { routes } = await (await visit("/routes", gateway.token)).json();
  assert.deepEqual(routes.toSorted(), Object.keys(ROUTES).toSorted());
  const refusal = (need, held) => {
    if (["app", "asset", "link"].includes(need)) return undefined;
    if (need === "secret" || held === "none") return 401;
    if (held === "agent") return need === "tools" ? undefined : 401;
    return meets(held, need === "tools" ? "sessions.write" : need) ? undefined : 403;
  };
  const check = async (route, held, token) => {
    const { status, headers } = await visit(route, token);
    assert.equal(
      [401, 403].find((code) => code === status),
      refusal(ROUTES[route], held),
      `${route} with ${held}`,
    );
    assert.equal(headers.get("x-content-type-options"), "nosniff");
    const isApp = ROUTES[route] === "app" && status === 200;
    assert.match(
      headers.get("content-security-policy"),
      isApp ? /frame-src 'self'; frame-ancestors 'none'/ : /^sandbox( allow-downloads)?;/,
    );
    assert.equal(headers.get("set-cookie"), null);
  };
  const credentials = Object.entries({ none: undefined, ...tokens });
  await Promise.all(routes.flatMap((route) => credentials.map(([held, token]) => check(route, held, token))));
});

test("an encoded path is no way around a credential", async () => {
  for (const path of [
    "/%72outes",
    "/%2572outes",
    "//routes",
    "/app/../routes",
    "/app/%2e%2e/routes",
    "/app/..%2Findex.html",
  ]) {
    const { statusCode } = await new Promise((resolve) =>
      request({ port: gateway.port, host: "127.0.0.1", path }, resolve).end(),
    );
    assert([401, 404].includes(statusCode), `${path} gave ${statusCode}`);
  }
});

test("nor is any protected route open once a letter or a slash of it is encoded, or encoded twice", async () => {
  const guarded = Object.keys(ROUTES).filter((route) => !["app", "asset", "secret"].includes(ROUTES[route]));
  const encoded = (prefix) => (mark) => prefix + mark.charCodeAt(0).toString(16);
  for (const route of guarded) {
    const plain = route.replaceAll(/\{[^}]+\}/g, "x");
    for (const mark of [/[a-z]/, /(?<=.)\/|.$/]) {
      for (const path of ["%", "%25"].map((prefix) => plain.replace(mark, encoded(prefix)))) {
        const { status } = await gateway.fetch(path, { method: POSTED.test(route) ? "POST" : "GET" });
        assert([401, 404, 405].includes(status), `${path} gave ${status}`);
      }
    }
  }
});

test("a browser's origin must be the gateway's own or a listed one", async (t) => {
  const listing = await Gateway.start({ config: 'allowed_origins = ["https://Board.example/"]' });
  t.after(() => listing.stop());
  for (const origin of [listing.origin, "https://board.example"]) await listing.connect({}, { origin });
  for (const origin of ["https://other.example", "null", `http://127.0.0.1:${listing.port + 1}`]) {
    await assert.rejects(listing.connect({}, { origin }), { details: { code: "CONTROL_UI_ORIGIN_NOT_ALLOWED" } });
    assert.equal((await visit("/tools/invoke", gateway.token, { origin: "https://other.example" })).status, 403);
  }
});

test("revoking a token ends its sockets, streams, tickets and links at once, and for good", async () => {
  const { token } = await gateway.call("tokens.create", { name: "doomed", scopes: ["operator.admin"] });
  const [client, sessionKey] = [await gateway.connect({ token }), await gateway.session()];
  await put(gateway, sessionKey, "w");
  const [{ frameUrl, viewTicket }] = (await client.call("board.get", { sessionKey })).widgets;
  const { code } = await client.call("auth.link.create");
  const stream = await gateway.fetch("/mcp", { headers: { authorization: `Bearer ${token}` } });
  assert.equal((await gateway.fetch(frameUrl)).status, 200);

  await gateway.call("tokens.revoke", { name: "doomed" });
  assert.equal((await gateway.fetch(frameUrl)).status, 401);
  await assert.rejects(gateway.call("board.event", { ticket: viewTicket, payload: 1 }), /revoked/);
  assert.equal((await gateway.fetch("/auth/sign-in", { method: "POST", body: JSON.stringify({ code }) })).status, 401);
  assert.equal(await client.closed, 4001);
  await stream.text();
  assert.equal((await gateway.fetch((await gateway.widget(sessionKey, "w")).frameUrl)).status, 200);

  await gateway.restart();
  await assert.rejects(gateway.connect({ token }), /wrong or has been revoked/);
  await gateway.connect({ token: tokens.read });
});

test("a sign-in code works once, and signing out revokes the page's token", async () => {
  const signIn = async (code) => gateway.fetch("/auth/sign-in", { method: "POST", body: JSON.stringify({ code }) });
  const [one, two] = [await gateway.call("auth.link.create"), await gateway.call("auth.link.create")];
  const first = await (await signIn(one.code)).json();
  assert.deepEqual([first.first, (await (await signIn(two.code)).json()).first], [true, false]);
  assert.equal((await signIn(one.code)).status, 401);
  const page = await gateway.connect({ token: first.token });
  page.call("auth.signOut").catch(() => {});
  assert.equal(await page.closed, 4001);
  await assert.rejects(gateway.connect({ token: first.token }), /revoked/);
});

test("a browser ends with the device whose link it used", async () => {
  const [device, scopes] = [new Device(gateway), ["operator.admin"]];
  const { deviceToken } = (await device.connect({ scopes })).hello.auth;
  const { code } = await (await device.connect({ scopes, token: deviceToken })).call("auth.link.create");
  const signedIn = await gateway.fetch("/auth/sign-in", { method: "POST", body: JSON.stringify({ code }) });
  const { token } = await signedIn.json();
  await gateway.connect({ token });
  await gateway.call("device.pair.remove", { deviceId: device.id });
  await assert.rejects(gateway.connect({ token }), /revoked/);
});

test("only an administrator chooses Full access, or deletes a session that is not archived", async () => {
  const writer = await gateway.connect({ token: tokens.write });
  const { key, sessionId } = await writer.call("sessions.create");
  const refused = { code: "FORBIDDEN", message: "missing scope: operator.admin" };
  await assert.rejects(writer.call("sessions.create", { permissionMode: "full" }), refused);
  await assert.rejects(writer.call("sessions.patch", { key, permissionMode: "full" }), refused);
  await assert.rejects(writer.call("sessions.delete", { key }), refused);
  await assert.rejects(writer.call("sessions.delete", { key, archivedOnly: true }), /not archived/);
  await writer.call("sessions.patch", { key, archived: true, expectedSessionId: sessionId });
  assert.equal((await writer.call("sessions.delete", { key, archivedOnly: true })).deleted, true);
});

test("events go only to those whose scope covers them", async () => {
  const [pairer, reader] = [
    await gateway.connect({ token: tokens.pairing }),
    await gateway.connect({ token: tokens.read }),
  ];
  await put(gateway, await gateway.session(), "w");
  await reader.event("board.changed");
  await pairer.call("device.pair.list");
  assert.deepEqual(
    pairer.events.map(({ event }) => event),
    ["connect.challenge"],
  );
  assert.deepEqual(reader.events.map(({ event, seq }) => [event, seq]).slice(1), [["board.changed", 1]]);
});

test("a writer may lower a session's mode, and only an approver may raise it", async () => {
  const writer = await gateway.connect({ token: tokens.write });
  const approver = await gateway.connect({ scopes: ["operator.write", "operator.approvals"] });
  const refused = { code: "FORBIDDEN", message: "missing scope: operator.approvals" };
  await assert.rejects(writer.call("sessions.create", { permissionMode: "workspace" }), refused);
  const { key } = await writer.call("sessions.create", { permissionMode: "guarded" });
  const set = async (client, permissionMode) =>
    (await client.call("sessions.patch", { key, permissionMode })).entry.permissionMode;
  assert.equal(await set(writer, "read-only"), "read-only");
  for (const mode of ["guarded", "workspace", null]) await assert.rejects(set(writer, mode), refused);
  await assert.rejects(writer.call("sessions.create", { key, permissionMode: "guarded" }), /exists already/);
  assert.equal((await writer.call("sessions.create", { key })).entry.permissionMode, "read-only");
  assert.equal(await set(approver, "workspace"), "workspace");
  await writer.call("sessions.create", { key, permissionMode: "workspace" });
  await assert.rejects(set(approver, "full"), /operator.admin/);
});

test("wrong secrets are slowed at every door, and a right one gets past them", async (t) => {
  const guessed = await Gateway.start();
  t.after(() => guessed.stop());
  const ask = (token) => guessed.fetch("/routes", { headers: { authorization: `Bearer ${token}` } });
  await Promise.all(Array.from({ length: 25 }, (_, index) => ask(`wrong-${index}`)));
  const answered = [];
  const wrong = [
    ask("wrong"),
    guessed.connect({ token: "wrong" }).catch(() => {}),
    guessed.fetch("/auth/sign-in", { method: "POST", body: '{"code":"wrong"}' }),
  ].map((attempt) => attempt.then(() => answered.push("wrong")));
  for (let turn = 0; turn < 5; turn++) answered.push((await ask(guessed.token)).status);
  await Promise.all(wrong);
  assert.deepEqual(answered, [200, 200, 200, 200, 200, "wrong", "wrong", "wrong"]);
});
