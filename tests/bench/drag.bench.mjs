// Drags and resizes a widget on a full board, and reads the page's tasks from Chromium's own trace.
import assert from "node:assert/strict";
import { card, launch, openBoard, until, widgetFrame } from "../support/browser.mjs";
import { html, put, report } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";

const WIDGETS = 48;
const GOAL_MS = 50;
const MARK = "pegboard-drag";

function contentOf(index) {
  if (index % 4 < 3) return html(`<p class="metric">${index}</p>${"<p>A line of text</p>".repeat(1 + (index % 5))}`);
  const points = Array.from({ length: 12 }, (_, month) => ({ label: `M${month}`, value: (month * index) % 17 }));
  return report({ type: "chart", points });
}

/** The tasks of the page's main thread during `gesture`, and until its outcome is shown. */
async function measure(browser, page, gesture) {
  await browser.startTracing(page, { categories: ["toplevel", "blink.user_timing"] });
  await page.evaluate((name) => void performance.mark(name), MARK);
  await gesture();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const mark = traceEvents.find(({ name }) => name === MARK);
  const tasks = traceEvents.filter(
    ({ name, pid, tid, ts, dur }) =>
      name === "ThreadControllerImpl::RunTask" && pid === mark.pid && tid === mark.tid && ts > mark.ts && dur,
  );
  assert.ok(tasks.length > 0, "the trace has no tasks");
  const longest = (field) => Math.round(Math.max(...tasks.map((task) => task[field] ?? 0)) / 100) / 10;
  return { tasks: tasks.length, "longest, ms": longest("dur"), "longest on the CPU, ms": longest("tdur") };
}

const [gateway, browser] = await Promise.all([Gateway.start(), launch()]);
try {
  const key = await gateway.session();
  for (let index = 0; index < WIDGETS; index++) {
    await put(gateway, key, `w${index}`, contentOf(index), { placement: { size: index % 5 ? "sm" : "md" } });
  }
  const page = await openBoard(browser, gateway, key, { reducedMotion: "no-preference" });
  for (let index = 0; index < WIDGETS; index++) if (index % 4 < 3) await widgetFrame(page, `w${index}`);

  const drag = async (handle, path, outcome) => {
    const { x, y } = await handle.boundingBox();
    return measure(browser, page, async () => {
      await page.mouse.move(x + 10, y + 10);
      await page.mouse.down();
      for (const [dx, dy] of path) await page.mouse.move(x + dx, y + dy, { steps: 20 });
      await page.mouse.up();
      await page.getByText(outcome).waitFor();
      await until(() => page.evaluate("document.getAnimations().length === 0"));
    });
  };
  const rows = {
    resize: await drag(
      card(page, "w0").locator(".resize"),
      [
        [250, 300],
        [-100, 80],
      ],
      "Resized “w0”",
    ),
    move: await drag(
      card(page, "w0").getByRole("heading"),
      [
        [420, 60],
        [40, 560],
        [400, 420],
      ],
      "Moved “w0”",
    ),
  };
  console.log(`Dragging on a board of ${WIDGETS} widgets (goal: no task over ${GOAL_MS} ms)`);
  console.table(rows);
  if (Object.values(rows).some((row) => row["longest, ms"] > GOAL_MS)) process.exitCode = 1;
} finally {
  await Promise.all([browser.close(), gateway.stop()]);
}
