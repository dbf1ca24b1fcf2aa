import { Maximize2, Minimize2, Plus, X } from "lucide";
import type { TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { roveFocus } from "../ui/keys";
import { Menu, MenuItem } from "../ui/Menu";
import {
  type Arrangement,
  closePanel,
  closeTab,
  DASHBOARD,
  expandInPlace,
  expandPanel,
  presentationOf,
  restoreSplit,
  reveal,
} from "./arrangement";
import type { Task } from "./task";
import { viewCalled, viewsOutside } from "./views";

export interface LayoutProps {
  task: Task;
  layout: Arrangement;
}

/** With more tabs than this, only the active one has room for its name. */
const MOST_LABELLED = 2;

const toggleDashboard = (layout: Arrangement) =>
  presentationOf(layout) === "expanded" ? restoreSplit(layout) : expandInPlace(layout);

export function PanelHeader({ task, layout }: LayoutProps) {
  const { tabs, active, fill } = layout;
  const more = viewsOutside(layout);
  const only = tabs.length === 1 && active && viewCalled(active);
  return (
    <div class="panel-header">
      {only && (
        <div class="panel-title row">
          <Icon of={only.icon} />
          <span class="truncate">{only.label}</span>
          <IconButton
            icon={X}
            label={`Close the ${only.label} tab`}
            onClick={() => task.arrange((layout) => closeTab(layout, only.id))}
          />
        </div>
      )}
      {tabs.length > 1 && <PanelTabs task={task} layout={layout} />}
      {active && more.length > 0 && (
        <Menu label="Add a view" icon={Plus}>
          {more.map(({ id, icon, label }) => (
            <MenuItem key={id} icon={icon} onSelect={() => task.arrange((layout) => reveal(layout, id))}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      )}
      <span class="grow" />
      {active && (
        <IconButton
          icon={fill ? Minimize2 : Maximize2}
          label={fill ? "Restore split" : "Expand"}
          onClick={() => task.arrange(fill ? restoreSplit : expandPanel)}
        />
      )}
      <IconButton icon={X} label="Close the side panel" data-takes-focus onClick={() => task.arrange(closePanel)} />
    </div>
  );
}

function PanelTabs({ task, layout: { tabs, active } }: LayoutProps) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector("[aria-selected='true']")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [active]);
  const select = (id: string) => task.arrange((layout) => reveal(layout, id));
  const close = (event: Event, id: string) => {
    event.stopPropagation();
    task.arrange((layout) => closeTab(layout, id));
  };
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>) => {
    if (event.key === "Delete" && active) return close(event, active);
    const id = roveFocus(event, [...event.currentTarget.querySelectorAll("button")], "ArrowLeft", "ArrowRight")?.value;
    if (id) select(id);
  };
  return (
    <div
      ref={list}
      role="tablist"
      aria-label="Views in the side panel"
      data-crowded={tabs.length > MOST_LABELLED}
      onKeyDown={onKeyDown}
    >
      {tabs.map(viewCalled).map(({ id, icon, label }) => (
        <button
          key={id}
          type="button"
          role="tab"
          value={id}
          title={label}
          aria-label={label}
          aria-selected={id === active}
          aria-keyshortcuts="Delete"
          tabIndex={id === active ? 0 : -1}
          data-takes-focus={id === active}
          onClick={() => (id === DASHBOARD ? task.arrange(toggleDashboard) : select(id))}
        >
          <Icon of={icon} />
          <span>{label}</span>
          <span
            class="tab-close"
            title={`Close the ${label} tab`}
            aria-hidden="true"
            onClick={(event) => close(event, id)}
          >
            <Icon of={X} />
          </span>
        </button>
      ))}
    </div>
  );
}
