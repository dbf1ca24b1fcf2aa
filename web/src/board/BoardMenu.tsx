import { Download, History, Plus, Redo2, Undo2, Upload } from "lucide";
import { openView } from "../layout/task";
import { MenuItem } from "../ui/Menu";
import { attempt } from "../ui/toast";
import { mayEdit } from "../wire/rights";
import type { BoardStore } from "./store";
import { createTab } from "./Tabs";
import { redo, undo } from "./undo";

type Dialogs = typeof import("./dialogs");

export const withDialogs = (show: (dialogs: Dialogs) => unknown) => attempt(import("./dialogs").then(show));

/** The board's items in the task's menu. */
export function BoardItems({ board }: { board: BoardStore }) {
  const { sessionKey } = board;
  const revision = board.snapshot.data.value?.revision ?? 0;
  return (
    <>
      <p class="menu-heading">Board</p>
      {mayEdit.value && revision > 0 && (
        <>
          <MenuItem icon={Undo2} onSelect={() => undo(sessionKey)}>
            Undo
          </MenuItem>
          <MenuItem icon={Redo2} onSelect={() => redo(sessionKey)}>
            Redo
          </MenuItem>
        </>
      )}
      <MenuItem icon={History} onSelect={() => openView(sessionKey, "history")}>
        Board history
      </MenuItem>
      {mayEdit.value && (
        <>
          <MenuItem icon={Plus} onSelect={() => createTab(board)}>
            Add a tab
          </MenuItem>
          <MenuItem icon={Upload} onSelect={() => withDialogs((dialogs) => dialogs.importBoard(sessionKey))}>
            Import a board
          </MenuItem>
        </>
      )}
      {board.tabs.value.length > 0 && (
        <MenuItem icon={Download} onSelect={() => withDialogs((dialogs) => dialogs.exportBoard(sessionKey))}>
          Export this board
        </MenuItem>
      )}
    </>
  );
}
