// The board that the first sign-in finds. These are ordinary widgets, put the way that an agent would put them.
import { MAIN_SESSION } from "../app/router";
import { stored } from "../app/stored";
import { call } from "../wire/connection";
import type { Block, Content, PutWidget } from "../wire/types";
import introduction from "./introduction.html";
import revenue from "./revenue.html";
import talkBack from "./talk-back.html";

export const WELCOME_WIDGET = "welcome-to-pegboard";
export const welcomeDismissed = stored<boolean>("welcome-dismissed");

const html = (html: string): Content => ({ kind: "html", html });
const report = (...blocks: Block[]): Content => ({ kind: "plugin", pluginKind: "session:report", props: { blocks } });

const WEEK = { Mon: 182, Tue: 214, Wed: 198, Thu: 261, Fri: 243, Sat: 156, Sun: 171 };

const WIDGETS: Omit<PutWidget, "sessionKey">[] = [
  { name: WELCOME_WIDGET, title: "Welcome to Pegboard", content: html(introduction) },
  { name: "sample-revenue", title: "An HTML widget (sample data)", content: html(revenue) },
  {
    name: "sample-report",
    title: "A native report (sample data)",
    content: report(
      {
        type: "metrics",
        items: [
          { label: "Orders", value: "1,425", detail: "This week" },
          { label: "Best day", value: "Thursday", detail: "261 orders" },
        ],
      },
      { type: "chart", style: "line", points: Object.entries(WEEK).map(([label, value]) => ({ label, value })) },
    ),
  },
  { name: "talk-back", title: "Widgets can talk back", content: html(talkBack) },
];

/** On the main session if its board is empty, and otherwise on a session of its own. */
export async function putWelcomeBoard() {
  const main = await call("board.get", { sessionKey: MAIN_SESSION });
  const sessionKey =
    main.widgets.length === 0 ? MAIN_SESSION : (await call("sessions.create", { label: "Welcome" })).key;
  for (const widget of WIDGETS) await call("board.widget.put", { sessionKey, ...widget });
}
