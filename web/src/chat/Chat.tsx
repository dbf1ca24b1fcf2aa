import "./chat.css";
import "./transcript.css";
import { useSignal } from "@preact/signals";
import { ArrowDown } from "lucide";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Approvals, useOwnApprovals } from "../approvals/Approvals";
import { taskOf } from "../layout/task";
import type { ViewProps } from "../layout/views";
import { useViewing } from "../sandbox/viewing";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { Problem } from "../ui/Problem";
import { attempt } from "../ui/toast";
import { isAdmin, mayEdit } from "../wire/rights";
import { attach } from "./attach";
import { Composer } from "./Composer";
import { Conversation } from "./conversation";
import { Greeting } from "./Greeting";
import { outboxOf } from "./outbox";
import { ParentLink, StallWarning } from "./Runs";
import { isAgentReady } from "./readiness";
import { useFollowing } from "./scrolling";
import { LiveReply, Transcript } from "./Transcript";
import { Queue, UnsentMessage } from "./Waiting";
import { WayOn } from "./WayOn";

const Setup = lazy(async () => (await import("../setup/Setup")).Setup);

export function Chat({ sessionKey, shown }: ViewProps) {
  const conversation = useMemo(() => new Conversation(sessionKey), []);
  useLayoutEffect(() => conversation.follow(), []);
  const outbox = outboxOf(sessionKey);
  const { scroller, isFollowing, toEnd, keepPlace } = useFollowing();
  const isDropTarget = useSignal(false);
  useOwnApprovals(sessionKey, shown);
  useViewing(shown, sessionKey);

  const session = conversation.session.value;
  const isReady = isAgentReady(sessionKey);
  const unsent = outbox.unsent.value ?? [];
  const isBlank =
    unsent.length === 0 && conversation.messages.value.every(({ __openclaw }) => __openclaw.kind === "reset");

  const onDragOver = (event: DragEvent) => {
    if (!isReady || !mayEdit.value || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    isDropTarget.value = true;
  };
  const onDrop = (event: DragEvent) => {
    if (!isDropTarget.value) return;
    event.preventDefault();
    isDropTarget.value = false;
    attempt(attach(outbox.images, [...(event.dataTransfer?.files ?? [])]));
  };
  return (
    <section
      class="chat"
      aria-label="Chat"
      data-drop-target={isDropTarget.value}
      onDragOver={onDragOver}
      onDragLeave={() => (isDropTarget.value = false)}
      onDrop={onDrop}
    >
      {session?.spawnedBy && <ParentLink parentKey={session.spawnedBy} status={session.status} />}
      <div ref={scroller} class="chat-scroll">
        <div class="chat-column">
          {conversation.hasOlder.value && (
            <Button class="quiet" onClick={() => attempt(keepPlace(() => conversation.readOlder()))}>
              Show older messages
            </Button>
          )}
          <Transcript conversation={conversation} />
          <LiveReply conversation={conversation} />
          {isReady && mayEdit.value && unsent.length === 0 && <WayOn conversation={conversation} outbox={outbox} />}
          {unsent.map((message) => (
            <UnsentMessage key={message.id} conversation={conversation} outbox={outbox} message={message} />
          ))}
          {isReady && mayEdit.value && isBlank && conversation.reading.data.value && (
            <Greeting onChoose={(text) => outbox.takeBack(text, [])} />
          )}
          {isReady === false && !isAdmin.value && (
            <p class="muted">No agent answers here yet. An administrator can set one up.</p>
          )}
          {isReady === false && isAdmin.value && (
            <>
              <Setup />
              <Button class="quiet" onClick={() => taskOf(sessionKey).putChatAway()}>
                Hide the chat, and use only an outside agent
              </Button>
            </>
          )}
        </div>
      </div>
      <div class="chat-foot">
        {!isFollowing.value && !isBlank && (
          <Button class="to-latest square" icon={ArrowDown} aria-label="Go to the latest message" onClick={toEnd} />
        )}
        <Problem message={conversation.reading.error.value} />
        <Approvals sessionKey={sessionKey} />
        <StallWarning conversation={conversation} />
        <Queue conversation={conversation} outbox={outbox} />
        {isReady && mayEdit.value && <Composer conversation={conversation} outbox={outbox} onSent={toEnd} />}
      </div>
    </section>
  );
}
