import { useSignal } from "@preact/signals";
import { Brain, ChevronRight, CircleAlert, CornerDownRight, Cpu, type IconNode, Sparkles, User } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { activityPath, Link } from "../app/router";
import { Markdown } from "../chat/Markdown";
import { nameByKey } from "../sessions/names";
import { RunBadge, STATUSES } from "../sessions/RunStatus";
import { Button } from "../ui/Button";
import { Icon, type Tone } from "../ui/Icon";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import type { FeedEvent, MessageKind } from "../wire/types";
import type { Query } from "./feed";
import { usageOf } from "./figures";
import { ToolInput, ToolOutput, toolOf } from "./tools";

/** What the rows of one timeline share. */
export interface Rows {
  query: Query;
  expandsTools: boolean;
  /** The reader's own choices, which outlast a row's time on the screen. */
  opened: Map<number, boolean>;
  onToggle(): void;
}

interface Look {
  icon: IconNode;
  tone?: Tone;
  label: string;
  /** Beside the label. */
  summary?: string;
  /** Set on a row that folds: whether it starts open. */
  startsOpen?: boolean;
  body?: ComponentChildren;
}

const ORIGINS: Partial<Record<MessageKind, string>> = {
  task: "Task",
  cron: "Schedule",
  widget: "Widget",
  notices: "Notices",
  subagent: "Subagent’s report",
  compaction: "Summary",
};
const SUMMARY_CHARACTERS = 200;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function lookOf(event: FeedEvent, input: unknown, expandsTools: boolean): Look {
  const { type, text = "", toolName = "tool", isError, origin, status = "failed" } = event;
  const plain = text && (
    <p class="event-text" dir="auto">
      {text}
    </p>
  );
  switch (type) {
    case "user_text":
      return { icon: User, tone: "accent", label: (origin && ORIGINS[origin]) ?? "User", body: plain };
    case "run_start":
      return { icon: Cpu, label: "LLM", summary: [event.model, usageOf(event.usage)].filter(Boolean).join(" · ") };
    case "thinking":
      return { icon: Brain, label: "Thinking", summary: text, startsOpen: false, body: plain };
    case "assistant_text":
      return { icon: Sparkles, tone: "ok", label: "Response", body: <Markdown text={text} /> };
    case "run_error": {
      const isStop = status === "killed";
      return {
        icon: CircleAlert,
        tone: isStop ? "warn" : "danger",
        label: STATUSES[status].name,
        body: !isStop && plain,
      };
    }
    case "tool_start": {
      const { icon, summary } = toolOf(toolName, input);
      return {
        icon,
        label: toolName,
        summary,
        startsOpen: expandsTools,
        body: <ToolInput name={toolName} input={input} />,
      };
    }
    case "tool_result":
      return {
        icon: isError ? CircleAlert : CornerDownRight,
        tone: isError ? "danger" : undefined,
        label: `${toolName} ${isError ? "failed" : "result"}`,
        summary: text,
        startsOpen: expandsTools || isError === true || event.imageCount !== undefined,
        body: <ToolOutput name={toolName} input={input} text={text} isError={isError} />,
      };
  }
}

interface Props {
  event: FeedEvent;
  /** For a result, its call, if that has been read. */
  call?: FeedEvent;
  rows: Rows;
}

/** The list is drawn many times a second, and a row only when it changes. */
export function EventRow({ event, call, rows }: Props) {
  return useMemo(() => <Row event={event} call={call} rows={rows} />, [event, call, rows]);
}

function Row({ event: listed, call: start, rows }: Props) {
  const whole = useSignal<FeedEvent>();
  const toggles = useSignal(0);
  void toggles.value;
  const event = whole.value ?? listed;
  const { id, type, ts, isCut, imageCount, images, source, sessionKey } = event;
  const { icon, tone, label, summary, startsOpen, body } = lookOf(event, (start ?? event).input, rows.expandsTools);
  const folds = startsOpen !== undefined;
  const isOpen = !folds || (rows.opened.get(id) ?? (startsOpen || Boolean(rows.query.search)));

  const readWhole = async () => (whole.value = await call("events.get", { id }));
  // Half of a message, or of a diff, would mislead.
  const needsWhole =
    isOpen && Boolean((imageCount && !images) || (isCut && ["user_text", "tool_start"].includes(type)));
  useEffect(() => void (needsWhole && readWhole().catch(() => {})), [needsWhole]);
  const toggle = () => {
    rows.onToggle();
    rows.opened.set(id, !isOpen);
    toggles.value++;
  };

  const heading = (
    <>
      <strong class="truncate">{label}</strong>
      {event.origin === "subagent" && <RunBadge status={event.status} />}
      {folds && <Icon of={ChevronRight} />}
      <span class="grow truncate muted">
        {(type === "tool_start" || !folds || !isOpen) && summary?.slice(0, SUMMARY_CHARACTERS)}
      </span>
    </>
  );
  const date = new Date(ts);
  return (
    <li class="event" data-event={id} data-type={type} data-error={tone === "danger"}>
      <span class="emblem" data-tone={tone}>
        <Icon of={icon} />
      </span>
      <div class="row event-head">
        {folds ? (
          <button type="button" class="row grow" aria-expanded={isOpen} onClick={toggle}>
            {heading}
          </button>
        ) : (
          <span class="row grow">{heading}</span>
        )}
        {source && <span class="badge">{source}</span>}
        {!rows.query.sessionKey && <SessionLink sessionKey={sessionKey} />}
        <time class="muted" dateTime={date.toJSON()}>
          {date.toJSON() && (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date)}
        </time>
      </div>
      {isOpen && (body || imageCount) && (
        <div class="event-body">
          {body}
          {images?.map((src, index) => (
            <img src={src} alt={`Attachment ${index + 1}`} />
          ))}
          {(isCut || needsWhole) && (
            <Button class="quiet" onClick={() => attempt(readWhole())}>
              Show all of it
            </Button>
          )}
        </div>
      )}
    </li>
  );
}

export function SessionLink({ sessionKey }: { sessionKey: string }) {
  return (
    <Link href={activityPath(sessionKey)} class="event-session truncate">
      {nameByKey(sessionKey)}
    </Link>
  );
}
