// The REST API, and its OpenAPI document against what it really answers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { setBench } from "../agents/workspace-support.mjs";
import { put } from "../support/content.mjs";

const bench = setBench();
const basic = (password, user = "") => `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

function request(path, { authorization = basic(bench.gateway.token), ...init } = {}) {
  return bench.gateway.fetch(path, { headers: { authorization }, ...init });
}

/** The answer, once it has passed the schema that the document gives for it. */
async function ask(method, template, { key, query = "", body } = {}) {
  const { paths, components } = await (await request("/api/openapi.json")).json();
  const response = await request(template.replace("{key}", encodeURIComponent(key)) + query, { method, body });
  const answer = await response.json();
  const { responses } = paths[template][method.toLowerCase()];
  const { schema } = (responses[response.status] ?? responses.default).content["application/json"];
  const ajv = new Ajv({ strict: false, validateFormats: false });
  assert(ajv.validate({ ...schema, components }, answer), ajv.errorsText());
  return { code: response.status, ...answer };
}

async function chatWithTool() {
  const chat = await bench.chat();
  await bench.use("write", { path: "notes.md", content: "zebra" }, chat);
  return chat;
}

test("the document is valid OpenAPI, and has every route", async () => {
  const document = await (await request("/api/openapi.json")).json();
  const { valid, errors } = await new Validator().validate(structuredClone(document));
  assert(valid, JSON.stringify(errors));
  const { routes } = await (await request("/routes")).json();
  assert.deepEqual(
    [...Object.keys(document.paths), "/api/openapi.json"].toSorted(),
    routes.filter((route) => route.startsWith("/api/")).toSorted(),
  );
});

test("the token is a bearer, or Basic's password under any name", async () => {
  const { token } = bench.gateway;
  const statusWith = async (authorization) => (await request("/api/status", { authorization })).status;
  const tries = [`Bearer ${token}`, basic(token, "me"), basic("wrong"), basic("", token), "Basic !", ""];
  assert.deepEqual(await Promise.all(tries.map(statusWith)), [200, 200, 401, 401, 401, 401]);
});

test("status, agents, sessions and one whole session", async () => {
  const { key } = await chatWithTool();
  const status = await ask("GET", "/api/status");
  assert.deepEqual([status.clients, status.sessions.recent[0].key], [1, key]);
  assert.equal((await ask("GET", "/api/agents")).agents[0].model.primary, "mock");
  const { sessions, hasMore } = await ask("GET", "/api/sessions", { query: "?limit=1" });
  assert.deepEqual([sessions[0].session.key, sessions[0].counts.toolCalls, hasMore], [key, 1, true]);
  const whole = await ask("GET", "/api/session/{key}", { key });
  assert.deepEqual(
    whole.messages.map(({ role }) => role),
    ["user", "assistant", "toolResult", "assistant"],
  );
  assert.equal(whole.events.length, whole.counts.events);
});

test("events come in pages that join up, filtered or searched", async () => {
  const { key } = await chatWithTool();
  const page = (query) => ask("GET", "/api/events/{key}", { key, query });
  const { events: all } = await page("");
  let last = await page("?limit=2");
  const joined = last.events;
  while (last.hasMore) {
    last = await page(`?limit=2&before=${joined[0].id}`);
    joined.unshift(...last.events);
  }
  assert(all.length > 4);
  assert.deepEqual(joined, all);
  assert.deepEqual(
    (await page("?filter=tools")).events.map(({ type }) => type),
    ["tool_start", "tool_result"],
  );
  assert.equal((await ask("GET", "/api/events", { query: "?search=zebra" })).events.at(-1).sessionKey, key);
});

test("clearing keeps the answer, a reset keeps the board, and a deleted session is not found", async () => {
  const chat = await chatWithTool();
  const { key } = chat;
  await put(bench.gateway, key, "kept");
  await ask("POST", "/api/session/{key}/clear-events", { key });
  assert.deepEqual(await chat.lines(), ["user: Go", "assistant: OK."]);
  await ask("POST", "/api/session/{key}/reset", { key });
  assert.deepEqual(await chat.lines(), ["reset: The conversation was reset."]);
  assert(await bench.gateway.widget(key, "kept"));
  assert.equal((await ask("POST", "/api/session/{key}/delete", { key })).deleted, true);
  for (const path of ["/api/session/{key}", "/api/events/{key}"])
    assert.equal((await ask("GET", path, { key })).code, 404);
});

test("a bad parameter is refused by name, and a GET changes nothing", async () => {
  for (const [query, cause] of [
    ["?limit=many", /limit/],
    ["?limt=1", /limt/],
    ["?filter=none", /filter/],
  ]) {
    const { code, error } = await ask("GET", "/api/events", { query });
    assert.equal(code, 400);
    assert.match(error.message, cause);
  }
  assert.match((await ask("POST", "/api/files/share", { body: "{}" })).error.message, /path/);
  assert.equal((await request("/api/session/main/reset")).status, 405);
});
