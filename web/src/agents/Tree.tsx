import { useSignal } from "@preact/signals";
import { ChevronRight } from "lucide";
import { RunBadge } from "../sessions/RunStatus";
import { Button, IconButton } from "../ui/Button";
import type { AgentCard, CardColumn } from "../wire/types";
import { Actions, Badges, Figures, Progress, Title } from "./Card";
import { COLUMNS } from "./Columns";

/** Among many siblings, those that need a person come first. */
const URGENCY: CardColumn[] = ["stalled", "failed", "running", "completed"];
const SIBLINGS_SHOWN = 8;
const ROOTS_SHOWN = 50;

interface Branch {
  card: AgentCard;
  children: Branch[];
}

function grow(cards: AgentCard[]) {
  const branches = new Map(cards.map((card): [string | undefined, Branch] => [card.key, { card, children: [] }]));
  const holds = (branch: Branch, other: Branch): boolean =>
    branch === other || branch.children.some((child) => holds(child, other));
  const roots: Branch[] = [];
  for (const branch of branches.values()) {
    const parent = branches.get(branch.card.parentKey);
    // A client may name any session as a parent, so two can name each other.
    (parent && !holds(branch, parent) ? parent.children : roots).push(branch);
  }
  return roots;
}

const inOrder = ({ card: a }: Branch, { card: b }: Branch) =>
  URGENCY.indexOf(a.column) - URGENCY.indexOf(b.column) || a.startedAt - b.startedAt;

export function Tree({ cards }: { cards: AgentCard[] }) {
  return (
    <div class="agent-tree panel">
      <Branches of={grow(cards)} most={ROOTS_SHOWN} />
    </div>
  );
}

function Branches({ of, most }: { of: Branch[]; most: number }) {
  const showsAll = useSignal(false);
  return (
    <ul>
      {of.slice(0, showsAll.value ? undefined : most).map((branch) => (
        <Row key={branch.card.key} card={branch.card} below={branch.children} />
      ))}
      {of.length > most && (
        <li>
          <Button class="quiet" onClick={() => (showsAll.value = !showsAll.value)}>
            {showsAll.value ? "Show fewer" : `Show all ${of.length}`}
          </Button>
        </li>
      )}
    </ul>
  );
}

function Row({ card, below }: { card: AgentCard; below: Branch[] }) {
  const isOpen = useSignal(true);
  const { title, task } = card;
  const tally = URGENCY.map(
    (column) => [column, below.filter((child) => child.card.column === column).length] as const,
  );
  return (
    <li aria-label={title}>
      <div class="agent-row">
        <div class="row">
          {below.length > 0 ? (
            <IconButton
              icon={ChevronRight}
              label={`Subagents of ${title}`}
              aria-expanded={isOpen.value}
              onClick={() => (isOpen.value = !isOpen.value)}
            />
          ) : (
            <span class="agent-dot" data-column={card.column} />
          )}
          <div class="grow">
            <div class="row">
              <Title card={card} />
              <Badges card={card} />
            </div>
            {task !== title && <p class="agent-task muted truncate">{task}</p>}
          </div>
        </div>
        <div class="row">
          <RunBadge status={card.status} isStalled={card.column === "stalled"} />
          <Progress card={card} />
        </div>
        <small class="muted">
          {card.model && <span class="truncate">{card.model}</span>}
          <Figures card={card} />
        </small>
        <Actions card={card} />
      </div>
      {below.length > 1 && (
        <p class="agent-tally row wrap muted">
          {tally
            .filter(([, count]) => count > 0)
            .map(([column, count]) => (
              <span key={column} class="row" data-column={column}>
                {count} {COLUMNS[column].name.toLowerCase()}
              </span>
            ))}
        </p>
      )}
      {isOpen.value && below.length > 0 && <Branches of={below.toSorted(inOrder)} most={SIBLINGS_SHOWN} />}
    </li>
  );
}
