import { Bot } from "lucide";
import { useContext } from "preact/hooks";
import { Toolbar } from "../app/Toolbar";
import { showConnectDialog } from "../connect/Connect";
import type { Arrangement } from "../layout/arrangement";
import { DefaultView, LayoutControls } from "../layout/LayoutControls";
import type { Task } from "../layout/task";
import { TaskMenuSlots } from "../layout/taskMenu";
import { Button } from "../ui/Button";
import { MenuItem } from "../ui/Menu";
import { isAdmin } from "../wire/rights";
import type { Session } from "../wire/types";
import { nameOf } from "./actions";
import { ModeMenu } from "./ModeMenu";
import { SessionMenu } from "./SessionMenu";

interface Props {
  task: Task;
  layout: Arrangement | undefined;
  session: Session | null | undefined;
  shown: boolean;
  isNarrow: boolean;
}

export function TaskToolbar({ task, layout, session, shown, isNarrow }: Props) {
  const connect = () => showConnectDialog(task.sessionKey);
  return (
    <Toolbar title={nameOf(session ?? { key: task.sessionKey })} shown={shown}>
      {session?.source && <span class="badge roomy-only">{session.source}</span>}
      {session === null && (
        <span class="badge" title="No session has this address. Its first message or widget creates it.">
          Not created yet
        </span>
      )}
      {session?.archived && <span class="badge">Archived</span>}
      {session && (
        <SessionMenu session={session} label="Task options" first={<Slot name="widget" />}>
          {isAdmin.value && (
            <MenuItem icon={Bot} onSelect={connect}>
              Connect an agent
            </MenuItem>
          )}
          <Slot name="board" />
          {layout && <DefaultView task={task} layout={layout} session={session} />}
        </SessionMenu>
      )}
      <span class="grow" />
      {isAdmin.value && (
        <Button class="quiet roomy-only" icon={Bot} onClick={connect}>
          Connect an agent
        </Button>
      )}
      {session && <ModeMenu session={session} />}
      {layout && <LayoutControls task={task} layout={layout} session={session} isNarrow={isNarrow} />}
    </Toolbar>
  );
}

function Slot({ name }: { name: "widget" | "board" }) {
  const items = useContext(TaskMenuSlots)[name].value;
  if (!items) return null;
  return (
    <>
      {name === "board" && <hr />}
      {items}
      {name === "widget" && <hr />}
    </>
  );
}
