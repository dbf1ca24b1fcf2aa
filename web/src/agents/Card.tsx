// One agent, as a card in a column, and the parts that a row of the tree shares with it.
import { signal } from "@preact/signals";
import { Circle, CircleCheck, CircleDot, CircleStop, CornerLeftUp, CornerUpRight, RotateCcw, Rss } from "lucide";
import { activityPath, Link, navigate, sessionPath } from "../app/router";
import { money } from "../feed/figures";
import { CHAT } from "../layout/arrangement";
import { openView } from "../layout/task";
import { RunBadge } from "../sessions/RunStatus";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { attempt } from "../ui/toast";
import { counted } from "../ui/words";
import { tokens } from "../usage/money";
import { mayEdit } from "../wire/rights";
import type { AgentCard, PlanStep } from "../wire/types";
import { canRunAgain, runAgain, steer, stop } from "./actions";

const ROLES = { main: "Main", subagent: "Subagent", cron: "Scheduled" };
const STEP_ICONS = { pending: Circle, "in-progress": CircleDot, completed: CircleCheck };

/** The page moves it on, so that ages stay true. */
export const now = signal(Date.now());

function span(from: number, to = now.value) {
  const seconds = Math.max(0, Math.floor((to - from) / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function Card({ card, parent }: { card: AgentCard; parent?: AgentCard }) {
  const { title } = card;
  return (
    <li class="agent-card panel" aria-label={title}>
      <Title card={card} />
      <div class="row wrap">
        <Badges card={card} />
        {card.column === "failed" && <RunBadge status={card.status} />}
        {parent && (
          <small class="row muted grow agent-parent">
            <Icon of={CornerLeftUp} /> <span class="truncate">{parent.title}</span>
          </small>
        )}
      </div>
      {card.task !== title && (
        <p class="agent-task" title={card.task}>
          {card.task}
        </p>
      )}
      {card.plan.length > 0 && <Plan steps={card.plan} />}
      {(card.plan.length === 0 || troubleOf(card) || card.waitingFor > 0) && <Progress card={card} />}
      <small class="agent-foot muted">
        <span class="truncate">{card.model}</span>
        <Figures card={card} />
      </small>
      <Actions card={card} />
    </li>
  );
}

export function Title({ card }: { card: AgentCard }) {
  const { title } = card;
  if (card.isGone) return <strong class="agent-title truncate">{title}</strong>;
  return (
    <strong class="agent-title truncate" title={card.task} onClickCapture={() => openView(card.key, CHAT)}>
      <Link href={sessionPath(card.key)}>{title}</Link>
    </strong>
  );
}

export function Badges({ card: { role, source, isGone } }: { card: AgentCard }) {
  return (
    <>
      <span class="badge" data-tone={role === "main" ? "accent" : undefined}>
        {ROLES[role]}
      </span>
      {source && <span class="badge">{source}</span>}
      {isGone && <span class="badge">Session gone</span>}
    </>
  );
}

function troubleOf({ stalledSince, error, column }: AgentCard) {
  if (stalledSince !== undefined) return `No activity for ${span(stalledSince)}`;
  return column === "failed" ? error : undefined;
}

const currentOf = (steps: PlanStep[]) =>
  steps.find(({ status }) => status === "in-progress") ?? steps.find(({ status }) => status === "pending");
const doneOf = (steps: PlanStep[]) => steps.filter(({ status }) => status === "completed").length;

/** In one line: what is wrong, or else how far it has come. */
export function Progress({ card }: { card: AgentCard }) {
  const { plan, step, waitingFor, column } = card;
  const trouble = troubleOf(card);
  const planned = plan.length > 0 && `${doneOf(plan)}/${plan.length} ${currentOf(plan)?.text ?? "steps done"}`;
  const waiting = waitingFor > 0 && `${counted(waitingFor, "subagent")} at work`;
  const text = trouble || waiting || planned || step || (column === "running" ? "Starting" : undefined);
  return (
    <p class="agent-progress" data-trouble={trouble && column} title={text}>
      {text}
    </p>
  );
}

function Plan({ steps }: { steps: PlanStep[] }) {
  return (
    <details class="agent-plan">
      <summary>
        <span class="truncate">{currentOf(steps)?.text ?? "All steps done"}</span>
        <span class="muted">
          {doneOf(steps)}/{steps.length}
        </span>
        <progress aria-label="Steps done" value={doneOf(steps)} max={steps.length} />
      </summary>
      <ol>
        {steps.map(({ text, status }) => (
          <li data-status={status}>
            <span role="img" aria-label={status.replace("-", " ")}>
              <Icon of={STEP_ICONS[status]} />
            </span>
            {text}
          </li>
        ))}
      </ol>
    </details>
  );
}

export function Figures({ card: { startedAt, endedAt, cost, tokens: used } }: { card: AgentCard }) {
  const age = endedAt === undefined ? span(startedAt) : `${span(endedAt)} ago`;
  const price = cost === undefined ? used > 0 && "cost unknown" : money(cost);
  return (
    <span title={endedAt === undefined ? undefined : `It took ${span(startedAt, endedAt)}`}>
      {[age, `${tokens(used)} tokens`, price].filter(Boolean).join(" · ")}
    </span>
  );
}

export function Actions({ card }: { card: AgentCard }) {
  const { title } = card;
  const isAtWork = card.endedAt === undefined && !card.isGone;
  return (
    <div class="agent-actions">
      {isAtWork && mayEdit.value && (
        <>
          <IconButton icon={CornerUpRight} label={`Steer ${title}`} onClick={() => steer(card)} />
          <IconButton icon={CircleStop} label={`Stop ${title}`} onClick={() => attempt(stop(card))} />
        </>
      )}
      {!isAtWork && canRunAgain(card) && (
        <IconButton icon={RotateCcw} label={`Run ${title} again`} onClick={() => attempt(runAgain(card))} />
      )}
      {!card.isGone && (
        <IconButton icon={Rss} label={`Activity of ${title}`} onClick={() => navigate(activityPath(card.key))} />
      )}
    </div>
  );
}
