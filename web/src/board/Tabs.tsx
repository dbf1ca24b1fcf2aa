import { ArrowLeft, ArrowRight, Pencil, Plus, Trash2 } from "lucide";
import type { TargetedKeyboardEvent } from "preact";
import { useRef } from "preact/hooks";
import { IconButton } from "../ui/Button";
import { askName } from "../ui/Dialog";
import { roveFocus } from "../ui/keys";
import { Menu, MenuItem } from "../ui/Menu";
import { attempt } from "../ui/toast";
import { slugOf } from "../ui/words";
import { mayEdit } from "../wire/rights";
import type { Tab } from "../wire/types";
import type { BoardStore } from "./store";

function freeTabId(board: BoardStore, title: string) {
  const slug = slugOf(title, 32) ?? "tab";
  let id = slug;
  for (let count = 2; board.tabs.value.some(({ tabId }) => tabId === id); count++) id = `${slug}-${count}`;
  return id;
}

export const createTab = (board: BoardStore) =>
  askName("New tab", "Create", "", async (title) => {
    const tabId = freeTabId(board, title);
    await board.update(`Added the tab “${title}”`, { kind: "tab_create", tabId, title });
    board.showTab(tabId);
  });

function moveTab(board: BoardStore, { tabId, title }: Tab, position: number) {
  // With no tab chosen, whichever is first would show.
  board.showTab(tabId);
  attempt(board.update(`Moved the tab “${title}”`, { kind: "tab_update", tabId, position }));
}

function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>) {
  roveFocus(event, [...event.currentTarget.querySelectorAll("button")], "ArrowLeft", "ArrowRight")?.click();
}

export function Tabs({ board }: { board: BoardStore }) {
  const dragged = useRef<Tab>(undefined);
  const current = board.tab.value;
  if (!current) return null;
  return (
    <div class="tabs">
      <div role="tablist" aria-label="Tabs of the board" onKeyDown={onKeyDown}>
        {board.tabs.value.map((tab) => (
          <button
            key={tab.tabId}
            type="button"
            role="tab"
            class="truncate"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            draggable={mayEdit.value}
            onClick={() => board.showTab(tab.tabId)}
            onDragStart={() => (dragged.current = tab)}
            onDragEnd={() => (dragged.current = undefined)}
            onDragOver={(event) => dragged.current && dragged.current.tabId !== tab.tabId && event.preventDefault()}
            onDrop={() => dragged.current && moveTab(board, dragged.current, tab.position)}
          >
            {tab.title}
          </button>
        ))}
      </div>
      {mayEdit.value && (
        <>
          <IconButton icon={Plus} label="New tab" onClick={() => createTab(board)} />
          <Menu label="Tab options">
            <TabItems board={board} tab={current} />
          </Menu>
        </>
      )}
    </div>
  );
}

function TabItems({ board, tab }: { board: BoardStore; tab: Tab }) {
  const { tabId, position } = tab;
  const tabs = board.tabs.value;
  const heir = tabs.find((other) => other.tabId !== tabId);
  const hasWidgets = board.widgets.value.some((widget) => widget.tabId === tabId);
  const rename = () =>
    askName("Rename tab", "Rename", tab.title, (title) =>
      board.update(`Renamed the tab “${tab.title}”`, { kind: "tab_update", tabId, title }),
    );
  return (
    <>
      <MenuItem icon={Pencil} onSelect={rename}>
        Rename tab
      </MenuItem>
      {position > 0 && (
        <MenuItem icon={ArrowLeft} onSelect={() => moveTab(board, tab, position - 1)}>
          Move left
        </MenuItem>
      )}
      {position < tabs.length - 1 && (
        <MenuItem icon={ArrowRight} onSelect={() => moveTab(board, tab, position + 1)}>
          Move right
        </MenuItem>
      )}
      {(heir || !hasWidgets) && (
        <MenuItem
          icon={Trash2}
          danger
          detail={hasWidgets ? `Its widgets move to “${heir?.title}”.` : undefined}
          onSelect={() => attempt(board.update(`Deleted the tab “${tab.title}”`, { kind: "tab_delete", tabId }))}
        >
          Delete tab
        </MenuItem>
      )}
    </>
  );
}
