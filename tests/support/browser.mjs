// A browser, signed in to a gateway the way that a person would be: Chromium, or Firefox if `TEST_BROWSER` says so.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { launchFirefox } from "./firefox.mjs";
import { PATIENCE_MS } from "./waiting.mjs";

export { until } from "./waiting.mjs";

export const isFirefox = process.env.TEST_BROWSER === "firefox";

function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** The Chromium on the PATH, or else the one that Playwright installed. */
export function launchOptions(args) {
  return { executablePath: onPath("chromium", "chromium-browser"), args: ["--disable-background-networking", ...args] };
}

/** `args` are Chromium's. */
export function launch(args = []) {
  return isFirefox ? launchFirefox(onPath("firefox-esr", "firefox")) : chromium.launch(launchOptions(args));
}

/** A window that lets a framed site keep cookies and storage, as those of `launch` do not. It lasts as long as the test. */
export async function launchPermissive(t, args, options) {
  const profile = mkdtempSync(join(tmpdir(), "pegboard-profile-"));
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default/Preferences"), JSON.stringify({ profile: { cookie_controls_mode: 0 } }));
  const context = await chromium.launchPersistentContext(profile, { ...launchOptions(args), ...options });
  t.after(async () => {
    await context.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  });
  return context;
}

export async function signInLink(gateway, sessionKey) {
  const session = sessionKey ? ["--session", sessionKey] : [];
  const { code, stdout, stderr } = await gateway.cli(["dashboard", "--no-open", ...session]);
  if (code !== 0) throw new Error(`no sign-in link: ${stderr}`);
  return stdout.trim();
}

/** A page with storage of its own, which `page.close()` discards. `options` are those of Playwright's contexts. */
export async function blankPage(browser, options) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, reducedMotion: "reduce", ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** A signed-in page that shows a session's board. */
export async function openBoard(browser, gateway, sessionKey, options) {
  const page = await blankPage(browser, options);
  await page.goto(await signInLink(gateway, sessionKey));
  await board(page).waitFor();
  return page;
}

/** The board on show, once it has loaded. */
export function board(page) {
  return page.locator(".session:not([inert]) .board");
}

/** A widget's card: its title, its menu and whatever the page draws itself. */
export function card(page, name) {
  return board(page).locator(`[data-widget="${name}"]`);
}

/** A locator for what is inside a widget's sandbox. It follows the widget across reloads. */
export function inside(page, name) {
  return card(page, name).locator("iframe").contentFrame();
}

/** The Playwright frame of a widget's present document, for `evaluate`. */
export async function widgetFrame(page, name) {
  const iframe = await card(page, name).locator("iframe[data-loaded]").elementHandle();
  return iframe.contentFrame();
}
