import "./schedules.css";
import { CalendarClock, Pencil, Play, Plus, Trash2 } from "lucide";
import { Page } from "../app/Page";
import { RunBadge } from "../sessions/RunStatus";
import { Button, IconButton, Switch } from "../ui/Button";
import { askToRemove } from "../ui/Dialog";
import { ExpandableRow } from "../ui/ExpandableRow";
import { Menu, MenuItem } from "../ui/Menu";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
import { attempt } from "../ui/toast";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import { isAdmin } from "../wire/rights";
import type { Job } from "../wire/types";
import { History } from "./History";
import { editJob } from "./JobForm";
import { fromNow, scheduleOf, when } from "./words";

/** Keeps words such as "in 5 minutes" true. */
const REREAD_MS = 20_000;

export function SchedulesPage() {
  const list = useLive(
    () => call("cron.list", { includeDisabled: true }),
    (refresh) => [on("cron", refresh), every(REREAD_MS, refresh)],
  );
  // Oldest first, so that no row moves when it runs or is paused.
  const jobs = list.data.value?.jobs.toSorted((a, b) => a.createdAtMs - b.createdAtMs);
  return (
    <Page
      title="Schedules"
      actions={
        isAdmin.value && (
          <Button class="primary" icon={Plus} onClick={() => attempt(editJob())}>
            New schedule
          </Button>
        )
      }
    >
      <Pending of={list} />
      {jobs?.length === 0 && (
        <EmptyList
          icon={CalendarClock}
          title="Nothing is scheduled"
          text="A schedule gives your agent a message at set times, to keep a dashboard fresh or to remind you. Make one here, or ask for it in the chat."
        />
      )}
      {jobs && jobs.length > 0 && (
        <ul class="panel panel-rows">
          {jobs.map((job) => (
            <Row key={job.id} job={job} />
          ))}
        </ul>
      )}
    </Page>
  );
}

function Row({ job }: { job: Job }) {
  const { id, name, enabled, state, payload } = job;
  const isOver = !enabled && job.schedule.kind === "at" && Date.parse(job.schedule.at) < Date.now();
  const remove = () =>
    askToRemove("Delete", name, "Its list of runs goes with it. Its session and dashboard stay.", () =>
      call("cron.remove", { id }),
    );
  const times = [
    state.nextRunAtMs && `Next run ${when(state.nextRunAtMs)}, ${fromNow(state.nextRunAtMs)}`,
    state.lastRunAtMs && `Last ran ${fromNow(state.lastRunAtMs)}`,
  ];
  const badges = (
    <>
      {state.runningRunId && <RunBadge status="running" />}
      {!enabled && <span class="badge">{isOver ? "Over" : "Paused"}</span>}
      {payload.kind === "agentTurn" && payload.model && <span class="badge">{payload.model}</span>}
    </>
  );
  const facts = (
    <>
      <span>{scheduleOf(job)}</span>
      <small class="muted">{times.filter(Boolean).join(" · ")}</small>
      {state.lastError && <small class="job-error">{state.lastError}</small>}
    </>
  );
  const controls = (
    <>
      <IconButton
        icon={Play}
        label={`Run ${name} now`}
        disabled={Boolean(state.runningRunId)}
        onClick={() => attempt(call("cron.run", { id }))}
      />
      {!isOver && (
        <Switch
          label={`Keep ${name} on schedule`}
          checked={enabled}
          onToggle={() => attempt(call("cron.update", { id, patch: { enabled: !enabled } }))}
        />
      )}
      <Menu label={`More for ${name}`}>
        <MenuItem icon={Pencil} onSelect={() => attempt(editJob(job))}>
          Edit
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={remove}>
          Delete
        </MenuItem>
      </Menu>
    </>
  );
  return (
    <ExpandableRow name={name} badges={badges} facts={facts} controls={isAdmin.value && controls}>
      <History job={job} />
    </ExpandableRow>
  );
}
