// Undo and redo: the toast that follows a change, and the keys.
import { useEffect } from "preact/hooks";
import { toast } from "../ui/toast";
import { call } from "../wire/connection";
import { mayEdit } from "../wire/rights";
import type { Snapshot } from "../wire/types";
import type { BoardStore } from "./store";

/** Says what happened, with a button that reverses that very change, whatever follows it. */
export function offerUndo(sessionKey: string, revision: number, message: string) {
  const isUndo = message.startsWith("Undid");
  toast(message, false, { label: isUndo ? "Redo" : "Undo", run: () => undo(sessionKey, revision) });
}

/** For a change whose answer says in its notes what it did. */
export const announce = ({ sessionKey, revision, notes = [] }: Snapshot) =>
  offerUndo(sessionKey, revision, notes.join(" "));

const step = (work: Promise<Snapshot>) => work.then(announce, (error: Error) => toast(error.message, true));

export const undo = (sessionKey: string, revision?: number) => step(call("board.undo", { sessionKey, revision }));
export const redo = (sessionKey: string) => step(call("board.redo", { sessionKey }));
export const restore = (sessionKey: string, revision: number) => step(call("board.restore", { sessionKey, revision }));

/** While the board is in sight: the keys work, and a widget that someone else removes does not vanish unexplained. */
export function useUndo(board: BoardStore, shown: boolean) {
  const { sessionKey } = board;
  const isActive = shown && mayEdit.value;
  useEffect(() => {
    if (!isActive) return;
    const onKeyDown = (event: KeyboardEvent) => {
      const key = event.key.toLowerCase();
      const isOurs =
        (event.ctrlKey || event.metaKey) && !event.altKey && (key === "z" || (key === "y" && event.ctrlKey));
      if (!isOurs || event.defaultPrevented || (event.target as Element).closest("input, textarea, dialog")) return;
      event.preventDefault();
      if (event.repeat) return;
      if (key === "y" || event.shiftKey) redo(sessionKey);
      else undo(sessionKey);
    };
    let last = board.snapshot.data.peek();
    const stop = board.snapshot.data.subscribe((now) => {
      const before = last;
      last = now;
      const isGone = before?.widgets.some(({ name }) => !now?.widgets.some((widget) => widget.name === name));
      if (before && isGone && !board.isChanging) tellOfChangeAfter(sessionKey, before.revision);
    });
    addEventListener("keydown", onKeyDown);
    return () => {
      stop();
      removeEventListener("keydown", onKeyDown);
    };
  }, [isActive]);
}

async function tellOfChangeAfter(sessionKey: string, seen: number) {
  const history = await call("board.history", { sessionKey }).catch(() => undefined);
  const removal = history?.revisions.find(({ revision, summary }) => revision > seen && summary.startsWith("Removed"));
  if (removal) offerUndo(sessionKey, removal.revision, `${removal.summary} (${removal.author.name})`);
}
