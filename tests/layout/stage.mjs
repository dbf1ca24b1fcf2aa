// What the layout's tests share: a gateway that has an agent, and short ways to see how a task is arranged.
import assert from "node:assert/strict";
import { setChatStage } from "../browser/chat-stage.mjs";
import { blankPage, inside, until } from "../support/browser.mjs";
import { html, put, tool } from "../support/content.mjs";

export const pathOf = (key) => `/s/${encodeURIComponent(key)}`;

/** Call once at the top of a file or suite. */
export function setLayoutStage(agentFor) {
  const stage = setChatStage(agentFor);
  return Object.assign(stage, {
    /** A session whose board has a widget `form` with one field, unless it is to be `empty`. */
    async task(label, { empty, ...patch } = {}) {
      const { key } = await stage.gateway.call("sessions.create", { label });
      if (!empty) await put(stage.gateway, key, "form", html("<input aria-label=Note>"));
      if (Object.keys(patch).length > 0) await stage.gateway.call("sessions.patch", { key, ...patch });
      return key;
    },
    /** A browser that has never been here, at an ordinary address. It is closed with the test. */
    async device(t, path, { token = stage.gateway.token, ...options } = {}) {
      const page = await blankPage(stage.browser, options);
      t.after(() => page.close());
      await page.goto(stage.gateway.origin + path);
      await page.getByLabel("Sign-in link or token").fill(token);
      await page.keyboard.press("Enter");
      await page.locator("main .toolbar").first().waitFor();
      return page;
    },
    dashboard: (key, args) => tool(stage.gateway, key, "dashboard", args),
  });
}

export const task = (page) => page.locator(".session:not([inert])");
export const view = (page, id) => task(page).locator(`[data-view="${id}"]`);
export const panelTab = (page, name) =>
  task(page).getByRole("tablist", { name: "Views in the side panel" }).getByRole("tab", { name });
export const press = (page, name) => task(page).getByRole("button", { name, exact: true }).click();
export const note = (page) => inside(page, "form").getByRole("textbox");

export async function go(page, name) {
  await page.getByRole("navigation", { name: "Sidebar" }).getByRole("link", { name, exact: true }).click();
  await page.getByRole("heading", { name, level: 1, exact: true }).waitFor();
}

/** The views in sight, by their places on the screen: `[main] | panel` side by side, `[main] / panel` stacked. */
function picture(page) {
  return page.evaluate(() => {
    const views = [...document.querySelectorAll(".session [data-view]")]
      .filter((view) => view.checkVisibility({ visibilityProperty: true }))
      .map((view) => ({ ...view.dataset, box: view.getBoundingClientRect() }))
      .sort((a, b) => a.box.x + a.box.y - b.box.x - b.box.y);
    const names = views.map(({ view, area }) => (area === "main" ? `[${view}]` : view));
    return names.join(views[0]?.box.x === views[1]?.box.x ? " / " : " | ");
  });
}

export async function shows(page, wanted) {
  await until(async () => (await picture(page)) === wanted).catch(async () =>
    assert.equal(await picture(page), wanted),
  );
}
