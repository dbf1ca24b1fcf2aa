import { useSignal } from "@preact/signals";
import { ArchiveRestore, Minus, Pencil, Plus, Undo2 } from "lucide";
import { restore, undo } from "../board/undo";
import { Button } from "../ui/Button";
import { Diff } from "../ui/Diff";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import { mayEdit } from "../wire/rights";
import type { Difference, RevisionRef } from "../wire/types";

const ICONS = { added: Plus, removed: Minus, changed: Pencil };

export const onBoardChange = (sessionKey: string) => (refresh: () => void) => [
  on("board.changed", (change) => change.sessionKey === sessionKey && refresh()),
];

/** What one change did to the layout and to each source, and the ways back. */
export function Change({ sessionKey, revision }: RevisionRef) {
  const live = useLive(() => call("board.change", { sessionKey, revision }), onBoardChange(sessionKey));
  if (!live.data.value) return <Problem message={live.error.value} />;
  const { differences, canUndo, canRestore } = live.data.value;
  const sources = differences.filter(({ widget }) => widget).length;
  return (
    <div class="change stack">
      {differences.length === 0 && <p class="muted">The layout and every source stayed as they were.</p>}
      {differences.map((difference) => (
        <Line at={{ sessionKey, revision }} difference={difference} startsOpen={sources === 1} />
      ))}
      {mayEdit.value && (canUndo || canRestore) && (
        <div class="row wrap">
          {canUndo && (
            <Button icon={Undo2} onClick={() => undo(sessionKey, revision)}>
              Undo this change
            </Button>
          )}
          {canRestore && (
            <Button
              icon={ArchiveRestore}
              title="Makes the whole board as it was after this change"
              onClick={() => restore(sessionKey, revision)}
            >
              Restore
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

function Line({ at, difference, startsOpen }: { at: RevisionRef; difference: Difference; startsOpen: boolean }) {
  const { kind, text, widget } = difference;
  const isOpen = useSignal(startsOpen);
  return (
    <>
      <div class="row" data-kind={kind}>
        <Icon of={ICONS[kind]} />
        <p class="grow">{text}</p>
        {widget && (
          <Button class="quiet" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
            Source
          </Button>
        )}
      </div>
      {widget && isOpen.value && <SourceChange {...at} name={widget} kind={kind} />}
    </>
  );
}

function SourceChange({ sessionKey, revision, name, kind }: RevisionRef & Pick<Difference, "kind"> & { name: string }) {
  const read = async (revision: number) => (await call("board.widget.source", { sessionKey, name, revision })).source;
  const live = useLive(() =>
    Promise.all([kind === "added" ? "" : read(revision - 1), kind === "removed" ? "" : read(revision)]),
  );
  if (!live.data.value) return <Problem message={live.error.value} />;
  const [before, after] = live.data.value;
  return <Diff before={before} after={after} label={`Changes to the source of ${name}`} />;
}
