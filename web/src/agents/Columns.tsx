import { useSignal } from "@preact/signals";
import { Button } from "../ui/Button";
import type { AgentCard, CardColumn } from "../wire/types";
import { Card } from "./Card";

export const COLUMNS: Record<CardColumn, { name: string; empty: string }> = {
  running: { name: "Running", empty: "Nothing is running" },
  stalled: { name: "Stalled", empty: "Nothing has stalled" },
  completed: { name: "Completed", empty: "None in the last 24 hours" },
  failed: { name: "Failed", empty: "None in the last 24 hours" },
};
const PAGE = 20;

export function Columns({ cards }: { cards: AgentCard[] }) {
  return (
    <div class="agent-columns">
      {(Object.keys(COLUMNS) as CardColumn[]).map((column) => (
        <Column key={column} column={column} all={cards} />
      ))}
    </div>
  );
}

function Column({ column, all }: { column: CardColumn; all: AgentCard[] }) {
  const most = useSignal(PAGE);
  const { name, empty } = COLUMNS[column];
  const cards = all.filter((card) => card.column === column);
  return (
    <section aria-label={name}>
      <h2 class="row" data-column={column}>
        {name} <span class="muted">{cards.length}</span>
      </h2>
      {cards.length === 0 && <p class="agent-none muted">{empty}</p>}
      <ul>
        {cards.slice(0, most.value).map((card) => (
          <Card key={card.key} card={card} parent={all.find(({ key }) => key === card.parentKey)} />
        ))}
      </ul>
      {cards.length > most.value && (
        <Button class="quiet" onClick={() => (most.value += PAGE)}>
          Show more
        </Button>
      )}
    </section>
  );
}
