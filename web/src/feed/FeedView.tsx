import "./feed.css";
import { useSignal } from "@preact/signals";
import { ChevronsDownUp, ChevronsUpDown, Rss, SearchX } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { stored } from "../app/stored";
import type { ViewProps } from "../layout/views";
import { Button, IconButton, Segmented } from "../ui/Button";
import { Pending } from "../ui/Pending";
import { Placeholder } from "../ui/Placeholder";
import { Problem } from "../ui/Problem";
import { SearchField } from "../ui/SearchField";
import { counted } from "../ui/words";
import { tokens } from "../usage/money";
import { status } from "../wire/connection";
import type { EventCounts, EventFilter } from "../wire/types";
import { useCounts } from "./counts";
import { Feed } from "./feed";
import { costOf } from "./figures";
import { LiveEvent } from "./LiveEvent";
import { Timeline } from "./Timeline";

const FILTERS = ["All", "LLM", "Tools", "Errors"] as const;
const TYPING_MS = 200;
const CONNECTION = { online: "Live", connecting: "Connecting", offline: "Disconnected" };
const expandsTools = stored<boolean>("feed-expands-tools");

interface Props {
  /** Unset, it shows all sessions. */
  sessionKey?: string;
  shown?: boolean;
  counts?: EventCounts;
  sessionCount?: number;
  /** The sessions whose replies are shown as they are written. */
  atWork: string[];
  /** Goes below the timeline. */
  foot?(toEnd: () => void): ComponentChildren;
}

export function FeedView({ sessionKey, shown = true, counts, sessionCount, atWork, foot }: Props) {
  const filter = useSignal<(typeof FILTERS)[number]>("All");
  const typed = useSignal("");
  const search = useSignal("");
  useEffect(() => {
    const timer = setTimeout(() => (search.value = typed.value.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed.value]);
  const feed = useMemo(
    () =>
      new Feed({ sessionKey, filter: filter.value.toLowerCase() as EventFilter, search: search.value || undefined }),
    [sessionKey, filter.value, search.value],
  );
  useEffect(() => (shown ? feed.follow() : undefined), [feed, shown]);

  const isExpanded = expandsTools.value === true;
  const showsReplies = shown && !search.value && ["All", "LLM"].includes(filter.value);
  return (
    <div class="feed">
      <div class="feed-controls row wrap">
        <SearchField
          label="Search the events"
          placeholder={sessionKey ? "Search this session" : "Search all history"}
          value={typed.value}
          onInput={(text) => (typed.value = text)}
        />
        <Segmented options={FILTERS} value={filter.value} onChange={(chosen) => (filter.value = chosen)} />
        <IconButton
          icon={isExpanded ? ChevronsDownUp : ChevronsUpDown}
          label="Expand tool calls"
          aria-pressed={isExpanded}
          onClick={() => (expandsTools.value = !isExpanded)}
        />
      </div>
      <Figures counts={counts} sessionCount={sessionCount} />
      <Trouble feed={feed} />
      <Timeline key={feed} feed={feed} expandsTools={isExpanded}>
        <Blank feed={feed} />
        {showsReplies && atWork.map((key) => <LiveEvent key={key} sessionKey={key} namesSession={!sessionKey} />)}
      </Timeline>
      {foot?.(feed.toEnd)}
    </div>
  );
}

/** One session's feed, beside its chat or its board. */
export function FeedPanel({ sessionKey, shown }: ViewProps) {
  const counts = useCounts({ key: sessionKey }, shown).data.value?.sessions[0]?.counts;
  return <FeedView sessionKey={sessionKey} shown={shown} counts={counts} atWork={[sessionKey]} />;
}

function Figures({ counts, sessionCount }: Pick<Props, "counts" | "sessionCount">) {
  const figures = counts && {
    Sessions: sessionCount?.toLocaleString(),
    "LLM calls": counts.llmCalls.toLocaleString(),
    "Tool calls": counts.toolCalls.toLocaleString(),
    Errors: counts.errors.toLocaleString(),
    Tokens: tokens(counts.tokens),
    Cost: costOf(counts),
  };
  return (
    <div class="feed-figures row">
      <dl class="row wrap grow">
        {Object.entries(figures ?? {})
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      <span class="badge" role="status" data-tone={status.value === "online" ? "ok" : "warn"}>
        {CONNECTION[status.value]}
      </span>
    </div>
  );
}

function Trouble({ feed }: { feed: Feed }) {
  const [problem, unindexed] = [feed.reading.error.value, feed.unindexed.value];
  if (problem) {
    return (
      <div class="feed-note row">
        <Problem message={problem} />
        <Button onClick={feed.reading.refresh}>Try again</Button>
      </div>
    );
  }
  if (!unindexed) return null;
  return <p class="feed-note muted">Still indexing: about {counted(unindexed, "message")} cannot be found yet.</p>;
}

function Blank({ feed }: { feed: Feed }) {
  if (feed.events.value.length > 0 || feed.reading.error.value) return null;
  if (!feed.reading.data.value) return <Pending of={feed.reading} />;
  const { search, filter } = feed.query;
  if (search)
    return (
      <Placeholder icon={SearchX} title="Nothing matches" text="Search finds whole words, and needs all of them." />
    );
  if (filter !== "all") return <Placeholder icon={SearchX} title="No events of this kind" />;
  return (
    <Placeholder
      icon={Rss}
      tone="accent"
      title="No activity yet"
      text="Messages, model calls, tool calls and errors appear here as they happen."
    />
  );
}
