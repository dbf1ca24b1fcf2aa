import { Archive, ArchiveRestore, Pencil, Pin, PinOff, RotateCcw, Trash2 } from "lucide";
import type { ComponentChildren } from "preact";
import { Menu, MenuItem } from "../ui/Menu";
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
  return (
    <Menu label={label}>
      {first}
      <MenuItem icon={Pencil} onSelect={() => renameSession(session)}>
        Rename
      </MenuItem>
      {!archived && (
        <MenuItem icon={pinned ? PinOff : Pin} onSelect={() => patchSession(session, { pinned: !pinned })}>
          {pinned ? "Unpin" : "Pin"}
        </MenuItem>
      )}
      {!isMain && (
        <MenuItem
          icon={archived ? ArchiveRestore : Archive}
          onSelect={() => patchSession(session, { archived: !archived })}
        >
          {archived ? "Restore" : "Archive"}
        </MenuItem>
      )}
      {children}
      <hr />
      <MenuItem icon={RotateCcw} onSelect={() => resetSession(session)}>
        Reset
      </MenuItem>
      {!isMain && (
        <MenuItem icon={Trash2} danger onSelect={() => deleteSession(session)}>
          Delete
        </MenuItem>
      )}
    </Menu>
  );
}
