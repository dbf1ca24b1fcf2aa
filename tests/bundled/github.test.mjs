// The GitHub plugin against a local stand-in for the REST API.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, beforeEach, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Gateway } from "../support/gateway.mjs";

const TOKEN = "ghp_onlyTheGatewayKnowsThis";
let requests, answer;
const server = createServer(async (request, response) => {
  const url = new URL(request.url, `http://${request.headers.host}`);
  requests.push({ method: request.method, url, headers: request.headers });
  const { status = 200, headers, body } = await answer(url, request);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const api = `http://127.0.0.1:${server.address().port}/api/v3`;

const gateway = await Gateway.start();
after(async () => {
  await gateway.stop();
  server.close();
});
const sessionKey = await gateway.session("full");
const repository = "acme/rocket";
const names = ["actions.runs", "pulls", "issues", "actions.rerun"];
await gateway.call("board.widget.put", {
  sessionKey,
  name: "ci",
  content: { kind: "html", html: "<p>CI</p>" },
  declared: { tools: [...names.map((name) => `github.${name}:${repository}`), "github.pulls:acme/.."] },
});
await gateway.call("plugins.configure", { pluginId: "github", values: { api_url: `${api}/`, token: TOKEN } });

// Switching it off and on forgets rate limits, ETags and cached reads.
beforeEach(async () => {
  requests = [];
  for (const enabled of [false, true]) await gateway.call("plugins.setEnabled", { pluginId: "github", enabled });
});

async function asWidget(method, rest, params) {
  const { viewTicket: ticket } = await gateway.widget(sessionKey, "ci");
  return gateway.call(method, { ticket, ...rest, params: { repository, ...params } });
}
const read = (feed, params) => asWidget("board.data.read", { bindingId: `github.${feed}` }, params);
const rerun = (params) => asWidget("board.action", { action: "github.actions.rerun" }, params);

const run = { id: 2 ** 40, name: "CI", status: "completed", conclusion: "failure", actor: null, logs_url: "unwanted" };
const runs = { total_count: 1, workflow_runs: [run] };
const thread = (id, more) => ({ id, number: id, title: `No. ${id}`, state: "open", user: null, labels: [], ...more });

test("runs are asked for as GitHub documents, with the token, and come back trimmed", async () => {
  answer = () => ({ body: runs });
  const feed = await read("actions.runs", { workflow: "ci/a.yml", branch: "fix&x=1", perPage: 5 });
  const [{ id, conclusion, logs_url }] = feed.workflow_runs;
  assert.deepEqual([feed.total_count, feed.more, id, conclusion, logs_url], [1, false, run.id, "failure", undefined]);
  const [{ url, headers }] = requests;
  assert.equal(url.pathname, "/api/v3/repos/acme/rocket/actions/workflows/ci%2Fa.yml/runs");
  assert.deepEqual([url.searchParams.get("branch"), url.searchParams.get("per_page")], ["fix&x=1", "5"]);
  assert.equal(headers.authorization, `Bearer ${TOKEN}`);
  assert.equal(headers.accept, "application/vnd.github+json");
  assert.equal(headers["x-github-api-version"], "2022-11-28");
  assert.match(headers["user-agent"], /pegboard/);
});

test("pages are followed by their Link, without pull requests or repeats, and only as far as needed", async () => {
  const pages = {
    1: [thread(9), thread(8, { pull_request: {} })],
    2: [thread(9), thread(7)],
    3: [thread(6), thread(5)],
  };
  answer = (url) => {
    const page = Number(url.searchParams.get("page") ?? 1);
    return {
      body: pages[page],
      headers: { link: `<${api}/repositories/1/issues?labels=a,b&page=${page + 1}>; rel="next"` },
    };
  };
  const { issues, more } = await read("issues", { limit: 3 });
  assert.deepEqual([issues.map(({ number }) => number), more, requests.length], [[9, 7, 6], true, 3]);
});

test("the newest issue is found behind many pull requests", async () => {
  const all = [...Array.from({ length: 40 }, (_, n) => thread(50 - n, { pull_request: {} })), thread(1)];
  answer = ({ searchParams }) => {
    const [size, page] = [Number(searchParams.get("per_page")), Number(searchParams.get("page") ?? 1)];
    const link = `<${api}/repositories/1/issues?per_page=${size}&page=${page + 1}>; rel="next"`;
    return { body: all.slice((page - 1) * size, page * size), headers: page * size < all.length ? { link } : {} };
  };
  const { issues, more } = await read("issues", { limit: 1 });
  assert.deepEqual([issues.map(({ number }) => number), more, requests.length], [[1], false, 1]);
});

test("a renamed repository is followed, by a re-run too", async () => {
  answer = ({ pathname }, { method }) => {
    const location = pathname.replace("repos/acme/rocket", "repositories/1");
    if (location !== pathname) return { status: method === "GET" ? 301 : 307, headers: { location } };
    return method === "GET" ? { body: [thread(4, { draft: true, head: { ref: "topic" } })] } : { status: 201 };
  };
  await rerun({ runId: 7 });
  assert.deepEqual([requests[1].method, requests[1].headers.authorization], ["POST", `Bearer ${TOKEN}`]);
  const { pulls } = await read("pulls", { state: "all" });
  assert.deepEqual([pulls[0].draft, pulls[0].head], [true, { ref: "topic" }]);
});

test("a re-run is posted, tells subscribers, and the next read is conditional", async () => {
  answer = (_, { method, headers }) => {
    if (method === "POST") return { status: 201 };
    return headers["if-none-match"] === 'W/"one"' ? { status: 304 } : { body: runs, headers: { etag: 'W/"one"' } };
  };
  const first = await read("actions.runs");
  await rerun({ runId: run.id, failedOnly: true });
  await gateway.admin.event("board.feed.changed", ({ feed }) => feed === "github.actions.runs");
  assert.deepEqual(await read("actions.runs"), first);
  assert.equal(requests[1].url.pathname, `/api/v3/repos/acme/rocket/actions/runs/${run.id}/rerun-failed-jobs`);
  assert.equal(requests[2].headers["if-none-match"], 'W/"one"');
});

test("after a read, subscribers are told to read again", async () => {
  await gateway.call("plugins.configure", { pluginId: "github", values: { refresh_seconds: 10 } });
  answer = () => ({ body: [] });
  await read("issues");
  await gateway.admin.event("board.feed.changed", ({ feed }) => feed === "github.issues");
  await gateway.call("plugins.configure", { pluginId: "github", values: { refresh_seconds: 120 } });
});

const inAnHour = Math.floor(Date.now() / 1000) + 3600;
for (const [limit, reply, message] of [
  [
    "the primary limit",
    { status: 403, headers: { "x-ratelimit-remaining": 0, "x-ratelimit-reset": inAnHour } },
    /in 3\d\d\d s/,
  ],
  ["retry-after", { status: 429, headers: { "retry-after": 900 } }, /secondary.* in (8\d\d|90\d) s/],
  [
    "a secondary limit with no time",
    { status: 403, body: { message: "You have exceeded a secondary rate limit." } },
    /secondary/,
  ],
  [
    "a limit that has ended by our clock but not by GitHub's",
    { status: 403, headers: { "x-ratelimit-remaining": 0, "x-ratelimit-reset": inAnHour - 7200 } },
    /in \d\d s/,
  ],
  ["a refused token", { status: 401, body: { message: "Bad credentials" } }, /Bad credentials.*valid token/],
]) {
  test(`after ${limit}, nothing more is sent`, async () => {
    answer = () => reply;
    await assert.rejects(read("pulls"), { message });
    await assert.rejects(read("issues"), { message });
    await assert.rejects(rerun({ runId: 1 }), { message });
    assert.equal(requests.length, 1);
  });
}

test("requests go one at a time, so those that wait behind a limit are never sent", async () => {
  answer = () => setTimeout(200, { status: 429 });
  await Promise.all(["pulls", "issues", "actions.runs"].map((feed) => assert.rejects(read(feed), /rate limit/)));
  assert.equal(requests.length, 1);
});

test("requests that wait behind one that gets no answer are refused, and the next is tried", async (t) => {
  const hasty = await Gateway.start({ config: "[plugins]\nhttp_ms = 1000\n" });
  t.after(() => hasty.stop());
  const key = await hasty.session("full");
  const declared = { tools: names.map((name) => `github.${name}:${repository}`) };
  await hasty.call("plugins.configure", { pluginId: "github", values: { api_url: api } });
  await hasty.call("board.widget.put", {
    sessionKey: key,
    name: "ci",
    content: { kind: "html", html: "CI" },
    declared,
  });
  const { viewTicket: ticket } = await hasty.widget(key, "ci");
  const ask = (feed) => hasty.call("board.data.read", { ticket, bindingId: `github.${feed}`, params: { repository } });
  answer = () => new Promise(() => {});
  await Promise.all(["pulls", "issues"].map((feed) => assert.rejects(ask(feed), /http_ms|request before this one/)));
  assert.equal(requests.length, 1);
  answer = () => ({ body: runs });
  assert.equal((await ask("actions.runs")).total_count, 1);
});

test("a new token lifts a rate limit", async () => {
  answer = () => ({ status: 429 });
  await assert.rejects(read("pulls"), /rate limit/);
  answer = () => ({ body: [] });
  await gateway.call("plugins.configure", { pluginId: "github", values: { token: `${TOKEN}2` } });
  assert.deepEqual(await read("pulls"), { pulls: [], more: false });
});

test("each of GitHub's refusals names its cause, and none pauses the plugin", async () => {
  for (const [reply, message] of [
    [{ status: 403, headers: { "x-accepted-github-permissions": "actions=write" } }, /permissions: actions=write/],
    [{ status: 404, body: { message: "Not Found" } }, /private repository/],
    [{ status: 422, body: { message: "Validation Failed" } }, /Validation Failed/],
    [{ status: 502 }, /502.*Try again/],
  ]) {
    answer = () => reply;
    await assert.rejects(rerun({ runId: 1 }), { message });
  }
  answer = () => ({ status: 201 });
  assert.equal((await rerun({ runId: 1 })).requested, true);
});

test("a grant for one repository reaches no other", async () => {
  answer = () => ({ body: [] });
  await assert.rejects(read("pulls", { repository: "acme/secret" }), { code: "INVALID_REQUEST" });
  await assert.rejects(read("pulls", { repository: "acme/.." }), /cannot hold/);
  await assert.rejects(read("actions.runs", { workflow: ".." }), /cannot hold/);
  assert.deepEqual(requests, []);
});
