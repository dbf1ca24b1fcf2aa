import "./board.css";
import "./widget.css";
import "./prompts";
import { LayoutDashboard } from "lucide";
import { isAgentReady } from "../chat/readiness";
import { ConnectCard } from "../connect/Connect";
import { InTaskMenu } from "../layout/taskMenu";
import { useViewing } from "../sandbox/viewing";
import { Placeholder } from "../ui/Placeholder";
import { Problem } from "../ui/Problem";
import { WELCOME_WIDGET, welcomeDismissed } from "../welcome/welcome";
import { isAdmin } from "../wire/rights";
import { BoardItems } from "./BoardMenu";
import { Grid } from "./Grid";
import type { BoardStore } from "./store";
import { Tabs } from "./Tabs";
import { useUndo } from "./undo";

export function Board({ board, shown }: { board: BoardStore; shown: boolean }) {
  const { sessionKey, snapshot } = board;
  useUndo(board, shown);
  const tab = board.tab.value;
  useViewing(shown, sessionKey, tab?.tabId ?? "");
  const widgets = board.widgets.value;
  const onTab = widgets.filter(({ tabId }) => tabId === tab?.tabId);
  const empty = widgets.length === 0;
  const welcoming = !welcomeDismissed.value && onTab.some(({ name }) => name === WELCOME_WIDGET);
  return (
    <div class="board-pane">
      <InTaskMenu slot="board">
        <BoardItems board={board} />
      </InTaskMenu>
      <Tabs board={board} />
      <Problem message={snapshot.error.value} />
      {snapshot.data.value && (
        <div class="board" role="tabpanel" aria-label={tab?.title ?? "Board"} data-empty={onTab.length === 0}>
          {onTab.length === 0 && (
            <Placeholder
              icon={LayoutDashboard}
              tone="accent"
              title={empty ? "Nothing is pinned here yet" : "This tab is empty"}
              text={
                empty
                  ? "Ask your agent for a chart, a report or a form, and it appears on this board."
                  : "Ask your agent to pin a widget here, or move one from its menu."
              }
            />
          )}
          {shown && isAdmin.value && (empty || welcoming) && isAgentReady(sessionKey) === false && (
            <ConnectCard
              sessionKey={sessionKey}
              onDismiss={empty ? undefined : () => (welcomeDismissed.value = true)}
            />
          )}
          <Grid board={board} />
        </div>
      )}
    </div>
  );
}
