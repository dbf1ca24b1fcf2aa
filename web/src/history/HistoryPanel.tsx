import { useSignal } from "@preact/signals";
import { Bot, ChevronRight, History, User } from "lucide";
import type { ViewProps } from "../layout/views";
import { Icon } from "../ui/Icon";
import { Time } from "../ui/Time";
import { call } from "../wire/connection";
import { useLive } from "../wire/live";
import { Change, onBoardChange } from "./Change";
import { Entries } from "./Entries";

const EMPTY = {
  icon: History,
  title: "No changes yet",
  text: "Each change to this board will be listed here, with who made it and a way back.",
};

export function HistoryPanel({ sessionKey }: ViewProps) {
  const history = useLive(() => call("board.history", { sessionKey }), onBoardChange(sessionKey));
  const opened = useSignal<number>();
  const entries = history.data.value?.revisions.map(({ revision, author, at, summary }) => {
    const isOpen = opened.value === revision;
    return (
      <li key={revision}>
        <button
          type="button"
          class="entry-line"
          aria-expanded={isOpen}
          onClick={() => (opened.value = isOpen ? undefined : revision)}
        >
          <Icon of={author.kind === "agent" ? Bot : User} />
          <span class="grow">
            <span class="entry-text">{summary}</span>
            <small>
              {author.name} ({author.kind}) · <Time at={at} /> · version {revision}
            </small>
          </span>
          <Icon of={ChevronRight} />
        </button>
        {isOpen && <Change sessionKey={sessionKey} revision={revision} />}
      </li>
    );
  });
  return <Entries title="Board history" empty={EMPTY} of={history} entries={entries} />;
}
