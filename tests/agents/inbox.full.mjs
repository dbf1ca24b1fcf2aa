// Every sort of thing that can wait for a person is in the one list, wherever it is read.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build, installAs } from "../plugins/support.mjs";
import { launch, openBoard } from "../support/browser.mjs";
import { put, tool } from "../support/content.mjs";
import { Device, Node, PROXIED } from "../support/device.mjs";
import { nextApproval } from "../support/waiting.mjs";
import { rigFor } from "./cron-support.mjs";

test("a schedule's call to a plugin waits beside a grant, a website, a device and a node", async (t) => {
  const { gateway, model, addJob, runJob } = await rigFor(t);
  await installAs(gateway, await build("butler"), "butler");
  const job = await addJob("Wages");
  model.script({ tools: [{ name: "pay_butler" }] });
  const run = runJob(job);
  await nextApproval(gateway, job.sessionKey);

  const key = await gateway.session();
  await put(gateway, key, "weather", undefined, { declared: { netOrigins: ["https://api.test"] } });
  const site = { name: "site", pluginKind: "session:website", props: { url: "https://a.test/" } };
  await tool(gateway, key, "dashboard", { action: "widget_put", ...site });
  await new Device(gateway).refusal({ socket: PROXIED });
  await new Node(gateway).connect();

  const { items } = await gateway.call("inbox.list");
  assert.deepEqual(items.map(({ matter }) => matter.type).sort(), ["call", "grant", "node", "pairing", "site"]);
  const { stdout } = await gateway.cli(["approvals"]);
  for (const { id } of items) assert.ok(stdout.includes(id), stdout);

  const browser = await launch();
  t.after(() => browser.close());
  const page = await openBoard(browser, gateway);
  await page.getByRole("link", { name: "Inbox 5" }).click();
  await page.reload();
  const cards = page.getByRole("main").getByRole("region", { name: /^Approve / });
  await cards.nth(4).waitFor();
  await page.getByRole("region", { name: "Approve pay_butler" }).getByRole("button", { name: "Allow" }).click();
  assert.equal((await run).outcome, "done");
  assert.equal(model.requests.at(-1).last.text, "Thank you");
});
