// From an empty folder to a signed-in page, with nothing but what start-up printed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { blankPage, board, launch } from "../support/browser.mjs";
import { BINARY } from "../support/gateway.mjs";

test("with no terminal, desktop or programs, as in a container, the printed link opens the welcome board", async (t) => {
  const home = mkdtempSync(join(tmpdir(), "pegboard-"));
  const env = { HOME: home, PATH: home, OLLAMA_HOST: "no address" };
  const child = spawn(BINARY, ["--port", "0"], { env, stdio: ["ignore", "pipe", "ignore"] });
  const browser = await launch();
  t.after(async () => {
    child.kill();
    await Promise.all([once(child, "exit"), browser.close()]);
    rmSync(home, { recursive: true, maxRetries: 3 });
  });
  const page = await blankPage(browser);
  for await (const line of createInterface(child.stdout)) {
    const link = /http:\S+#code=\S+/.exec(line)?.[0];
    if (!link) continue;
    await page.goto(link);
    break;
  }
  await board(page).locator("[data-widget]").first().waitFor();
});
