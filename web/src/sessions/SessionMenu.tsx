import { Archive, ArchiveRestore, Pencil, Pin, PinOff, RotateCcw, Trash2 } from "lucide";
import type { ComponentChildren } from "preact";
import { Menu, MenuItem } from "../ui/Menu";
import { isAdmin, mayEdit } from "../wire/rights";
import type { Session } from "../wire/types";
import { deleteSession, patchSession, renameSession, resetSession } from "./actions";

interface Props {
  session: Session;
  label: string;
  /** Items above its own. */
  first?: ComponentChildren;
  /** More items. */
  children?: ComponentChildren;
}

export function SessionMenu({ session, label, first, children }: Props) {
  const { pinned, archived, isMain } = session;
  const mayRemove = mayEdit.value && !isMain;
  const mayDelete = mayRemove && (isAdmin.value || archived);
  return (
    <Menu label={label}>
      {first}
      {mayEdit.value && (
        <MenuItem icon={Pencil} onSelect={() => renameSession(session)}>
          Rename
        </MenuItem>
      )}
      {mayEdit.value && !archived && (
        <MenuItem icon={pinned ? PinOff : Pin} onSelect={() => patchSession(session, { pinned: !pinned })}>
          {pinned ? "Unpin" : "Pin"}
        </MenuItem>
      )}
      {mayRemove && (
        <MenuItem
          icon={archived ? ArchiveRestore : Archive}
          onSelect={() => patchSession(session, { archived: !archived })}
        >
          {archived ? "Restore" : "Archive"}
        </MenuItem>
      )}
      {children}
      {(isAdmin.value || mayDelete) && <hr />}
      {isAdmin.value && (
        <MenuItem icon={RotateCcw} onSelect={() => resetSession(session)}>
          Reset
        </MenuItem>
      )}
      {mayDelete && (
        <MenuItem icon={Trash2} danger onSelect={() => deleteSession(session)}>
          Delete
        </MenuItem>
      )}
    </Menu>
  );
}
