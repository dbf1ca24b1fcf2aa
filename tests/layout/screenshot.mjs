// Retakes docs/screenshot.png: the real gateway and page, with a scripted model and made-up figures.
import { join } from "node:path";
import { heard, say, using } from "../browser/chat-stage.mjs";
import { blankPage, inside, launch, signInLink } from "../support/browser.mjs";
import { Gateway, ROOT } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const SCALE = 1.5;
const METRICS = [
  { label: "Revenue", value: "$319k", detail: "January to June" },
  { label: "Growth", value: "+62%", detail: "Since January" },
  { label: "Best month", value: "June", detail: "$68k" },
  { label: "Customers", value: "1,284", detail: "212 are new" },
];
const CHART = `<div style="height: 226px"><canvas></canvas></div>
<script src="https://cdn.jsdelivr.net/npm/chart.js"></script>
<script>
  const token = (name) => getComputedStyle(document.body).getPropertyValue(name);
  const regions = { Americas: [21, 23, 22, 27, 30, 33], Europe: [14, 16, 15, 19, 21, 23], Asia: [7, 8, 8, 10, 10, 12] };
  const colours = [token("--accent-fill"), "#9a9aec", "#d3d3f8"];
  Object.assign(Chart.defaults, { color: token("--muted"), borderColor: token("--border"), animation: false });
  Chart.defaults.font.family = token("--font-body");
  new Chart(document.querySelector("canvas"), {
    type: "bar",
    data: {
      labels: ["Jan", "Feb", "Mar", "Apr", "May", "Jun"],
      datasets: Object.entries(regions).map(([label, data], at) => ({ label, data, backgroundColor: colours[at] })),
    },
    options: {
      maintainAspectRatio: false,
      scales: { x: { stacked: true, grid: { display: false } }, y: { stacked: true, ticks: { stepSize: 20 } } },
      plugins: { legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } } },
    },
  });
</script>`;
const PLANS = {
  type: "table",
  columns: ["Plan", "Revenue", "Share"],
  rows: [
    ["Enterprise", "$131k", "41%"],
    ["Team", "$89k", "28%"],
    ["Pro", "$57k", "18%"],
    ["Starter", "$29k", "9%"],
    ["Add-ons", "$13k", "4%"],
  ],
};
const CARDS = [
  { title: "Find out why March dipped" },
  { title: "Price the Team plan for Asia" },
  { title: "Call the top ten accounts" },
  { title: "Forecast the third quarter", column: "Doing" },
  { title: "Close the books for June", column: "Done" },
];

const model = await Model.start();
const [gateway, browser] = await Promise.all([
  Gateway.start({ config: model.config }),
  launch([`--force-device-scale-factor=${SCALE}`]),
]);
try {
  for (const label of ["Release checklist", "Support queue", "Build health"]) {
    await gateway.call("sessions.create", { label });
  }
  const { key } = await gateway.call("sessions.create", { label: "Revenue" });
  await gateway.call("board.widget.put", { sessionKey: "main", name: "note", content: { kind: "html", html: "Hi" } });
  const page = await blankPage(browser, { viewport: { width: 1440, height: 900 }, deviceScaleFactor: SCALE });
  await page.goto(await signInLink(gateway, key));
  await page.getByRole("link", { name: "Welcome" }).waitFor();

  const show = (title, size, content) => using("show_widget", { title, size, pin: true, ...content });
  model.script(
    show("First half, in brief", "full", { report: { blocks: [{ type: "metrics", items: METRICS }] } }),
    show("Revenue by region, $k", "md", { name: "regions", widget_code: CHART }),
    show("By plan", "md", { report: { blocks: [PLANS] } }),
    using("dashboard", {
      action: "widget_put",
      name: "next",
      title: "Next",
      pluginKind: "taskboard:board",
      size: "full",
    }),
    using("taskboard_add", { cards: CARDS }),
    "Revenue rose in every month but March, and **June** was the best. Move a card, and I will hear of it.",
  );
  await say(page, "Build me a dashboard of this year's revenue, with a board for what to do next.");
  await heard(page, "Move a card");
  await inside(page, "next").getByText(CARDS[0].title).waitFor();
  await inside(page, "regions").locator("canvas[width]").waitFor();
  await page.screenshot({ path: join(ROOT, "docs/screenshot.png") });
} finally {
  await Promise.all([browser.close(), gateway.stop(), model.stop()]);
}
