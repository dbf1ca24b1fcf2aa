import { Link, sessionPath } from "../app/router";
import { RunBadge } from "../sessions/RunStatus";
import { Pending } from "../ui/Pending";
import { Time } from "../ui/Time";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import type { Job, JobTrigger } from "../wire/types";
import { duration, messageOf } from "./words";

const TRIGGERS: Record<JobTrigger, string> = {
  schedule: "on schedule",
  "catch-up": "making up for a missed time",
  person: "run by hand",
  agent: "run by an agent",
  widget: "run from a widget",
};

export function History({ job }: { job: Job }) {
  const runs = useLive(
    () => call("cron.runs", { id: job.id }),
    (refresh) => [on("cron", ({ jobId, action }) => jobId === job.id && action === "finished" && refresh())],
  );
  const entries = runs.data.value?.entries;
  const hasSession = job.state.runningRunId || entries?.some(({ sessionKey }) => sessionKey === job.sessionKey);
  return (
    <div class="stack job-history">
      <p class="quote">{messageOf(job)}</p>
      <div class="row">
        <h3 class="grow">Runs</h3>
        {hasSession && <Link href={sessionPath(job.sessionKey)}>Open its session</Link>}
      </div>
      <Pending of={runs} />
      {entries?.length === 0 && <p class="muted">None has ended yet.</p>}
      {entries && entries.length > 0 && (
        <ol aria-label="Runs">
          {entries.map((run) => (
            <li>
              <div class="row wrap">
                {run.status === "skipped" ? (
                  <span class="badge">Skipped</span>
                ) : (
                  <RunBadge status={run.runStatus ?? "failed"} />
                )}
                <Time at={run.runAtMs} />
                <span class="muted">
                  {run.runId && `${duration(run.durationMs)} · `}
                  {TRIGGERS[run.trigger]}
                </span>
              </div>
              <p class="muted">{run.error ?? run.summary}</p>
            </li>
          ))}
        </ol>
      )}
      <p class="muted job-id">
        A widget granted <code>cron.trigger:{job.id}</code> can run it from a button.
      </p>
    </div>
  );
}
