import "./schedules.css";
import { useSignal } from "@preact/signals";
import { CalendarClock, ChevronRight, Pencil, Play, Plus, Trash2 } from "lucide";
import { Toolbar } from "../app/Toolbar";
import { Placeholder } from "../board/Placeholder";
import { RunBadge } from "../sessions/RunStatus";
import { Button, IconButton, Switch } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { Problem } from "../ui/Problem";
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
    <div>
      <Toolbar title="Schedules">
        <span class="grow" />
        {isAdmin.value && (
          <Button class="primary" icon={Plus} onClick={() => attempt(editJob())}>
            New schedule
          </Button>
        )}
      </Toolbar>
      <div class="page-scroll">
        <div class="page-column">
          <Problem message={list.error.value} />
          {jobs?.length === 0 && (
            <div class="panel page-empty">
              <Placeholder
                icon={CalendarClock}
                tone="accent"
                title="Nothing is scheduled"
                text="A schedule gives your agent a message at set times, to keep a dashboard fresh or to remind you. Make one here, or ask for it in the chat."
              />
            </div>
          )}
          {jobs && jobs.length > 0 && (
            <ul class="panel panel-rows">
              {jobs.map((job) => (
                <Row key={job.id} job={job} />
              ))}
            </ul>
          )}
        </div>
      </div>
    </div>
  );
}

function Row({ job }: { job: Job }) {
  const { id, name, enabled, state, payload } = job;
  const isOpen = useSignal(false);
  const isOver = !enabled && job.schedule.kind === "at" && Date.parse(job.schedule.at) < Date.now();
  const remove = () =>
    ask(`Delete “${name}”?`, {
      submit: "Delete",
      danger: true,
      onSubmit: () => call("cron.remove", { id }),
      children: <p class="muted">Its list of runs goes with it. Its session and dashboard stay.</p>,
    });
  const times = [
    state.nextRunAtMs && `Next run ${when(state.nextRunAtMs)}, ${fromNow(state.nextRunAtMs)}`,
    state.lastRunAtMs && `Last ran ${fromNow(state.lastRunAtMs)}`,
  ];
  return (
    <li class="job" aria-label={name}>
      <div class="row job-head">
        <button type="button" class="grow" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
          <Icon of={ChevronRight} />
          <span class="row wrap">
            <strong>{name}</strong>
            {state.runningRunId && <RunBadge status="running" />}
            {!enabled && <span class="badge">{isOver ? "Over" : "Paused"}</span>}
            {payload.kind === "agentTurn" && payload.model && <span class="badge">{payload.model}</span>}
          </span>
          <span>{scheduleOf(job)}</span>
          <small class="muted">{times.filter(Boolean).join(" · ")}</small>
          {state.lastError && <small class="job-error">{state.lastError}</small>}
        </button>
        {isAdmin.value && (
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
        )}
      </div>
      {isOpen.value && <History job={job} />}
    </li>
  );
}
