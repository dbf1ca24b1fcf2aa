import "./agents.css";
import { Bot, Hourglass, Pin } from "lucide";
import { Page } from "../app/Page";
import { stored } from "../app/stored";
import { SourceStatus } from "../sources/SourceStatus";
import { Button, Segmented, Switch } from "../ui/Button";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
import { attempt } from "../ui/toast";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import { isAdmin, mayApprove, mayEdit } from "../wire/rights";
import { chooseStall, pin } from "./actions";
import { now } from "./Card";
import { Columns } from "./Columns";
import { Tree } from "./Tree";

const SHAPES = ["Columns", "Tree"] as const;
const CLOCK_MS = 1000;
/** Nothing announces that a card has become a day old. */
const REREAD_MS = 600_000;
const shape = stored<(typeof SHAPES)[number]>("agents-shape");
const hidesCron = stored<boolean>("agents-hide-cron");

export function AgentsPage() {
  const live = useLive(
    () => call("agents.cards", { excludeCron: hidesCron.peek() }).finally(() => (now.value = Date.now())),
    (refresh) => [
      on("board.feed.changed", ({ feed }) => feed === "agents.cards" && refresh()),
      hidesCron.subscribe(refresh),
      every(CLOCK_MS, () => (now.value = Date.now())),
      every(REREAD_MS, refresh),
    ],
  );
  const { cards, hasMore, stallMinutes } = live.data.value ?? {};
  const isHiding = hidesCron.value === true;
  return (
    <Page
      title="Agents"
      class="agents stack"
      actions={
        mayEdit.value &&
        mayApprove.value && (
          <Button icon={Pin} onClick={() => attempt(pin(isHiding))}>
            Pin to a dashboard
          </Button>
        )
      }
    >
      <div class="row wrap">
        <Segmented options={SHAPES} value={shape.value ?? "Columns"} onChange={(chosen) => (shape.value = chosen)} />
        <SourceStatus />
        <span class="grow" />
        {stallMinutes !== undefined && isAdmin.value && (
          <Button class="quiet" icon={Hourglass} onClick={() => chooseStall(stallMinutes)}>
            Stalled after {stallMinutes.toLocaleString()} min
          </Button>
        )}
        <span class="row muted">
          <Switch label="Show scheduled runs" checked={!isHiding} onToggle={() => (hidesCron.value = !isHiding)} />
          Scheduled runs
        </span>
      </div>
      <Pending of={live} />
      {cards?.length === 0 && (
        <EmptyList
          icon={Bot}
          title="No agent has run in the last 24 hours"
          text="Every agent, subagent and scheduled run gets a card here, with its task, progress and cost."
        />
      )}
      {cards && cards.length > 0 && (shape.value === "Tree" ? <Tree cards={cards} /> : <Columns cards={cards} />)}
      {hasMore && <p class="muted">These are the latest {cards?.length}. Older ones are in Activity.</p>}
    </Page>
  );
}
