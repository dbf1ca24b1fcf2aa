import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { navigate, type SessionRoute, sessionPath } from "../app/router";
import { BoardStore } from "../board/store";
import { agents } from "../chat/readiness";
import { TaskBoard } from "../layout/DashboardView";
import { Panes } from "../layout/Panes";
import { taskOf } from "../layout/task";
import { emptySlots, TaskMenuSlots } from "../layout/taskMenu";
import { Problem } from "../ui/Problem";
import { useDescription } from "./session";
import { TaskToolbar } from "./TaskToolbar";

interface Props {
  sessionKey: string;
  /** The address that shows the task. Unset while it is kept loaded behind another page. */
  visit: SessionRoute | undefined;
  /** This key names nothing that is worth keeping loaded. */
  onGone(): void;
}

export function SessionPage({ sessionKey, visit, onGone }: Props) {
  const board = useMemo(() => new BoardStore(sessionKey), []);
  const slots = useMemo(emptySlots, []);
  const task = taskOf(sessionKey);
  const row = useDescription(sessionKey);
  const session = row.data.value?.session;
  task.session = session ?? null;
  useLayoutEffect(() => board.follow(), []);

  // An address may hold a short key, but events name the full one.
  const fullKey = session?.key ?? board.snapshot.data.value?.sessionKey ?? sessionKey;
  useEffect(() => {
    if (!visit || fullKey === sessionKey) return;
    onGone();
    navigate(sessionPath(fullKey, visit.dashboard), "replaceState");
  }, [visit, fullKey]);

  const knowsAgents = agents.data.value !== undefined || agents.error.value !== undefined;
  const isKnown = session !== undefined && knowsAgents && fullKey === sessionKey;
  const isOpened = useSignal(false);
  useLayoutEffect(() => {
    if (!visit || !isKnown) return;
    task.open(visit.dashboard);
    isOpened.value = true;
  }, [visit, isKnown]);
  useLayoutEffect(() => task.offerBoard(), [session?.hasBoard]);

  const layout = isOpened.value ? task.layout.value : undefined;
  const shown = visit !== undefined;
  return (
    <div class="session" inert={!shown} data-expanded={task.dashboardFills.value}>
      <TaskBoard.Provider value={board}>
        <TaskMenuSlots.Provider value={slots}>
          <Panes
            task={task}
            layout={layout}
            shown={shown}
            toolbar={(isNarrow) => (
              <>
                <TaskToolbar task={task} layout={layout} session={session} shown={shown} isNarrow={isNarrow} />
                {!layout && <Problem message={row.error.value} />}
              </>
            )}
          />
        </TaskMenuSlots.Provider>
      </TaskBoard.Provider>
    </div>
  );
}
