// Builds dist/: the app under content-hashed names, the parts that go into every widget, and the chart libraries.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildApp } from "./build/app.mjs";
import { buildLibraries } from "./build/libraries.mjs";
import { buildWidgetParts } from "./build/widget.mjs";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  target: ["chrome120", "firefox128", "safari17.5"],
  logLevel: "warning",
};

const runtime = await buildWidgetParts(common);
await buildApp(common, { WIDGET_RUNTIME: JSON.stringify(runtime) });
buildLibraries();
