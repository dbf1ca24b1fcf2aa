// The grid, tabs, heights and native reports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { board, card, inside, until, widgetFrame } from "../support/browser.mjs";
import { answerDialog, boxOf, button, choose, report, setStage } from "./stage.mjs";

const stage = setStage();

const fixed = (html, size = "md") => ({ html, heightMode: "fixed", placement: { size } });
const NOTES = `<input aria-label="Notes"><div style="height: 2000px"></div>`;

async function drag(page, handle, dx, dy) {
  const { x, y, width, height } = await handle.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + dx, y + height / 2 + dy, { steps: 4 });
  await page.mouse.up();
}

test("widgets fill the gaps, close up after a removal, and stack on a phone", async () => {
  const { page } = await stage.show({ a: fixed("a"), wide: fixed("wide", "lg"), b: fixed("b") });
  const [a, wide, b] = [await boxOf(page, "a"), await boxOf(page, "wide"), await boxOf(page, "b")];
  assert.ok(b.y === a.y && b.x > a.x + a.width && wide.y > a.y + a.height);

  await page.setViewportSize({ width: 390, height: 800 });
  await until(async () => (await boxOf(page, "b")).y > (await boxOf(page, "wide")).y);
  assert.equal((await boxOf(page, "a")).width, (await boxOf(page, "wide")).width);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
  await button(page, "Open the sidebar").click();
  await page.getByLabel("Search sessions").waitFor();

  await page.setViewportSize({ width: 1360, height: 900 });
  await until(async () => (await boxOf(page, "b")).x === b.x);
  await choose(page, "Options for a", "Remove");
  await until(async () => (await boxOf(page, "wide")).y === a.y);
});

test("dragging, the keyboard and presets are saved, with who did it", async () => {
  const { page, saved } = await stage.show({ a: fixed("a"), b: fixed("b") });
  const size = (w, h, mode) =>
    until(async () => {
      const { sizeW, sizeH, heightMode } = await saved("a");
      return [sizeW, sizeH, heightMode].join() === [w, h, mode].join();
    });
  const { width } = await boxOf(page, "a");
  await drag(page, card(page, "a").getByRole("heading"), width, 0);
  await until(async () => (await saved("a")).position === 1);
  await button(page, "Move a").press("ArrowLeft");
  await until(async () => (await saved("a")).position === 0);

  await drag(page, button(page, "Resize a"), -width / 3, 72);
  await size(4, 5, "fixed");
  await button(page, "Resize a").press("ArrowRight");
  await size(5, 5, "fixed");
  await choose(page, "Options for a", "Large");
  await size(8, 6, "fixed");
  await until(async () => (await boxOf(page, "a")).width > width);
  await choose(page, "Options for a", "Auto height");
  await size(8, 6, "auto");

  await choose(page, "Task options", "Board history");
  assert.match(
    await page.getByRole("complementary", { name: "Board history" }).getByRole("listitem").first().textContent(),
    /Resized a.*person/,
  );
});

test("no rearranging loses a widget's text, focus or scroll position", async () => {
  const { page, put, update } = await stage.show({ a: fixed("a"), b: fixed("b"), notes: fixed(NOTES), c: fixed("c") });
  const frame = await widgetFrame(page, "notes");
  await inside(page, "notes").getByLabel("Notes").fill("draft");
  await frame.evaluate("scrollTo(0, 8)");
  const state = () => frame.evaluate("[document.activeElement.value, scrollY].join()");

  await drag(page, card(page, "notes").getByRole("heading"), 0, -290);
  await update({ kind: "widget_remove", name: "a" }, { kind: "widget_remove", name: "b" });
  await put("d", fixed("d"));
  await widgetFrame(page, "d");
  await page.keyboard.type("ed");
  await frame.evaluate("scrollTo(0, 300)");
  assert.equal(await state(), "drafted,300");

  await update({ kind: "tab_create", tabId: "other", title: "Other" });
  await choose(page, "Options for notes", "Other");
  await card(page, "notes").waitFor({ state: "hidden" });
  await page.getByRole("tab", { name: "Other" }).click();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.goBack();
  await card(page, "notes").waitFor();
  assert.equal(await frame.evaluate("[document.querySelector('input').value, scrollY].join()"), "drafted,300");

  await put("notes", fixed("<p>Second revision</p>"));
  await inside(page, "notes").getByText("Second revision").waitFor();
});

test("tabs are made, renamed, reordered and deleted, and load only when visited", async () => {
  const { page, put, saved } = await stage.show({ first: "first" });
  await button(page, "New tab").click();
  await page.getByRole("dialog").getByRole("textbox").fill("Q3 plans");
  await answerDialog(page, "Create");
  await page.getByText("This tab is empty").waitFor();
  await put("second", { html: "second", placement: { tabId: "q3-plans" } });
  await choose(page, "Tab options", "Rename tab");
  await page.getByRole("dialog").getByRole("textbox").fill("Plans");
  await answerDialog(page, "Rename");

  await page.getByRole("tab", { name: "Main" }).click();
  await page.reload();
  await widgetFrame(page, "first");
  assert.equal(await card(page, "second").count(), 0);
  await page.getByRole("tab", { name: "Main" }).press("ArrowRight");
  await page.getByRole("tab", { name: "Plans", selected: true }).waitFor();
  await inside(page, "second").getByText("second").waitFor();

  const order = (titles) =>
    until(async () => (await page.locator(".tabs [role=tab]").allTextContents()).join() === titles);
  await choose(page, "Tab options", "Move left");
  await order("Plans,Main");
  await page.getByRole("tab", { name: "Plans" }).dragTo(page.getByRole("tab", { name: "Main" }));
  await order("Main,Plans");
  await button(page, "Tab options").click();
  await page.getByRole("menuitem", { name: "Delete tab" }).click();
  await until(async () => (await saved("second")).tabId === "main");
});

test("a visited tab stays loaded and current out of sight, until its widgets are removed", async () => {
  const { page, put, update } = await stage.show({ notes: NOTES, news: "old" });
  await inside(page, "notes").getByLabel("Notes").fill("draft");
  const frame = await widgetFrame(page, "notes");
  await update({ kind: "tab_create", tabId: "other", title: "Other" });
  await page.getByRole("tab", { name: "Other" }).click();
  await put("news", "fresh");
  await inside(page, "news").getByText("fresh").waitFor({ state: "attached" });
  await page.getByRole("tab", { name: "Main" }).click();
  assert.equal(await inside(page, "notes").getByLabel("Notes").inputValue(), "draft");
  await page.getByRole("tab", { name: "Other" }).click();
  await update({ kind: "widget_remove", name: "notes" }, { kind: "tab_delete", tabId: "main" });
  await until(() => frame.isDetached());
});

test("a finger moves and resizes widgets at 390 px, which keeps their saved widths", async () => {
  const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
  const { page, saved } = await stage.show({ a: fixed("a", "sm"), b: fixed("b", "sm") }, phone);
  const screen = await page.context().newCDPSession(page);
  const swipe = async (name, dy) => {
    const { x, y, width, height } = await button(page, name).boundingBox();
    const at = (part) => [{ x: x + width / 2, y: y + height / 2 + dy * part }];
    // A slow finger, since the browser takes a tap after a flick as the end of its fling.
    const began = Date.now() / 1000 - 2;
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0), timestamp: began });
    for (const part of [0.3, 0.6, 1]) {
      await screen.send("Input.dispatchTouchEvent", {
        type: "touchMove",
        touchPoints: at(part),
        timestamp: began + part,
      });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  await swipe("Resize b", 72);
  await until(async () => (await saved("b")).sizeH === 4);
  assert.equal((await saved("b")).sizeW, 3);
  await swipe("Move b", -216);
  await until(async () => (await saved("b")).position === 0);
  await page.getByText("Moved “b”").waitFor();
  await button(page, "Undo").tap();
  await until(async () => (await saved("b")).position === 1);
});

test("a lone full-width widget fills the focused dashboard, with its controls in the task's menu", async () => {
  const lone = { html: NOTES, title: "Plan", placement: { size: "full" }, declared: { tools: ["health"] } };
  const { page, put } = await stage.show({ lone });
  await button(card(page, "lone"), "Allow").click();
  const frame = await widgetFrame(page, "lone");
  await inside(page, "lone").getByLabel("Notes").fill("draft");
  const border = () =>
    card(page, "lone")
      .locator(".widget")
      .evaluate((it) => getComputedStyle(it).borderLeftWidth);
  const padding = async () => (await widgetFrame(page, "lone")).evaluate("getComputedStyle(document.body).paddingLeft");
  const hasControlsInMenu = async () => {
    assert.equal(await card(page, "lone").locator("header").count(), 0);
    await button(page, "Task options").click();
    for (const name of [/Plan/, /Auto height/, /Read the gateway's health/, /Revoke access/]) {
      await page.getByRole("menu").getByText(name).waitFor();
    }
    await page.keyboard.press("Escape");
  };
  const fills = async () => {
    const [cell, pane] = [await boxOf(page, "lone"), await page.locator(".board-pane").boundingBox()];
    return ["x", "y", "width", "height"].every((side) => Math.abs(cell[side] - pane[side]) < 1);
  };
  await hasControlsInMenu();
  assert.equal(await border(), "1px");

  await button(page, "Focus").click();
  await until(fills);
  await hasControlsInMenu();
  assert.deepEqual([await border(), await padding()], ["0px", "16px"]);
  assert.equal(await card(page, "lone").getByRole("button").count(), 0);
  await page.setViewportSize({ width: 1100, height: 700 });
  await until(fills);

  await put("second", "second");
  await button(page, "Options for Plan").waitFor();
  assert.deepEqual([await border(), await fills()], ["1px", false]);
  await choose(page, "Options for second", "Remove");
  await until(fills);
  await button(page, "Restore split").click();
  await until(async () => (await border()) === "1px");
  assert.equal(await frame.evaluate("document.querySelector('input').value"), "draft");

  await button(page, "Focus").click();
  await put("lone", { html: "<p>Edge to edge</p>", presentation: "full-bleed" });
  await inside(page, "lone").getByText("Edge to edge").waitFor();
  assert.equal(await padding(), "0px");
  assert.deepEqual(await card(page, "lone").locator("iframe").boundingBox(), await boxOf(page, "lone"));
});

test("reports fit their content, no hole stays between widgets, and no title covers content", async () => {
  const rows = Array.from({ length: 16 }, (_, index) => [`Row ${index}`]);
  const { page, put } = await stage.show({
    short: report({ type: "text", text: "Short" }),
    long: report({ type: "table", columns: ["Rows"], rows }),
    wide: { ...report({ type: "text", text: "Wide" }), placement: { size: "full" } },
  });
  await until(() =>
    card(page, "long")
      .locator(".native")
      .evaluate((it) => it.scrollHeight === it.clientHeight),
  );
  const [short, long, wide] = await Promise.all(["short", "long", "wide"].map((name) => boxOf(page, name)));
  assert.ok(wide.height < 120 && long.height > 500);
  assert.deepEqual([wide.y - short.y - short.height, wide.y - long.y - long.height], [16, 16]);

  await put("bare", { html: "bare", presentation: "frameless" });
  await widgetFrame(page, "bare");
  await card(page, "bare").hover();
  const [title, content] = await Promise.all(
    ["header", "iframe"].map((part) => card(page, "bare").locator(part).boundingBox()),
  );
  assert.ok(title.y + title.height <= content.y);
});

test("a report takes the spare columns of its row, until its size is chosen", async () => {
  const { page, saved } = await stage.show({
    figures: report({ type: "text", text: "Short" }),
    wide: fixed("w", "full"),
  });
  const spare = async () => (await boxOf(page, "wide")).width - (await boxOf(page, "figures")).width;
  await until(async () => (await spare()) === 0);
  assert.equal((await saved("figures")).sizeW, 6);
  await choose(page, "Options for figures", "Medium");
  await until(async () => (await spare()) > 0);
});

test("automatic height follows content both ways", async () => {
  const { page } = await stage.show({ grows: `<div id="block" style="height: 600px"></div>` });
  const frame = await widgetFrame(page, "grows");
  const fits = "innerHeight > 600 && document.documentElement.scrollHeight === innerHeight";
  await until(() => frame.evaluate(fits));
  await frame.evaluate("block.style.height = '40px'");
  await until(() => frame.evaluate("innerHeight < 140"));

  // Steady growth looks like content that chases its frame, and must still end up shown whole.
  await frame.evaluate(async () => {
    for (let height = 64; height <= 640; height += 24) {
      document.getElementById("block").style.height = `${height}px`;
      await new Promise(requestAnimationFrame);
    }
  });
  await until(() => frame.evaluate(fits));
});

test("content sized by its frame settles, also after filling the screen", async () => {
  const widgets = {
    viewport: `<div style="height: 100vh"></div>`,
    percent: "<style>html, body { height: 100% }</style>",
    padded: `<body style="min-height: 100vh; margin: 30px"><div style="height: 700px"></div>`,
  };
  const { page, put, update } = await stage.show();
  /** The frame's height, once it has stayed the same for many frames in a row. */
  const steadyHeight = async (name) =>
    (await widgetFrame(page, name)).evaluate(async () => {
      for (let still = 0, last = 0; ; last = innerHeight) {
        await new Promise(requestAnimationFrame);
        still = innerHeight === last ? still + 1 : 0;
        if (still === 15) return last;
      }
    });
  for (const [name, html] of Object.entries(widgets)) {
    await put(name, { html, placement: { size: "full" } });
    const before = await steadyHeight(name);
    assert.ok(before > 250 && before < 900, `${name} is ${before}px tall`);
    await button(page, "Focus").click();
    await steadyHeight(name);
    await button(page, "Restore split").click();
    assert.equal(await steadyHeight(name), before, name);
    await update({ kind: "widget_remove", name });
  }
});

test("a report's text stays text", async () => {
  const markup = "<img src=x><b>bold</b>";
  const { page } = await stage.show({
    report: report(
      { type: "text", title: markup, text: markup },
      { type: "table", columns: [markup], rows: [[markup]] },
      { type: "links", items: [{ label: markup, url: "https://site.test/" }] },
    ),
  });
  await card(page, "report").getByRole("link", { name: markup }).waitFor();
  assert.equal(await card(page, "report").getByText(markup).count(), 5);
  assert.equal(await card(page, "report").locator("img, b").count(), 0);
});

test("charts keep every mark in view and their labels apart and under their points, whatever the values", async () => {
  const series = {
    single: [5],
    zeros: [0, 0, 0],
    mixed: [-30, 10, 45],
    extreme: [-(2 ** 53 - 1), 5e-324, 2 ** 53 - 1],
    tiny: [5e-324, 1e-323],
    close: [1e15, 1e15 + 1],
    many: Array.from({ length: 40 }, (_, index) => Math.sin(index) * 1000),
  };
  const charts = Object.entries(series).map(([name, values]) => {
    const points = values.map((value, index) => ({ value, label: `${index} is a rather long label for a point` }));
    return [name, report(...["bar", "line"].map((style) => ({ type: "chart", style, points })))];
  });
  const { page } = await stage.show(Object.fromEntries(charts));
  await card(page, "many").waitFor();
  const faults = await board(page)
    .locator(".chart svg")
    .evaluateAll((drawings) =>
      drawings.flatMap((svg) => {
        const boxes = (selector) => [...svg.querySelectorAll(selector)].map((node) => node.getBoundingClientRect());
        const frame = svg.getBoundingClientRect();
        const outside = (box) =>
          box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom;
        const labels = boxes(".label");
        const checks = {
          "not a number": /NaN|Infinity/.test(svg.innerHTML),
          "out of view": boxes(".bar, .line, text").some(outside),
          "no labels": labels.length === 0,
          "a label is off its point": [...svg.querySelectorAll(".label")].some((label) => {
            const { left, right } = label.getBoundingClientRect();
            const index = Number.parseInt(label.textContent, 10);
            const bar = boxes(".bar")[index];
            const x = bar ? (bar.left + bar.right) / 2 : frame.left + svg.querySelector(".line").points[index].x;
            return Math.abs((left + right) / 2 - x) > 1;
          }),
          "labels overlap": labels.slice(1).some((box, index) => box.left < labels[index].right),
        };
        return Object.keys(checks)
          .filter((name) => checks[name])
          .map((name) => `${svg.closest("[data-widget]").dataset.widget}: ${name}`);
      }),
    );
  assert.deepEqual(faults, []);

  const [down, , up] = await Promise.all(
    (await card(page, "mixed").locator(".bar").all()).map((bar) => bar.boundingBox()),
  );
  assert.equal(Math.round(up.y + up.height - down.y), 0);
  assert.equal((up.height / down.height).toFixed(2), "1.50");
});
