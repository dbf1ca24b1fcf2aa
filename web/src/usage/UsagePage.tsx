import "./usage.css";
import { useSignal } from "@preact/signals";
import { ChartColumn } from "lucide";
import { Page } from "../app/Page";
import { Link, MAIN_SESSION, sessionPath } from "../app/router";
import { Chart } from "../report/Chart";
import { nameOf } from "../sessions/actions";
import { Segmented } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
import { Stats } from "../ui/Stats";
import { counted } from "../ui/words";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { CostReport, SessionsUsage, UsageStatus } from "../wire/types";
import { Breakdown, type Measure, measured, type Row } from "./Breakdown";
import { Caps } from "./Caps";
import { cost, type Figures, tokens } from "./money";

const RANGES = ["7 days", "30 days", "90 days"] as const;
const SESSIONS_SHOWN = 12;
/** No event says that the day has changed. */
const REREAD_MS = 60_000;

const dayName = (date: string) => new Date(`${date}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });

export function UsagePage() {
  const range = useSignal<(typeof RANGES)[number]>("30 days");
  const usage = useLive(
    () => {
      const days = Number.parseInt(range.value, 10);
      const sessions = call("sessions.usage", { days, limit: SESSIONS_SHOWN });
      return Promise.all([call("usage.cost", { days }), call("usage.status", {}), sessions]);
    },
    (refresh) => [
      on("board.feed.changed", ({ feed }) => feed === "usage.cost" && refresh()),
      every(REREAD_MS, refresh),
    ],
  );
  const choose = (chosen: typeof range.value) => {
    range.value = chosen;
    usage.refresh();
  };
  const [report, status, sessions] = usage.data.value ?? [];
  return (
    <Page
      title="Usage"
      class="page-column usage"
      actions={<Segmented options={RANGES} value={range.value} onChange={choose} />}
    >
      <Pending of={usage} />
      {report && status && sessions && <Spending report={report} status={status} sessions={sessions} />}
      {status && report?.totals.calls === 0 && <Caps status={status} />}
    </Page>
  );
}

function Spending({ report, status, sessions }: { report: CostReport; status: UsageStatus; sessions: SessionsUsage }) {
  const { totals, daily, byModel, byAgent } = report;
  const chosen = useSignal<Measure>();
  const measure = chosen.value ?? (totals.totalCostNanos > 0 ? "Cost" : "Tokens");
  if (totals.calls === 0) {
    return (
      <EmptyList
        icon={ChartColumn}
        title={`No model calls in the last ${report.days} days`}
        text="Tokens and costs appear here as your agents work."
      />
    );
  }
  const points = daily.map((day) => ({
    label: dayName(day.date),
    value: measured(day, measure),
    text: measure === "Cost" ? cost(day) : undefined,
  }));
  const models = byModel.map((figures) => ({ name: figures.model, note: figures.provider, figures }));
  const agents = byAgent.map((figures) => ({ name: figures.agentId, figures }));
  const days = daily.filter(({ calls }) => calls > 0).map((figures) => ({ name: dayName(figures.date), figures }));
  return (
    <>
      <Headline report={report} status={status} />
      <section class="panel stack usage-card">
        <div class="row">
          <h2 class="grow">{measure === "Cost" ? "Dollars a day" : "Tokens a day"}</h2>
          <Segmented options={["Cost", "Tokens"]} value={measure} onChange={(next) => (chosen.value = next)} />
        </div>
        <Chart title={`${measure} by day`} points={points} />
      </section>
      <Caps status={status} />
      <Breakdown by="Model" rows={models} measure={measure} />
      <Breakdown by="Agent" rows={agents} measure={measure} />
      <Breakdown by="Session" rows={sessionRows(sessions)} measure={measure} />
      <Disclosure label="Each day's figures">
        <Breakdown by="Day" rows={days.reverse()} measure={measure} />
      </Disclosure>
    </>
  );
}

function Headline({
  report: { totals, days, byModel },
  status: { today },
}: {
  report: CostReport;
  status: UsageStatus;
}) {
  const prompts = totals.input + totals.cacheRead + totals.cacheWrite;
  const unpriced = byModel.filter((model) => model.missingCostEntries > 0).map(({ model }) => model);
  const stat = (label: string, figures: Figures) => {
    const [value = "", unknown] = cost(figures).split(" + ");
    return { label, value, detail: unknown ? "plus an unknown cost" : counted(figures.calls, "call") };
  };
  const items = [
    stat(`Last ${days} days`, totals),
    stat("Today", today),
    {
      label: "Tokens",
      value: tokens(totals.totalTokens),
      detail: `${tokens(prompts)} in, ${tokens(totals.output)} out`,
    },
    {
      label: "Read from cache",
      value: `${Math.round((100 * totals.cacheRead) / (prompts || 1))}%`,
      detail: "of input",
    },
  ];
  return (
    <section class="panel stack usage-card" aria-label="Totals">
      <Stats items={items} />
      {unpriced.length > 0 && (
        <p class="problem" data-tone="warn">
          The cost of {counted(totals.missingCostEntries, "call")} is unknown:{" "}
          {new Intl.ListFormat("en").format(unpriced)} had no price. Give a model a price, in Settings or config.toml,
          to count its calls from then on.
        </p>
      )}
      {totals.estimatedEntries > 0 && (
        <p class="muted">
          Includes an estimate for {counted(totals.estimatedEntries, "call")} that the provider did not count.
        </p>
      )}
    </section>
  );
}

/** The dearest sessions, then one row for the rest, so that this table adds up to the total too. */
function sessionRows({ sessions, totals, totalCount }: SessionsUsage): Row[] {
  const rows = sessions.map(({ key, label, deleted, usage }) => {
    const name = nameOf({ key, label, isMain: key === MAIN_SESSION });
    return {
      name: deleted ? name : <Link href={sessionPath(key)}>{name}</Link>,
      note: deleted ? "deleted" : undefined,
      figures: usage,
    };
  });
  if (totalCount === sessions.length) return rows;
  const rest = (field: keyof Figures) => sessions.reduce((left, { usage }) => left - usage[field], totals[field]);
  const figures = {
    calls: rest("calls"),
    totalTokens: rest("totalTokens"),
    totalCostNanos: rest("totalCostNanos"),
    missingCostEntries: rest("missingCostEntries"),
  };
  return [...rows, { name: counted(totalCount - sessions.length, "other session"), figures }];
}
