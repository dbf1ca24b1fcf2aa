// How runs stand and how they ended: this session's, its subagents' and its parent's.
import { CornerLeftUp, GitFork, Hourglass, Square } from "lucide";
import { Link, sessionPath } from "../app/router";
import { nameOf } from "../sessions/actions";
import { RunBadge, STATUSES } from "../sessions/RunStatus";
import { useSession } from "../sessions/session";
import { Button, IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { Time } from "../ui/Time";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import { mayEdit } from "../wire/rights";
import type { Message, RunStatus } from "../wire/types";
import type { Conversation } from "./conversation";
import { Fold } from "./Fold";
import { Markdown } from "./Markdown";

function SessionLink({ sessionKey }: { sessionKey: string }) {
  const session = useSession(sessionKey);
  if (session === null) return <span class="muted">A deleted session</span>;
  return (
    <Link href={sessionPath(sessionKey)} class="truncate">
      {nameOf(session ?? { key: sessionKey })}
    </Link>
  );
}

export function ParentLink({ parentKey, status }: { parentKey: string; status: RunStatus | undefined }) {
  return (
    <p class="chat-parent row">
      <Icon of={CornerLeftUp} />
      <span class="muted">Subagent of</span>
      <SessionLink sessionKey={parentKey} />
      <span class="grow" />
      <RunBadge status={status} />
    </p>
  );
}

export function SubagentCard({ childKey, task }: { childKey: string; task: string }) {
  const child = useSession(childKey);
  const stop = () => attempt(call("chat.abort", { sessionKey: childKey }));
  return (
    <section class="subagent" aria-label="Subagent">
      <div class="row">
        <Icon of={GitFork} />
        <SessionLink sessionKey={childKey} />
        <span class="grow" />
        <RunBadge status={child?.status} isStalled={child?.stalledSince !== undefined} />
        {mayEdit.value && (child?.hasActiveRun || child?.hasActiveSubagentRun) && (
          <IconButton class="stop" icon={Square} label="Stop the subagent" onClick={stop} />
        )}
      </div>
      <p class="muted truncate" title={task}>
        {task}
      </p>
    </section>
  );
}

export function SubagentResult({ message }: { message: Message }) {
  const { source, status } = message.__openclaw;
  const { label, result, error } = message.details as { label: string; result: string | null; error: string | null };
  const summary = (
    <>
      <Icon of={GitFork} /> <span class="truncate">Report from {label}</span> <RunBadge status={status} />
    </>
  );
  return (
    <Fold class="aside" summary={summary}>
      {source && <SessionLink sessionKey={source} />}
      <Problem message={error ?? undefined} />
      <Markdown text={result ?? "It said nothing."} />
    </Fold>
  );
}

export function Outcome({ status = "failed", text }: { status: RunStatus | undefined; text: string }) {
  const { name, tone } = STATUSES[status];
  return (
    <p class="outcome verbatim" data-tone={tone}>
      <strong>{name}.</strong> {status !== "killed" && text}
    </p>
  );
}

export function StallWarning({ conversation }: { conversation: Conversation }) {
  const since = conversation.session.value?.stalledSince;
  if (since === undefined) return null;
  return (
    <div class="stall row" data-tone="warn" role="alert">
      <Icon of={Hourglass} />
      <p class="grow">
        This run has stalled. It was last active at <Time at={since} />.
      </p>
      {mayEdit.value && <Button onClick={() => attempt(conversation.abort())}>End it</Button>}
    </div>
  );
}
