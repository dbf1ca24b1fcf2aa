import { ArrowDown } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import type { FeedEvent } from "../wire/types";
import { EventRow, type Rows } from "./EventRow";
import type { Feed } from "./feed";
import { markMatches } from "./matches";
import { Viewport } from "./viewport";

/** A result's call is looked for this many events back. */
const CALL_DISTANCE = 200;

interface Props {
  feed: Feed;
  expandsTools: boolean;
  /** What follows the newest event. */
  children: ComponentChildren;
}

export function Timeline({ feed, expandsTools, children }: Props) {
  const viewport = useMemo(() => new Viewport(feed), []);
  const content = useRef<HTMLDivElement>(null);
  const rows = useMemo<Rows>(
    () => ({ query: feed.query, expandsTools, opened: new Map(), onToggle: () => viewport.hold() }),
    [expandsTools],
  );
  const events = feed.events.value;
  const isFollowing = feed.isFollowing.value;
  void viewport.revision.value;
  const { from, to, above, below } = viewport.plan(events);

  const mark = () => markMatches(content.current, feed.query.search);
  useLayoutEffect(() => {
    viewport.settle();
    mark();
  });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      viewport.onResize();
      mark();
    });
    for (const element of [viewport.scroller.current, content.current]) if (element) observer.observe(element);
    return () => {
      observer.disconnect();
      markMatches(null);
    };
  }, []);

  return (
    <div class="timeline">
      <section
        ref={viewport.scroller}
        aria-label="Events"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        onScroll={viewport.onScroll}
      >
        <div ref={content}>
          <ol style={{ paddingBlock: `${above}px ${below}px` }}>
            {events.slice(from, to).map((event, index) => (
              <EventRow key={event.id} event={event} call={callOf(events, from + index)} rows={rows} />
            ))}
          </ol>
          {!feed.hasNewer.value && children}
        </div>
      </section>
      {!isFollowing && <ToEnd feed={feed} />}
    </div>
  );
}

function callOf(events: FeedEvent[], index: number) {
  const { type, toolCallId, sessionKey } = events[index] as FeedEvent;
  if (type !== "tool_result") return undefined;
  return events
    .slice(Math.max(0, index - CALL_DISTANCE), index)
    .findLast((call) => call.type === "tool_start" && call.toolCallId === toolCallId && call.sessionKey === sessionKey);
}

function ToEnd({ feed }: { feed: Feed }) {
  const { count, isExact } = feed.unseen.value;
  const news = `${count.toLocaleString()}${isExact ? "" : "+"} new ${count === 1 ? "message" : "messages"}`;
  return (
    <Button class={count > 0 ? "to-end primary" : "to-end"} icon={ArrowDown} onClick={feed.toEnd}>
      {count > 0 ? news : "Latest"}
    </Button>
  );
}
