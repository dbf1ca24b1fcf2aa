import "../chat/chat.css";
import { useSignal } from "@preact/signals";
import { Eraser, MessageCircle, PanelLeft, Plus, RotateCcw, Trash2 } from "lucide";
import { useEffect, useMemo } from "preact/hooks";
import { activityPath, Link, navigate, type PageRoute, sessionPath } from "../app/router";
import { stored } from "../app/stored";
import { Toolbar } from "../app/Toolbar";
import { Composer } from "../chat/Composer";
import { outboxOf } from "../chat/outbox";
import { StallWarning } from "../chat/Runs";
import { Queue, UnsentMessage } from "../chat/Waiting";
import { createSession, deleteSession, nameOf, resetSession } from "../sessions/actions";
import { SteadyOrder } from "../sessions/order";
import { RunDot } from "../sessions/RunStatus";
import { SourceStatus } from "../sources/SourceStatus";
import { Button, IconButton } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Menu, MenuItem } from "../ui/Menu";
import { matching } from "../ui/media";
import { Problem } from "../ui/Problem";
import { toast } from "../ui/toast";
import { counted } from "../ui/words";
import { call, on } from "../wire/connection";
import { isAdmin, mayEdit } from "../wire/rights";
import type { EventCounts, Session } from "../wire/types";
import { useCounts } from "./counts";
import { FeedView } from "./FeedView";
import { useConversation } from "./LiveEvent";

const PAGE = 50;
const MOST_LISTED = 1000;
/** In the feed of all sessions, this many replies are shown as they are written. */
const MOST_LIVE = 3;
const isFolded = stored<boolean>("feed-sessions-folded");
const isNarrow = matching("(width <= 1000px)");

export function FeedPage({ selected: sessionKey }: PageRoute) {
  const limit = useSignal(PAGE);
  /** On a narrow screen the list covers the feed, so it opens only when asked and is not remembered. */
  const isCovering = useSignal(false);
  const all = useCounts({ limit: limit.value });
  const one = useCounts({ key: sessionKey }, Boolean(sessionKey)).data.value?.sessions[0];
  const chosen = sessionKey && one?.session.key.endsWith(sessionKey) ? one : undefined;
  useEffect(() => {
    isCovering.value = false;
    return on("sessions.changed", (change) => {
      if (change.reason === "delete" && change.sessionKey === sessionKey) navigate(activityPath(), "replaceState");
    });
  }, [sessionKey]);

  const { sessions: listed = [], totals, sessionCount, hasMore } = all.data.value ?? {};
  const sessions = useMemo(() => new SteadyOrder(), []).sort(listed, ({ session }) => session);
  const running = sessions
    .map(({ session }) => session)
    .filter((session) => session.hasActiveRun && !session.stalledSince);
  const atWork = running.sort((a, b) => a.createdAt - b.createdAt).map(({ key }) => key);
  const isListed = isNarrow.value ? isCovering.value : !isFolded.value;
  const fold = () => {
    if (isNarrow.value) isCovering.value = !isListed;
    else isFolded.value = isListed;
  };
  return (
    <div>
      <Toolbar title={chosen ? `Activity: ${nameOf(chosen.session)}` : "Activity"}>
        {chosen?.session.source && <span class="badge">{chosen.session.source}</span>}
        <span class="grow" />
        <span class="row roomy-only">
          <SourceStatus />
        </span>
        <IconButton icon={PanelLeft} label="List of sessions" aria-expanded={isListed} onClick={fold} />
        {mayEdit.value && (
          <IconButton icon={Plus} label="Create a session" onClick={() => createSession(activityPath)} />
        )}
        {chosen && <SessionActions session={chosen.session} label="Session options" />}
      </Toolbar>
      <div class="feed-page" data-folded={isFolded.value} data-covering={isCovering.value}>
        <nav class="feed-sessions" aria-label="Sessions in the feed">
          <Problem message={all.error.value} />
          <ul>
            <Entry name="All sessions" counts={totals} isCurrent={!sessionKey} />
            {sessions.map(({ session, counts }) => (
              <Entry
                key={session.key}
                name={nameOf(session)}
                {...{ session, counts }}
                isCurrent={session.key === sessionKey}
              />
            ))}
          </ul>
          {hasMore && limit.value < MOST_LISTED && (
            <Button class="quiet" onClick={() => (limit.value += PAGE)}>
              Show more
            </Button>
          )}
        </nav>
        <FeedView
          sessionKey={sessionKey}
          counts={sessionKey ? chosen?.counts : totals}
          sessionCount={sessionKey ? undefined : sessionCount}
          atWork={sessionKey ? [sessionKey] : atWork.slice(-MOST_LIVE)}
          foot={(toEnd) =>
            chosen && mayEdit.value && <Foot key={chosen.session.key} sessionKey={chosen.session.key} onSent={toEnd} />
          }
        />
      </div>
    </div>
  );
}

function clearEvents(session: Session) {
  ask(`Clear the events of “${nameOf(session)}”?`, {
    submit: "Clear",
    danger: true,
    onSubmit: async () => {
      const { removed } = await call("events.clear", { key: session.key });
      toast(`Cleared ${counted(removed, "event")}.`);
    },
    children: (
      <p class="muted">
        Its thinking, tool calls and their results are deleted, for the agent too. What was asked and the final answers
        stay. This cannot be undone.
      </p>
    ),
  });
}

interface EntryProps {
  name: string;
  session?: Session;
  counts: EventCounts | undefined;
  isCurrent: boolean;
}

function Entry({ name, session, counts, isCurrent }: EntryProps) {
  return (
    <li>
      <Link href={activityPath(session?.key)} class="nav-link" current={isCurrent}>
        <span class="row">
          <span class="truncate">{name}</span>
          {session?.source && <span class="badge">{session.source}</span>}
          {session && <RunDot session={session} />}
        </span>
        <small class="muted truncate">
          {counts && `${counted(counts.events, "event")} · ${counted(counts.messages, "message")}`}
        </small>
      </Link>
      {session && <SessionActions session={session} label={`Options for ${name}`} />}
    </li>
  );
}

function SessionActions({ session, label }: { session: Session; label: string }) {
  return (
    <Menu label={label}>
      <MenuItem icon={MessageCircle} onSelect={() => navigate(sessionPath(session.key))}>
        Open the session
      </MenuItem>
      {isAdmin.value && (
        <>
          <MenuItem icon={Eraser} onSelect={() => clearEvents(session)}>
            Clear events
          </MenuItem>
          <MenuItem icon={RotateCcw} onSelect={() => resetSession(session)}>
            Reset
          </MenuItem>
        </>
      )}
      {isAdmin.value && !session.isMain && (
        <MenuItem icon={Trash2} danger onSelect={() => deleteSession(session)}>
          Delete
        </MenuItem>
      )}
    </Menu>
  );
}

function Foot({ sessionKey, onSent }: { sessionKey: string; onSent(): void }) {
  const conversation = useConversation(sessionKey);
  const outbox = outboxOf(sessionKey);
  const failed = outbox.unsent.value?.filter((message) => message.problem);
  return (
    <div class="chat-foot">
      {failed?.map((message) => (
        <UnsentMessage key={message.id} conversation={conversation} outbox={outbox} message={message} />
      ))}
      <StallWarning conversation={conversation} />
      <Queue conversation={conversation} outbox={outbox} />
      <Composer conversation={conversation} outbox={outbox} onSent={onSent} />
    </div>
  );
}
