// What the palette offers: commands and pages from this page, sessions and widgets from the gateway.
import {
  ArrowLeftRight,
  Bot,
  type IconNode,
  LayoutDashboard,
  Maximize2,
  MessageCircle,
  Minimize2,
  Pencil,
  Plus,
  Square,
} from "lucide";
import { openPages } from "../app/pages";
import { navigate, route, sessionPath } from "../app/router";
import { chosenTheme, THEMES } from "../app/theme";
import { showConnectDialog } from "../connect/Connect";
import { present, restoreSplit, swap } from "../layout/arrangement";
import { openView, taskOf } from "../layout/task";
import { viewCalled, views } from "../layout/views";
import { createSession, nameOf, renameSession } from "../sessions/actions";
import { isAdmin, mayEdit } from "../wire/rights";
import type { FoundByName } from "../wire/types";
import { revealWidget } from "./reveal";

export interface Choice {
  /** Unique among all the choices. */
  id: string;
  icon: IconNode;
  label: string;
  detail?: string;
  run(): unknown;
}

type Group = [heading: string, Choice[]];

const command = (icon: IconNode, label: string, run: () => unknown): Choice => ({ id: label, icon, label, run });

function taskCommands(sessionKey: string) {
  const task = taskOf(sessionKey);
  const { session } = task;
  const layout = task.layout.value;
  return [
    ...views.value.map(({ id, icon, label }) => command(icon, `Show ${label}`, () => openView(sessionKey, id))),
    layout?.fill
      ? command(Minimize2, "Restore split", () => task.arrange(restoreSplit))
      : command(Maximize2, "Focus the Dashboard", () => task.arrange((layout) => present(layout, "expanded"))),
    layout?.isOpen &&
      layout.active &&
      command(ArrowLeftRight, `Swap ${viewCalled(layout.main).label} and ${viewCalled(layout.active).label}`, () =>
        task.arrange(swap),
      ),
    session && mayEdit.value && command(Pencil, "Rename this session", () => renameSession(session)),
    isAdmin.value && command(Bot, "Connect an agent", () => showConnectDialog(sessionKey)),
  ].filter((choice) => !!choice);
}

export function localGroups(search: string): Group[] {
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ label }: Choice) => words.every((word) => label.toLowerCase().includes(word));
  const here = route.value;
  const pages = openPages().map(({ page, label, icon }) => command(icon, label, () => navigate(`/${page}`)));
  const commands = [
    ...(mayEdit.value ? [command(Plus, "New session", createSession)] : []),
    ...(here.page === "session" ? taskCommands(here.key) : []),
    ...THEMES.map(({ mode, icon, label }) => command(icon, label, () => (chosenTheme.value = mode))),
  ];
  return [
    ["Pages", pages.filter(matches)],
    ["Commands", commands.filter(matches)],
  ];
}

export function foundGroups({ sessions, widgets }: FoundByName): Group[] {
  return [
    [
      "Sessions",
      sessions.map((session) => ({
        id: session.key,
        icon: session.hasBoard ? LayoutDashboard : MessageCircle,
        label: nameOf(session),
        detail: session.archived ? "Archived" : session.source,
        run: () => navigate(sessionPath(session.key)),
      })),
    ],
    [
      "Widgets",
      widgets.map((widget) => ({
        id: `${widget.name} ${widget.session.key}`,
        icon: Square,
        label: widget.title,
        detail: nameOf(widget.session),
        run: () => revealWidget(widget),
      })),
    ],
  ];
}
